// Binding config from text and from JSON.
import assert from "node:assert/strict";
import { test } from "node:test";

import { compiler, run } from "../support/run.mjs";

const sourceOf = (type, declaration = `config.decl @a.b : ${type}`) => `${declaration}
func.def @f() -> (${type}) {
  %x = config.get @a.b : ${type}
  func.return %x : ${type}
}`;

async function valueOf(source, options) {
  const { results } = await run(source, "f", {}, { target: "vm:core", ...options });
  return results[0];
}

async function faultsOf(source, options) {
  const { diagnostics } = await compiler.check(source, options);
  return diagnostics.map(({ code, message }) => `${code} ${message}`);
}

test("a value is read by the symbol's type", async () => {
  for (const [type, text, expected] of [
    ["i1", "true", true],
    ["i1", "0", false],
    ["i8", "-128", -128],
    ["index", " 0x10 ", 16],
    ["i64", "9223372036854775807", 2n ** 63n - 1n],
    ["f32", "0.1", Math.fround(0.1)],
    ["f32", "3", 3],
    ["f64", "-1e-3", -0.001],
    ["f16", "-inf", -Infinity],
  ]) {
    assert.equal(await valueOf(sourceOf(type), { config: { " @a.b": text } }), expected);
  }
});

test("a value that does not fit is refused", async () => {
  for (const [type, text, takes] of [
    ["i1", "2", "true or false"],
    ["i8", "128", "an integer that fits"],
    ["index", "1.5", "an integer that fits"],
    ["index", "", "an integer that fits"],
    ["offset", "-1", "an integer that is not negative"],
    ["f32", "1 2", "a number"],
  ]) {
    assert.deepEqual(await faultsOf(sourceOf(type), { config: { "a.b": text } }), [
      `CONFIG/VALUE config @a.b has the type ${type}, so it takes ${takes}, not "${text}"`,
    ]);
  }
});

test("a binding replaces a default, and an unknown key is ignored", async () => {
  const source = sourceOf("i32", "config.def @a.b = 7 : i32");
  assert.equal(await valueOf(source, { config: { f: 1, other: 2 } }), 7);
  assert.equal(await valueOf(source, { config: { a: { b: 8 } } }), 8);
});

test("an encoding is bound from its text", async () => {
  const source = `config.decl @format : encoding<schema>
    func.def @f() -> (i1) {
      %e = config.get @format : encoding<schema>
      %is = encoding.isa<#ggml.q4_0> %e : encoding<schema>
      func.return %is : i1
    }`;
  assert.equal(await valueOf(source, { config: { format: "#ggml.q4_0" } }), true);
  assert.equal(await valueOf(source, { config: { format: "#ggml.q8_0" } }), false);
  assert.match((await faultsOf(source, { config: { format: 4 } })).at(-1), /takes an encoding/);
});

test("each predicate holds up to its edge and no further", async () => {
  for (const [type, predicate, good, bad] of [
    ["index", "range(%v, 1, 8)", [1, 8], [0, 9]],
    ["index", "range(%v, 0, 4294967295)", [4294967295], [-1]],
    ["index", "multiple_of(%v, 4)", [0, -8], [6]],
    ["index", "power_of_two(%v)", [1, 64], [0, -2, 6]],
    ["i8", "eq(%v, -1)", [-1], [1]],
    ["i8", "ne(%v, 0)", [1], [0]],
    ["i8", "lt(%v, 0)", [-1], [0]],
    ["i8", "le(%v, 300)", [127], []],
    ["i8", "gt(%v, 0)", [1], [0]],
    ["i8", "ge(%v, 0)", [0], [-1]],
    ["i8", "ult(%v, 200)", [0, -57], [-56]],
    ["i8", "ule(%v, 5)", [5], [6, -1]],
    ["i8", "ugt(%v, 5)", [6, -1], [5]],
    ["i8", "uge(%v, -1)", [-1], [127]],
    ["f16", "finite(%v)", ["65504.0"], ["nan", "inf"]],
    ["f32", "not_nan(%v)", ["inf"], ["nan"]],
    ["f32", "not_inf(%v)", ["nan"], ["-inf"]],
  ]) {
    const source = `config.decl @k : %v: ${type} where [${predicate}]`;
    for (const k of [...good, ...bad]) {
      const fault = `CONFIG/PREDICATE config @k is ${k}, which breaks ${predicate}`;
      assert.deepEqual(await faultsOf(source, { config: { k } }), bad.includes(k) ? [fault] : []);
    }
  }
});

test("JSON may nest keys and have comments, and a direct binding wins", async () => {
  const source = sourceOf("i64", "config.decl @a.b : %v: i64 where [gt(%v, 0)]");
  const configJson = `\uFEFF// sizes\r\n{ "\\u0061": { /* exact */ "b": 9007199254740993, }, "😀": "" }`;
  assert.equal(await valueOf(source, { configJson }), 9007199254740993n);
  assert.equal(await valueOf(source, { configJson: '{"a.b": "0x20"}' }), 32n);
  assert.equal(await valueOf(source, { configJson: '{"a.b": -1}', config: { "a.b": 5 } }), 5n);
});

test("faulty JSON is refused with its cause", async () => {
  const escaped = String.raw`\u00e9\u20ac\ud83d\ude00\/`;
  for (const [configJson, fault] of [
    ['{"a.b": 1, "a": {"b": 1}}', "CONFIG/DUPLICATE config @a.b is given twice"],
    [`{"${escaped}": 1, "é€😀/": 1}`, "CONFIG/DUPLICATE config @é€😀/ is given twice"],
    [
      '{"a.b": [1]}',
      "CONFIG/VALUE config @a.b takes a boolean, a number or a string, not an array",
    ],
    ["[]", "CONFIG/VALUE expected a JSON object of config values"],
    ["{a: 1}", "SYNTAX/JSON expected a key in double quotes, or '}'"],
    ['{"a" 1}', "SYNTAX/JSON expected ':' after the key"],
    ['{"a": 01}', "SYNTAX/JSON expected ',' or '}'"],
    ['{"a": 1.}', "SYNTAX/JSON expected a digit"],
    ['{"a": /* 1}', "SYNTAX/JSON expected a JSON value"],
    ['{"a": "b', "SYNTAX/JSON expected the closing quote"],
    ['{"\\ud83d": 1}', "SYNTAX/JSON expected a valid escape"],
    ["{} {}", "SYNTAX/JSON expected nothing after the JSON value"],
    ['{"a":'.repeat(100000), "LIMIT/NESTING JSON nests more than 64 deep"],
    [`{"${"k".repeat(1025)}": 1}`, "LIMIT/KEY this config key is longer than 1024 bytes"],
  ]) {
    assert.deepEqual(await faultsOf(sourceOf("i32"), { configJson }), [fault]);
  }
});
