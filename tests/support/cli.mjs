// Runs the `loomc` command as a user does.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { readText, root } from "./files.mjs";

export const manifest = JSON.parse(readText("package.json"));

/**
 * Gives `loomc(status, line, input, nodeOptions)`, which runs the command in `cwd` and expects that
 * status and no stack trace. The line is a list of words, or text that is split at spaces.
 */
export function loomcIn(cwd, packageFolder = root) {
  return (status, line, input = "", nodeOptions = []) => {
    const words = Array.isArray(line) ? line : line.split(" ").filter(Boolean);
    const all = [...nodeOptions, join(packageFolder, manifest.bin.loomc), ...words];
    const options = { cwd, input, encoding: "utf8", timeout: 120_000 };
    const child = spawnSync(process.execPath, all, options);
    assert.equal(child.status, status, `loomc ${words.join(" ")}\n${child.stdout}${child.stderr}`);
    assert.doesNotMatch(child.stderr, /^ +at /m);
    return child;
  };
}
