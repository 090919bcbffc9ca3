// Runs what expansion makes of templates, targets, config, bundles and entries.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { readText } from "../support/files.mjs";
import { TARGETS, compile, load } from "../support/run.mjs";

const sourceOf = (name) => readText(`tests/expand/${name}.loom`);

/** Gives a function that calls an entry and resolves with its results. */
async function caller(name, options) {
  const run = await load(sourceOf(name), options);
  return async (entry, values) => (await run(entry, values)).results;
}

for (const target of TARGETS) {
  describe(target, () => {
    test("a provider is chosen by what is known where it is applied", async () => {
      const call = await caller("templates", { target });
      assert.deepEqual(await call("by_assume", { n: 3 }), [0, 1, 1, 0]);
      assert.deepEqual(await call("by_arithmetic", { n: 3 }), [2, 1, 0]);
      assert.deepEqual(await call("by_where", { n: 6 }), [2]);
      assert.deepEqual(await call("by_branch", { n: 3 }), [1, 0]);
      assert.deepEqual(await call("by_branch", { n: 30 }), [0, 0]);
      assert.deepEqual(await call("by_exit", { a: 1, b: 2 }), [1]);
      assert.deepEqual(await call("by_exit", { a: 2, b: 1 }), [0]);
      assert.deepEqual(await call("by_counter", { n: 5 }), [2]);
      assert.deepEqual(await call("by_name"), [1]);
    });

    test("a binding replaces a default, and so chooses a provider", async () => {
      for (const [config, provider] of [
        [{}, 2],
        [{ count: 5 }, 1],
        [{ count: 11 }, 0],
      ]) {
        const call = await caller("templates", { target, config, entry: "by_config" });
        assert.deepEqual(await call("by_config"), [provider]);
      }
    });

    test("retargeting keeps the subgroup size, and prefers providers that fit", async () => {
      const call = await caller("targets", { target, retarget: true });
      assert.deepEqual(await call("neutral"), [32, 0]);
      assert.deepEqual(await call("authored"), [64, 1, 4]);
      assert.deepEqual(await call("adopting"), [64, 3]);
      assert.deepEqual(await call("by_row"), [64]);
      const plain = await caller("targets", { target, entry: "neutral" });
      assert.deepEqual(await plain("neutral"), [32, 0]);
    });

    test("layouts, views and vectors pass through calls and control flow", async () => {
      const run = await load(sourceOf("bundles"), { target, config: { lanes: 4 } });
      const call = async (entry, values) => (await run(entry, values)).results;
      const data = Int32Array.of(10, 11, 12, 13);
      assert.deepEqual(await call("chosen_layout", { transposed: false, r: 1, data }), [[12, 13]]);
      assert.deepEqual(await call("chosen_layout", { transposed: true, r: 1, data }), [[11, 13]]);
      assert.deepEqual(await call("carried_layout", { trips: 2, data }), [11 + 12]);
      assert.deepEqual(await call("no_lanes", { v: [], n: 7 }), [[], 7]);
      const { a, b } = await run("ping_pong", { rounds: 3, a: data, b: new Int32Array(2) });
      assert.deepEqual([...a, ...b], [12, 11, 12, 13, 0, 13]);
      assert.deepEqual(await call("configured_width", { k: -1 }), [4]);
      assert.deepEqual(await call("configured_width", { k: 0 }), [1 + 2 + 3 + 4]);
      assert.deepEqual(await call("search", { low: 10, high: 13, values: data }), [1, -1]);
    });

    test("an index beyond 32 bits is exact or refused, and offsets are unsigned", async () => {
      const call = await caller("bundles", { target });
      const data = Int32Array.of(10, 11, 12, 13);
      assert.deepEqual(await call("wide", { n: 3, data }), [true, 65536, 3n << 32n, 13]);
      assert.deepEqual(await call("narrowed", { n: -(2n ** 31n) }), [-(2 ** 31)]);
      await assert.rejects(call("narrowed", { n: 2n ** 31n }), /does not fit in a 32-bit index/);
      assert.deepEqual(await call("guarded", { n: 2n, data }), [12, 12, 3n]);
      assert.deepEqual(await call("guarded", { n: 2n ** 40n, data }), [-1, 10, 2n ** 40n + 1n]);
      const trips = (from, to, step) => call("offset_trips", { from, to, step });
      assert.deepEqual(await trips(2 ** 31 - 2, 2 ** 31 + 3, 2), [3, 2n ** 31n + 2n]);
      assert.deepEqual(await trips(0, 2 ** 32 - 1, 2 ** 31), [2, 2n ** 31n]);
      assert.deepEqual(await trips(2 ** 31, 5, 1), [0, 2n ** 31n]);
    });

    test("Q4_0 and MXFP4 blocks are decoded", async () => {
      const call = await caller("decode", { target });
      const bytes = Uint8Array.from({ length: 16 }, (_, i) => 37 * i + 11);
      const payload = [...new Int32Array(bytes.buffer)];
      const low = [...bytes].map((byte) => byte & 15);
      const high = [...bytes].map((byte) => byte >> 4);
      assert.deepEqual(await call("q4_0", { payload, scale: [0.25] }), [
        [...low, ...high].map((code) => (code - 8) * 0.25),
      ]);
      const e2m1 = (code) => (code & 8 ? -1 : 1) * [0, 0.5, 1, 1.5, 2, 3, 4, 6][code & 7];
      const codes = low.flatMap((code, i) => [code, high[i]]);
      for (const exponent of [0, 120, 130, 255]) {
        const factor = exponent === 255 ? NaN : 2 ** (exponent - 127);
        assert.deepEqual(await call("mxfp4", { payload, scale: [exponent] }), [
          codes.map((code) => e2m1(code) * factor),
        ]);
      }
    });

    test("invocations meet again after a loop of blocks", async () => {
      const run = await load(sourceOf("kernels"), { target });
      const { out } = await run("rejoin", { out: new Int32Array(5) });
      assert.deepEqual(out, new Int32Array(5).fill(0 + 1 + 3 + 6 + 10));
    });

    test("an entry is described, and its launch is checked", async () => {
      const { reflection } = await compile(sourceOf("kernels"), { target });
      const entry = reflection.entries.find(({ name }) => name === "described");
      assert.deepEqual(entry.workgroupSize, [32, 2, 1]);
      assert.deepEqual(entry.workload, [{ name: "groups", type: "index" }]);
      assert.deepEqual(entry.arguments[1], { name: "gain", type: "f16" });
      assert.equal(entry.workgroupBytes, 100);

      const run = await load(sourceOf("kernels"), { target });
      const out = new Int32Array(1);
      const launch = (n, gain) => run("described", { n, gain, out }, { workload: { groups: 3 } });
      assert.deepEqual((await launch(3, 65504)).grid, [6, 2, 1]);
      await assert.rejects(launch(101, 1), /range\(%n, 1, 100\)/);
      await assert.rejects(launch(4, 1), /multiple_of\(%n, 3\)/);
      await assert.rejects(launch(3, -Infinity), /finite\(%gain\)/);
      await assert.rejects(launch(99, 1), /not 99/);
    });
  });
}

test("scales for 2^32 elements are enough for 32", async () => {
  const source = `
    func.def public @f(%payload: vector<4xi32>, %word: i64) -> (vector<32xf32>) {
      %scale = vector.splat %word : vector<16384xi64>
      %schema = encoding.define #encoding.f4e2m1<affine=scale_only, payload_elements=32, scale_format=f4e2m1, scale_group_elements=16384, scale_operands=1, scale_topology=block_1d> : encoding<schema>
      %numbers = vector.decode %payload using %schema {scale = %scale : vector<16384xi64>} : vector<4xi32>, encoding<schema> -> vector<32xf32>
      func.return %numbers : vector<32xf32>
    }`;
  await assert.doesNotReject(load(source, { target: "vm:core" }));
});
