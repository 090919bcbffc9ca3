// Builds the playground into build/playground, as static files that work under any path.

import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { namesOf, readOps } from "../scripts/ops/table.mjs";
import { readText } from "../scripts/steps.mjs";

/** @param {string} relative */
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/**
 * The second column of each row that starts with `macro`, in one of the compiler's tables.
 * @param {string} table
 * @param {string} macro
 */
function namesIn(table, macro) {
  const row = new RegExp(`^${macro}\\(\\w+,\\s*"?([\\w.*]+)`, "gm");
  return Array.from(readText(`src/${table}.def`).matchAll(row), (at) => at[1]);
}

const ops = readOps()
  .flatMap(namesOf)
  .filter((name) => !name.startsWith("test."));

/** A row may name several. */
const builtins = Array.from(
  readText("src/wgsl/builtins.def").matchAll(/^[A-Z_]+\("([a-z][\w ]*)"/gm),
).flatMap((at) => at[1].split(" "));

export default defineConfig({
  root: path("."),
  base: "./",
  logLevel: "error",
  define: {
    OP_NAMES: JSON.stringify([...new Set(ops)].sort()),
    BUILTIN_NAMES: JSON.stringify([...new Set(builtins)]),
    FEATURE_NAMES: JSON.stringify(namesIn("target/device", "FEATURE")),
    LIMIT_NAMES: JSON.stringify(namesIn("target/device", "LIMIT")),
  },
  // Without "module", the compiler's wasm is a file of its own, which is smaller and streams.
  resolve: { conditions: ["browser"] },
  worker: { format: "es" },
  build: { outDir: path("../build/playground"), emptyOutDir: true, assetsInlineLimit: 0 },
  preview: {
    // Isolation lets kernels use all cores.
    headers: {
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
    },
  },
});
