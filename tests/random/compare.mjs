// Runs a random kernel on the reference interpreter and on other targets, and compares the bytes.

import { load } from "../support/run.mjs";
import { isNaNBits, readBits } from "./types.mjs";

const REFERENCE = { target: "vm:core" };

/** The compile options of everything that must agree with the reference. */
export const VARIANTS = {
  simd: { target: "wasm:simd128" },
  scalar: { target: "wasm:simd128", scalar: true },
  unchecked: { target: "wasm:simd128", unchecked: true },
};

async function run(kernel, values, options) {
  const launch = await load(kernel.source, { ...options, filename: `seed-${kernel.seed}.loom` });
  return launch("main", values, { workload: kernel.workload });
}

/** Describes the first element of a buffer that differs, if any. All NaNs count as equal. */
function firstDifference({ name, arrays }, expected, actual) {
  for (let at = 0; at < expected.length; at++) {
    if (expected[at] === actual[at]) continue;
    const { base, element, length } = arrays.findLast((array) => array.base <= at);
    const position = Math.floor((at - base) / element.bytes);
    const bits = [expected, actual].map((bytes) =>
      readBits(bytes, base + position * element.bytes, element),
    );
    if (position < length && bits.every((x) => isNaNBits(element, x))) continue;
    const [wanted, found] = bits.map((x) => `0x${x.toString(16)}`);
    return `element ${position} of the ${element} array at byte ${base} of %${name} is ${found}, not ${wanted}`;
  }
}

/** Gives `{ variant, problem }` for the first variant that goes wrong, or undefined. */
export async function findFailure(kernel, variants = Object.keys(VARIANTS)) {
  const values = kernel.makeArguments();
  let variant = "reference";
  try {
    const expected = await run(kernel, values, REFERENCE);
    for (variant of variants) {
      const actual = await run(kernel, values, VARIANTS[variant]);
      for (const buffer of kernel.buffers) {
        const problem = firstDifference(buffer, expected[buffer.name], actual[buffer.name]);
        if (problem) return { variant, problem };
      }
    }
  } catch (error) {
    return { variant, problem: error.message, threw: true };
  }
}
