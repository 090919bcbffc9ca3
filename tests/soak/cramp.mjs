// In a worker: keeps track of its wasm memories, and lets none that it makes grow past 96 MiB.

const MOST_PAGES = 1536;

const { Instance, Memory } = WebAssembly;

/** Weakly, each memory that has been made or exported here. */
export const memories = new Set();

WebAssembly.Memory = function (descriptor) {
  const memory = new Memory({ ...descriptor, maximum: MOST_PAGES });
  memories.add(new WeakRef(memory));
  return memory;
};

WebAssembly.Instance = function (module, imports) {
  const instance = new Instance(module, imports);
  if (instance.exports.memory) memories.add(new WeakRef(instance.exports.memory));
  return instance;
};
