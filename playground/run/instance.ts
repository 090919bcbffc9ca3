// One entry on one device, with its buffers.

import type { Entry, SanitizerReport } from "loomc";
import type { Buffer, Program, Result, Runtime } from "loomc/runtime";
import { ELEMENT_TYPES, type Numbers } from "./elements.js";
import type { BufferInput, Scalars } from "./inputs.js";
import type { Setup } from "./setup.js";

/** A program of Loom, or a shader or a command program that is dressed as one. */
export type Runnable = Pick<Program, "launch" | "call" | "destroy">;

export interface Outcome {
  /** For one launch, as the page sees it, so with the trip to the worker or the GPU. */
  milliseconds: number;
  /** Of a function. */
  results: Result[];
  buffers: Map<string, Numbers>;
}

/** A kernel that runs once is run again for this long, or this often, to find its best time. */
const TIMING_MILLISECONDS = 100;
const TIMING_RUNS = 10;

export class Instance {
  readonly #buffers = new Map<string, Buffer>();
  #results: Result[] = [];

  constructor(
    readonly runtime: Runtime,
    readonly program: Runnable,
    readonly entry: Entry,
    readonly setup: Setup,
    readonly inputs: BufferInput[],
  ) {}

  async run(scalars: Scalars): Promise<Outcome> {
    if (this.#buffers.size === 0) this.#createBuffers();
    let milliseconds = await this.#launchAll(scalars);
    const results = this.#results;
    const buffers = new Map(await Promise.all(this.inputs.map((input) => this.#read(input))));
    const deadline = performance.now() + TIMING_MILLISECONDS;
    for (let runs = this.setup.isAnimated ? 0 : TIMING_RUNS; runs > 0; runs--) {
      if (performance.now() + milliseconds * this.setup.repeat > deadline) break;
      this.#createBuffers();
      // The new buffers must be filled before the clock starts.
      await [...this.#buffers.values()].at(-1)?.slice(0, 1).read();
      milliseconds = Math.min(milliseconds, await this.#launchAll(scalars));
    }
    return { milliseconds, results, buffers };
  }

  /** One launch, for what its sanitizers report. */
  async inspect(scalars: Scalars): Promise<SanitizerReport[]> {
    this.#createBuffers();
    return (await this.#launch(scalars)).reports ?? [];
  }

  destroy(): void {
    for (const buffer of this.#buffers.values()) buffer.destroy();
    this.program.destroy();
  }

  #createBuffers(): void {
    for (const { name, contents } of this.inputs) {
      this.#buffers.get(name)?.destroy();
      this.#buffers.set(name, this.runtime.createBuffer(contents));
    }
  }

  async #read({ name, type }: BufferInput): Promise<[string, Numbers]> {
    const bytes = await this.#buffers.get(name)!.read();
    return [name, ELEMENT_TYPES[type].decode(bytes.buffer)];
  }

  async #launchAll(scalars: Scalars): Promise<number> {
    const start = performance.now();
    await Promise.all(Array.from({ length: this.setup.repeat }, () => this.#launch(scalars)));
    return (performance.now() - start) / this.setup.repeat;
  }

  async #launch(scalars: Scalars): Promise<{ reports?: SanitizerReport[] }> {
    const { name, kind, arguments: parameters, workload: sizes = [] } = this.entry;
    const buffers = this.#buffers;
    const values = Object.fromEntries(
      parameters.map(({ name }) => [name, buffers.get(name) ?? scalars[name]]),
    );
    for (const { names } of this.setup.swaps) {
      const [first, second] = names.map((name) => buffers.get(name)!);
      buffers.set(names[0], second).set(names[1], first);
    }
    const workload = Object.fromEntries(sizes.map(({ name }) => [name, scalars[name] as number]));
    if (kind === "kernel") return this.program.launch(name, values, { workload });
    return (this.#results = await this.program.call(name, values));
  }
}
