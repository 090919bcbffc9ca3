// Times and checks a run.
// @ts-check

/** @typedef {Float32Array | Float64Array | Int8Array | Int32Array | Uint32Array} Numbers */
/** @typedef {{ atol?: number, rtol?: number, outliers?: number }} Tolerance */

export const BUDGET_MS = 400;
const TURNS = 3;

/** Launches that are queued together, and so share one round trip to the device. */
export const BATCH = 2;

/**
 * The least milliseconds that `run` takes, over as many runs as start within the budget.
 * @param {() => unknown} run
 */
export async function bestTime(run) {
  const deadline = performance.now() + BUDGET_MS;
  let best = Infinity;
  do {
    const start = performance.now();
    await run();
    best = Math.min(best, performance.now() - start);
  } while (performance.now() < deadline);
  return best;
}

/**
 * The runs take turns, so that a busy spell of the machine does not fall on one alone.
 * @param {(() => unknown)[]} runs
 */
export async function bestTimes(runs) {
  const times = runs.map(() => Infinity);
  for (let turn = 0; turn < TURNS; turn++)
    for (const [i, run] of runs.entries()) times[i] = Math.min(times[i], await bestTime(run));
  return times;
}

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {number} count @param {(i: number) => string} text */
export const repeat = (count, text) => Array.from({ length: count }, (_, i) => text(i)).join("");

/**
 * Throws unless a result of the compiler is `ok`.
 * @template {{ ok: boolean, diagnostics: { rendered: string }[] }} Result
 * @param {Result} result
 */
export function succeeded(result) {
  if (result.ok) return /** @type {Result & { ok: true }} */ (result);
  throw new Error(result.diagnostics.map(({ rendered }) => rendered).join(""));
}

/**
 * Throws unless the output is within the workload's tolerance.
 * @param {Tolerance} tolerance
 * @param {ArrayLike<number>} actual
 * @param {Numbers} expected
 */
export function checkOutput({ atol = 0, rtol = 0, outliers = 0 }, actual, expected) {
  /** @type {(wanted: number, i: number) => boolean} */
  const isWrong = (wanted, i) => !(Math.abs(actual[i] - wanted) <= atol + rtol * Math.abs(wanted));
  const count = expected.filter(isWrong).length;
  if (count <= outliers * expected.length) return;
  const i = expected.findIndex(isWrong);
  const first = `element ${i} is ${actual[i]}, not ${expected[i]}`;
  throw new Error(`${count} of ${expected.length} results are wrong: ${first}`);
}

const FLOAT_SLACK = 2e-3;

/**
 * Results below `floor` are allowed the error of one that large.
 * @param {{ floor?: number, outliers?: number }} shader
 * @param {ArrayLike<number>} actual
 * @param {Numbers} expected
 */
export function checkShader({ floor = 0.1, outliers }, actual, expected) {
  const slack = expected instanceof Float32Array ? FLOAT_SLACK / 2 : 0;
  checkOutput({ atol: slack * floor, rtol: slack, outliers }, actual, expected);
}

/**
 * The class of a typed array. All are used alike, so one type stands for them.
 * @param {Numbers} array
 */
export const classOf = (array) => /** @type {Uint32ArrayConstructor} */ (array.constructor);

/**
 * The last buffer of a kernel is its output.
 * @template T
 * @param {T[] | Record<string, T>} buffers
 */
export const outputOf = (buffers) => /** @type {T} */ (Object.values(buffers).at(-1));
