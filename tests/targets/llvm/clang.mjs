// Runs clang on our LLVM IR, and other programs, in a folder that lasts for the process.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tool } from "../../../scripts/toolchain.mjs";
import { temporaryFolder } from "../../support/files.mjs";

export const [clang, cc] = [await tool("clang"), await tool("cc")];

const folder = temporaryFolder();
let files = 0;

/** A new path with this ending. The file is written if there are contents. */
export function newFile(ending, contents) {
  const path = join(folder, `${++files}${ending}`);
  if (contents !== undefined) writeFileSync(path, contents);
  return path;
}

/** Gives standard output, and throws unless the program succeeds. */
export function execute([program, ...args], input) {
  const ran = spawnSync(program, args, { input, maxBuffer: Infinity, timeout: 120_000 });
  if (ran.status === 0) return ran.stdout;
  throw new Error(`${program} ended with ${ran.error ?? ran.signal ?? ran.status}: ${ran.stderr}`);
}

/** Any warning fails, but that the module leaves its triple to clang. */
const READ_IR = ["-Werror", "-Wno-override-module", "-x", "ir", "-"];

export const NATIVE = process.arch === "x64" ? "-march=native" : "-mcpu=native";

/** Gives the path of an object file. */
export function compileObject(code, flags = ["-O2", NATIVE]) {
  const path = newFile(".o");
  execute([clang, ...flags, "-fPIC", "-c", ...READ_IR, "-o", path], code);
  return path;
}

/** Gives the path of a shared library, whose imports the program that loads it supplies. */
export function compileLibrary(code, flags) {
  const path = newFile(".so");
  execute([cc, "-shared", "-nostartfiles", compileObject(code, flags), "-o", path]);
  return path;
}

export function compilePtx(code) {
  const device = ["--target=nvptx64-nvidia-cuda", "-march=sm_70", "-O2", "-S"];
  return execute([clang, ...device, ...READ_IR, "-o", "-"], code).toString();
}
