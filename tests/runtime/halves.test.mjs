// The runtime's 16-bit floats, against the tests' own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeHalf, encodeHalf } from "loomc/runtime";
import { bf16Bits, bf16Value, f16Bits, f16Value } from "../support/numbers.mjs";

test("known values", () => {
  const f16 = [1, -2, 65504, 65520, 2 ** -24, 2 ** -25, -0, 1e300, 5e-324];
  assert.deepEqual(
    f16.map((value) => encodeHalf("f16", value)),
    [0x3c00, 0xc000, 0x7bff, 0x7c00, 1, 0, 0x8000, 0x7c00, 0],
  );
  assert.deepEqual(
    [1, Math.PI, -Infinity].map((value) => encodeHalf("bf16", value)),
    [0x3f80, 0x4049, 0xff80],
  );
});

for (const [type, toBits, toValue] of [
  ["f16", f16Bits, f16Value],
  ["bf16", bf16Bits, bf16Value],
]) {
  test(`every ${type}, and the ties between neighbours`, () => {
    for (let bits = 0; bits < 1 << 16; bits++) {
      const value = toValue(bits);
      assert.equal(decodeHalf(type, bits), value);
      const tie = (value + toValue(bits + 1)) / 2;
      for (const near of [value, tie, tie * (1 + 2 ** -50), tie * (1 - 2 ** -50)])
        assert.equal(encodeHalf(type, near), toBits(near));
    }
  });
}
