// The life of the compiler's workers, and the reference runtime that runs in one.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createCompiler } from "loomc";
import { Compiler } from "../../dist/web/compiler/compiler.js";
import { spawnerOf } from "../../dist/node/host/spawn.js";
import { crampedModule } from "../support/cramped.mjs";
import { readText, root } from "../support/files.mjs";
import { TARGETS, compile, compiler, load } from "../support/run.mjs";

const guard = readText("tests/compiler/inputs/guard.loom");
const wasm = readFileSync(join(root, "dist/loomc.wasm"));
const module = new WebAssembly.Module(wasm);
const spawn = spawnerOf(pathToFileURL(join(root, "dist/node/compile-worker.js")));

test("the module needs two imports and no glue", () => {
  const names = WebAssembly.Module.imports(module).map((item) => `${item.module}.${item.name}`);
  assert.deepEqual(names.sort(), ["host.deliver", "host.milliseconds"]);
});

for (const [type, loader] of [
  ["module", 'await import("loomc")'],
  ["commonjs", 'require("loomc")'],
]) {
  test(`a ${type} script gets its answer, and ends without dispose`, () => {
    const script = `(${loader}).createCompiler().then(async (compiler) => {
      compiler.createReferenceRuntime().createBuffer(8);
      console.log((await compiler.check("")).ok);
    });`;
    const options = { cwd: root, encoding: "utf8", timeout: 60_000 };
    const { status, stdout } = spawnSync(
      process.execPath,
      [`--input-type=${type}`, "-e", script],
      options,
    );
    assert.deepEqual([status, stdout], [0, "true\n"]);
  });
}

test("calls that overlap each get their own answer", async () => {
  const names = Array.from({ length: 20 }, (_, i) => `f${i}`);
  const artifacts = await Promise.all(
    names.map((name) => compile(`func.def @${name}() {\n  func.return\n}`)),
  );
  assert.deepEqual(
    artifacts.map(({ reflection }) => reflection.entries[0].name),
    names,
  );
});

test("a worker that ends or throws fails only its own job", async () => {
  const sabotaged = (onFailure) => {
    const thread = spawn(onFailure);
    const post = (message) => {
      const filename = message.values?.[0]?.filename;
      if (filename === "end") thread.terminate();
      else thread.post(filename === "throw" ? { ...message, values: [] } : message);
    };
    return { ...thread, post };
  };
  const own = await Compiler.start({ spawn: sabotaged, module });
  const calls = ["a", "end", "b", "throw", "c"].map((filename) => own.check(guard, { filename }));
  const outcomes = (await Promise.allSettled(calls)).map(
    ({ value, reason }) => value?.ok ?? reason.code,
  );
  assert.deepEqual(outcomes, [true, "COMPILER/CRASHED", true, "COMPILER/CRASHED", true]);
});

test("dispose rejects pending and later calls, and stops an endless interpreter", async () => {
  const own = await createCompiler();
  const artifact = await compile(guard, { target: "vm:core", entry: "count" });
  const program = await own.createReferenceRuntime().load(artifact);
  assert.deepEqual(await program.call("count", { step: 4 }), [12]);
  const endless = assert.rejects(program.call("count", { step: 0 }), { code: "RUNTIME/DISPOSED" });
  assert.equal((await own.check(guard)).ok, true);
  const disposed = { code: "COMPILER/DISPOSED" };
  const pending = [1, 2].map(() => assert.rejects(own.compile(guard), disposed));
  await Promise.all([own.dispose(), own.dispose(), endless, ...pending]);
  await assert.rejects(own.check(guard), disposed);
  assert.throws(() => own.createReferenceRuntime(), disposed);
});

for (const target of TARGETS) {
  test(`assertions and predicates fail alike on ${target}, and the next launch works`, async () => {
    const go = await load(guard, { target, filename: "g.loom" });
    const message = "g.loom:8:3: assertion failed in guard: x is small";
    await assert.rejects(go("guard", { x: 10 }), { code: "KERNEL/ASSERTION", message });
    assert.deepEqual(await go("guard", { x: 9 }), { grid: [1, 1, 1] });

    const config = { "scale.factor": 2 };
    const scale = await load(readText("tests/compiler/inputs/scale.loom"), { target, config });
    const data = new Int32Array(20).fill(1);
    await assert.rejects(scale("scale_i32", { n: 0, data }), { code: "ARGUMENT/PREDICATE" });
    const part = await scale("scale_i32", { n: 20, data }, { range: { first: 1, count: 1 } });
    assert.deepEqual(part, { grid: [3, 1, 1], data: data.fill(2, 8, 16) });
  });
}

test("the reference runtime refuses other artifacts and damaged ones", async () => {
  const runtime = compiler.createReferenceRuntime();
  const artifact = await compile(guard, { target: "vm:core" });
  const damaged = { ...artifact, code: artifact.code.slice(0, 50) };
  await assert.rejects(runtime.load(await compile(guard)), { code: "ARTIFACT/TARGET" });
  await assert.rejects(runtime.load(damaged), { code: "ARTIFACT/INVALID" });
  await runtime.dispose();
});

test("running out of memory fails one call, and the next works", async () => {
  const own = await Compiler.start({ spawn, module: crampedModule(wasm, 16) });
  const body = (i) => `func.def @f${i}() {\n  func.return\n}\n`;
  const many = Array.from({ length: 20_000 }, (_, i) => body(i)).join("");
  await assert.rejects(own.compile(many), { code: "LIMIT/MEMORY" });
  assert.equal((await own.compile(guard)).ok, true);

  const runtime = own.createReferenceRuntime();
  const [small, huge] = [Uint8Array.of(1, 2, 3), 1 << 25].map((data) => runtime.createBuffer(data));
  await assert.rejects(huge.read(), { code: "LIMIT/MEMORY" });
  assert.deepEqual([...(await small.slice(1).read())], [2, 3]);
  await own.dispose();
});
