// Command programs as the subjects of checks. Each is built for the values that a check gives it.

import type { Callee } from "../compiler/checks.js";
import type { BuildResult, Config } from "../compiler/types.js";
import type { Commands } from "../runtime/commands.js";
import type { Argument, Buffer, Launched, Runtime } from "../runtime/index.js";
import { CheckFailure } from "./elements.js";

export class CommandSubjects {
  /** The latest that was run, with its name, specializations and buffers. A benchmark repeats it. */
  #latest?: { commands: Commands; operands: unknown[] };

  constructor(
    private readonly runtime: Runtime,
    readonly callees: Map<string, Callee>,
    private readonly build: (entry: string, values: Config) => Promise<BuildResult>,
  ) {}

  /** `given` holds the specializations and then the bindings. */
  async run(name: string, given: Argument[]): Promise<Launched[]> {
    const operands = [name, ...given];
    if (!this.#latest?.operands.every((each, i) => each === operands[i])) {
      this.destroy();
      const { workload, arguments: bindings } = this.callees.get(name)!;
      if (given.length !== workload.length + bindings.length)
        throw new CheckFailure(`@${name} needs a value for each of its specializations`);
      const values = Object.fromEntries(workload.map(({ name }, i) => [name!, given[i]]));
      const { diagnostics, product } = await this.build(name, values as Config);
      if (!product) throw new CheckFailure(diagnostics.map(({ rendered }) => rendered).join(""));
      const buffers = Object.fromEntries(
        bindings.map(({ name }, i) => [name!, given[workload.length + i] as Buffer]),
      );
      this.#latest = { commands: await this.runtime.loadCommands(product, { buffers }), operands };
    }
    return this.#latest.commands.run();
  }

  destroy(): void {
    this.#latest?.commands.destroy();
    this.#latest = undefined;
  }
}
