// A project for Node, which has none of the types of the DOM or of WebGPU.

import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";

const compiler = await createCompiler({ wasm: new URL("loomc.wasm", import.meta.url) });
const { ok, artifact } = await compiler.compile("", { signal: AbortSignal.timeout(1000) });
if (ok) await (await createRuntime()).load(artifact);
// @ts-expect-error no such option
await compiler.compile("", { taget: "vm:core" });
