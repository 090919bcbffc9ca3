// What a reader of the manual has: a project with the packed package, and a shell with the tools.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { tool, vulkanHeaders } from "../../scripts/toolchain.mjs";
import { createProject, runIn } from "../package/install.mjs";
import { readText, root } from "../support/files.mjs";

const { folder: project } = await createProject();
const modules = join(project, "node_modules");
const bin = join(modules, ".bin");

for (const name of ["vite", "rollup", "@rollup", "esbuild", "webpack", "@types"]) {
  for (const path of [name, `.bin/${name}`].filter((each) => !existsSync(join(modules, each))))
    symlinkSync(join(root, "node_modules", path), join(modules, path));
}

const cache = readText("build/native/CMakeCache.txt");
const PREFIX = join(project, "prefix");
runIn(root, [await tool("cmake"), "--install", "build/native", "--prefix", PREFIX]);

const sanitizers = /^LOOMC_SANITIZE:\w+=ON/m.test(cache) ? "-fsanitize=address,undefined" : "";
const COMMANDS = {
  cc: `"${await tool("cc")}" -Wall -Werror ${sanitizers} "$@"`,
  clang: `"${await tool("clang")}" "$@"`,
  // What `vulkaninfo --json -o FILE` wrote for lavapipe.
  vulkaninfo: `cp "${join(root, "tests/profile/inputs/lavapipe.json")}" "$3"`,
};
for (const [name, line] of Object.entries(COMMANDS))
  writeFileSync(join(bin, name), `#!/bin/sh\nexec ${line}\n`, { mode: 0o755 });

const env = {
  ...process.env,
  PREFIX,
  PATH: [bin, dirname(process.execPath), process.env.PATH].join(delimiter),
  CPATH: await vulkanHeaders(),
  NO_COLOR: "1",
  // npx is not to fetch what it lacks, and a page's `node --test` is a run of its own.
  npm_config_yes: "false",
  NODE_TEST_CONTEXT: undefined,
};

/** A folder of the project that holds only `examples` and `node_modules`. */
export function newFolder(name) {
  const folder = join(project, name);
  mkdirSync(folder);
  cpSync(join(root, "examples"), join(folder, "examples"), { recursive: true });
  symlinkSync(modules, join(folder, "node_modules"));
  return folder;
}

/** Runs lines of shell, which must end with this status, and gives all that they printed. */
export function shell(cwd, lines, expected = 0) {
  const options = { cwd, env, encoding: "utf8", timeout: 120_000 };
  const { status, stdout } = spawnSync("sh", ["-ec", `exec 2>&1\n${lines}`], options);
  assert.equal(status, expected, `the status is ${status}, after this output:\n${stdout}`);
  return stdout;
}
