// Atomics that the CPU target builds from others.

import assert from "node:assert/strict";
import { test } from "node:test";

import { times } from "../support/lists.mjs";
import { Random, bf16Bits, f16Bits } from "../support/numbers.mjs";
import { run } from "../support/run.mjs";
import { arrayOf, target } from "./lanewise.mjs";

const COUNT = 256;

// Invocation i combines x[i] into bins[at[i]] and keeps the old value.
const source = (kind, type) => `
kernel.def @scatter() {
  %one = index.constant 1 : index
  %side = index.constant 16 : index
  kernel.launch.config workgroups(%side, %one, %one) workgroup_size(%side, %one, %one) : index
} launch(%x: buffer, %at: buffer, %bins: buffer, %old: buffer) {
  %base = index.constant 0 : offset
  %i = kernel.workitem.dispatch.id<x> : index
  %xs = buffer.view %x[%base] : buffer -> view<${COUNT}x${type}>
  %ats = buffer.view %at[%base] : buffer -> view<${COUNT}xi32>
  %all = buffer.view %bins[%base] : buffer -> view<${COUNT}x${type}>
  %olds = buffer.view %old[%base] : buffer -> view<${COUNT}x${type}>
  %value = view.load %xs[%i] : view<${COUNT}x${type}> -> ${type}
  %word = view.load %ats[%i] : view<${COUNT}xi32> -> i32
  %bin = index.cast %word : i32 to index
  %was = view.atomic.rmw<${kind}> %value, %all[%bin] {ordering = relaxed, scope = device} : ${type}, view<${COUNT}x${type}> -> ${type}
  view.store %was, %olds[%i] : ${type}, view<${COUNT}x${type}>
  kernel.return
}`;

const encoders = { f16: f16Bits, bf16: bf16Bits, i64: BigInt };
const pack = (type, list) => arrayOf[type].from(list, (x) => (encoders[type] ?? Number)(x));

function scatter(kind, type, x, at, bins) {
  const [values, old] = [
    pack(type, x),
    pack(
      type,
      times(COUNT, () => 1),
    ),
  ];
  const buffers = { x: values, at: Int32Array.from(at), bins: pack(type, bins), old };
  return run(source(kind, type), "scatter", buffers, { target });
}

const add = (x, y) => x + y;
const cases = [
  ...["f16", "bf16", "f32", "f64"].flatMap((type) => [
    ["addf", type, add],
    ["maximumf", type, Math.max],
    ["minnumf", type, Math.min],
  ]),
  ...["i8", "i16", "i32", "i64"].flatMap((type) => [
    ["addi", type, add],
    ["minsi", type, Math.min],
    ["maxui", type, (x, y) => (x >>> 0 > y >>> 0 ? x : y)],
  ]),
];

for (const [kind, type, combine] of cases) {
  test(`atomic ${kind} on ${type} loses no update and spares its neighbours`, async () => {
    const random = new Random(5);
    // These sums are exact in every type, so their order does not matter.
    const x = times(COUNT, () => random.int(-5, 5));
    const at = times(COUNT, () => random.pick([0, 1, 2, 4, 5, 7, 9]));
    const start = times(11, () => 2);
    const want = [...start];
    for (const [i, bin] of at.entries()) want[bin] = combine(want[bin], x[i]);
    assert.deepEqual((await scatter(kind, type, x, at, start)).bins, pack(type, want));
  });
}

test("each float atomic sees the value that the one before it left", async () => {
  const [ones, zeros] = [1, 0].map((x) => times(COUNT, () => x));
  const added = await scatter("addf", "f32", ones, zeros, [0]);
  assert.deepEqual(added.old.sort(), Float32Array.from(ones.keys()));
  const swapped = await scatter("xchgf", "f16", [...ones.keys()], zeros, [COUNT]);
  const seen = Uint16Array.of(...swapped.old, ...swapped.bins).sort();
  assert.deepEqual(seen, pack("f16", times(COUNT + 1, Number)));
});

test("the exchange loop ends on a NaN, and outside the buffer", async () => {
  const at = times(COUNT, (i) => (i % 2) * 100);
  const { bins, old } = await scatter(
    "addf",
    "f32",
    times(COUNT, () => 1),
    at,
    [NaN],
  );
  assert.deepEqual([...bins], [NaN]);
  assert.deepEqual(
    [...old],
    at.map((bin) => (bin ? 0 : NaN)),
  );
});
