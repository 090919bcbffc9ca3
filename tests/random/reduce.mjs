// Shrinks a failing random kernel: node tests/random/reduce.mjs cpu|gpu|llvm SEED...

import { findFailure, planFor } from "./compare.mjs";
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
      const smaller = generate(kernel.seed, { dropped: new Set(dropped), gpu: kernel.gpu });
      const next = await findFailure(smaller, variants);
      if (isAlike(failure, next)) [kernel, failure, progress] = [smaller, next, true];
    }
  }
  return report(kernel, failure, "-reduced");
}

const [family, ...seeds] = process.argv.slice(2);
for (const seed of seeds.map(Number)) {
  const { gpu, variants } = planFor(family, seed);
  const kernel = generate(seed, { gpu });
  const failure = await findFailure(kernel, variants);
  console.log(failure ? await reduce(kernel, failure) : `seed ${seed} does not fail`);
}
