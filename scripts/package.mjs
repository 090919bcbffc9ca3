// Packs the package, and checks its manifest and types.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { execute, readText, root } from "./steps.mjs";
import { npmCommand, packageCommand } from "./toolchain.mjs";

/**
 * Writes the tarball of what is built into a folder, and gives its path.
 * @param {string} folder
 */
export async function pack(folder) {
  await mkdir(folder, { recursive: true });
  await execute(npmCommand("pack", "--ignore-scripts", "--pack-destination", folder));
  const { name, version } = JSON.parse(readText("package.json"));
  return join(folder, `${name}-${version}.tgz`);
}

export async function lintPackage() {
  const tarball = await pack(join(root, "build"));
  await execute(packageCommand("publint/src/cli.js", "--strict", tarball));
  // `require` loads these ES modules in every Node that the package supports.
  const options = ["--profile", "esm-only", "--exclude-entrypoints", "loomc.wasm"];
  await execute(packageCommand("@arethetypeswrong/cli/dist/index.js", tarball, ...options));
}
