// The installed C library, used as docs/c-api.md says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readText, root, temporaryFolder } from "../support/files.mjs";

test("a program links one target, and may reuse the names of internal functions", () => {
  const cwd = temporaryFolder();
  const cache = readText("build/native/CMakeCache.txt");
  const cmake = cache.match(/^CMAKE_COMMAND:INTERNAL=(.*)$/m)[1];
  const flags = cache.includes("LOOMC_SANITIZE:BOOL=ON") ? ["-fsanitize=address,undefined"] : [];
  const run = (program, ...words) => execFileSync(program, words, { cwd });
  run(cmake, "--install", join(root, "build/native"), "--prefix", cwd);
  writeFileSync(join(cwd, "clash.c"), "int build, locate, simplify;\n");
  const libraries = ["-Llib", "-lloomc_target_wasm", "-lloomc", "-lm"];
  run("cc", ...flags, join(root, "examples/compile.c"), "clash.c", "-Iinclude", ...libraries);
  run("./a.out", join(root, "examples/saxpy.loom"), "saxpy.wasm");
  const module = new WebAssembly.Module(readFileSync(join(cwd, "saxpy.wasm")));
  assert.deepEqual(WebAssembly.Module.exports(module), [{ name: "saxpy", kind: "function" }]);
});
