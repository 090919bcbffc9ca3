// The public face of any back end, which loads programs and makes buffers.

import { type Artifact, type CompiledEntry, REFLECTION_VERSION } from "./artifact.js";
import type { Backend } from "./backend.js";
import { Buffer, type Device, createBuffer, open } from "./buffer.js";
import { type CommandOptions, type Commands, loadCommands } from "./commands.js";
import { RuntimeError, checkVersion, describe, trusting } from "./errors.js";
import type { GpuBuffer, GpuDevice } from "./gpu/types.js";
import type { Product } from "./product.js";
import { type Arguments, type LaunchOptions, Program } from "./program.js";

function checkArtifact(artifact: Artifact | undefined): void {
  const { version, entries } = artifact?.reflection ?? {};
  checkVersion("artifact", REFLECTION_VERSION, version);
  if (!ArrayBuffer.isView(artifact?.code) || !Array.isArray(entries))
    throw new RuntimeError(
      "ARTIFACT/INVALID",
      `load takes an artifact or several, not ${describe(artifact)}`,
    );
}

function narrow({ reflection, ...rest }: Artifact, name: string): Artifact {
  const entries = [name, `${name}.counts`].flatMap((wanted) =>
    reflection.entries.filter((entry) => entry.name === wanted),
  );
  return { ...rest, reflection: { ...reflection, entries } };
}

/** A device with its buffers and programs. Work runs in the order in which it was asked for. */
export class Runtime {
  readonly #device: Device;
  /** Why it runs on this kind of device. */
  readonly reason: string = "the caller chose it";

  constructor(backend: Backend) {
    this.#device = { backend, forgotten: new FinalizationRegistry((free) => free()) };
  }

  /** The targets whose artifacts it runs. */
  get targets(): readonly string[] {
    return this.#device.backend.targets;
  }

  get kind(): "cpu" | "gpu" {
    return this.device ? "gpu" : "cpu";
  }

  get device(): GpuDevice | undefined {
    return this.#device.backend.device;
  }

  /** How many threads run kernels: 0 on a GPU, and 1 in a page that is not cross-origin isolated. */
  get threads(): number {
    return this.#device.backend.threads ?? 0;
  }

  /** Of several artifacts of one program, loads the first that the device can run. */
  load(artifacts: Artifact | readonly Artifact[]): Promise<Program>;
  /** Loads an import of the bundler plugin, and gives a function that launches or calls it. */
  load<Run>(entry: CompiledEntry<Run>): Promise<Run & { program: Program }>;
  load(code: Artifact | readonly Artifact[] | CompiledEntry): Promise<unknown> {
    return trusting(async () => {
      const { name, artifacts } = (code ?? {}) as CompiledEntry;
      if (!artifacts) return this.#loadFirst([code as Artifact].flat());
      // The file's other entries then cost no pipelines, and ask nothing of the device.
      const program = await this.#loadFirst(artifacts.map((artifact) => narrow(artifact, name)));
      const method = program.reflection.entries[0]?.kind === "kernel" ? "launch" : "call";
      const run = (values?: Arguments, options?: LaunchOptions): unknown =>
        program[method](name, values, options);
      return Object.assign(run, { program });
    });
  }

  /** Of products of one program for several targets, takes the first that the device can run. */
  loadCommands<Bindings = Record<string, Buffer>>(
    product: Product<Bindings> | readonly Product<Bindings>[],
    options: CommandOptions = {},
  ): Promise<Commands<Bindings>> {
    return trusting(() => loadCommands(this, this.#device, [product].flat(), options)) as Promise<
      Commands<Bindings>
    >;
  }

  async #loadFirst(all: Artifact[]): Promise<Program> {
    all.forEach(checkArtifact);
    const given = all.map(({ reflection }) => reflection.target).join(", ") || "no target";
    const runs = `this runtime runs ${this.targets.join(", ")} (${this.reason})`;
    let failure = new RuntimeError("ARTIFACT/TARGET", `the artifact is for ${given}, but ${runs}`);
    for (const artifact of all) {
      if (!this.targets.includes(artifact.reflection.target)) continue;
      try {
        const executable = await open(this.#device).load(artifact);
        return new Program(this.#device, executable, artifact.reflection);
      } catch (error) {
        failure = error as RuntimeError;
        if (!/^DEVICE\//.test(failure.code)) break;
      }
    }
    throw failure;
  }

  /** A buffer with a copy of some data, or of so many zero bytes. */
  createBuffer(contents: ArrayBufferView | ArrayBuffer | number): Buffer {
    return createBuffer(this.#device, contents);
  }

  /** A buffer over one of the app's on the same GPUDevice, which the runtime never destroys. */
  importBuffer(gpuBuffer: GpuBuffer): Buffer {
    const storage = open(this.#device).importBuffer?.(gpuBuffer);
    if (storage) return new Buffer(this.#device, storage);
    throw new RuntimeError("BUFFER/FOREIGN", `importBuffer needs a GPU (${this.reason})`);
  }

  /** On a GPU, submits what is queued now, so that it precedes the app's own next submission. */
  flush(): void {
    open(this.#device).flush?.();
  }

  /** Stops any running kernel, rejects pending work and frees everything. */
  dispose(): Promise<void> {
    return (this.#device.disposal ??= this.#device.backend.dispose());
  }
}
