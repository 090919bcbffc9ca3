// Builds the playground and serves it. Usage: playground.mjs [--build | --port N]
// --build only writes the site, to build/playground.

import { join } from "node:path";
import { build } from "./build.mjs";
import { Failure, main, root, step } from "./steps.mjs";

const configFile = join(root, "playground/vite.config.mjs");

/**
 * Needs the package to be built.
 * @param {string} [outDir]
 */
export async function buildSite(outDir) {
  const vite = await import("vite");
  await vite.build({ configFile, build: { outDir } });
}

await main(import.meta.url, async (args) => {
  const usage = /^(?:(--build)|--port[ =](\d{1,5}))?$/.exec(args.join(" "));
  if (!usage) throw new Failure("usage: npm run playground -- [--build | --port N]");
  const [, isBuildOnly, port = 4173] = usage;
  await build();
  await step("build the playground into build/playground", () => buildSite());
  if (isBuildOnly) return;
  const { preview } = await import("vite");
  const server = await preview({ configFile, preview: { port: Number(port) } });
  console.log(`\nThe playground is at ${server.resolvedUrls?.local[0]} (Ctrl+C stops it)`);
});
