// The shape of an address picks the instructions. Each kernel is run, and its code is read.

import assert from "node:assert/strict";
import { test } from "node:test";
import loadWabt from "wabt";
import { compile, run } from "../support/run.mjs";

const target = "wasm:simd128";
const wabt = await loadWabt();
const WIDTH = 64;
const x = Int32Array.from({ length: 1024 }, (_, i) => (i * 37) % 101);

/** `body` computes %value from the invocation's %i. %nN is the index N. */
function kernel(body) {
  const numbers = new Set(body.match(/(?<=%n)\d+/g));
  return `kernel.def @k() {
      %one = index.constant 1 : index
      %width = index.constant ${WIDTH} : index
      kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%width, %one, %one) : index
    } launch(%limit: index, %x: buffer, %out: buffer) {
      %base = index.constant 0 : offset
      %zero = scalar.constant 0 : i32
      ${[...numbers].map((n) => `%n${n} = index.constant ${n} : index`).join("\n")}
      %xs = buffer.view %x[%base] : buffer -> view<1024xi32>
      %outs = buffer.view %out[%base] : buffer -> view<${WIDTH}xi32>
      %i = kernel.workitem.id<x> : index
      ${body}
      ${body.includes("view.store") ? "" : store("%value")}
      kernel.return
    }`;
}

const load = (name, at) => `${name} = view.load %xs[${at}] : view<1024xi32> -> i32`;
const store = (value) => `view.store ${value}, %outs[%i] : i32, view<${WIDTH}xi32>`;
const loadAt = (address) => `%at = index.${address} : index\n${load("%value", "%at")}`;

const BY_LANE = /load32_lane|store32_lane|extract_lane/;
const MASKED = /any_true|all_true|bitselect/;

const CASES = {
  "neighbours are one vector": {
    body: loadAt("add %i, %n3"),
    expected: (i) => x[i + 3],
    has: /v128\.load /,
    lacks: BY_LANE,
  },
  "a quotient by a multiple of the lane count is uniform": {
    body: loadAt("div %i, %n12"),
    expected: (i) => x[Math.floor(i / 12)],
    has: /load32_splat/,
    lacks: BY_LANE,
  },
  "a remainder by one is affine": {
    body: loadAt("rem %i, %n12"),
    expected: (i) => x[i % 12],
    has: /v128\.load /,
    lacks: BY_LANE,
  },
  "a reversed vector is shuffled": {
    body: loadAt("sub %n100, %i"),
    expected: (i) => x[100 - i],
    has: /shuffle/,
    lacks: BY_LANE,
  },
  "a field of small records is shuffled": {
    body: loadAt("madd %i, %n4, %n3"),
    expected: (i) => x[4 * i + 3],
    has: /shuffle/,
    lacks: BY_LANE,
  },
  "a long stride is loaded by lane, at scalar addresses": {
    body: loadAt("mul %i, %n7"),
    expected: (i) => x[7 * i],
    has: /load32_lane/,
    lacks: /extract_lane/,
  },
  "an address from memory is gathered": {
    body: `${load("%word", "%i")}
      %at = index.cast %word : i32 to index
      ${load("%value", "%at")}`,
    expected: (i) => x[x[i]],
    has: /extract_lane/,
    lacks: MASKED,
  },
  "a guard on the id becomes the bound of the loop": {
    body: `%inside = index.cmp ult, %i, %limit : index
      scf.if %inside {
        ${load("%value", "%i")}
        ${store("%value")}
      }`,
    expected: (i) => (i < 43 ? x[i] : 0),
    has: /v128\.store /,
    lacks: MASKED,
  },
  "a grid-stride loop without a tail needs no mask": {
    body: `%value = scf.for %j = [%i to %n1024 step %n${WIDTH}](%sum = %zero : i32) -> (i32) {
        ${load("%word", "%j")}
        %next = scalar.addi %sum, %word : i32
        scf.yield %next : i32
      }`,
    expected: (i) => x.reduce((sum, word, j) => sum + (j % WIDTH === i ? word : 0), 0),
    has: /i32x4\.add/,
    lacks: MASKED,
  },
};

for (const [name, { body, expected, has, lacks }] of Object.entries(CASES)) {
  test(name, async () => {
    const source = kernel(body);
    const values = { limit: 43, x, out: new Int32Array(WIDTH) };
    const wanted = Int32Array.from({ length: WIDTH }, (_, i) => expected(i));
    assert.deepEqual((await run(source, "k", values, { target })).out, wanted);

    // Without checks, no copy for stray accesses hides what the usual path does.
    const { code } = await compile(source, { target, unchecked: true });
    const text = wabt
      .readWasm(code, { simd: true, threads: true })
      .toText({})
      .replaceAll("\n", " ");
    assert.match(text, has);
    assert.doesNotMatch(text, lacks);
  });
}
