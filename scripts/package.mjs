// Packs the package, and checks its manifest, types and sizes. Run alone, it prints the sizes.

import { readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "./build.mjs";
import { minified } from "./embed.mjs";
import { Failure, execute, main, root } from "./steps.mjs";
import { npmCommand, packageCommand } from "./toolchain.mjs";

/** All that a page downloads of each part, minified and gzipped, may take so many bytes. */
const BUDGETS = [
  {
    name: "compiler",
    most: 300_000,
    files: ["dist/web/browser/index.js", "dist/web/browser/compile-worker.js", "dist/loomc.wasm"],
  },
  { name: "compiler, embedded", most: 300_000, files: ["dist/web/bundled/index.js"] },
  {
    name: "runtime",
    most: 15_000,
    files: ["dist/web/browser/runtime.js", "dist/web/browser/runtime-worker.js"],
  },
  { name: "runtime, embedded", most: 15_000, files: ["dist/web/bundled/runtime.js"] },
];

/** Writes the tarball of what is built into a folder, and gives its path. */
export async function pack(folder) {
  await mkdir(folder, { recursive: true });
  await execute(npmCommand("pack", "--ignore-scripts", "--pack-destination", folder));
  const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  return join(folder, `${name}-${version}.tgz`);
}

export async function lintPackage() {
  const tarball = await pack(join(root, "build"));
  await execute(packageCommand("publint/src/cli.js", "--strict", tarball));
  // `require` loads these ES modules in every Node that the package supports.
  const options = ["--profile", "esm-only", "--exclude-entrypoints", "loomc.wasm"];
  await execute(packageCommand("@arethetypeswrong/cli/dist/index.js", tarball, ...options));
}

async function gzippedBytes(file) {
  const isScript = file.endsWith(".js");
  const data = isScript ? await minified(file, { format: "esm" }) : readFileSync(join(root, file));
  return gzipSync(data, { level: 9 }).length;
}

export async function checkSizes() {
  const excesses = [];
  for (const { name, most, files } of BUDGETS) {
    const bytes = (await Promise.all(files.map(gzippedBytes))).reduce((sum, size) => sum + size);
    console.log(`${name.padEnd(20)} ${(bytes / 1000).toFixed(1).padStart(6)} KB of ${most / 1000}`);
    if (bytes > most) excesses.push(`the ${name} is ${bytes - most} bytes too large`);
  }
  if (excesses.length > 0) throw new Failure(excesses.join("\n"));
}

await main(import.meta.url, async () => {
  await build();
  await checkSizes();
});
