// A compiler whose memory can be read.

import { createCompiler } from "loomc";

/** It works on this thread. `peakMib` gives the memory of its first instance, which never shrinks. */
export async function watchedCompiler() {
  const { Instance } = WebAssembly;
  let memory;
  WebAssembly.Instance = class extends Instance {
    constructor(...values) {
      super(...values);
      memory = this.exports.memory;
    }
  };
  const compiler = await createCompiler({ workers: 0, cacheBytes: 0 });
  WebAssembly.Instance = Instance;
  return { compiler, peakMib: () => memory.buffer.byteLength / 2 ** 20 };
}
