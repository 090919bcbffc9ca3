// Checks layering, formatting, lint rules and the package. Usage: lint.mjs [--fix]
// --fix formats the sources in place instead.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "./build.mjs";
import { INCLUDE_PATH, layerProblems, readSources } from "./layers.mjs";
import { lintPackage } from "./package.mjs";
import { Failure, execute, listFiles, main, root, step, together } from "./steps.mjs";
import { installPackages, packageCommand, tool, vulkanHeaders } from "./toolchain.mjs";

/** The folders with a tsconfig.json that the build does not check. */
const TYPED = ["playground", "scripts", "bench"];

/** @param {RegExp} pattern */
const cFiles = (pattern) =>
  listFiles(["src", "targets", "web", "tools", "tests", "examples"], pattern);

/** @param {...string} options */
async function clangFormat(...options) {
  await execute([await tool("clang-format"), ...options, ...cFiles(/\.[ch]$/)]);
}

/** @param {"--check" | "--write"} mode */
function prettier(mode) {
  const cache = ["--cache", "--cache-location=build/prettier.json"];
  const files = "**/*.{ts,js,mjs,cjs,css}";
  return execute(packageCommand("prettier/bin/prettier.cjs", mode, ...cache, files));
}

function eslint() {
  return execute(packageCommand("eslint/bin/eslint.js", "--max-warnings=0", "."));
}

/** @param {string} folder */
function checkTypes(folder) {
  return execute(packageCommand("typescript/bin/tsc", "--project", folder));
}

function checkLayers() {
  const problems = layerProblems(readSources());
  if (problems.length > 0) throw new Failure(problems.join("\n"));
}

/** clang-tidy is slow, so it skips a file that passed with the same text, headers and settings. */
async function clangTidy() {
  const program = await tool("clang-tidy");
  const flags = [
    "-std=c11",
    ...INCLUDE_PATH.map((folder) => `-I${folder}`),
    "-DLOOMC_FAMILIES=FAMILY(vm)",
  ];
  flags.push("-isystem", await vulkanHeaders());
  const passed = join(root, "build/clang-tidy");
  mkdirSync(passed, { recursive: true });
  const common = createHash("sha256").update(flags.join());
  for (const file of [".clang-tidy", ...cFiles(/\.(h|def)$/)])
    common.update(readFileSync(join(root, file)));
  /** @param {string} file */
  const check = async (file) => {
    const hash = common.copy().update(readFileSync(join(root, file)));
    const stamp = join(passed, hash.digest("hex"));
    if (existsSync(stamp)) return;
    await execute([program, "--quiet", file, "--", ...flags]);
    writeFileSync(stamp, file);
  };
  await together(cFiles(/\.c$/).map((file) => () => check(file)));
}

/** Needs the package to be built, which is also its type check. */
export function lint() {
  return together([
    () => step("clang-tidy", clangTidy),
    () => step("layering", checkLayers),
    () => step("clang-format", () => clangFormat("--dry-run", "--Werror")),
    () => step("Prettier", () => prettier("--check")),
    ...TYPED.map((folder) => () => step(`the types of ${folder}/`, () => checkTypes(folder))),
    () => step("ESLint", eslint),
    () => step("publint and attw", lintPackage),
  ]);
}

await main(import.meta.url, async (args) => {
  if (args.includes("--fix")) {
    await installPackages();
    await step("format", () => together([() => clangFormat("-i"), () => prettier("--write")]));
  } else {
    await build();
    await lint();
  }
});
