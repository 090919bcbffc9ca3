// Builds everything, then runs every test and linter. Usage: test.mjs [WORD...]
// With words, runs only the JavaScript test files whose path holds one of them.

import { dirname, join } from "node:path";
import { build, buildThreadsTest } from "./build.mjs";
import { fuzzBriefly } from "./fuzz.mjs";
import { lint } from "./lint.mjs";
import { checkSizes } from "./sizes.mjs";
import { Failure, cores, execute, listFiles, main, step, together } from "./steps.mjs";
import { tool, useLavapipe } from "./toolchain.mjs";

/**
 * Test files run side by side, and must not install side by side. A tool that cannot be had fails
 * this step and the tests that need it. The others still run.
 */
async function installTestTools() {
  const names = ["chromium", "firefox", "clang", "vulkan.h", "spirv-val"];
  await together([useLavapipe, ...names.map((name) => () => tool(name))], 1);
}

async function runNativeTests() {
  const ctest = [join(dirname(await tool("cmake")), "ctest"), "--test-dir", "build/native"];
  const options = ["--output-on-failure", "--no-tests=error", "--parallel", `${cores}`];
  await step("C tests", () => execute([...ctest, ...options], { show: true }));
}

async function runThreadsTest() {
  await step("C threads under ThreadSanitizer", async () => {
    const env = { TSAN_OPTIONS: "verbosity=1" };
    const output = await execute([await buildThreadsTest()], { env });
    if (!output.includes("ThreadSanitizer"))
      throw new Failure("the test ran without the sanitizer");
  });
}

/** @param {string[]} files */
async function runNodeTests(files) {
  const options = ["--test", "--test-reporter=spec", `--test-concurrency=${cores}`];
  const command = [process.execPath, ...options, ...files];
  await step("JavaScript tests", () => execute(command, { show: true }));
}

await main(import.meta.url, async (words) => {
  /** @param {string} file */
  const isWanted = (file) => words.length === 0 || words.some((word) => file.includes(word));
  const files = listFiles(["tests"], /\.test\.mjs$/).filter(isWanted);
  if (files.length === 0) throw new Failure(`no test file's path holds ${words.join(" or ")}`);
  await build(["wasm", "js", "native"]);
  const runFiles = () => runNodeTests(files);
  const sizes = () => step("sizes", checkSizes);
  const all = [runNativeTests, runThreadsTest, fuzzBriefly, runFiles, lint, sizes];
  // One at a time, because each fills the cores on its own.
  await together([installTestTools, ...(words.length > 0 ? [runFiles] : all)], 1);
});
