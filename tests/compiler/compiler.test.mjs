// The JavaScript compiler: its calls, its options, and what it says about bad input.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { examples, loomOpt, readText, root, temporaryFolder } from "../support/files.mjs";
import { TARGETS, compile, compiler, run } from "../support/run.mjs";

const SCALE = "tests/compiler/inputs/scale.loom";
const scale = readText(SCALE);
const faulty = readText("tests/compiler/inputs/faulty.loom");
const config = { "scale.factor": 3 };

const entryNames = ({ reflection }) => reflection.entries.map(({ name }) => name);

for (const target of TARGETS) {
  test(`a kernel compiles and runs on ${target}`, async () => {
    const values = { n: 3, data: Int32Array.of(1, -2, 3, 4) };
    const { data, grid } = await run(scale, "scale_i32", values, { target, config });
    assert.deepEqual(
      [[...data], grid],
      [
        [3, -6, 9, 4],
        [1, 1, 1],
      ],
    );
  });
}

test("an artifact is plain data that describes its entries", async () => {
  const artifact = await compile(scale, { config });
  assert.deepEqual(structuredClone(artifact), artifact);
  assert.equal(artifact.target, "wasm:simd128");
  assert.ok(WebAssembly.validate(artifact.code));
  assert.ok(WebAssembly.validate(Buffer.from(artifact.reflection.launcher, "base64")));
  const [{ scratchBytes, ...entry }] = artifact.reflection.entries;
  assert.ok(Number.isInteger(scratchBytes));
  assert.deepEqual(entry, {
    name: "scale_i32",
    symbol: "scale",
    kind: "kernel",
    arguments: [
      { name: "n", type: "index" },
      { name: "data", type: "buffer" },
    ],
    results: [],
    workload: [{ name: "n", type: "index" }],
    where: ["range(%n, 1, 4096)"],
    assertions: [],
    noalias: [],
    workgroupSize: [8, 1, 1],
    subgroupSize: 32,
    workgroupBytes: 0,
  });
});

test("the roots are the kernels, else the public functions, else all functions", async () => {
  const functions = scale.slice(scale.indexOf("func.def @times"), scale.indexOf("// Holds"));
  const source = `config.def @scale.factor = 2 : i32\n${functions}`;
  assert.deepEqual(entryNames(await compile(scale, { config })), ["scale_i32"]);
  assert.deepEqual(entryNames(await compile(source)), ["add"]);
  assert.deepEqual(entryNames(await compile(source.replace("public ", ""))), ["times", "add"]);
  const entry = ["times", "@scale", "times"];
  assert.deepEqual(entryNames(await compile(scale, { config, entry })), ["times", "scale_i32"]);
  const { diagnostics } = await compiler.compile(scale, { config, entry: "scael" });
  assert.match(diagnostics[0].message, /@scael; try @scale, @times, @add$/);
  assert.equal((await compiler.compile("")).diagnostics[0].code, "NAME/ENTRY");
});

test("config may be nested, typed in any way, or JSON", async () => {
  const expected = await compile(scale, { config });
  for (const options of [
    { config: { scale: { factor: 3n, width: undefined } } },
    { config: { "@scale.factor": "3", unused: true } },
    { configJson: '{ "scale": { "factor": 3 } } // three' },
    { config, configJson: Buffer.from('\ufeff{ "scale.factor": 7 }', "utf16le") },
  ])
    assert.deepEqual(await compile(scale, options), expected);
});

test("config numbers keep every bit", async () => {
  const source = `config.decl @x : f64
    func.def @f() -> (f64) {
      %x = config.get @x : f64
      func.return %x : f64
    }`;
  for (const x of [-0, 0.1, 3, 1e21, 5e-324, -Infinity, NaN]) {
    const { results } = await run(source, "f", {}, { target: "vm:core", config: { x } });
    assert.deepEqual(results, [x]);
  }
});

test("a source may be bytes, which are copied at once", async () => {
  const expected = await compile(scale, { config });
  const windows = `\ufeff${scale.replaceAll("\n", "\r\n")}`;
  for (const source of [
    windows,
    Buffer.from(windows, "utf16le"),
    new TextEncoder().encode(scale).buffer,
  ])
    assert.deepEqual(await compile(source, { config }), expected);
  const bytes = Buffer.from(scale);
  const pending = compile(bytes, { config });
  bytes.fill(0);
  assert.deepEqual(await pending, expected);
});

test("every call reports several located errors, and the next call works", async () => {
  for (const call of ["compile", "check", "format", "queryChecks"]) {
    const { diagnostics, ...rest } = await compiler[call](faulty, { filename: 'a "b".loom' });
    assert.deepEqual(rest, { ok: false });
    const places = diagnostics.map(({ file, line, column, endColumn }) => [
      file,
      line,
      column,
      endColumn,
    ]);
    assert.deepEqual(places, [
      ['a "b".loom', 2, 24, 32],
      ['a "b".loom', 7, 8, 25],
    ]);
    assert.match(diagnostics[0].rendered, /%x, %missing : i32\n.*\^{8}\n$/);
    assert.equal((await compiler[call](scale, { config })).ok, true);
  }
});

