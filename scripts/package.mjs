// Packs the package, and checks its manifest, types and sizes. Run alone, it prints the sizes.

import { readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "./build.mjs";
import { minified } from "./embed.mjs";
import { Failure, execute, main, readText, root } from "./steps.mjs";
import { npmCommand, packageCommand } from "./toolchain.mjs";

const COMPILER = [
  "dist/web/browser/index.js",
  "dist/web/browser/compile-worker.js",
  "dist/loomc.wasm",
];

/**
 * All that a page downloads of each part, minified and gzipped, may take so many bytes. With `only`,
 * the page imports just that from the first file.
 */
const BUDGETS = [
  { name: "compiler", most: 300_000, files: COMPILER, only: "createCompiler" },
  {
    name: "compiler, embedded",
    most: 300_000,
    files: ["dist/web/bundled/index.js"],
    only: "createCompiler",
  },
  { name: "with the check runner", most: 315_000, files: COMPILER },
  {
    name: "runtime",
    most: 15_000,
    files: ["dist/web/browser/runtime.js", "dist/web/browser/runtime-worker.js"],
  },
  { name: "runtime, embedded", most: 15_000, files: ["dist/web/bundled/runtime.js"] },
];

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

/** @param {string} file @param {string} [only] */
async function gzippedBytes(file, only) {
  const stdin = { contents: `export { ${only} } from "./${file}";`, resolveDir: root };
  /** @type {import("esbuild").BuildOptions} */
  const options = { format: "esm", ...(only && { stdin, entryPoints: [] }) };
  const data = file.endsWith(".js")
    ? await minified(file, options)
    : readFileSync(join(root, file));
  return gzipSync(data, { level: 9 }).length;
}

export async function checkSizes() {
  const excesses = [];
  for (const { name, most, files, only } of BUDGETS) {
    const sizes = await Promise.all(
      files.map((file, i) => gzippedBytes(file, i === 0 ? only : undefined)),
    );
    const bytes = sizes.reduce((sum, size) => sum + size);
    console.log(`${name.padEnd(22)} ${(bytes / 1000).toFixed(2).padStart(7)} KB of ${most / 1000}`);
    if (bytes > most) excesses.push(`${name}: ${bytes - most} bytes too many`);
  }
  if (excesses.length > 0) throw new Failure(excesses.join("\n"));
}

await main(import.meta.url, async () => {
  await build();
  await checkSizes();
});
