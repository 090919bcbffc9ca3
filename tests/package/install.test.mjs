// The package as a user gets it, from a tarball or a git URL.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { npmCommand } from "../../scripts/toolchain.mjs";
import { readText, root } from "../support/files.mjs";
import { createProject, runIn } from "./install.mjs";

const { folder, log } = await createProject();

function runScript(cwd, name, text) {
  writeFileSync(join(cwd, name), text);
  return runIn(cwd, [process.execPath, "--no-warnings", name]);
}

function assertWorks(cwd) {
  const script = `import "./live.js";
    console.log((await run(${JSON.stringify(readText("tests/package/app/ramp.loom"))})).join());`;
  assert.equal(runScript(cwd, "main.mjs", script), "20,25,30\n");
  copyFileSync(join(root, "examples/saxpy.loom"), join(cwd, "saxpy.loom"));
  const output = runIn(cwd, npmCommand("exec", "--no", "--", "loomc", "test", "saxpy.loom"));
  assert.match(output, /^3 passed, 0 failed$/m);
}

test("installing the tarball runs no script", () => {
  assert.doesNotMatch(log, /^> /m);
  const { packages } = JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8"));
  assert.ok(packages["node_modules/loomc"]);
  assert.deepEqual(
    Object.keys(packages).filter((name) => packages[name].hasInstallScript),
    [],
  );
});

test("the tarball compiles and runs a kernel, from JavaScript and the command line", () => {
  assertWorks(folder);
});

test("require gives what import does", () => {
  const script = `const assert = require("node:assert/strict");
    (async () => {
      assert.equal(require("loomc").createCompiler, (await import("loomc")).createCompiler);
      assert.equal(typeof require("loomc/runtime").createRuntime, "function");
      assert.equal(String(require("loomc/webgpu").create()), "[object GPU]");
      for (const name of ["vite", "rollup", "esbuild", "webpack"]) {
        const plugin = require("loomc/" + name);
        assert.equal(plugin, (await import("loomc/" + name)).default);
        assert.equal(plugin, plugin.default);
        console.log(typeof plugin());
      }
    })();`;
  assert.equal(runScript(folder, "main.cjs", script), "object\n".repeat(4));
});

const skip =
  process.env.LOOMC_TEST_GIT !== "1" && "builds everything again; LOOMC_TEST_GIT=1 asks for it";

test("a git URL builds the last commit as it installs", { skip }, async () => {
  assertWorks((await createProject(`git+${pathToFileURL(root).href.replace(/\/$/, "")}`)).folder);
});
