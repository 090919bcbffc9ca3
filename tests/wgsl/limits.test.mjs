// WGSL that is long, deep or unusual in its characters.
import assert from "node:assert/strict";
import { test } from "node:test";

import { linesOf } from "../support/lists.mjs";
import { compiler } from "../support/run.mjs";

async function codesOf(text) {
  const { diagnostics } = await compiler.check(text, { filename: "case.wgsl" });
  return [...new Set(diagnostics.map(({ code }) => code))];
}

// The barrier makes the uniformity analysis run.
const inFunction = (body) => `fn f(x: i32) { var v = x; ${body} workgroupBarrier(); }`;

test("chains have no limit on their length", async () => {
  const count = 10_000;
  const chains = [
    inFunction(`v = x ${" + v * 2".repeat(count)};`),
    inFunction(`_ = true ${" && v > 0".repeat(count)};`),
    inFunction(`${linesOf(count, (i) => `if x == ${i} { v = ${i}; } else`)} {}`),
    inFunction(`switch x { ${linesOf(count, (i) => `case ${i} { v++; }`)} default {} }`),
    inFunction(
      `${linesOf(count, (i) => `var v${i} = 0;`)}
       loop { ${linesOf(count, (i) => `v${i}++; if x > ${i} { break; }`)} }`,
    ),
    `${linesOf(count, (i) => `const c${i} = c${i + 1} + 1;`)}
     const c${count} = 0; const_assert c0 == ${count};`,
    `${linesOf(count, (i) => `fn f${i}() { f${i + 1}(); }`)} fn f${count}() { storageBarrier(); }`,
    `struct S { ${linesOf(count, (i) => `m${i}: f32,`)} }`,
  ];
  for (const chain of chains) assert.deepEqual(await codesOf(chain), [], chain.slice(0, 80));
});

test("a pointer to a global is followed down a long chain of calls", async () => {
  const count = 20_000;
  const chain = (end) => `var<private> g: i32; var<private> h: i32;
    fn f0(p: ptr<private, i32>) { *p = ${end}; }
    ${linesOf(count, (i) => `fn f${i + 1}(p: ptr<private, i32>) { f${i}(p); }`)}
    ${linesOf(count, (i) => `fn use${i}() { f${count - i}(&g); }`)}`;
  assert.deepEqual(await codesOf(chain("h")), []);
  assert.deepEqual(await codesOf(chain("g")), ["TYPE/ALIAS"]);
});

test("a value that doubles at each level is refused before it is built", async () => {
  const main = (body) => `@compute @workgroup_size(1) fn main() { ${body} }`;
  const sources = [
    `struct S0 { a: u32 } ${linesOf(26, (i) => `struct S${i + 1} { a: S${i}, b: S${i} }`)}
     ${main("var s: S26;")}`,
    `const c0 = array(1u, 2); ${linesOf(26, (i) => `const c${i + 1} = array(c${i}, c${i});`)}
     ${main("var c = c26;")}`,
  ];
  for (const source of sources) {
    const { diagnostics } = await compiler.compile(source, { filename: "case.wgsl" });
    assert.deepEqual(
      diagnostics.map(({ code }) => code),
      ["LIMIT/MEMORY"],
    );
  }
});

test("every kind of blank divides tokens, and every line break ends a comment", async () => {
  for (const blank of " \t\u200e\u200f") {
    assert.deepEqual(await codesOf(`const${blank}a = 1; //${blank}no code`), []);
  }
  for (const end of "\n\v\f\r\u0085\u2028\u2029") {
    assert.deepEqual(await codesOf(`const${end}a = //${end}1;`), []);
  }
  assert.deepEqual(await codesOf("const\u00a0a = 1;"), ["SYNTAX/CHARACTER"]);
});

test("names follow XID_Start and XID_Continue", async () => {
  // Blocks to which no version of Unicode after 14 has added a letter.
  const blocks = [0x0a0, 0x300, 0x370, 0x5b0, 0x660, 0x900, 0x2100, 0x3040, 0xd780, 0x1d7a0];
  const points = blocks.flatMap((start) => Array.from({ length: 48 }, (_, i) => start + i));
  for (const point of [...points, 0xe00ff, 0xe0100, 0xe01ef, 0xe01f0, 0x10ffff]) {
    const letter = String.fromCodePoint(point);
    for (const name of [letter, `a${letter}`]) {
      const isName = /^\p{XID_Start}\p{XID_Continue}*$/u.test(name);
      const codes = await codesOf(`const ${name} = 1;`);
      assert.equal(codes.length === 0, isName, `U+${point.toString(16)} in ${name}`);
    }
  }
});
