// Control flow, calls, pointers and memory, each against the same computation in JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { times } from "../support/lists.mjs";
import { compiler } from "../support/run.mjs";
import { buffers, expectOut, firstError, main, onEachTarget } from "./support.mjs";

const OUT = buffers("out: array<i32>");

/** Expects `at(id)` from a function body over `id`, in each of 16 invocations. */
function expectEach(body, at, top = "") {
  const source = `${OUT} ${top} fn f(id: i32) -> i32 { ${body} } ${main("out[id] = f(i32(id));", 16)}`;
  return expectOut(source, times(16, at));
}

test("break, continue, continuing and return in nested loops", () =>
  expectEach(
    `var sum = 0;
     var i = 0;
     loop {
       let step = 1 + i % 2;
       if (i == id) { continue; }
       for (var j = 0; j < i; j++) {
         switch ((i + j + id) % 5) {
           case 0, 1: { continue; }
           case 2: { if (j > 3) { break; } sum += 100; }
           default: { sum += j; }
         }
         if (sum > 600) { return -sum; }
         if (j == id) { break; }
         sum++;
       }
       continuing { i += step; break if i > 12; }
     }
     return sum;`,
    (id) => {
      let sum = 0;
      for (let i = 0; i <= 12; i += 1 + (i % 2)) {
        for (let j = 0; j < i && i !== id; j++) {
          const choice = (i + j + id) % 5;
          if (choice < 2) continue;
          sum += choice > 2 ? j : j > 3 ? 0 : 100;
          if (sum > 600) return -sum;
          if (j === id) break;
          sum++;
        }
      }
      return sum;
    },
  ));

test("a chain of `else if` may be longer than regions may be deep", () =>
  expectEach(
    `var x = -1; ${times(400, (i) => `if (id * 27 <= ${i}) { x = ${i * i}; }`).join(" else ")} return x;`,
    (id) => (id * 27 < 400 ? (id * 27) ** 2 : -1),
  ));

test("counting loops agree with WGSL at the ends of the integers", async () => {
  const [M, H] = [2 ** 32, 2 ** 31];
  const loops = [
    ["u32", H - 3, "<", H + 4, 1],
    ["u32", H + 1, "<", H + 9, 4],
    ["u32", M - 1, "<", 5, 1],
    ["u32", 0, "<", H + 5, H / 2],
    ["u32", 3, "<=", 9, 2],
    ["u32", M - 3, "<", M - 1, 1],
    ["u32", H, "<", H + 1, H + 1],
    ["u32", 1, "<", M - 9, H - 3],
    ["i32", -5, "<", 4, 2],
    ["i32", H - 4, "<", H - 1, 1],
    ["i32", 7, "<=", 6, 1],
    ["i32", -H, "<", -H + 5, 3],
    ["i32", -H + 4, "<", 0, -3],
  ];
  const inputs = Int32Array.from(loops.flatMap(([, first, , limit]) => [first, limit]));
  const expected = [];
  const bodies = loops.flatMap(([type, first, sign, limit, step], n) =>
    [`${first}`, `${type}(inputs[${2 * n}])`].map((start) => {
      const wrap = (x) => (type === "u32" ? x >>> 0 : x | 0);
      let [i, hash] = [first, 0];
      for (; sign === "<" ? i < limit : i <= limit; i = wrap(i + step))
        hash = (Math.imul(hash, 31) + i) | 0;
      expected.push(hash, i | 0);
      return `{ var i: ${type} = ${start}; let n = ${type}(inputs[${2 * n + 1}]); var hash = 0;
        while (i ${sign} n) { hash = hash * 31 + i32(i); i += ${step}; }
        out[${expected.length - 2}] = hash; out[${expected.length - 1}] = i32(i); }`;
    }),
  );
  const source = buffers("out: array<i32>", "inputs: array<i32>") + main(bodies.join("\n"));
  await expectOut(source, expected, { inputs });
});

