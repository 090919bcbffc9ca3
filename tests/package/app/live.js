// An app that compiles as it runs.

import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";

globalThis.run = async (source) => {
  const [compiler, runtime] = await Promise.all([createCompiler(), createRuntime({ threads: 2 })]);
  const { artifact } = await compiler.compile(source, { config: { "ramp.first": 20 } });
  const program = await runtime.load(artifact);
  const out = runtime.createBuffer(12);
  await program.launch("ramp", { n: 3, step: 5, out });
  return [...(await out.read(Int32Array))];
};
