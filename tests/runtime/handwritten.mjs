// The artifact of kernels.wat. Each kernel's workload is its grid.

import loadWabt from "wabt";
import { readText } from "../support/files.mjs";

const wabt = await loadWabt();
const assemble = (text) =>
  wabt.parseWat("kernels.wat", text, { threads: true }).toBinary({}).buffer;

export const SCRATCH_BYTES = 1000;

function entry(name, buffers, rest) {
  return {
    name,
    kind: "kernel",
    arguments: buffers.map((buffer) => ({ name: buffer, type: "buffer" })),
    results: [],
    workload: ["x", "y", "z"].map((axis) => ({ name: axis, type: "index" })),
    where: [],
    assertions: [],
    scratchBytes: SCRATCH_BYTES,
    ...rest,
  };
}

const entries = [
  entry("visit", ["counts"]),
  entry("meet", ["arrived", "scratches"]),
  entry("tally", ["total"]),
  entry("trap", []),
  entry("forever", []),
  entry("address", ["of"], {
    kind: "function",
    workload: [],
    results: [{ name: "address", type: "offset" }],
  }),
];

const launcher = assemble(`(module
  (func ${entries.map(({ name }) => `(export "${name}.grid")`).join(" ")}
    (param i32 i32 i32) (result i32 i32 i32) local.get 0 local.get 1 local.get 2))`);

const target = "wasm:simd128";

export const artifact = {
  target,
  code: assemble(readText("tests/runtime/kernels.wat")),
  reflection: { version: 1, target, launcher: Buffer.from(launcher).toString("base64"), entries },
};

/** Launch options for a grid. */
export const over = (x, y = 1, z = 1, range) => ({ workload: { x, y, z }, range });
