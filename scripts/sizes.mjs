// Prints the gzipped sizes of the package's parts, and fails if one is over its budget.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "./build.mjs";
import { minified } from "./embed.mjs";
import { Failure, main, root } from "./steps.mjs";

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
