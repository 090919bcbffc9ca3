// Saves a failing kernel with what it takes to run it.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/files.mjs";

/** Writes the kernel under build/random/, and gives a message that says where. */
export function report(kernel, { variant, problem }, suffix = "") {
  const folder = join(root, "build/random");
  const path = join(folder, `seed-${kernel.seed}${suffix}.loom`);
  const notes = [
    `${variant}: ${problem}`,
    `workgroups: ${kernel.grid.join(" x ")}`,
    `arguments: ${kernel.scalars.map(({ name, given }) => `${name} = ${given}`).join(", ")}`,
    `bytes: ${kernel.buffers.map(({ name, bytes }) => `%${name} ${bytes}`).join(", ")}`,
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, `${kernel.source}\n${notes.join("\n").replace(/^/gm, "// ")}\n`);
  return `seed ${kernel.seed}, ${variant}: ${problem}\nThe kernel is in ${path}`;
}