test("a loop is counted only if nothing else changes its counter, limit or step", async () => {
  const stageOf = async (body) => {
    const options = { language: "wgsl", target: "vm:core", dumpIrAfter: "expand" };
    return (await compiler.compile(OUT + main(body), options)).stages[0].text;
  };
  const counted = [
    "for (var i = id; i < arrayLength(&out); i += 64) { out[i] = 1; }",
    "var i = 0; while (i <= 9) { out[i] = 1; i = i + 3; }",
  ];
  for (const body of counted) assert.doesNotMatch(await stageOf(body), /scf\.while|core\.allocate/);
  await expectEach(
    `var sum = 0; var n = id; var s = 1;
     for (var i = 0; i < n; i++) { n--; sum++; }
     for (var i = 0; i < id; i++) { i++; sum += 10; }
     for (var i = 0; i < id; i += s) { s *= 2; sum += 100; }
     for (limit = 0; sum < 1000 * (id - limit); sum += 1024) { bump(); }
     return sum;`,
    (id) => {
      let sum = 11 * Math.ceil(id / 2);
      for (let i = 0, s = 1; i < id; i += s *= 2) sum += 100;
      for (let limit = 0; sum < 1000 * (id - limit); sum += 1024) limit++;
      return sum;
    },
    "var<private> limit = 5; fn bump() { limit++; }",
  );
});

test("operands run from left to right, and `&&` and `||` skip theirs", () =>
  expectEach(
    `var a = array(0, 0, 0);
     let x = log + note(1) + log;
     a[note(2) - 1] += note(3);
     if ((id % 2 == 0 && note(4) > 0) || id % 3 == 0 || note(5) < 0) { note(6); }
     return log * 100 + a[1] * 10 + x + twice(twice(0));`,
    (id) => +`123${id % 2 ? (id % 3 ? "5" : "6") : "46"}` * 100 + 32,
    `var<private> log: i32;
     fn note(digit: i32) -> i32 { log = log * 10 + digit; return digit; }
     fn twice(x: i32) -> i32 { return 2 * x; }`,
  ));

test("pointers, and run-time indices into vectors, matrices and values", () =>
  expectEach(
    `var v = vec4(1, 2, 3, 4);
     var m: mat3x2f;
     var s = Pair(array(5, 6, 7), vec2(8, 9));
     var held = vec2(10, 20);
     v[id % 4] = 50;
     m[id % 3][id % 2] = 60;
     s.a[id % 3] += 70;
     add(&held, id);
     let p = &held;
     p.y++;
     let copy = s;
     s.a[0] = 0;
     return dot(v, vec4(1, 2, 3, 4)) + i32(m[1].y + m[(id + 3) % 3][0]) + copy.a[(id / 2) % 3]
       + held.x * held.y + v.wzy[id % 3] + array(3, 1, 4)[id % 3];`,
    (id) => {
      const v = [1, 2, 3, 4].with(id % 4, 50);
      const a = [5, 6, 7].with(id % 3, 75 + (id % 3));
      const m = 60 * ((id % 6 === 1) + (id % 2 === 0));
      const rest = (10 + id) * (21 + id) + v[3 - (id % 3)] + [3, 1, 4][id % 3];
      return v[0] + 2 * v[1] + 3 * v[2] + 4 * v[3] + m + a[(id >> 1) % 3] + rest;
    },
    "struct Pair { a: array<i32, 3>, b: vec2i } fn add(p: ptr<function, vec2i>, x: i32) { *p += x; }",
  ));

test("large values are copied when they are kept, passed and returned", () =>
  expectEach(
    `var a = fill(id);
     let before = a;
     a.cells[id] = vec2(-1);
     let zeros = Big();
     a = pick(id % 2 == 0, a, before);
     return a.cells[id].x + before.cells[id].y * 1000 + zeros.cells[id].x + i32(a.flag);`,
    (id) => (id % 2 ? 2 * id : -1) + id * id * 1000 + 1,
    `struct Big { flag: bool, cells: array<vec2i, 100> }
     fn fill(x: i32) -> Big {
       var big: Big;
       for (var i = 0; i < 100; i++) { big.cells[i] = vec2(i + x, i * x); }
       return Big(true, big.cells);
     }
     fn pick(first: bool, a: Big, b: Big) -> Big { if (first) { return a; } return b; }`,
  ));

