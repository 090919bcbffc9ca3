// How long the calls of a benchmark's sample take.

export interface Timing {
  /** Of one run of the sample's calls, each awaited. */
  medianMilliseconds: number;
  leastMilliseconds: number;
  runs: number;
}

const [MINIMUM_ROUNDS, MAXIMUM_ROUNDS] = [5, 10_000];

/** A page's clock may be too coarse for one run, so runs are timed in rounds at least this long. */
const ROUND_MILLISECONDS = 2;

/** The rounds that find their length also warm the code up, and do not count. */
export async function measure(run: () => Promise<void>, milliseconds: number): Promise<Timing> {
  let length = 1;
  const round = async (): Promise<number> => {
    const start = performance.now();
    for (let i = 0; i < length; i++) await run();
    return performance.now() - start;
  };
  while ((await round()) < ROUND_MILLISECONDS) length *= 2;
  const times: number[] = [];
  const end = performance.now() + milliseconds;
  while (
    times.length < MINIMUM_ROUNDS ||
    (performance.now() < end && times.length < MAXIMUM_ROUNDS)
  )
    times.push((await round()) / length);
  times.sort((a, b) => a - b);
  const runs = times.length * length;
  return { medianMilliseconds: times[times.length >> 1], leastMilliseconds: times[0], runs };
}
