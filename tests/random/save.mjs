// Keeps a failing program for whoever mends it.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/files.mjs";

/** Writes a program under build/random/ with its problem, and gives a message that says where. */
export function save(name, source, problem, notes = []) {
  const folder = join(root, "build/random");
  const comment = [problem, ...notes].join("\n").replace(/^/gm, "// ");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `${source}\n${comment}\n`);
  return `${problem}\nThe program is in ${join(folder, name)}`;
}
