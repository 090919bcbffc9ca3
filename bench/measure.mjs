// Times and checks a run.

export const BUDGET_MS = 400;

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

/** Throws unless the output is within the workload's tolerance. */
export function checkOutput({ atol = 0, rtol = 0, outliers = 0 }, actual, expected) {
  const isWrong = (wanted, i) => !(Math.abs(actual[i] - wanted) <= atol + rtol * Math.abs(wanted));
  const count = expected.filter(isWrong).length;
  if (count <= outliers * expected.length) return;
  const i = expected.findIndex(isWrong);
  const first = `element ${i} is ${actual[i]}, not ${expected[i]}`;
  throw new Error(`${count} of ${expected.length} results are wrong: ${first}`);
}
