// Times the outside yardstick's JavaScript and hand-written SIMD, where that folder is present.

import { existsSync, readFileSync } from "node:fs";
import { bestTime, checkOutput } from "./measure.mjs";

const folder = new URL("../../shared/yardstick/", import.meta.url);

export const hasYardstick = existsSync(folder);

/** `{ js, byHand }` in milliseconds, or nothing if the yardstick has no such kernel. */
export async function measureYardstick(name, workload) {
  if (!hasYardstick) return {};
  const { default: kernels } = await import(new URL("kernels.mjs", folder));
  const kernel = kernels.find((candidate) => candidate.name === name);
  if (!kernel) return {};
  const arrays = Object.values(workload.data());

  const { instance } = await WebAssembly.instantiate(readFileSync(new URL("by_hand.wasm", folder)));
  const { memory, [name]: byHand } = instance.exports;
  const addresses = arrays.map((array) => {
    const address = memory.buffer.byteLength;
    memory.grow(Math.ceil(array.byteLength / 2 ** 16));
    new Uint8Array(memory.buffer).set(new Uint8Array(array.buffer), address);
    return address;
  });

  byHand(...addresses);
  kernel.js(...arrays);
  const expected = arrays.at(-1);
  checkOutput(workload, new expected.constructor(memory.buffer, addresses.at(-1)), expected);
  return {
    js: await bestTime(() => kernel.js(...arrays)),
    byHand: await bestTime(() => byHand(...addresses)),
  };
}
