// Planted bugs in WGSL, written as in bugs.mjs.

import { test } from "node:test";
import { assertCaught, isForAnyCpu } from "./planted.mjs";

const shaderOf = (body) => `
struct Pair { low: array<i32, 8>, high: array<i32, 8> }
@group(0) @binding(0) var<storage, read> in: Pair;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<workgroup> tile: array<i32, 8>;
var<workgroup> total: atomic<i32>;

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_index) i: u32) {
  let id = global.x;
  out[id] = in.low[0];
  ${body}
}`;

const at = (group, invocation) => ({ workgroup: [group, 0, 0], invocation: [invocation, 0, 0] });
const [ACCESS, OPERATION, RACE] = ["ACCESS", "OPERATION", "RACE"].map(
  (word) => `SANITIZER/${word}`,
);

const BUGS = {
  "past the end of a run-time array": [
    "out[id] = out[«id + 16¦id»]; // here",
    { code: ACCESS, buffer: "out" },
  ],
  "an index whose byte offset wraps": [
    "out[«id + 0x40000000¦id»] = 1; // here",
    { code: ACCESS, buffer: "out", index: 2 ** 30 },
  ],
  "from one member into the next": [
    "out[id] = in.low[«i + id / 8¦i»]; // here",
    { code: ACCESS, buffer: "in", index: 8, ...at(1, 7) },
  ],
  "a local array": [
    `var own: array<i32, 15>;
    own[«id¦i»] = 1; // here
    out[id] = own[i];`,
    { code: ACCESS, buffer: "own", index: 15, ...at(1, 7) },
  ],
  "a large array, through a pointer, in the second call of its function": [
    `out[id] = pick(0) + pick(«id + 241¦id»);
    }
    fn pick(k: u32) -> i32 {
      var large: array<i32, 256>;
      let pointer = &large;
      return (*pointer)[k]; // here`,
    { code: ACCESS, buffer: "large", index: 256, ...at(1, 7) },
  ],
  "a lane of a vector": [
    `let v = vec3i(1, 2, i32(id));
    out[id] = v[«id / 5¦id / 6»]; // here`,
    { code: ACCESS, buffer: "v", index: 3, ...at(1, 7) },
  ],
  "division by zero": ["out[id] = 7 / i32(«id¦id + 1»); // here", { code: OPERATION, ...at(0, 0) }],
  "a missing workgroupBarrier": [
    `tile[i] = i32(id); // other
    «¦workgroupBarrier();»
    out[id] = tile[7 - i]; // here`,
    { code: RACE, buffer: "tile", index: 7, ...at(0, 0), other: at(0, 7) },
  ],
  "workgroupBarrier for storage": [
    `out[id] = 1; // other
    «workgroupBarrier¦storageBarrier»();
    tile[i] = out[id ^ 7]; // here`,
    { code: RACE, buffer: "out", index: 7, ...at(0, 0), other: at(0, 7) },
  ],
  "a sum that is not atomic": [
    `«tile[0] += 1; // here // other¦atomicAdd(&total, 1);»
    workgroupBarrier();
    out[id] = tile[0] + atomicLoad(&total);`,
    { code: RACE, buffer: "tile", index: 0 },
  ],
};

for (const [name, [body, expected]] of Object.entries(BUGS)) {
  for (const target of ["vm:core", ...(isForAnyCpu(expected) ? ["wasm:simd128"] : [])]) {
    const options = { target, filename: "bug.wgsl", workload: { x: 2, y: 1, z: 1 } };
    test(`${name}, on ${target}`, () => assertCaught(shaderOf(body), expected, options));
  }
}