test("a constant table is filled once for a workgroup, however it is used", async () => {
  const cell = (i) => (i * i * 7) % 101;
  const top = `const TABLE = array(${times(64, cell)}); var<private> same = array(${times(64, cell)});`;
  const body =
    "var x = id; for (var i = 0; i < id; i++) { x = TABLE[x % 64] + same[i]; } return x;";
  await expectEach(body, (id) => times(id).reduce((x, i) => cell(x % 64) + cell(i), id), top);
  const source = `${OUT} ${top} ${main("out[id] = TABLE[id] + same[id + 1];", 16)}`;
  const { stages } = await compiler.compile(source, { language: "wgsl", dumpIrAfter: "expand" });
  assert.equal(stages[0].text.match(/core\.store/g).length, 65);
});

test("stores follow WGSL's layout, and leave padding alone", () => {
  const source = `enable f16;
    struct Inner { h: f16, @align(16) v: vec3i, @size(12) x: i32 }
    struct Outer { m: mat2x3f, items: array<Inner, 8> }
    ${buffers("out: Outer")}
    ${main(`var o = Outer(mat2x3f(1, 1, 1, 1, 1, 1), array<Inner, 8>());
      for (var i = 0; i < 8; i++) { o.items[i] = Inner(0, vec3(i), 9); }
      out = o;`)}`;
  const one = 0x3f800000;
  const item = (i) => [-65536, -1, -1, -1, i, i, i, 9, -1, -1, -1, -1];
  const expected = [one, one, one, -1, one, one, one, -1, ...times(8, item).flat()];
  return expectOut(source, expected, { out: new Int32Array(expected.length).fill(-1) });
});

test("variables start at zero, in each workgroup and each trip of a loop", () =>
  expectOut(
    `${OUT} var<workgroup> cells: array<i32, 21>; var<workgroup> total: atomic<i32>; var<private> own: array<i32, 40>;
     ${main(
       `for (var i = 0; i < 3; i++) {
          var fresh: array<i32, 50>;
          var scalar: i32;
          fresh[id] += 1; scalar += 1; own[id] += fresh[id] + scalar;
        }
        cells[20 - id % 8] += own[id];
        atomicAdd(&total, cells[20 - id % 8]);
        out[id] = workgroupUniformLoad(&total);`,
       8,
     )}`,
    times(32, () => 48),
    {},
    { groups: [4] },
  ));

test("an index out of range reads zero or stays in its array, and writes nothing else", () =>
  expectOut(
    `${buffers("out: array<i32>", "data: array<i32>")}
     struct Fenced { before: i32, cells: array<i32, 40>, after: i32 }
     var<workgroup> first: array<i32, 16>; var<workgroup> second: array<i32, 16>;
     var<workgroup> fenced: Fenced;
     ${main(
       `let stray = array(-1, 16, 40, 41, -2, 17, 1 << 20, -(1 << 20))[id];
        var own = Fenced(5, array<i32, 40>(), 5);
        first[id] = 7; first[id + 8] = 7;
        if (id == 0) { fenced.before = 5; fenced.after = 5; }
        workgroupBarrier();
        let seen = second[stray] + own.cells[stray] + fenced.cells[stray] + data[stray];
        own.cells[stray] = 1;
        data[stray] = 1;
        out[id] = seen + own.before + own.after + i32(arrayLength(&data));`,
       8,
     )}`,
    times(8, () => 26),
    { data: new Int32Array(16).fill(3) },
  ));

test("atomics", () => {
  const source = `struct Totals { signed: array<atomic<i32>, 7>, top: atomic<u32>, rest: array<atomic<i32>> }
    ${buffers("out: Totals")}
    ${main(
      `let x = i32(id) - 20;
       atomicAdd(&out.signed[0], x); atomicSub(&out.signed[1], x); atomicMin(&out.signed[2], x);
       atomicMax(&out.signed[3], x); atomicOr(&out.signed[4], 1 << (id % 9));
       atomicXor(&out.signed[5], x * x); atomicMax(&out.top, u32(x));
       if (atomicCompareExchangeWeak(&out.rest[0], 0, 9).exchanged) { atomicAdd(&out.signed[6], 1); }
       atomicStore(&out.rest[1 + id], x);
       atomicAnd(&out.rest[1 + id], atomicExchange(&out.rest[1 + id], 6) + i32(arrayLength(&out.rest)));`,
      16,
    )}`;
  const xs = times(48, (id) => id - 20);
  const sum = xs.reduce((a, b) => a + b);
  const totals = [sum, -sum, -20, 27, 511, xs.reduce((all, x) => all ^ (x * x), 0), 1, -1, 9];
  return expectOut(source, [...totals, ...xs.map((x) => 6 & (x + 49))], {}, { groups: [3] });
});

