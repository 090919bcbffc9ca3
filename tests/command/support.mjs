// Builds the programs that the tests of this folder share, against their library of kernels.

import assert from "node:assert/strict";
import { readText } from "../support/files.mjs";
import { compiler } from "../support/run.mjs";

export const programs = readText("tests/command/inputs/programs.loom");
export const kernels = readText("tests/command/inputs/kernels.loom");

/** Only what is exported can resolve a declaration, and a kernel always is. */
export const { library } = await compiler.createLibrary({
  source: kernels,
  filename: "kernels.loom",
});

export function attempt(source, options) {
  return compiler.buildCommands(source, { filename: "in.loom", libraries: [library], ...options });
}

/** The product of a source that must build. */
export async function build(source, options) {
  const { ok, diagnostics, product } = await attempt(source, options);
  assert.ok(ok, diagnostics.map(({ rendered }) => rendered).join(""));
  return product;
}

/** The declarations of the library's kernels, for a source of one's own. */
export const declarations = programs.match(/^kernel\.decl .*\n/gm).join("");
