// What the JavaScript engine and the page's policy let WebAssembly do.

import { bytesOf } from "./artifact.js";

/** `(module)` */
const EMPTY = "AGFzbQEAAAA";

/** `(module (type (func (param v128))))` */
const SIMD = "AGFzbQEAAAABBQFgAXsA";

/** `(module (func unreachable f32x4.relaxed_madd drop))` */
const RELAXED = "AGFzbQEAAAABBAFgAAADAgEACgkBBwAA/YUCGgs";

/** The wasm targets that the engine runs, the first of which gives the same bits everywhere. */
export function wasmTargets(): string[] {
  return ["wasm:simd128", ...(WebAssembly.validate(bytesOf(RELAXED)) ? ["wasm:relaxed-simd"] : [])];
}

const ENGINES = "Chrome 95, Firefox 114, Safari 16.4, Node 20 or later";

/** What stands in the way and what to do about it, if anything does. */
export function engineProblem(needsSimd: boolean): string | undefined {
  const probe = bytesOf(needsSimd ? SIMD : EMPTY);
  if (!globalThis.WebAssembly?.validate(probe))
    return `this engine has no WebAssembly${needsSimd ? " SIMD" : ""}: use ${ENGINES}`;
  try {
    new WebAssembly.Module(probe);
    return undefined;
  } catch (error) {
    const advice = "add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy";
    return `WebAssembly is not allowed here: ${advice} (${String(error)})`;
  }
}
