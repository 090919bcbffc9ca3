// What becomes of memory when things are forgotten or fail, and when the host has no more.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { root } from "../support/files.mjs";

/** What a function gives in a process of its own, with a runtime and the handwritten program. */
function runAlone(flag, work) {
  const script = `
    import { createRuntime } from "loomc/runtime";
    import { artifact, over } from "./tests/runtime/handwritten.mjs";
    const runtime = await createRuntime({ threads: 1 });
    const program = await runtime.load(artifact);
    const addressOf = async (of) => (await program.call("address", { of }))[0];
    console.log(JSON.stringify(await (${work})({ runtime, artifact, over, addressOf })));`;
  const options = { cwd: root, encoding: "utf8", timeout: 120_000 };
  const child = spawnSync(process.execPath, [flag, "--input-type=module", "-e", script], options);
  assert.equal(child.status, 0, child.stderr);
  return JSON.parse(child.stdout);
}

test("forgotten buffers and programs are freed, but not a buffer whose slice lives on", () => {
  const work = async ({ runtime, artifact, addressOf }) => {
    const slice = runtime.createBuffer(Int32Array.of(1, 2)).slice(4);
    const probe = async () => {
      const buffer = runtime.createBuffer(1 << 16);
      return addressOf(buffer).finally(() => buffer.destroy());
    };
    const free = await probe();
    await runtime.load(artifact).then(() => void runtime.createBuffer(8));
    const isTaken = (await probe()) > free;
    while ((await probe()) > free) globalThis.gc();
    runtime.createBuffer(Int32Array.of(3, 4));
    return [isTaken, ...(await slice.read(Int32Array))];
  };
  assert.deepEqual(runAlone("--expose-gc", work), [true, 2]);
});

test("a host that gives no more memory loses the runtime, and no read gets another's bytes", () => {
  const work = async ({ runtime }) => {
    const small = [1, 2, 3].map((value) => runtime.createBuffer(Uint8Array.of(value)));
    const before = small[0].read();
    runtime.createBuffer(1 << 28).write(Uint8Array.of(9), 1 << 27);
    const outcomes = await Promise.allSettled([before, ...small.map((buffer) => buffer.read())]);
    return outcomes.map(({ value, reason }) => value?.[0] ?? reason.code);
  };
  const lost = "RUNTIME/LOST";
  assert.deepEqual(runAlone("--wasm-max-mem-pages=1024", work), [1, lost, lost, lost]);
});

test("a launch that traps frees the log of its checks", () => {
  const work = async ({ runtime, artifact, over, addressOf }) => {
    const entries = artifact.reflection.entries.map((entry) => ({ ...entry, checks: [{}] }));
    const checked = await runtime.load({
      ...artifact,
      reflection: { ...artifact.reflection, entries },
    });
    const buffer = runtime.createBuffer(4);
    const free = await addressOf(buffer);
    buffer.destroy();
    const { code } = await checked.launch("trap", {}, over(1)).catch((error) => error);
    return [code, (await addressOf(runtime.createBuffer(4))) - free];
  };
  assert.deepEqual(runAlone("--expose-gc", work), ["KERNEL/TRAP", 0]);
});

test("a compiler that is forgotten or disposed is collected, also after a stopped job", () => {
  const work = async () => {
    const { createCompiler } = await import("loomc");
    const use = async (isDisposed) => {
      const compiler = await createCompiler({ workers: 1 });
      const controller = new AbortController();
      const stopped = compiler.check("", { signal: controller.signal }).catch(() => {});
      // The errors that are made under this call have the compiler in their stacks.
      compiler.stop = () => controller.abort();
      for (let turn = 0; turn < 20; turn++) await null;
      compiler.stop();
      await Promise.all([stopped, isDisposed && compiler.dispose()]);
      return new WeakRef(compiler);
    };
    const compilers = [await use(false), await use(true)];
    for (let tries = 0; tries < 10; tries++) {
      await new Promise((resolve) => setTimeout(resolve, 10));
      globalThis.gc();
    }
    return compilers.map((each) => each.deref() === undefined);
  };
  assert.deepEqual(runAlone("--expose-gc", work), [true, true]);
});
