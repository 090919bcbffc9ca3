// Runs the latest build on the chosen devices, frame by frame, and runs its check cases.

import { type CheckResult, type Compiler, runChecks } from "loomc";
import { type Runtime, RuntimeError } from "loomc/runtime";
import type { Build } from "../build.js";
import { errorText, messageOf } from "../ui/format.js";
import { type DeviceKind, Devices } from "./devices.js";
import { type BufferInput, Inputs, type Scalars } from "./inputs.js";
import { Instance, type Outcome } from "./instance.js";
import { type Job, load } from "./load.js";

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
    const read = async (kind: DeviceKind, inputs: Inputs, scalars: Scalars): Promise<Reading> => {
      try {
        const instance = instances.get(kind) ?? (await this.#open(job, inputs, kind, signal));
        instances.set(kind, instance);
        signal.throwIfAborted();
        return { kind, runtime: instance.runtime, outcome: await instance.run(scalars) };
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof RuntimeError && error.code.startsWith("RUNTIME/"))
          this.#devices.discard();
        return { kind, error: messageOf(error) };
      }
    };
    try {
      if (setup.errors.length > 0) throw setup.errors[0];
      const inputs = new Inputs(entry, setup, build.configNumbers);
      await inputs.makeBuffers(signal);
      for (let number = 0, last = performance.now(); ; number++) {
        const scalars = inputs.scalars({ time: this.#time, frame: number });
        const readings: Reading[] = [];
        for (const kind of kinds) readings.push(await read(kind, inputs, scalars));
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
    const runtime = await this.#devices.get(kind);
    const program = await load(this.compiler, runtime, job, inputs.buffers, signal);
    return new Instance(runtime, program, job.entry, job.build.setup, inputs.buffers);
  }

  async #check(build: Build, kind: DeviceKind, signal: AbortSignal): Promise<CheckRun> {
    try {
      const runtime = await this.#devices.get(kind);
      const options = { ...build.checkOptions, signal };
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
