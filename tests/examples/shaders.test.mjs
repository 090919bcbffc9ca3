// The examples in WGSL agree with plain JavaScript, or with their own text on Dawn.

import assert from "node:assert/strict";
import { test } from "node:test";
import { RUNNERS } from "../wgsl/runners.mjs";
import { readText } from "../support/files.mjs";
import { times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";

function run(entry, values, [x, y = 1], runner = "wasm:simd128") {
  const source = readText(`examples/${entry}.wgsl`);
  return RUNNERS[runner]({ source, entry, values, workload: { x, y, z: 1 } });
}

test("life: a glider that straddles the edges moves on", async () => {
  const board = (shift) => {
    const cells = new Float32Array(16 * 8);
    for (const [x, y] of ["10", "21", "02", "12", "22"])
      cells[((+y + shift) % 8) * 16 + ((+x + shift + 8) % 16)] = 1;
    return cells;
  };
  let cells = board(6);
  for (let generation = 0; generation < 4; generation++) {
    const values = { size: Uint32Array.of(16, 8), cells, next: cells.slice() };
    cells = (await run("life", values, [1, 2])).next;
  }
  assert.deepEqual(cells.map(Math.floor), board(7));
});

test("scan: each row has its running sums", async () => {
  const r = new Random(1);
  const steps = Int32Array.from(times(512, () => r.int(-9, 9)));
  const { sums } = await run("scan", { steps, sums: new Int32Array(512) }, [2]);
  const sumTo = (i) => steps.subarray(i & 256, i + 1).reduce((a, b) => a + b);
  assert.deepEqual([...sums], times(512, sumTo));
});

test("orbs: the picture is Dawn's, but for pixels on an edge", async () => {
  const values = { view: Uint32Array.of(64, 48, 0x40400000, 0), pixels: new Uint32Array(64 * 48) };
  const [ours, theirs] = await Promise.all(
    ["wasm:simd128", "source on Dawn"].map(async (runner) => {
      const { pixels } = await run("orbs", values, [8, 6], runner);
      return new Uint8Array(Uint32Array.from(pixels).buffer);
    }),
  );
  assert.ok(new Set(ours).size > 100);
  assert.ok(ours.filter((byte, i) => Math.abs(byte - theirs[i]) > 2).length < 12);
});
