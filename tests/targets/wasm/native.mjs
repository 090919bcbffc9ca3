// Compiles with the native tool and calls the result by the bare calling convention.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import loadWabt from "wabt";
import { loomOpt, temporaryFolder } from "../../support/files.mjs";

const wabt = await loadWabt();
const folder = temporaryFolder();

const BLOCK = 1024;
const FIRST_BUFFER = 65536;
const PADDING = 256;
const SCRATCH = 8 << 20;

/** Runs loom-opt on a source that must compile, and gives what it prints. */
export function runTool(source, args) {
  const path = join(folder, "input.loom");
  writeFileSync(path, source);
  const { status, stdout, stderr } = loomOpt([path, ...args]);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** The text of a module, which wabt has validated. */
export function disassemble(bytes) {
  const features = { threads: true };
  const module = wabt.readWasm(bytes, { readDebugNames: true, ...features });
  module.validate(features);
  module.applyNames();
  const text = module.toText({});
  module.destroy();
  return text;
}

export class Instance {
  memory = new WebAssembly.Memory({ initial: 160, maximum: 160, shared: true });
  /** The first words of the block. */
  header = new Int32Array(this.memory.buffer, BLOCK, 6);

  constructor(source, args = []) {
    const path = join(folder, "output.wasm");
    runTool(source, [...args, "-o", path]);
    const bytes = new Uint8Array(readFileSync(path));
    this.text = disassemble(bytes);
    const module = new WebAssembly.Module(bytes);
    this.exports = new WebAssembly.Instance(module, { env: { memory: this.memory } }).exports;
  }

  /**
   * Arguments are integers, or typed arrays, which are updated in place. `rest` follows the block
   * and the scratch address. Gives the low words of the first `resultCount` results.
   */
  call(entry, args, { resultCount = 1, rest = [] } = {}) {
    const { buffer } = this.memory;
    const slots = new BigInt64Array(buffer, BLOCK + 24, args.length + resultCount).fill(0n);
    const copies = [];
    let address = FIRST_BUFFER;
    args.forEach((value, i) => {
      if (!ArrayBuffer.isView(value)) {
        slots[i] = BigInt(value);
        return;
      }
      const copy = new value.constructor(buffer, address, value.length);
      copy.set(value);
      copies.push([value, copy]);
      slots[i] = BigInt(address) | (BigInt(value.byteLength) << 32n);
      address += Math.ceil(value.byteLength / PADDING + 2) * PADDING;
    });
    this.exports[entry](BLOCK, SCRATCH, ...rest);
    for (const [value, copy] of copies) value.set(copy);
    return Array.from(slots.subarray(args.length), (bits) => Number(BigInt.asIntN(32, bits)));
  }
}

/** An entry in core IR. In `body`, `#5` stands for an i32 constant. */
function coreEntry(op, name, signature, body, attributes = "") {
  const numbers = new Set(body.match(/(?<=#)-?\d+/g));
  const nameOf = (number) => `%number${number.replace("-", "_")}`;
  const constants = [...numbers].map((n) => `${nameOf(n)} = scalar.constant ${n} : i32\n`);
  const code = constants.join("") + body.replace(/#(-?\d+)/g, (_, number) => nameOf(number));
  return `${op} @${name}${signature} attributes {export = "${name}"${attributes}} {\n${code}\n}\n`;
}

export const coreFunction = (name, signature, body) =>
  coreEntry("core.func", name, signature, body);

/** A kernel named `k`, with `size` invocations along x. */
export const coreKernel = (signature, size, body) =>
  coreEntry("core.kernel", "k", signature, body, `, workgroup_size = [${size}, 1, 1]`);

/** An instance whose one function is `f`. */
export const instantiate = (signature, body, args) =>
  new Instance(coreFunction("f", signature, body), args);
