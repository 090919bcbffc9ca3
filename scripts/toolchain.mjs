// Finds the tools that the scripts need, and installs those that are missing.

import { existsSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { Failure, execute, findProgram, readText, root, step } from "./steps.mjs";

const cache =
  process.env.LOOMC_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "loomc");

const machine = process.arch === "arm64" ? "aarch64" : "x86_64";

/**
 * @typedef {object} Tool
 * @property {string[]} [programs] Looked for on PATH.
 * @property {string[]} [files] For what is no program. They are relative to its conda prefix.
 * @property {string} [conda] Its package on conda-forge.
 * @property {string} [debian] Its packages in Debian.
 */

/** @type {Record<string, Tool>} */
const TOOLS = {
  emcc: { programs: ["emcc"], conda: "emscripten=4.0.9", debian: "emscripten" },
  // Emscripten's package pins Binaryen 117, which lacks an option that it passes when optimizing.
  "wasm-opt": { programs: [], conda: "binaryen=121" },
  // Reads our LLVM IR. Emscripten's package brings one, with the back ends for CPUs and NVPTX.
  clang: {
    programs: ["clang-21", "clang-20", "clang-19"],
    conda: "emscripten=4.0.9",
    debian: "clang-19 libclang-rt-19-dev",
  },
  cmake: { programs: ["cmake"], conda: "cmake", debian: "cmake" },
  ninja: { programs: ["ninja"], conda: "ninja", debian: "ninja-build" },
  cc: { programs: ["cc", "gcc", "clang"], debian: "gcc" },
  // The next two are pinned, because their verdicts change by version.
  "clang-format": {
    programs: ["clang-format-14"],
    conda: "clang-format=14",
    debian: "clang-format-14",
  },
  "clang-tidy": { programs: ["clang-tidy-14"], conda: "clang-tools=14", debian: "clang-tidy-14" },
  chromium: { programs: ["chromium", "chromium-browser", "google-chrome"], debian: "chromium" },
  firefox: { programs: ["firefox-esr", "firefox"], debian: "firefox-esr" },
  // A Vulkan driver that runs on the CPU. Dawn refuses Debian's, which is too old.
  lavapipe: { files: [`share/vulkan/icd.d/lvp_icd.${machine}.json`], conda: "mesa-lavapipe=26" },
  "libvulkan.so.1": {
    files: [`lib/${machine}-linux-gnu`, "lib64", "lib"].map((lib) => `/usr/${lib}/libvulkan.so.1`),
    debian: "libvulkan1",
  },
  "vulkan.h": { files: ["include/vulkan/vulkan.h"], conda: "libvulkan-headers=1.4" },
  "spirv-val": { conda: "spirv-tools=2026" },
};

/** @param {string} conda */
function prefixOf(conda) {
  return join(cache, conda.replace("=", "-"));
}

/** @param {string} name */
function locate(name) {
  const { programs = [], conda, files = conda ? [`bin/${name}`] : [] } = TOOLS[name];
  const paths = files.map((file) => (conda ? join(prefixOf(conda), file) : file));
  return findProgram(...programs) ?? paths.find((path) => existsSync(path));
}

/** @param {string} manager @param {string} conda */
async function installFromConda(manager, conda) {
  const prefix = prefixOf(conda);
  rmSync(prefix, { recursive: true, force: true });
  try {
    const channel = ["--override-channels", "-c", "conda-forge"];
    await execute([manager, "create", "-y", "-p", prefix, ...channel, conda]);
  } catch (error) {
    rmSync(prefix, { recursive: true, force: true });
    throw error;
  }
}

/** @param {string} apt @param {string} debian */
async function installFromDebian(apt, debian) {
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  await execute([apt, "update"], { env });
  await execute([apt, "install", "-y", "--no-install-recommends", ...debian.split(" ")], { env });
}

/** @param {string} name */
async function install(name) {
  const { conda, debian } = TOOLS[name];
  const manager = findProgram("micromamba", "mamba", "conda");
  const apt = process.getuid?.() === 0 && findProgram("apt-get");
  if (conda && manager)
    await step(`install ${conda} into ${cache}`, () => installFromConda(manager, conda));
  else if (debian && apt) await step(`install ${debian}`, () => installFromDebian(apt, debian));
  const path = locate(name);
  if (path) return path;
  const ways = [
    debian && `install it (on Debian: sudo apt-get install ${debian})`,
    conda && `install micromamba, mamba or conda, with which this script fetches ${conda}`,
  ];
  throw new Failure(`${name} is missing: ${ways.filter(Boolean).join(", or ")}.`);
}

/**
 * Package managers take a lock, so installations wait for each other.
 * @type {Promise<unknown>}
 */
let installations = Promise.resolve();

/**
 * The path of a program of TOOLS.
 * @param {string} name
 */
export async function tool(name) {
  const path = installations.then(() => locate(name) ?? install(name));
  installations = path.catch(() => {});
  return path;
}

/** `emcmake`, and the environment in which Emscripten works. Its own Node stays off our PATH. */
export async function emscripten() {
  const bin = dirname(await tool("emcc"));
  /** @type {NodeJS.ProcessEnv} */
  const env = {};
  if (bin.startsWith(cache)) {
    env.PATH = bin + delimiter + process.env.PATH;
    env.EM_BINARYEN_ROOT = dirname(dirname(await tool("wasm-opt")));
  }
  return { emcmake: join(bin, "emcmake"), env };
}

/** On Linux, makes lavapipe the Vulkan device of this process and its children. Gives the loader. */
export async function useLavapipe() {
  if (process.platform !== "linux") return undefined;
  process.env.VK_ICD_FILENAMES = await tool("lavapipe");
  process.env.XDG_RUNTIME_DIR ??= tmpdir();
  return tool("libvulkan.so.1");
}

/** The folder that holds vulkan/vulkan.h. */
export async function vulkanHeaders() {
  return dirname(dirname(await tool("vulkan.h")));
}

/** @param {string} path */
const readJson = (path) => (existsSync(join(root, path)) ? JSON.parse(readText(path)) : undefined);

/**
 * The command that runs npm: the one that started this script, if one did.
 * @param {...string} args
 */
export function npmCommand(...args) {
  const script = process.env.npm_execpath;
  return [...(script?.endsWith("npm-cli.js") ? [process.execPath, script] : ["npm"]), ...args];
}

/** Installs the npm packages, unless each is there in its locked version. */
export async function installPackages() {
  /** @param {[string, { version: string, optional?: boolean }]} entry */
  const isInstalled = ([path, { version, optional }]) =>
    !path || optional || readJson(`${path}/package.json`)?.version === version;
  if (Object.entries(readJson("package-lock.json").packages).every(isInstalled)) return;
  const options = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  await step("install npm packages", () => execute(npmCommand("ci", ...options)));
}

/**
 * The command that runs a script of an installed npm package.
 * @param {string} script
 * @param {...string} args
 */
export function packageCommand(script, ...args) {
  return [process.execPath, join(root, "node_modules", script), ...args];
}
