// Integers and floats narrower than 32 bits.

import assert from "node:assert/strict";
import { test } from "node:test";

import { pairsOf, times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import {
  assertEach,
  decode,
  fma,
  formats,
  round,
  roundExact,
  specialValues,
  ulp,
} from "../support/floats.mjs";
import { applyOp, convert, lanewise } from "./lanewise.mjs";

const singles = (list) => Array.from(list, (x) => [x]);

for (const type of ["f16", "bf16", "f8E4M3", "f8E5M2"]) {
  const { width, precision, max } = formats[type];
  const codes = times(2 ** width, (bits) => bits);
  const values = codes.map((bits) => decode(type, bits));
  const decoded = (list) => Array.from(list, (bits) => values[bits]);
  const random = new Random(width + precision);

  // Each tie between neighbours, and the nearest values of the wider type on both sides.
  const aroundTies = (wide) => {
    const ties = values.filter((x) => x >= 0 && x <= max).map((x) => x + ulp(type, x) / 2);
    const sizes = ties.flatMap((x) => [x, x - ulp(wide, x), x + ulp(wide, x)]);
    return [...specialValues(wide), ...sizes.map((x) => (random.chance(0.5) ? x : -x))];
  };

  test(`every ${type} widens exactly and comes back`, async () => {
    for (const wide of ["f32", "f64"]) {
      assertEach(
        "extf",
        await convert("extf", type, wide, codes),
        singles(codes),
        (x) => values[x],
      );
    }
    const back = await convert("fptrunc", "f32", type, values);
    assertEach("fptrunc", decoded(back), singles(values), (x) => x);
  });

  for (const wide of ["f32", "f64"]) {
    test(`${wide} rounds to the nearest ${type}, ties to even`, async () => {
      const body = `%r = scalar.fptrunc %a : ${wide} to ${type}\n%back = scalar.extf %r : ${type} to f32`;
      const a = aroundTies(wide);
      const want = a.map((x) => round(type, x));
      const { r, back } = await (
        await lanewise({ a: wide }, { r: type, back: "f32" }, body)
      )({ a });
      const rows = a.map((x, i) => [x, want[i]]);
      assertEach("fptrunc", decoded(r), rows, (_, y) => y);
      assertEach("fptrunc and extf", back, rows, (_, y) => y);
    });
  }

  test(`integers round once to ${type}`, async () => {
    const ties = times(3000, () => {
      const tie = BigInt(2 ** precision + 2 * random.int(0, 2 ** (precision - 1) - 1) + 1);
      return (
        random.pick([1n, -1n]) *
        ((tie << BigInt(random.int(0, 63 - precision))) + BigInt(random.int(-1, 1)))
      );
    });
    for (const bits of [8, 16, 32, 64]) {
      const a = [0n, -1n, 1n << BigInt(bits - 1), ...ties].map((x) => BigInt.asIntN(bits, x));
      for (const [op, read] of Object.entries({ sitofp: BigInt.asIntN, uitofp: BigInt.asUintN })) {
        const results = await convert(op, `i${bits}`, type, bits === 64 ? a : a.map(Number));
        assertEach(op, decoded(results), singles(a), (x) => roundExact(type, [read(bits, x), 0]));
      }
    }
  });

  test(`arithmetic on ${type} rounds correctly`, async () => {
    const references = {
      addf: (a, b) => round(type, a + b),
      mulf: (a, b) => round(type, a * b),
      divf: (a, b) => round(type, a / b),
      remf: (a, b) => a % b,
      sqrtf: (a) => round(type, Math.sqrt(a)),
      negf: (a) => -a,
      absf: (a) => Math.abs(a),
      maximumf: (a, b) => Math.max(a, b),
      fmaf: (a, b, c) => fma(type, a, b, c),
    };
    for (const [op, reference] of Object.entries(references)) {
      const rows = times(op === "fmaf" ? 20000 : 3000, () =>
        times(reference.length, () => random.pick(codes)),
      );
      const { results } = await applyOp(op, type, rows);
      assertEach(op, decoded(results), rows.map(decoded), reference);
    }
  });

  test(`an f32 fmaf of two widened ${type} rounds once`, async () => {
    const body = `%x = scalar.extf %a : ${type} to f32
      %y = scalar.extf %b : ${type} to f32
      %r = scalar.fmaf %x, %y, %c : f32`;
    const run = await lanewise({ a: type, b: type, c: "f32" }, { r: "f32" }, body);
    const [a, b] = times(2, () => times(4000, () => random.pick(codes)));
    const { c, r } = await run({
      a,
      b,
      c: a.map((x, i) => values[x] * values[b[i]] * random.float(-2, 2)),
    });
    const rows = a.map((x, i) => [values[x], values[b[i]], c[i]]);
    assertEach("fmaf", r, rows, (...row) => fma("f32", ...row));
  });

  test(`an ${type} fmaf of converted bytes rounds to ${type}`, async () => {
    const body = `%x = scalar.sitofp %a : i8 to ${type}
      %r = scalar.fmaf %x, %x, %x : ${type}`;
    const run = await lanewise({ a: "i8" }, { x: type, r: type }, body);
    const { x, r } = await run({ a: times(256, (i) => i - 128) });
    assertEach("fmaf", decoded(r), singles(decoded(x)), (y) => fma(type, y, y, y));
  });
}

for (const bits of [8, 16]) {
  const type = `i${bits}`;
  const wrap = (x) => (x << (32 - bits)) >> (32 - bits);
  const unsigned = (x) => x & (2 ** bits - 1);
  const random = new Random(bits);
  const edges = [0, 1, -1, 2, bits - 1, 2 ** (bits - 1), 2 ** (bits - 1) - 1].map(wrap);
  const rows = [...pairsOf(edges), ...times(2000, () => times(2, () => wrap(random.uint32())))];

  test(`ops on ${type} ignore what an overflow leaves in the high bits`, async () => {
    const count = (y) => y & (bits - 1);
    const binary = (op, reference) => [`scalar.${op} %x, %y : ${type}`, reference];
    const shift = (op, reference) => [`scalar.${op} %x, %count : ${type}`, reference];
    const unary = (op, reference) => [`scalar.${op} %x : ${type}`, reference];
    const cases = [
      binary("muli", (x, y) => x * y),
      binary("divsi", (x, y) => (y ? x / y : x)),
      binary("divui", (x, y) => (y ? unsigned(x) / unsigned(y) : x)),
      binary("remsi", (x, y) => x % y),
      binary("remui", (x, y) => unsigned(x) % unsigned(y)),
      binary("minsi", Math.min),
      binary("maxui", (x, y) => Math.max(unsigned(x), unsigned(y))),
      shift("shli", (x, y) => x << count(y)),
      shift("shrsi", (x, y) => x >> count(y)),
      shift("shrui", (x, y) => unsigned(x) >> count(y)),
      unary("ctlzi", (x) => Math.clz32(unsigned(x)) - 32 + bits),
      unary("cttzi", (x) => (x ? Math.log2(x & -x) : bits)),
      unary("ctpopi", (x) => unsigned(x).toString(2).replaceAll("0", "").length),
      [`scf.select %less, %x, %y : ${type}`, Math.min],
      [`scf.select %below, %x, %y : ${type}`, (x, y) => Math.min(unsigned(x), unsigned(y))],
    ];
    const body = `%three = scalar.constant 3 : ${type}
      %mask = scalar.constant ${bits - 1} : ${type}
      %x = scalar.muli %a, %three : ${type}
      %y = scalar.muli %b, %three : ${type}
      %count = scalar.andi %y, %mask : ${type}
      %less = scalar.cmpi slt, %x, %y : ${type}
      %below = scalar.cmpi ult, %x, %y : ${type}
      ${cases.map(([text], i) => `%r${i} = ${text}`).join("\n")}`;
    const outputs = Object.fromEntries(cases.map((_, i) => [`r${i}`, type]));
    const run = await lanewise({ a: type, b: type }, outputs, body);
    const out = await run({ a: rows.map(([a]) => a), b: rows.map(([, b]) => b) });
    for (const [i, [text, reference]] of cases.entries()) {
      assertEach(text, out[`r${i}`], rows, (a, b) => wrap(reference(wrap(3 * a), wrap(3 * b))));
    }
  });

  test(`one load of ${type} extends both ways`, async () => {
    const body = `%signed = scalar.extsi %a : ${type} to i32
      %plain = scalar.extui %a : ${type} to i64
      %real = scalar.uitofp %a : ${type} to f32`;
    const run = await lanewise({ a: type }, { signed: "i32", plain: "i64", real: "f32" }, body);
    const a = times(2 ** bits, wrap);
    const out = await run({ a });
    assertEach("extsi", out.signed, singles(a), (x) => x);
    assertEach("extui", out.plain, singles(a), (x) => BigInt(unsigned(x)));
    assertEach("uitofp", out.real, singles(a), unsigned);
  });

  test(`floats saturate on the way to ${type}`, async () => {
    const a = [NaN, -Infinity, -1e9, -1.5, 1.5, 200, 40000, 1e9];
    const limit = (low) => (x) => wrap(Math.min(Math.max(x, low), low + 2 ** bits - 1));
    assertEach(
      "fptosi",
      await convert("fptosi", "f32", type, a),
      singles(a),
      limit(-(2 ** (bits - 1))),
    );
    assertEach("fptoui", await convert("fptoui", "f32", type, a), singles(a), limit(0));
  });
}

test("a quiet NaN narrows to the usual bits", async () => {
  assert.deepEqual([...(await convert("fptrunc", "f32", "f16", [NaN]))], [0x7e00]);
  assert.deepEqual([...(await convert("fptrunc", "f32", "bf16", [NaN]))], [0x7fc0]);
});
