// How the CPU back end spreads work over threads, and how its workers live and end.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { createRuntime } from "loomc/runtime";
import { root } from "../support/files.mjs";
import { SCRATCH_BYTES, artifact, over } from "./handwritten.mjs";

async function start(t, threads) {
  const runtime = await createRuntime({ threads });
  t.after(() => runtime.dispose());
  return { runtime, program: await runtime.load(artifact) };
}

for (const threads of [1, 2, 5]) {
  test(`each workgroup runs once on ${threads} threads`, async (t) => {
    const { runtime, program } = await start(t, threads);
    for (const grid of [
      [1, 1, 1],
      [2, 1, 1],
      [7, 5, 3],
      [1, 1, 97],
      [1009, 31, 2],
    ]) {
      const size = grid[0] * grid[1] * grid[2];
      const counts = runtime.createBuffer(4 * (size + 3));
      const launches = Array.from({ length: 50 }, () =>
        program.launch("visit", { counts }, over(...grid)),
      );
      assert.deepEqual(await counts.read(Int32Array), new Int32Array(size + 3).fill(50, 0, size));
      for (const launch of await Promise.all(launches)) assert.deepEqual(launch, { grid });
    }
  });
}

test("a range selects workgroups, and an empty grid runs none", async (t) => {
  const { runtime, program } = await start(t, 2);
  const counts = runtime.createBuffer(4 * 70);
  await program.launch("visit", { counts }, over(5, 4, 3, { first: 18, count: 5 }));
  await program.launch("visit", { counts }, over(5, 4, 3, { first: 58, count: 9 }));
  await program.launch("visit", { counts }, over(5, 4, 3, { first: 61, count: 1 }));
  await program.launch("visit", { counts }, over(5, 0, 3));
  const expected = new Int32Array(70).fill(1, 18, 23).fill(1, 58, 60);
  assert.deepEqual(await counts.read(Int32Array), expected);
});

test("all threads run at once, each with scratch of its own", async (t) => {
  const { runtime, program } = await start(t, 3);
  const scratches = runtime.createBuffer(12);
  await program.launch("meet", { arrived: runtime.createBuffer(4), scratches }, over(3));
  const addresses = (await scratches.read(Uint32Array)).sort();
  for (const address of addresses) assert.ok(address % 64 === 0 && address > 65536 + 256);
  for (const i of [1, 2]) assert.ok(addresses[i] - addresses[i - 1] >= SCRATCH_BYTES + 256);
});

test("helpers follow memory growth, and code that replaces a destroyed program", async (t) => {
  const { runtime, program } = await start(t, 2);
  const meet = (loaded) => {
    const [arrived, scratches] = [1 << 24, 8].map((length) => runtime.createBuffer(length));
    return loaded
      .launch("meet", { arrived, scratches }, over(2))
      .then(() => arrived.slice(0, 4).read());
  };
  assert.deepEqual([...(await meet(program))], [2, 0, 0, 0]);
  program.destroy();
  // Swapping two exports' names leaves the size, and so the address, as it was.
  const swap = (name) => (name === "meet" ? "trap" : "meet");
  const text = Buffer.from(artifact.code)
    .toString("latin1")
    .replace(/meet|trap/g, swap);
  const swapped = Buffer.from(text, "latin1");
  const entries = artifact.reflection.entries.map((entry) =>
    /meet|trap/.test(entry.name) ? { ...entry, name: swap(entry.name) } : entry,
  );
  const next = await runtime.load({
    ...artifact,
    code: swapped,
    reflection: { ...artifact.reflection, entries },
  });
  const renamed = { launch: (name, ...rest) => next.launch(swap(name), ...rest) };
  assert.deepEqual([...(await meet(renamed))], [2, 0, 0, 0]);
});

test("grids beyond 2^32 workgroups", async (t) => {
  const { runtime, program } = await start(t, 2);
  const total = runtime.createBuffer(8);
  await program.launch("tally", { total }, over(2 ** 31 - 1, 11, 3));
  assert.equal((await total.read(BigInt64Array))[0], (2n ** 31n - 1n) * 33n);

  const counts = runtime.createBuffer(4 * 1009);
  const first = 2 ** 52 + 12345;
  await program.launch("visit", { counts }, over(2 ** 30, 2 ** 20, 2 ** 30, { first, count: 1 }));
  assert.equal((await counts.read(Int32Array)).indexOf(1), Number(BigInt(first) % 1009n));

  const code = "LIMIT/GRID";
  await assert.rejects(program.launch("tally", { total }, over(2 ** 30, 2 ** 30)), { code });
  await assert.rejects(program.launch("tally", { total }, over(-2, -3)), {
    code,
    message: /-2 x -3 x 1/,
  });
});

test("a trap fails its launch alone", async (t) => {
  const { runtime, program } = await start(t, 2);
  const counts = runtime.createBuffer(4);
  const trap = program.launch("trap", {}, over(1000));
  const visit = program.launch("visit", { counts }, over(1000));
  await assert.rejects(trap, { code: "KERNEL/TRAP" });
  await visit;
  assert.deepEqual([...(await counts.read(Int32Array))], [1000]);
});

test("dispose stops an endless kernel, and fails pending and later work", async (t) => {
  const { runtime, program } = await start(t, 2);
  const buffer = runtime.createBuffer(4);
  const disposed = { code: "RUNTIME/DISPOSED" };
  const pending = [program.launch("forever", {}, over(8)), buffer.read()];
  const rejections = pending.map((promise) => assert.rejects(promise, disposed));
  await new Promise((resolve) => setTimeout(resolve, 50));
  await runtime.dispose();
  await Promise.all(rejections);
  await assert.rejects(program.launch("trap", {}, over(1)), disposed);
  await assert.rejects(runtime.load(artifact), disposed);
  assert.throws(() => runtime.createBuffer(4), disposed);
  buffer.destroy();
  program.destroy();
});

test("pending work keeps Node running, and idle workers do not", () => {
  const script = `
    import { createRequire } from "node:module";
    import { artifact, over } from "./tests/runtime/handwritten.mjs";
    const { createRuntime } = createRequire(import.meta.url)("loomc/runtime");
    await createRuntime({ device: "cpu" });
    const runtime = await createRuntime({ threads: 3 });
    const program = await runtime.load(artifact);
    const counts = runtime.createBuffer(4);
    program.launch("visit", { counts }, over(3e6));
    counts.read(Int32Array).then(([count]) => console.log(count));`;
  const options = { cwd: root, encoding: "utf8", timeout: 120_000 };
  const child = spawnSync(process.execPath, ["--input-type=module", "-e", script], options);
  assert.deepEqual([child.stdout, child.status], ["3000000\n", 0], child.stderr);
});

test("a wrong thread count is refused", async () => {
  await assert.rejects(createRuntime({ threads: 0 }), /threads must be from 1 to 256, not 0/);
  await assert.rejects(createRuntime({ threads: "2" }), /threads must be an integer, not "2"/);
});

test("Node's event loop is never empty during a load, since Node can deadlock then", async (t) => {
  const { runtime } = await start(t, 1);
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const before = timers();
  const loading = runtime.load(artifact);
  assert.equal(timers(), before + 1);
  await loading;
  assert.equal(timers(), before);
});
