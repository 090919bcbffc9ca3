// Runs dispatches under sanitizers, on a runtime of their own that gets a copy of each bound range.

import type { Artifact } from "../runtime/artifact.js";
import type { Launch, Move } from "../runtime/cpu/protocol.js";
import type { Program, Runtime } from "../runtime/index.js";
import type { Core } from "./core.js";
import { Refusal } from "./errors.js";
import type { Allocation, Machine } from "./machine.js";

export class Inspector {
  /** By an address in the machine, which stands for the program for as long as that is wanted. */
  readonly #programs = new Map<number, Program>();

  constructor(
    private readonly runtime: Runtime,
    private readonly machine: Machine,
  ) {}

  async load(artifact: Artifact): Promise<Allocation> {
    const program = await this.runtime.load(artifact);
    const token = await this.machine.allocateLater(0);
    this.#programs.get(token.address)?.destroy();
    this.#programs.set(token.address, program);
    return token;
  }

  /** A step of the timeline, so that reports reach the error scopes around the submission. */
  async run(core: Core, steps: (Launch | Move)[]): Promise<void> {
    for (const step of steps) {
      if (step.op !== "launch") await this.machine.run([step]);
      else
        for (const report of await this.#launch(step)) core.report("submit", new Refusal(report));
    }
  }

  close(): void {
    void this.runtime.dispose();
  }

  async #grid({ words, indirect }: Launch): Promise<number[]> {
    if (!indirect) return words.slice(0, 3);
    const grid = [...new Uint32Array(await this.machine.read(indirect.address, 12))];
    const total = grid.reduce((a, b) => a * b);
    return Math.max(...grid) > indirect.most || total > indirect.total! ? [0, 0, 0] : grid;
  }

  async #launch(launch: Launch): Promise<string[]> {
    const { machine, runtime } = this;
    const program = this.#programs.get(launch.program)!;
    const [entry] = program.reflection.entries;
    const grid = await this.#grid(launch);
    const workload = Object.fromEntries(entry.workload!.map(({ name }, i) => [name, grid[i]]));
    const copies = await Promise.all(
      entry.arguments.map(async ({ name, access }, i) => {
        const [address, length] = launch.words.slice(4 + 2 * i);
        const buffer = runtime.createBuffer(await machine.read(address, length));
        return { name, access, address, buffer };
      }),
    );
    try {
      const values = Object.fromEntries(copies.map(({ name, buffer }) => [name, buffer]));
      const { reports = [] } = await program.launch(entry.name, values, { workload });
      for (const { access, address, buffer } of copies)
        if (access !== "read") machine.write(address, await buffer.read());
      return reports.map(({ location, code, message }) => `${location}: ${message} [${code}]`);
    } finally {
      for (const { buffer } of copies) buffer.destroy();
    }
  }
}
