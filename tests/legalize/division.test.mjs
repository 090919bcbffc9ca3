// Division by constants, for dividends of any size and for those known to be small.

import { test } from "node:test";

import { times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import { assertEach } from "../support/floats.mjs";
import { lanewise } from "./lanewise.mjs";

const random = new Random(3);
const divisors = [1, 2, 3, 5, 6, 7, 14, 19, 83, 641, 1000, 65535, 65537, 2 ** 31 - 1, -(2 ** 31)];
divisors.push(
  -1,
  -2,
  -3,
  -7,
  1 - 2 ** 31,
  ...times(12, () => random.uint32() >> random.int(0, 20)),
);

const references = {
  divsi: (x, d) => x / d,
  remsi: (x, d) => x % d,
  divui: (x, d) => (x >>> 0) / (d >>> 0),
  remui: (x, d) => (x >>> 0) % (d >>> 0),
};

// The reciprocal errs most just below a multiple of the divisor, at the top of the range.
function dividends(mask) {
  const tops = [mask >>> 0, mask >>> 1, (mask >>> 1) + 1];
  const multiples = divisors.flatMap((d) =>
    [Math.abs(d), d >>> 0].flatMap((step) => tops.map((top) => top - (top % step))),
  );
  const near = [0, ...tops, ...multiples].flatMap((x) => [x - 1, x, x + 1, 1 - x, -x]);
  return [...near, ...times(1000, () => random.uint32())].map((x) => x | 0);
}

for (const [op, reference] of Object.entries(references)) {
  for (const mask of [-1, 2 ** 31 - 1, 2 ** 17 - 1, 2 ** 15 - 1, 255]) {
    test(`${op} by constants, of a value masked by ${mask}`, async () => {
      const body = `%mask = scalar.constant ${mask} : i32
        %x = scalar.andi %a, %mask : i32
        ${divisors.map((d, i) => `%d${i} = scalar.constant ${d} : i32\n%r${i} = scalar.${op} %x, %d${i} : i32`).join("\n")}`;
      const outputs = Object.fromEntries(divisors.map((_, i) => [`r${i}`, "i32"]));
      const a = dividends(mask);
      const out = await (await lanewise({ a: "i32" }, outputs, body))({ a });
      for (const [i, d] of divisors.entries()) {
        const rows = a.map((x) => [x & mask, d]);
        assertEach(op, out[`r${i}`], rows, (x) => reference(x, d) | 0);
      }
    });
  }
}
