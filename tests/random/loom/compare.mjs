// Runs a random kernel on the reference interpreter and on other targets, and compares the bytes.

import { compile, runtimeFor } from "../../support/run.mjs";
import { isNaNBits, isZeroBits, readBits } from "./types.mjs";

const REFERENCE = { target: "vm:core" };

/** `%stray` is a slice with this many bytes of FENCE on either side. */
const MARGIN = 1024;
const FENCE = 0xa5;

/** Gives the contents of each of the kernel's buffers afterwards. `build` may replace `compile`. */
async function run(kernel, values, options) {
  const runtime = await runtimeFor(options.target);
  const filename = `seed-${kernel.seed}.loom`;
  const { build = compile, ...rest } = options;
  const program = await runtime.load(
    await build(kernel.source, { ...rest, filename, retarget: true }),
  );
  const fenced = runtime.createBuffer(new Uint8Array(kernel.strayBytes + 2 * MARGIN).fill(FENCE));
  const bound = { ...values, stray: fenced.slice(MARGIN, kernel.strayBytes) };
  const buffers = kernel.buffers.map(
    ({ name }) => (bound[name] = runtime.createBuffer(values[name])),
  );
  bound.alias = bound[kernel.aliased?.name ?? "stray"];
  try {
    await program.launch("main", bound, { workload: kernel.workload });
    const around = (await fenced.read()).fill(FENCE, MARGIN, -MARGIN);
    const harmed = around.findIndex((byte) => byte !== FENCE);
    if (harmed >= 0) throw new Error(`byte ${harmed - MARGIN} of %stray, outside it, was written`);
    return await Promise.all(buffers.map((buffer) => buffer.read()));
  } finally {
    for (const owned of [program, fenced, ...buffers]) owned.destroy();
  }
}

/** Describes the first element of a buffer that differs, if any. All NaNs count as equal, and on a GPU all zeros. */
function firstDifference({ name, arrays }, expected, actual, gpu) {
  for (let at = 0; at < expected.length; at++) {
    if (expected[at] === actual[at]) continue;
    const { base, element, length } = arrays.findLast((array) => array.base <= at);
    const position = Math.floor((at - base) / element.bytes);
    const bits = [expected, actual].map((bytes) =>
      readBits(bytes, base + position * element.bytes, element),
    );
    const all = (test) => position < length && bits.every((x) => test(element, x));
    if (all(isNaNBits) || (gpu && all(isZeroBits))) continue;
    const [wanted, found] = bits.map((x) => `0x${x.toString(16)}`);
    return `element ${position} of the ${element} array at byte ${base} of %${name} is ${found}, not ${wanted}`;
  }
}

/** Gives `{ problem, threw }` for the first of these compile options with which it goes wrong. */
export async function findFailure(kernel, variants) {
  const values = kernel.makeArguments();
  try {
    const expected = await run(kernel, values, REFERENCE);
    for (const options of variants) {
      const unchecked = options.unchecked && !kernel.strays;
      const actual = await run(kernel, values, { ...options, unchecked });
      for (const [i, buffer] of kernel.buffers.entries()) {
        const problem = firstDifference(buffer, expected[i], actual[i], kernel.gpu);
        if (problem) return { problem, threw: false };
      }
    }
  } catch (error) {
    return { problem: error.message, threw: true };
  }
}
