// How the compiler finds its wasm and starts its workers in Node.

import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import type { Platform } from "../../web/compiler/create.js";
import { locateCompileWorker, locateWasm } from "../locations.js";
import { fileOf, spawnerOf } from "./spawn.js";

export const platform: Platform = {
  loadModule: async (file = locateWasm()) => WebAssembly.compile(await readFile(fileOf(file))),
  moduleAdvice:
    'install the package again, run `npm run build` in a checkout, or set the option "wasm"',
  spawnerOf: (worker = locateCompileWorker()) => spawnerOf(worker),
  cores: availableParallelism,
};
