// What the JavaScript engine and the page's policy let WebAssembly do.

const EMPTY = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0);

/** A module with one function type, which takes a `v128`. */
const SIMD = Uint8Array.of(...EMPTY, 1, 5, 1, 0x60, 1, 0x7b, 0);

/** A module with one function, which is `unreachable`, `f32x4.relaxed_madd` and `drop`. */
const RELAXED = Uint8Array.of(
  ...EMPTY,
  1,
  4,
  1,
  96,
  0,
  0,
  3,
  2,
  1,
  0,
  10,
  9,
  1,
  7,
  0,
  0,
  253,
  133,
  2,
  26,
  11,
);

/** The wasm targets that the engine runs, the first of which gives the same bits everywhere. */
export function wasmTargets(): string[] {
  return ["wasm:simd128", ...(WebAssembly.validate(RELAXED) ? ["wasm:relaxed-simd"] : [])];
}

const ENGINES = "Chrome 91, Firefox 114, Safari 16.4, Node 20 or later";

/** What stands in the way and what to do about it, if anything does. */
export async function engineProblem(needsSimd: boolean): Promise<string | undefined> {
  if (!globalThis.WebAssembly?.validate(needsSimd ? SIMD : EMPTY))
    return `this engine has no WebAssembly${needsSimd ? " SIMD" : ""}: use ${ENGINES}`;
  try {
    await WebAssembly.compile(EMPTY);
    return undefined;
  } catch (error) {
    const advice = "add 'wasm-unsafe-eval' to script-src in the Content-Security-Policy";
    return `WebAssembly is not allowed here: ${advice} (${String(error)})`;
  }
}
