// wasm:relaxed-simd uses its instructions where the source allows their rounding, and only there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import createWabt from "wabt";
import { Random } from "../../support/numbers.mjs";
import { compile, load } from "../../support/run.mjs";

if (parseInt(process.versions.node) < 21) setFlagsFromString("--experimental-wasm-relaxed-simd");

const COUNT = 64;
const target = "wasm:relaxed-simd";

const kernel = (body) => `
kernel.def @k() {
  %one = index.constant 1 : index
  %size = index.constant ${COUNT} : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%size, %one, %one) : index
} launch(%data: buffer) {
  %zero = index.constant 0 : offset
  %view = buffer.view %data[%zero] : buffer -> view<${COUNT}xf32>
  %i = kernel.workitem.id<x> : index
  %x = view.load %view[%i] : view<${COUNT}xf32> -> f32
  %c = scalar.constant 0.3 : f32
  ${body}
  view.store %y, %view[%i] : f32, view<${COUNT}xf32>
  kernel.return
}`;

const productAnd = (op, flags) => `%p = scalar.mulf${flags} %x, %x : f32
  %y = scalar.${op}${flags} %c, %p : f32`;

const C = Math.fround(0.3);
const CASES = [
  ["a sum that may contract", productAnd("addf", "<contract>"), "madd", (x) => C + x * x],
  ["a difference that may contract", productAnd("subf", "<contract>"), "nmadd", (x) => C - x * x],
  ["a polynomial", "%y = scalar.expf %x : f32", "madd", Math.exp],
  [
    "a choice",
    `%t = scalar.cmpf olt, %x, %c : f32
     %n = scalar.negf %x : f32
     %y = scf.select %t, %n, %c : f32`,
    "laneselect",
    (x) => (x < C ? -x : C),
  ],
];

async function textOf(body) {
  const { code } = await compile(kernel(body), { target });
  const features = { simd: true, threads: true, relaxed_simd: true };
  return (await createWabt()).readWasm(code, features).toText({});
}

const input = new Random(1).floats(COUNT);
const run = async (body) =>
  (await (await load(kernel(body), { target }))("k", { data: input })).data;

for (const [name, body, instruction, expected] of CASES) {
  test(`${name} uses relaxed_${instruction}`, async () => {
    assert.match(await textOf(body), new RegExp(`relaxed_${instruction}`));
    (await run(body)).forEach((y, i) => assert.ok(Math.abs(y - expected(input[i])) < 5e-7));
  });
}

test("a sum without the flag is rounded twice, as on every target", async () => {
  const expected = input.map((x) => C + Math.fround(x * x));
  assert.deepEqual(await run(productAnd("addf", "")), expected);
});