test("a diagnostic can point at a second place", async () => {
  const twice = "func.def @f() {\n  func.return\n}\n".repeat(2);
  const [{ line, related }] = (await compiler.check(twice)).diagnostics;
  assert.deepEqual([line, related.map(({ line }) => line)], [4, [1]]);
});

test("check needs no config, but holds what it is given to its predicates", async () => {
  assert.deepEqual(await compiler.check(scale), { ok: true, diagnostics: [] });
  const { diagnostics } = await compiler.check(scale, { config: { "scale.factor": 0 } });
  assert.deepEqual(
    diagnostics.map(({ code, line }) => [code, line]),
    [["CONFIG/PREDICATE", 2]],
  );
  assert.equal((await compiler.compile(scale)).diagnostics[0].code, "CONFIG/UNBOUND");
});

test("format restores the layout, and keeps comments", async () => {
  assert.equal((await compiler.format(scale.replace(/^ +/gm, "\t"))).text, scale);
});

test("the checks query keeps 64-bit integers and names what is called", async () => {
  const { defs, callees } = (await compiler.queryChecks(scale, { filename: "s" })).checks;
  const [literal] = defs[1].regions[0].ops;
  assert.deepEqual(
    [literal.location, literal.attributes],
    ["s:48:3", { value: { int: "9007199254740993" } }],
  );
  const [choice, iota] = defs[0].regions[0].ops;
  assert.deepEqual(defs[0].values[iota.results[0]].type, {
    kind: "tensor",
    text: "tensor<[%n]xi32>",
    element: "i32",
    shape: [{ value: choice.results[0] }],
  });
  const summary = (callee) => [
    callee.export,
    callee.kind,
    callee.workload.length,
    callee.arguments.length,
  ];
  assert.deepEqual(callees.map(summary), [
    ["scale_i32", "kernel", 1, 2],
    ["add", "function", 0, 2],
  ]);
});

test("wrong options reject, and name the cause", async () => {
  for (const [source, options, message] of [
    [scale, { target: "wasm" }, /unknown target 'wasm'; the targets are .*vm:core, wasm:simd128/],
    [scale, { target: "wasm:simd512" }, /unknown target 'wasm:simd512'/],
    [scale, { entries: [] }, /unknown option "entries"/],
    [scale, { entry: [1] }, /entry must be a string/],
    [scale, { config: { a: { b: null } } }, /config "a.b" must be a number/],
    [scale, { config: new Map() }, /config must be a plain object/],
    [scale, "vm:core", /the options must be a plain object/],
    [undefined, {}, /the source must be a string or bytes/],
  ])
    await assert.rejects(compiler.compile(source, options), { code: "COMPILER/OPTION", message });
});

test("regions nested to the limit fit the stack, and deeper ones are refused", async () => {
  const nested = (depth) => `func.def @f(%c: i1, %b: buffer, %x: i32) {
    %at = index.constant 0 : offset
    %v = buffer.view %b[%at] : buffer -> view<1xi32>
    ${"scf.if %c {\n".repeat(depth)} view.store %x, %v[0] : i32, view<1xi32>\n ${"}\n".repeat(depth)}
    func.return
  }`;
  for (const target of TARGETS) {
    const values = { c: true, b: new Int32Array(1), x: 7 };
    assert.deepEqual([...(await run(nested(247), "f", values, { target })).b], [7]);
  }
  assert.match((await compiler.compile(nested(20000))).diagnostics[0].code, /^LIMIT\//);
});

test("the native build and the wasm build write the same bytes", async () => {
  const output = join(temporaryFolder(), "out");
  for (const path of [join(root, SCALE), ...examples]) {
    for (const target of TARGETS) {
      const native = loomOpt([
        path,
        "--target",
        target,
        "--config",
        "scale.factor=3",
        "--no-verify",
        "-o",
        output,
      ]);
      assert.equal(native.status, 0, native.stderr);
      const { code } = await compile(readText(path), { target, config, filename: path });
      assert.ok(readFileSync(output).equals(code), `${path} differs on ${target}`);
    }
  }
});

test("a config or a profile that contains itself is a wrong option", async () => {
  const cyclic = {};
  cyclic[""] = cyclic;
  const refusal = { code: "COMPILER/OPTION", message: /contains itself/ };
  await assert.rejects(compiler.compile(scale, { config: cyclic }), refusal);
  await assert.rejects(compiler.compile(scale, { profile: cyclic }), refusal);
  await assert.rejects(compiler.importProfile(cyclic), refusal);
});
