// Shaders in which a transformation must hold back, and which random ones seldom come upon.

import assert from "node:assert/strict";
import { test } from "node:test";
import { times } from "../support/lists.mjs";
import { TARGETS, compile, run } from "../support/run.mjs";

const shader = (size, element, body) => `enable f16;
  @group(0) @binding(0) var<storage> a: array<${element}>;
  @group(0) @binding(1) var<storage, read_write> out: array<i32>;
  var<workgroup> both: array<i32, 2>;
  @compute @workgroup_size(${size})
  fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let x = i32(id.x);
    let y = i32(id.y);
    let i = i32(local);
    ${body}
  }`;

async function check(source, a, expected) {
  for (const target of TARGETS) {
    const values = { a, out: new Int32Array(expected.length) };
    const workload = { x: 1, y: 1, z: 1 };
    const { out } = await run(source, "main", values, { target, language: "wgsl", workload });
    assert.deepEqual([...out], expected, target);
  }
}

test("halves at the ends of a binding are read, and those beyond them are zero", async () => {
  const halves = Uint16Array.from({ length: 16 }, (_, i) => 0x5000 + i * 32); // 32, 33, ...
  const indices = {
    "i * 3": (i) => i * 3,
    "(i * i) % 19 - 1": (i) => ((i * i) % 19) - 1,
    "15 - i * i + 1": (i) => 15 - i * i + 1,
  };
  for (const [text, index] of Object.entries(indices)) {
    const expected = times(16, (i) => (index(i) in halves ? 32 + index(i) : 0));
    await check(shader(16, "f16", `out[i] = i32(a[${text}]);`), halves, expected);
  }
});

test("a row that has left a loop does not spoil what the next row carries", async () => {
  const a = Int32Array.from({ length: 16 }, (_, i) => i * 37 + 5);
  const body = `var v = x;
    for (var k = 0; k < y * 2 + (x & 1); k++) {
      if ((a[x + k] & 3) != 0) { v = v * 3 + a[x + k]; out[i] = v; }
    }
    out[i] = v;`;
  const expected = times(16, (i) => {
    const [x, y] = [i % 4, i >> 2];
    return a.slice(x, x + y * 2 + (x & 1)).reduce((v, next) => (next & 3 ? v * 3 + next : v), x);
  });
  await check(shader("4, 4", "i32", body), a, expected);
});

test("the counter of a loop with barriers is stored beside values that vary", async () => {
  const body = `var k = 1;
    var v = vec3i(i, i + 1, a[i]);
    while (k < 40) {
      both[i] = v.y;
      workgroupBarrier();
      k = k * 3 + 1;
      v = v * vec3i(3, 5, 7) + vec3i(2, 3, 4);
      out[8 + i] += both[1 - i];
      workgroupBarrier();
    }
    ${["v.x", "v.y", "v.z", "k"].map((value, at) => `out[i * 4 + ${at}] = ${value};`).join("\n")}`;
  const expected = [26, 218, 228, 40, 53, 343, 914, 40, 2 + 13 + 68, 1 + 8 + 43];
  await check(shader(2, "i32", body), Int32Array.of(0, 2), expected);
});

test("a loop is not copied once more for each branch around it", async () => {
  const sizeAt = async (depth) => {
    const body = `${times(depth, (k) => `if (a[i + ${k}] > 0) { out[i] += 1;`).join("\n")}
      for (var k = 0; k < a[0]; k++) {
        ${times(60, (n) => `out[i] = out[i] * 3 + a[i + k * ${n}];`).join("\n")}
      }
      ${"}".repeat(depth)}`;
    return (await compile(shader(64, "i32", body), { language: "wgsl" })).code.length;
  };
  assert.ok((await sizeAt(32)) < 2 * (await sizeAt(8)));
});