test("built-in values, as parameters and in a struct", () => {
  const source = `${buffers("out: array<vec4u>")}
    struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32 }
    fn code(v: vec3u) -> u32 { return dot(v, vec3(1, 10, 100)); }
    @compute @workgroup_size(2, 3, 2)
    fn main(ids: Ids, @builtin(global_invocation_id) global: vec3u,
            @builtin(local_invocation_id) local: vec3u, @builtin(num_workgroups) groups: vec3u) {
      out[global.x + 4 * global.y + 12 * global.z] = vec4(code(ids.group), ids.index, code(local), code(groups));
    }`;
  const expected = times(72, (i) => {
    const [x, y, z] = [i % 4, (i >> 2) % 3, Math.floor(i / 12)];
    return [
      (x >> 1) + 100 * (z >> 1),
      (x % 2) + 2 * y + 6 * (z % 2),
      (x % 2) + 10 * y + 100 * (z % 2),
      312,
    ];
  });
  return expectOut(source, expected.flat(), {}, { groups: [2, 1, 3] });
});

test("names need not be ASCII", () =>
  onEachTarget(
    buffers("größe: array<i32>") + main("var 数 = array(1, 2); 数[id] = 3; größe[0] = 数[0];"),
    { größe: new Int32Array(1) },
    ({ größe }) => assert.equal(größe[0], 3),
  ));

test("inlining without end is refused quickly", async () => {
  const chain = (count, body) =>
    `fn f0() {} ${times(count, (i) => `fn f${i + 1}() { ${body(`f${i}();`)} }`).join("\n")}`;
  const doubling = chain(40, (call) => call + call) + main("f40();");
  assert.match(await firstError(doubling), /^LIMIT\/EXPANSION/);
  const nesting = OUT + chain(300, (call) => `if (out[0] > 0) { ${call} }`) + main("f300();");
  assert.match(await firstError(nesting), /^LIMIT\/NESTING/);
  assert.match(await firstError(chain(5000, (call) => call) + main("f5000();")), /^LIMIT\//);
  const skipping = times(250).reduce((rest) => `out[id] > 0 && (${rest})`, "true");
  assert.match(await firstError(OUT + main(`_ = ${skipping};`)), /^LIMIT\/NESTING/);
  assert.match(await firstError(main("var a: array<f32, 100000>; a[id] = 1;")), /^LIMIT\//);
});

test("calls share the memory of a large variable", () =>
  expectEach(
    `return ${times(40, (i) => `sum(sum(id + ${i}) % 7)`).join(" + ")};`,
    (id) => times(40, (i) => 3 * ((3 * (id + i)) % 7)).reduce((a, b) => a + b),
    `fn sum(x: i32) -> i32 {
       var cells: array<i32, 1000>;
       cells[x] += x; cells[x + 1] += 2 * x;
       return cells[x] + cells[x + 1];
     }`,
  ));

test("a barrier may depend on a private array that WGSL finds uniform", () =>
  expectOut(
    `${OUT} @group(0) @binding(1) var<uniform> pick: i32; var<workgroup> cells: array<i32, 8>;
     ${main(
       `var rounds = array(0, 0, 0);
        rounds[pick] = 3;
        var x = i32(id);
        for (var i = 0; i < rounds[pick]; i++) {
          if (rounds[(pick + i) % 3] == 0) { x *= 2; continue; }
          cells[id] = x;
          workgroupBarrier();
          x = cells[(id + 1) % 8];
          workgroupBarrier();
        }
        out[id] = x;`,
       8,
     )}`,
    times(8, (id) => 4 * ((id + 1) % 8)),
    { pick: Int32Array.of(2) },
  ));
