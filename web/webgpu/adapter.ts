// The way to a device: the GPU object and its adapter.

import type { Compiler } from "../compiler/compiler.js";
import { WGSL_LANGUAGE_FEATURES } from "../compiler/shader.js";
import { createCpuRuntime } from "../runtime/cpu/backend.js";
import { type CpuHost, MAXIMUM_THREADS } from "../runtime/cpu/protocol.js";
import { engineProblem } from "../runtime/engine.js";
import type { Equipment } from "./core.js";
import { Device } from "./device.js";
import { operationError, toDictionary, toEnum, toList } from "./idl.js";
import { Inspector } from "./inspector.js";
import { ADAPTER_LIMITS, FEATURES, NameSet, SupportedLimits, grantLimits } from "./limits.js";
import { Machine } from "./machine.js";
import { toLabel } from "./object.js";
import { needsInterpreter } from "./options.js";

/** What the devices of one GPU object are made from. */
export interface Workshop extends Pick<Equipment, "settings" | "onDetached"> {
  host: CpuHost;
  findCompiler: () => Promise<Compiler>;
}

export class SupportedFeatures extends NameSet {}
export class LanguageFeatures extends NameSet {}

export class AdapterInfo implements GPUAdapterInfo {
  declare readonly __brand: "GPUAdapterInfo";
  readonly #subgroupSize: number;

  constructor(subgroupSize: number) {
    this.#subgroupSize = subgroupSize;
  }

  get vendor(): string {
    return "loomc";
  }

  get architecture(): string {
    return "wasm";
  }

  get device(): string {
    return "cpu";
  }

  get description(): string {
    return "loomc on the CPU";
  }

  get isFallbackAdapter(): boolean {
    return true;
  }

  get subgroupMinSize(): number {
    return this.#subgroupSize;
  }

  get subgroupMaxSize(): number {
    return this.#subgroupSize;
  }
}

type Workers = Pick<Equipment, "compiler" | "machine" | "inspector">;

/** The compiler and the machine start together. If anything cannot, nothing is left running. */
async function startWorkers({ settings, host, findCompiler }: Workshop): Promise<Workers> {
  const problem = engineProblem(true);
  if (problem) throw operationError(`requestDevice: ${problem}`);
  const isSanitized = settings.sanitizers.length > 0;
  const { threads = Math.min(host.cores, MAXIMUM_THREADS) } = settings;
  const finding = findCompiler();
  const starting = Machine.start(host, host.sharesMemory && !isSanitized ? threads : 1);
  try {
    const [compiler, machine] = await Promise.all([finding, starting]);
    if (!isSanitized) return { compiler, machine };
    const runtime = needsInterpreter(settings)
      ? compiler.createReferenceRuntime()
      : await createCpuRuntime(host, threads);
    return { compiler, machine, inspector: new Inspector(runtime, machine) };
  } catch (error) {
    starting.then((machine) => machine.close()).catch(() => {});
    throw operationError(`requestDevice: ${(error as Error).message}`);
  }
}

export class Adapter implements GPUAdapter {
  declare readonly __brand: "GPUAdapter";
  readonly #features = new SupportedFeatures(FEATURES);
  readonly #limits = new SupportedLimits(ADAPTER_LIMITS);
  readonly #info: AdapterInfo;
  readonly #workshop: Workshop;
  #isConsumed = false;

  constructor(workshop: Workshop) {
    this.#workshop = workshop;
    this.#info = new AdapterInfo(workshop.settings.subgroupSize);
  }

  get features(): GPUSupportedFeatures {
    return this.#features;
  }

  get limits(): GPUSupportedLimits {
    return this.#limits as object as GPUSupportedLimits;
  }

  get info(): GPUAdapterInfo {
    return this.#info;
  }

  async requestDevice(descriptor?: GPUDeviceDescriptor): Promise<GPUDevice> {
    const given = toDictionary("requestDevice: the descriptor", descriptor);
    const required = toList("requiredFeatures", given.requiredFeatures ?? []).map((name) =>
      toEnum("requestDevice: a required feature", name, FEATURES),
    );
    const features = new SupportedFeatures(["core-features-and-limits", ...required]);
    const limits = grantLimits(given.requiredLimits);
    const label = toLabel(given);
    const queueLabel = toLabel(toDictionary("defaultQueue", given.defaultQueue));
    if (this.#isConsumed)
      throw operationError(
        "requestDevice: an adapter gives one device, so request another adapter",
      );
    this.#isConsumed = true;
    const { settings, onDetached } = this.#workshop;
    const equipment = {
      ...(await startWorkers(this.#workshop)),
      settings,
      features,
      limits,
      onDetached,
    };
    return new Device(equipment, new AdapterInfo(settings.subgroupSize), label, queueLabel);
  }
}

export class Gpu implements GPU {
  declare readonly __brand: "GPU";
  readonly #languageFeatures = new LanguageFeatures(WGSL_LANGUAGE_FEATURES);
  readonly #workshop: Workshop;

  constructor(workshop: Workshop) {
    this.#workshop = workshop;
  }

  get wgslLanguageFeatures(): WGSLLanguageFeatures {
    return this.#languageFeatures;
  }

  async requestAdapter(options?: GPURequestAdapterOptions): Promise<GPUAdapter | null> {
    const given = toDictionary("requestAdapter: the options", options);
    const { featureLevel = "core", powerPreference = "low-power" } = given;
    toEnum("powerPreference", powerPreference, ["low-power", "high-performance"]);
    const isKnown = featureLevel === "core" || featureLevel === "compatibility";
    return isKnown && !given.xrCompatible ? new Adapter(this.#workshop) : null;
  }

  getPreferredCanvasFormat(): GPUTextureFormat {
    return "rgba8unorm";
  }
}
