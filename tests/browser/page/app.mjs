// A small app: compiles a tiled matrix product for whatever device the page has, and runs it.

import { createCompiler, profileFromWebGpu } from "../../../dist/web/browser/index.js";
import { createRuntime } from "../../../dist/web/browser/runtime.js";
import { SIZE, a, b } from "./product.mjs";

export async function fetchText(path) {
  return (await fetch(path)).text();
}

export async function runApp(runtimeOptions, compilerOptions) {
  const compiler = await createCompiler(compilerOptions);
  const runtime = await createRuntime(runtimeOptions);
  const source = await fetchText("/examples/matmul_tiled.loom");
  const { ok, diagnostics, artifact } = await compiler.compile(source, {
    target: runtime.targets[0],
    profile: runtime.device && profileFromWebGpu(runtime.device),
    config: { matmul: { depth: SIZE, columns: SIZE } },
  });
  if (!ok) throw new Error(diagnostics[0].rendered);
  const program = await runtime.load(artifact);
  const [left, right, c] = [a, b, a.byteLength].map((data) => runtime.createBuffer(data));
  await program.launch("matmul_tiled", { rows: SIZE, a: left, b: right, c });
  const product = [...(await c.read(Float32Array))];
  await Promise.all([compiler.dispose(), runtime.dispose()]);
  return { target: artifact.target, threads: runtime.threads, reason: runtime.reason, product };
}

/** How a promise ended, as data that can leave the page. */
export function outcomeOf(promise) {
  return promise.then(
    () => "done",
    ({ name, code, message }) => `${typeof code === "string" ? code : name}: ${message}`,
  );
}
