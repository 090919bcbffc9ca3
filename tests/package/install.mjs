// A user's project outside the checkout, with the package installed in it.

import { spawnSync } from "node:child_process";
import assert from "node:assert/strict";
import { cpSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pack } from "../../scripts/package.mjs";
import { npmCommand } from "../../scripts/toolchain.mjs";
import { root, temporaryFolder } from "../support/files.mjs";

/** Runs a command that must succeed, and gives all that it printed. */
export function runIn(cwd, [program, ...words]) {
  const { status, stdout, stderr } = spawnSync(program, words, { cwd, encoding: "utf8" });
  assert.equal(status, 0, `${words.join(" ")}\n${stdout}${stderr}`);
  return stdout + stderr;
}

/** A copy of app/ with `specifier`, by default a fresh tarball, installed. `log` is npm's. */
export async function createProject(specifier) {
  const folder = realpathSync(temporaryFolder());
  cpSync(join(root, "tests/package/app"), folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  const options = ["--prefer-offline", "--foreground-scripts", "--no-audit", "--no-fund"];
  const log = runIn(folder, npmCommand("install", specifier ?? (await pack(folder)), ...options));
  return { folder, log };
}
