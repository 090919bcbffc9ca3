// How the compiler finds its wasm and starts its workers in a page.

import type { Platform } from "../compiler/create.js";
import { spawnerOf } from "./spawn.js";

// Bundlers recognize a worker and an asset only in these very forms.
function startWorker(): Worker {
  return new Worker(new URL("./compile-worker.js", import.meta.url), { type: "module" });
}

function locateModule(): URL {
  return new URL("../../loomc.wasm", import.meta.url);
}

async function loadModule(url: string | URL = locateModule()): Promise<WebAssembly.Module> {
  const response = await fetch(url).catch((error: unknown) => {
    throw new Error(`${url}: ${String(error)}`);
  });
  const type = response.headers.get("content-type");
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  // Many servers answer for a missing file with the app's own page.
  if (type?.startsWith("text/html")) throw new Error(`${url} gave an HTML page`);
  if (type === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

export const platform: Platform = {
  loadModule,
  moduleAdvice: 'serve it with the app, or give its URL or a compiled module as the option "wasm"',
  spawnerOf: (worker = startWorker) => spawnerOf(worker),
  // One is left for the page, which would otherwise wait its turn.
  cores: () => navigator.hardwareConcurrency - 1 || 1,
};
