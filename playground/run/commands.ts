// Lets a command program run as an entry does, with its parameters among its buffers.

import type { CommandProgram, Entry, Product } from "loomc";
import type { Buffer, Runtime } from "loomc/runtime";
import type { BufferInput } from "./inputs.js";
import type { Runnable } from "./instance.js";

function bindingsOf({ buffers }: CommandProgram): string[] {
  return buffers.filter(({ role }) => role === "rebindable").map(({ name }) => name);
}

export function entryOf(program: CommandProgram): Entry {
  const names = [...new Set(program.parameters.map(({ key }) => key)), ...bindingsOf(program)];
  return {
    name: program.name,
    symbol: program.name,
    kind: "kernel",
    arguments: names.map((name) => ({ name, type: "buffer" })),
    results: [],
    where: [],
    assertions: [],
    noalias: [],
  };
}

export async function loadCommandProgram(
  runtime: Runtime,
  product: Product,
  name: string,
  inputs: BufferInput[],
): Promise<Runnable> {
  const parameters = Object.fromEntries(
    inputs.map(({ name, contents }) => [
      name,
      typeof contents === "number" ? new ArrayBuffer(contents) : contents,
    ]),
  );
  const commands = await runtime.loadCommands(product, { program: name, parameters });
  const names = bindingsOf(product.programs.find((program) => program.name === name)!);
  return {
    async launch(_, values = {}) {
      await commands.run(Object.fromEntries(names.map((each) => [each, values[each] as Buffer])));
      return { grid: [1, 1, 1] };
    },
    call: () => Promise.resolve([]),
    destroy: () => commands.destroy(),
  };
}
