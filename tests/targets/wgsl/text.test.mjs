// The text of the WGSL: it reads well, two compilers accept it, and it computes the right thing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { translate } from "naga-wasm";
import { assertGolden, readText } from "../../support/files.mjs";
import { f16Bits } from "../../support/numbers.mjs";
import { compile, compiler, load, run } from "../../support/run.mjs";

const target = "wgsl:webgpu";
const source = readText("tests/targets/wgsl/text.loom");
const go = await load(source, { target });
const call = async (name, values) => (await go(name, values)).results;

/** Dawn reads what the tests run. This asks naga, which Firefox uses. */
async function textOf(loom, options) {
  const text = new TextDecoder().decode((await compile(loom, { target, ...options })).code);
  translate({ from: "wgsl", to: "wgsl", source: text });
  return text;
}

test("the text is as a person would write it", async () => {
  assertGolden("tests/targets/wgsl/text.wgsl", await textOf(source));
  for (const name of ["matmul_tiled", "mandelbrot"])
    assertGolden(
      `tests/targets/wgsl/${name}.wgsl`,
      await textOf(readText(`examples/${name}.loom`)),
    );
});

test("any name becomes an identifier", async () => {
  const square = Math.max(3, 5) ** 2;
  const dotted = Math.min(square, 7);
  const product = (dotted + square) * dotted;
  const mixed = product ^ (dotted + square);
  const difference = mixed * product - mixed;
  const last = Math.imul(difference, mixed * product);
  assert.deepEqual(await call("loop", { min: 3, var: 7, params: Int32Array.of(5), self: 11 }), [
    (Math.imul(last + difference, last) + 11) | 0,
  ]);
});

test("literals keep their bits, and constant expressions may overflow", async () => {
  const lowest = -(2 - 2 ** -23) * 2 ** 127;
  const overflows = [Infinity, -Infinity];
  assert.deepEqual(await call("literals", { which: true, x: 2 }), [
    ...[lowest, Infinity, NaN, ...overflows],
  ]);
  assert.deepEqual(await call("literals", { which: false, x: 2 }), [
    ...[Math.fround(0.1), 2 ** -126, 2, ...overflows],
  ]);
});

test("f16 is enabled only where it is used, and its literals are exact", async () => {
  const profile = { features: { float16: true, storageBuffer16BitAccess: true } };
  assert.doesNotMatch(await textOf(source, { profile }), /enable/);
  const values = ["0.1", "0.3", "65504.0", "-6.103515625e-05", "-inf"];
  const products = values.map(
    (value, i) => `%c${i} = scalar.constant ${value} : f16
      %p${i} = scalar.mulf %x, %c${i} : f16
      view.store %p${i}, %halves[${i}] : f16, view<5xf16>`,
  );
  const scale = `func.def @scale(%x: f16, %out: buffer) {
    %base = index.constant 0 : offset
    %halves = buffer.view %out[%base] : buffer -> view<5xf16>
    ${products.join("\n")}
    func.return
  }`;
  assert.match(await textOf(scale, { profile }), /^enable f16;\n\n/);
  const { out } = await run(scale, "scale", { x: 1, out: new Uint16Array(5) }, { target, profile });
  assert.deepEqual([...out], [0.1, 0.3, 65504, -(2 ** -14), -Infinity].map(f16Bits));
});

test("operators keep their grouping", async () => {
  assert.deepEqual(await call("operators", { a: 6, b: 28, c: 1, d: 9 }), [true, true, 13]);
  assert.deepEqual(await call("operators", { a: 6, b: 3, c: 9, d: 9 }), [false, false, 11]);
  assert.deepEqual(await call("differs", { a: NaN, b: 1 }), [true]);
  assert.deepEqual(await call("differs", { a: 1, b: 1 }), [false]);
});

test("loops carry their values at once, and their counters never wrap", async () => {
  const most = 2 ** 31 - 1;
  for (const [from, to, step] of [
    [0, 5, 1],
    [-7, 4, 3],
    [3, -2, 1],
    [most - 10, most, 4],
    [-most, most, most],
  ]) {
    let [a, b, c, n] = [1, 2, 3, 0];
    for (let i = from; i < to; i += step) [a, b, c, n] = [b, c, a + n, n + 1];
    assert.deepEqual(await call("rotate", { from, to, step }), [a, b, c, n]);
  }
  assert.deepEqual(await call("nest", { n: most, limit: 9 }), [2, 9]);
  assert.deepEqual(await call("nest", { n: -5, limit: -1 }), [0, 0]);
});

test("atomics take either sign on one array", async () => {
  const values = { words: Int32Array.of(5, 6, 5), plain: Int32Array.of(8), x: -1 };
  assert.deepEqual(await go("memory", values), {
    results: [5, 6, 5, 8],
    words: Int32Array.of(-1, -1, -1),
    plain: Int32Array.of(-1),
  });
});

test("what nests as deep as Dawn allows runs, and more is a diagnostic", async () => {
  const nested = (depth) => {
    const opening = (_, i) => `%k${i} = scalar.constant ${i} : i32
      %c${i} = scalar.cmpi ne, %x, %k${i} : i32
      scf.if %c${i} {`;
    return `func.def @deep(%x: i32, %out: buffer) {
      %base = index.constant 0 : offset
      %cells = buffer.view %out[%base] : buffer -> view<2xi32>
      ${Array.from({ length: depth }, opening).join("\n")}
      %old = view.atomic.cmpxchg %k0, %x, %cells[1] {success_ordering = relaxed, failure_ordering = relaxed, scope = device} : i32, view<2xi32> -> i32
      ${"}\n".repeat(depth)} func.return
    }`;
  };
  // A bounds check is the last level.
  const { out } = await run(nested(59), "deep", { x: 100, out: new Int32Array(2) }, { target });
  assert.deepEqual([...out], [0, 100]);
  const { diagnostics } = await compiler.compile(nested(60), { target, filename: "deep.loom" });
  assert.match(diagnostics[0].rendered, /^deep.loom:\d+:\d+: .* 60 deep .*LIMIT\/WGSL_NESTING/);
});
