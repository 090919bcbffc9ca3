// Shrinks a failing random kernel: node tests/random/reduce.mjs TARGET SEED...

import { report } from "./loom/check.mjs";
import { findFailure } from "./loom/compare.mjs";
import { generate } from "./loom/kernel.mjs";
import { variantFor } from "./targets.mjs";

/** Drops statements, in ever smaller groups, as long as the kernel fails in the same way. */
async function reduce(kernel, variant, failure) {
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
      const next = await findFailure(smaller, [variant.options]);
      if (next?.threw === failure.threw) [kernel, failure, progress] = [smaller, next, true];
    }
  }
  return report(kernel, variant, failure, "-reduced");
}

const [target, ...seeds] = process.argv.slice(2);
for (const seed of seeds.map(Number)) {
  const variant = await variantFor(target, seed);
  const kernel = generate(seed, { gpu: variant.gpu });
  const failure = await findFailure(kernel, [variant.options]);
  console.log(failure ? await reduce(kernel, variant, failure) : `seed ${seed} does not fail`);
}
