// The installed C library, used as docs/c-api.md says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readText, root, temporaryFolder } from "../support/files.mjs";

const cwd = temporaryFolder();
const cache = readText("build/native/CMakeCache.txt");
const setting = (name) => cache.match(new RegExp(`^${name}:\\w+=(.*)$`, "m"))[1];
const cmake = setting("CMAKE_COMMAND");
const flags = setting("LOOMC_SANITIZE") === "ON" ? ["-fsanitize=address,undefined"] : [];
const run = (program, ...words) => execFileSync(program, words, { cwd });

// An installation must work wherever it is moved.
run(cmake, "--install", join(root, "build/native"), "--prefix", join(cwd, "staged"));
renameSync(join(cwd, "staged"), join(cwd, "prefix"));

function assertCompiles(program, output) {
  run(program, join(root, "examples/saxpy.loom"), output);
  const module = new WebAssembly.Module(readFileSync(join(cwd, output)));
  assert.deepEqual(WebAssembly.Module.exports(module), [{ name: "saxpy", kind: "function" }]);
}

test("a program links one target, and may reuse the names of internal functions", () => {
  writeFileSync(join(cwd, "clash.c"), "int build, locate, simplify;\n");
  const libraries = ["-Lprefix/lib", "-lloomc_target_wasm", "-lloomc", "-lm"];
  run(
    "cc",
    ...flags,
    join(root, "examples/compile.c"),
    "clash.c",
    "-Iprefix/include",
    ...libraries,
  );
  assertCompiles("./a.out", "by-hand.wasm");
});

test("find_package(loomc) builds the example", () => {
  run(
    cmake,
    ...["-S", join(root, "examples"), "-B", "example", "-G", setting("CMAKE_GENERATOR")],
    `-DCMAKE_MAKE_PROGRAM=${setting("CMAKE_MAKE_PROGRAM")}`,
    `-DCMAKE_PREFIX_PATH=${join(cwd, "prefix")}`,
    `-DCMAKE_C_FLAGS=${flags.join(" ")}`,
  );
  run(cmake, "--build", "example");
  assertCompiles("example/compile", "by-cmake.wasm");
});
