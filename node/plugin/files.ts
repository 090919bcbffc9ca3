// Turns the package's embedded workers and wasm back into files, under Rollup and esbuild. Files
// pass a Content-Security-Policy of 'self', and are fetched only when they are needed.

import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { PluginBuild } from "esbuild";
import type { PluginContext } from "rollup";

export const EMBEDDED = /[\\/]dist[\\/]web[\\/]bundled[\\/][\w-]+\.data\.js$/;

const NAMESPACE = "loomc-file";

function fileName(id: string): string {
  return id.endsWith("wasm.data.js") ? "loomc.wasm" : `loomc-${basename(id, ".data.js")}.js`;
}

async function fileContents(id: string): Promise<string | Uint8Array> {
  if (id.endsWith("wasm.data.js")) return readFile(join(dirname(id), "../../loomc.wasm"));
  return ((await import(pathToFileURL(id).href)) as { default: string }).default;
}

/** Gives the module that replaces an embedded one. */
export async function emitRollupFile(context: PluginContext, id: string): Promise<string> {
  const file = context.emitFile({
    type: "asset",
    name: fileName(id),
    source: await fileContents(id),
  });
  return `export default new URL(import.meta.ROLLUP_FILE_URL_${file});`;
}

/** Only an ES module knows its own URL, and a caller who writes the output may expect one file. */
export function emitEsbuildFiles(build: PluginBuild): void {
  const { format, outdir, outfile, write = true } = build.initialOptions;
  if (format !== "esm" || !(outdir ?? outfile) || !write) return;
  build.onLoad({ filter: EMBEDDED }, ({ path }) => ({
    contents: `import path from "${NAMESPACE}"; export default new URL(path, import.meta.url);`,
    pluginData: path,
  }));
  build.onResolve({ filter: /^loomc-file$/ }, ({ pluginData }) => ({
    path: fileName(pluginData as string),
    namespace: NAMESPACE,
    pluginData: pluginData as string,
  }));
  build.onLoad({ filter: /^/, namespace: NAMESPACE }, async ({ pluginData }) => ({
    contents: await fileContents(pluginData as string),
    loader: "file",
  }));
}
