// Copies the workers and loomc.wasm into JavaScript modules, which any bundler can take in.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "./steps.mjs";

/** @type {{ from: string, to: string, platform: import("esbuild").Platform }[]} */
const HOSTS = [
  { from: "dist/web/browser", to: "dist/web/bundled", platform: "browser" },
  { from: "dist/node", to: "dist/node/bundled", platform: "node" },
];

/**
 * A module of dist/ with all that it imports, minified.
 * @param {string} path
 * @param {import("esbuild").BuildOptions} options
 */
export async function minified(path, options) {
  // The packages are installed only once a build has begun.
  const { build } = await import("esbuild");
  const common = { bundle: true, minify: true, target: "es2022", entryPoints: [join(root, path)] };
  const { outputFiles } = await build({ ...common, ...options, write: false });
  return outputFiles[0].text;
}

/** @param {string} path @param {string} text */
function writeData(path, text) {
  writeFileSync(join(root, `${path}.data.js`), `export default ${JSON.stringify(text)};\n`);
}

export async function embed() {
  for (const { from, to, platform } of HOSTS)
    for (const name of ["compile-worker", "runtime-worker"])
      writeData(`${to}/${name}`, await minified(`${from}/${name}.js`, { platform }));
  // Base64 of the plain bytes would gzip to half as much again.
  const packed = gzipSync(readFileSync(join(root, "dist/loomc.wasm")), { level: 9 });
  writeData("dist/web/bundled/wasm", packed.toString("base64"));
}
