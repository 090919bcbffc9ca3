// A compiler that runs out of memory cheaply.

/** From the bytes of loomc.wasm, a module whose largest memory is so many MiB instead of 4 GiB. */
export function crampedModule(wasm, mebibytes) {
  const bytes = new Uint8Array(wasm);
  const head = bytes.subarray(0, 1 << 14);
  // The memory section: one memory, with a minimum of under 128 pages and a maximum of 65536.
  const section = [5, 6, 1, 1, undefined, 0x80, 0x80, 4];
  const index = head.findIndex((_, at) =>
    section.every((byte, i) => (byte ?? head[at + i]) === head[at + i]),
  );
  if (index < 0) throw new Error("loomc.wasm has another memory section than expected");
  const pages = 16 * mebibytes;
  bytes.set([0x80 | (pages & 0x7f), 0x80 | (pages >> 7), 0], index + 5);
  return new WebAssembly.Module(bytes);
}
