// Shrinks a failing random kernel: node tests/random/reduce.mjs SEED...

import { findFailure } from "./compare.mjs";
import { generate } from "./kernel.mjs";
import { report } from "./report.mjs";

const isAlike = (failure, other) =>
  failure.variant === other?.variant && failure.threw === other.threw;

/** Drops statements, in ever smaller groups, as long as the kernel fails in the same way. */
async function reduce(kernel, failure) {
  const variants = failure.variant === "reference" ? [] : [failure.variant];
  for (let group = kernel.places.length, progress = true; group > 1 || progress;) {
    group = Math.ceil(group / 2);
    progress = false;
    for (
      let end = kernel.places.length;
      end > 0;
      end = Math.min(end - group, kernel.places.length)
    ) {
      const dropped = [...kernel.dropped, ...kernel.places.slice(Math.max(end - group, 0), end)];
      const smaller = generate(kernel.seed, new Set(dropped));
      const next = await findFailure(smaller, variants);
      if (isAlike(failure, next)) [kernel, failure, progress] = [smaller, next, true];
    }
  }
  return report(kernel, failure, "-reduced");
}

for (const seed of process.argv.slice(2).map(Number)) {
  const kernel = generate(seed);
  const failure = await findFailure(kernel);
  console.log(failure ? await reduce(kernel, failure) : `seed ${seed} does not fail`);
}
