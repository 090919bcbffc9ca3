// Uses the copies of the package's files that scripts/embed.mjs puts into `*.data.js` modules, for
// bundlers that do not follow `new URL(..., import.meta.url)`.

import type { Platform } from "../compiler/create.js";
import type { WorkerSource } from "../runtime/thread.js";
import wasm from "./wasm.data.js";

async function compilePacked(base64: string): Promise<WebAssembly.Module> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

/** The same platform, but with the embedded files as its own. */
export function withEmbeddedFiles(platform: Platform, startWorker: WorkerSource): Platform {
  return {
    ...platform,
    loadModule(url) {
      if (!url && typeof wasm === "string") return compilePacked(wasm);
      return platform.loadModule(url ?? wasm);
    },
    spawnerOf: (worker = startWorker) => platform.spawnerOf(worker),
  };
}
