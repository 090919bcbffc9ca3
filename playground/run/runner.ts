// Runs the latest build on the chosen devices, frame by frame, and runs its check cases.

import { type CheckResult, type Compiler, type Entry, profileFromWebGpu, runChecks } from "loomc";
import { type Product, type Program, type Runtime, RuntimeError } from "loomc/runtime";
import { type Build, errorText } from "../build.js";
import { messageOf } from "../format.js";
import { loadCommandProgram } from "./commands.js";
import { type DeviceKind, Devices } from "./devices.js";
import { type BufferInput, Inputs } from "./inputs.js";
import { Instance, type Outcome } from "./instance.js";
import { runnable } from "./shader.js";

export interface Job {
  build: Build;
  entry: Entry;
  kinds: DeviceKind[];
}

/** What one device gave. */
export type Reading = { kind: DeviceKind } & (
  { runtime: Runtime; outcome: Outcome } | { error: string }
);

export interface Frame {
  number: number;
  inputs: BufferInput[];
  readings: Reading[];
}

export interface CheckRun {
  kind: DeviceKind;
  results: CheckResult[];
  error?: string;
}

export type Status = "running" | "done" | "stopped" | "failed";

export interface RunListener {
  onStatus(status: Status, error?: unknown): void;
  onFrame(frame: Frame): void;
  /** Gets nothing while the cases of a changed source have yet to run. */
  onChecks(runs?: CheckRun[]): void;
}

/** A run that takes longer than this to notice its signal loses its runtimes. */
const PATIENCE_MILLISECONDS = 300;

export class Runner {
  readonly #devices = new Devices();
  #controller = new AbortController();
  #ended: Promise<unknown> = Promise.resolve();
  #checked = "";
  /** Goes on through edits, so that an animation does not jump. */
  #time = 0;

  constructor(
    readonly compiler: Compiler,
    readonly listener: RunListener,
  ) {}

  start(job: Job): void {
    this.#interrupt();
    const { signal } = (this.#controller = new AbortController());
    this.listener.onStatus("running");
    this.#ended = this.#ended
      .then(() => this.#perform(job, signal))
      .then(
        (status) => signal.aborted || this.listener.onStatus(status),
        (error: unknown) => signal.aborted || this.listener.onStatus("failed", error),
      );
  }

  /** The next start is at time 0, and runs the check cases even if they have not changed. */
  rewind(): void {
    this.#time = 0;
    this.#checked = "";
  }

  stop(): void {
    this.#interrupt();
    this.listener.onStatus("stopped");
  }

  #interrupt(): void {
    if (this.#controller.signal.aborted) return;
    this.#controller.abort();
    const ended = this.#ended;
    this.#ended = new Promise<void>((resolve) => {
      const timer = setTimeout(() => resolve(this.#devices.discard()), PATIENCE_MILLISECONDS);
      void ended.then(() => resolve(clearTimeout(timer)));
    });
  }

  async #perform(job: Job, signal: AbortSignal): Promise<Status> {
    signal.throwIfAborted();
    const { build, entry, kinds } = job;
    const { setup } = build;
    const checkKey = JSON.stringify([build.source, build.checkOptions, kinds]);
    if (checkKey !== this.#checked) {
      this.#checked = "";
      this.listener.onChecks();
    }
    const check = async (): Promise<void> => {
      if (checkKey === this.#checked) return;
      const runs = await Promise.all(kinds.map((kind) => this.#check(build, kind, signal)));
      signal.throwIfAborted();
      this.#checked = checkKey;
      this.listener.onChecks(runs);
    };
    const instances = new Map<DeviceKind, Instance>();
    try {
      if (setup.errors.length > 0) throw setup.errors[0];
      const inputs = new Inputs(entry, setup, build.configNumbers);
      await inputs.makeBuffers(signal);
      for (let number = 0, last = performance.now(); ; number++) {
        const scalars = inputs.scalars({ time: this.#time, frame: number });
        const readings: Reading[] = [];
        for (const kind of kinds) {
          try {
            const instance = instances.get(kind) ?? (await this.#open(job, inputs, kind, signal));
            instances.set(kind, instance);
            signal.throwIfAborted();
            readings.push({
              kind,
              runtime: instance.runtime,
              outcome: await instance.run(scalars),
            });
          } catch (error) {
            signal.throwIfAborted();
            if (error instanceof RuntimeError && error.code.startsWith("RUNTIME/"))
              this.#devices.discard();
            readings.push({ kind, error: messageOf(error) });
          }
        }
        signal.throwIfAborted();
        this.listener.onFrame({ number, inputs: inputs.buffers, readings });
        if (readings.some((reading) => "error" in reading)) return "failed";
        if (!setup.isAnimated) return "done";
        if (number === 0) await check();
        const now = await new Promise<number>(requestAnimationFrame);
        signal.throwIfAborted();
        // A hidden tab draws no frames, and its clock is to stand still.
        this.#time += Math.min(Math.max(now - last, 0), 250) / 1000;
        last = now;
      }
    } finally {
      for (const instance of instances.values()) instance.destroy();
      if (!signal.aborted) await check();
    }
  }

  async #open(job: Job, inputs: Inputs, kind: DeviceKind, signal: AbortSignal): Promise<Instance> {
    const { build, entry } = job;
    const runtime = await this.#devices.get(kind);
    const program = build.product?.programs.some(({ name }) => name === entry.name)
      ? await loadCommandProgram(
          runtime,
          await this.#product(job, runtime, signal),
          entry.name,
          inputs.buffers,
        )
      : runnable(await this.#load(job, runtime, signal), runtime, build.shader);
    return new Instance(runtime, program, entry, build.setup, inputs.buffers);
  }

  async #product({ build, entry }: Job, runtime: Runtime, signal: AbortSignal): Promise<Product> {
    if (!runtime.device) return build.product!;
    const profile = profileFromWebGpu(runtime.device);
    const options = {
      ...build.options,
      target: runtime.targets[0],
      entry: entry.name,
      profile,
      signal,
    };
    const { diagnostics, product } = await this.compiler.buildCommands(build.source, options);
    if (!product) throw new Error(errorText(diagnostics));
    return product;
  }

  /** A GPU runs the WGSL that is shown if it can, and else what is compiled for its own profile. */
  async #load({ build, entry }: Job, runtime: Runtime, signal: AbortSignal): Promise<Program> {
    if (!runtime.device) return runtime.load(build.wasm.artifact!);
    const results = await Promise.all(
      [build.profile, profileFromWebGpu(runtime.device)].map((profile) => {
        const options = { target: runtime.targets[0], entry: entry.symbol, profile, signal };
        return this.compiler.compile(build.source, { ...build.options, ...options });
      }),
    );
    const artifacts = results.flatMap(({ artifact }) => artifact ?? []);
    if (artifacts.length === 0) throw new Error(errorText(results[1].diagnostics));
    return runtime.load(artifacts);
  }

  async #check(build: Build, kind: DeviceKind, signal: AbortSignal): Promise<CheckRun> {
    try {
      const runtime = await this.#devices.get(kind);
      const profile = runtime.device && profileFromWebGpu(runtime.device);
      const options = { ...build.checkOptions, profile, signal };
      const { diagnostics, results } = await runChecks(
        this.compiler,
        runtime,
        build.source,
        options,
      );
      return { kind, results, error: errorText(diagnostics) };
    } catch (error) {
      return { kind, results: [], error: messageOf(error) };
    }
  }
}
