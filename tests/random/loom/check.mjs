// Tries the kernel of a seed on a target.

import { save } from "../save.mjs";
import { variantFor } from "../targets.mjs";
import { findFailure } from "./compare.mjs";
import { generate } from "./kernel.mjs";

/** Saves a failing kernel with what it takes to run it. */
export function report(kernel, variant, { problem }, suffix = "") {
  const notes = [
    `workgroups: ${kernel.grid.join(" x ")}`,
    `arguments: ${kernel.scalars.map(({ name, given }) => `${name} = ${given}`).join(", ")}`,
    `bytes: ${kernel.buffers.map(({ name, bytes }) => `%${name} ${bytes}`).join(", ")}`,
  ];
  const name = `seed-${kernel.seed}${suffix}.loom`;
  return save(name, kernel.source, `${variant.name}: ${problem}`, notes);
}

export async function check(target, seed) {
  const variant = await variantFor(target, seed);
  const kernel = generate(seed, { gpu: variant.gpu });
  const failure = await findFailure(kernel, [variant.options]);
  return failure && report(kernel, variant, failure);
}
