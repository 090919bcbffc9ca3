// Builds what has changed. Usage: build.mjs [--dev] [wasm] [js] [native]
// The default is the package: wasm and js. --dev, or LOOMC_DEV=1, trades optimization for time.

import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { embed } from "./embed.mjs";
import {
  Failure,
  cores,
  execute,
  findProgram,
  listFiles,
  main,
  root,
  step,
  together,
} from "./steps.mjs";
import { emscripten, installPackages, packageCommand, tool } from "./toolchain.mjs";

/**
 * Configures a folder when its options have changed, and builds it.
 * @param {string} folder
 * @param {string[]} options
 * @param {{ wrapper?: string[], env?: NodeJS.ProcessEnv, target?: string }} [how]
 */
async function buildWithCmake(folder, options, { wrapper = [], env, target = "all" } = {}) {
  const cmake = await tool("cmake");
  const ninja = findProgram("ninja") ?? (findProgram("make") ? undefined : await tool("ninja"));
  const generator = ninja ? ["-G", "Ninja", `-DCMAKE_MAKE_PROGRAM=${ninja}`] : [];
  const configure = [...wrapper, cmake, "-S", root, "-B", folder, ...generator, ...options];
  const stamp = join(root, folder, "configured-with.txt");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== configure.join("\n")) {
    await execute(configure, { env });
    writeFileSync(stamp, configure.join("\n"));
  }
  await execute([cmake, "--build", folder, "--target", target, "--parallel", `${cores}`], { env });
}

/** @param {{ dev: boolean }} options */
async function buildWasm({ dev }) {
  const { emcmake, env } = await emscripten();
  const folder = dev ? "build/wasm-dev" : "build/wasm";
  await step("build the compiler as WebAssembly", async () => {
    const options = [`-DLOOMC_LTO=${dev ? "OFF" : "ON"}`];
    await buildWithCmake(folder, options, { wrapper: [emcmake], env });
    cpSync(join(root, folder, "loomc.wasm"), join(root, "dist/loomc.wasm"));
  });
}

/** @param {{ dev: boolean }} options */
async function buildNative({ dev }) {
  await tool("cc");
  const strict = dev ? "OFF" : "ON";
  const options = [
    "-DCMAKE_BUILD_TYPE=Debug",
    `-DLOOMC_SANITIZE=${strict}`,
    `-DLOOMC_WERROR=${strict}`,
  ];
  await step("build the compiler natively", () => buildWithCmake("build/native", options));
}

/** Gives the path of the one test that ThreadSanitizer watches. */
export async function buildThreadsTest() {
  await tool("cc");
  const options = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-g1", "-DLOOMC_SANITIZE_THREADS=ON"];
  await buildWithCmake("build/threads", options, { target: "threads_test" });
  return join(root, "build/threads/threads_test");
}

/**
 * Gives the path of the fuzzer. Optimized, it takes three times as long to build.
 * @param {{ optimized: boolean }} options
 */
export async function buildFuzzer({ optimized }) {
  const folder = optimized ? "build/fuzzer" : "build/fuzzer-quick";
  const options = [
    `-DCMAKE_C_COMPILER=${await tool("clang")}`,
    "-DCMAKE_BUILD_TYPE=None",
    `-DCMAKE_C_FLAGS=-O${optimized ? 1 : 0} -gline-tables-only`,
    "-DLOOMC_SANITIZE=ON",
    "-DLOOMC_FUZZ=ON",
  ];
  await step("build the fuzzer", () => buildWithCmake(folder, options, { target: "fuzz" }));
  return join(root, folder, "fuzz");
}

/** Node takes half a millisecond for each module, which would be most of a cold start. */
async function joinCompilerModules() {
  const { build: bundle } = await import("esbuild");
  // Every entry point must have the same RuntimeError, and these two the same Buffer.
  const shared = "web/runtime/errors.js";
  /** @param {import("esbuild").PluginBuild} build */
  const setup = ({ onResolve }) =>
    onResolve({ filter: /\.js$/ }, ({ resolveDir, path }) =>
      join(resolveDir, path) === join(root, shared)
        ? { path: `../${shared}`, external: true }
        : undefined,
    );
  /** @type {import("esbuild").BuildOptions} */
  const options = {
    absWorkingDir: root,
    outdir: "dist/node",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "es2022",
    plugins: [{ name: "shared", setup }],
  };
  const entryPoints = ["node/index.ts", "node/runtime.ts"];
  await bundle({ ...options, entryPoints, splitting: true, chunkNames: "shared" });
  await bundle({ ...options, entryPoints: ["node/compile-worker.ts"] });
}

/**
 * Whether a file of dist/ was compiled from a source that has moved or gone. tsc leaves those, and
 * the package would ship them.
 * @param {string} output
 */
export function isOrphan(output) {
  const isMadeOtherwise = /\.data\.js$|^dist\/node\/shared\.js$/.test(output);
  const source = output.replace(/^dist\/(.*?)\.(js|d\.ts)$/, "$1.ts");
  return !isMadeOtherwise && !existsSync(join(root, source));
}

async function buildJs() {
  await installPackages();
  // tsc trusts its record of the last build even when the output is gone.
  const force = existsSync(join(root, "dist/node")) ? [] : ["--force"];
  await step("compile TypeScript", () =>
    execute(packageCommand("typescript/bin/tsc", "--build", ...force)),
  );
  for (const output of listFiles(["dist"], /\.(js|d\.ts)$/).filter(isOrphan))
    rmSync(join(root, output));
  await joinCompilerModules();
  chmodSync(join(root, "dist/node/cli.js"), 0o755);
}

/** @type {Record<string, (options: { dev: boolean }) => Promise<void>>} */
const PARTS = { wasm: buildWasm, js: buildJs, native: buildNative };

export async function build(parts = ["wasm", "js"], dev = process.env.LOOMC_DEV === "1") {
  await together(parts.map((part) => () => PARTS[part]({ dev })));
  const isPackage = parts.includes("wasm") || parts.includes("js");
  if (isPackage && ["loomc.wasm", "node"].every((name) => existsSync(join(root, "dist", name))))
    await step("embed the workers and the wasm for bundlers", embed);
}

await main(import.meta.url, async (args) => {
  // npm 10 runs `prepare` even for `npm pack --ignore-scripts`, which tests do while others read dist/.
  const { npm_lifecycle_event: event, npm_config_ignore_scripts: ignores } = process.env;
  if (event === "prepare" && ignores === "true") return;
  const parts = args.filter((arg) => arg !== "--dev");
  if (!parts.every((part) => Object.hasOwn(PARTS, part)))
    throw new Failure("usage: npm run build -- [--dev] [wasm] [js] [native]");
  await build(parts.length > 0 ? parts : undefined, args.includes("--dev") || undefined);
});
