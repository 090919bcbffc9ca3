// An app whose kernel the plugin compiles.

import { createRuntime } from "loomc/runtime";
import { ramp } from "./ramp.loom";

globalThis.run = async (device) => {
  const runtime = await createRuntime({ device });
  const run = await runtime.load(ramp);
  const out = runtime.createBuffer(12);
  await run({ n: 3, step: 2, out });
  return [run.program.reflection.target, ...(await out.read(Int32Array))];
};
