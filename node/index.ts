// The entry point `loomc` in Node.

import { readFile } from "node:fs/promises";
import { Compiler } from "../web/compiler/compiler.js";
import { CompilerError } from "../web/compiler/types.js";
import { spawnerOf } from "./spawn.js";

export * from "../web/compiler/index.js";

/** Compiled once for all the compilers of a process. */
let compiled: Promise<WebAssembly.Module> | undefined;

async function compileModule(): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(await readFile(new URL("../loomc.wasm", import.meta.url)));
  } catch (error) {
    compiled = undefined;
    const advice = "install the package again, or in a checkout run `npm run build`";
    throw new CompilerError(
      "COMPILER/MISSING",
      `cannot load loomc.wasm (${String(error)}); ${advice}`,
    );
  }
}

/** A compiler that works in a worker thread. While it is idle, it does not keep Node running. */
export async function createCompiler(): Promise<Compiler> {
  const spawn = spawnerOf(new URL("compile-worker.js", import.meta.url));
  return Compiler.start({ spawn, module: await (compiled ??= compileModule()) });
}
