// Times and checks a run.

export const BUDGET_MS = 400;
const TURNS = 3;

/** Launches that are queued together, and so share one round trip to the device. */
export const BATCH = 2;

/** The least milliseconds that `run` takes, over as many runs as start within the budget. */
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

/** The runs take turns, so that a busy spell of the machine does not fall on one alone. */
export async function bestTimes(runs) {
  const times = runs.map(() => Infinity);
  for (let turn = 0; turn < TURNS; turn++)
    for (const [i, run] of runs.entries()) times[i] = Math.min(times[i], await bestTime(run));
  return times;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const repeat = (count, text) => Array.from({ length: count }, (_, i) => text(i)).join("");

/** Throws unless a result of the compiler is `ok`. */
export function succeeded(result) {
  if (result.ok) return result;
  throw new Error(result.diagnostics.map(({ rendered }) => rendered).join(""));
}

/** Throws unless the output is within the workload's tolerance. */
export function checkOutput({ atol = 0, rtol = 0, outliers = 0 }, actual, expected) {
  const isWrong = (wanted, i) => !(Math.abs(actual[i] - wanted) <= atol + rtol * Math.abs(wanted));
  const count = expected.filter(isWrong).length;
  if (count <= outliers * expected.length) return;
  const i = expected.findIndex(isWrong);
  const first = `element ${i} is ${actual[i]}, not ${expected[i]}`;
  throw new Error(`${count} of ${expected.length} results are wrong: ${first}`);
}

const FLOAT_SLACK = 2e-3;

/** Results below `floor` are allowed the error of one that large. */
export function checkShader({ floor = 0.1, outliers }, actual, expected) {
  const slack = expected instanceof Float32Array ? FLOAT_SLACK / 2 : 0;
  checkOutput({ atol: slack * floor, rtol: slack, outliers }, actual, expected);
}
