// The reference interpreter: grids, divergence, memory at the edges, and errors at run time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readText } from "../../support/files.mjs";
import { lineOf, times } from "../../support/lists.mjs";
import { compile, load, runtimeFor } from "../../support/run.mjs";

const source = readText("tests/targets/vm/machine.loom");
const options = { target: "vm:core", filename: "machine.loom" };
const launch = await load(source, options);

test("a range runs only its workgroups, numbered with x fastest", async () => {
  const range = { first: 2, count: 3 };
  const workload = { wide: 3, high: 2 };
  const { out } = await launch("places", { out: new Int32Array(90).fill(-1) }, { workload, range });
  const expected = times(90, (i) => {
    const [x, y] = [i % 15, Math.floor(i / 15)];
    const workgroup = Math.floor(y / 3) * 3 + Math.floor(x / 5);
    return workgroup >= 2 && workgroup < 5 ? 100 * y + x : -1;
  });
  assert.deepEqual([...out], expected);
});

test("invocations loop, leave and rejoin each by itself", async () => {
  const fibonacci = [0, 1];
  while (fibonacci.length < 40) fibonacci.push(fibonacci.at(-1) + fibonacci.at(-2));
  for (const stayers of [2, 21, 35, 40]) {
    const limit = fibonacci[stayers - 1];
    const stays = (id) => fibonacci[id] <= limit;
    const total = (subgroup) =>
      fibonacci.reduce((sum, x, id) => (stays(id) && id >> 5 === subgroup ? sum + x : sum), 0);
    const { out } = await launch("diverge", { limit, out: new Int32Array(40) });
    assert.deepEqual(
      [...out],
      times(40, (id) => (stays(id) ? total(id >> 5) : -limit)),
    );
  }
});

test("a barrier that some do not reach is an error at its line, and the next launch works", async () => {
  const data = Int32Array.from(times(8));
  const place = `machine.loom:${lineOf(source, "kernel.barrier")}:5`;
  await assert.rejects(launch("reverse", { count: 3, data }), ({ code, message }) => {
    assert.equal(code, "KERNEL/TRAP");
    assert.ok(message.includes(place) && message.includes("3 of the 8 invocations"), message);
    return true;
  });
  assert.deepEqual((await launch("reverse", { count: 8, data })).data, data.toReversed());
});

test("a false assertion gives its message and line", async () => {
  await assert.rejects(launch("move", { from: 0, to: 0, data: new Uint8Array(4) }), {
    code: "KERNEL/ASSERTION",
    message: new RegExp(`machine.loom:${lineOf(source, "kernel.assert")}:3: .*nowhere to go`),
  });
});

test("a load past the end gives its valid bytes, and such a store is dropped", async () => {
  const data = Uint8Array.of(1, 2, 3, 4, 5, 6);
  const move = async (from, to) => [...(await launch("move", { from, to, data })).data];
  assert.deepEqual(await move(1, 2), [1, 2, 2, 3, 4, 5]);
  assert.deepEqual(await move(4, 0), [5, 6, 0, 0, 5, 6]);
  assert.deepEqual(await move(2 ** 32 - 2, 0), [0, 0, 0, 0, 5, 6]);
  assert.deepEqual(await move(0, 3), [...data]);
  assert.deepEqual(await move(0, 2 ** 32 - 2), [...data]);
});

test("code that is not scalar core IR is refused", async () => {
  const artifact = await compile(source, options);
  const runtime = await runtimeFor("vm:core");
  const withCode = (text) => runtime.load({ ...artifact, code: new TextEncoder().encode(text) });
  const code = new TextDecoder().decode(artifact.code);
  await assert.rejects(withCode(source), /has not been compiled/);
  await assert.rejects(withCode(code.replace("[5, 3, 1]", "[5, 300, 1]")), /size/);
  await assert.rejects(withCode(code.slice(0, 1000)), { code: "ARTIFACT/INVALID" });
});
