// Scenarios, entropy, the reference oracles and .npy files.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runChecks } from "loomc";
import { filesBeside } from "../../dist/node/cli/check-files.js";
import { Entropy, randomWords } from "../../dist/web/checks/random.js";
import { assertCasesPass, checkFile } from "../support/checks.mjs";
import { temporaryFolder } from "../support/files.mjs";
import { TARGETS, compiler, runtimeFor } from "../support/run.mjs";

const SCENARIOS = "tests/checks/scenarios.loom";
const IDLE = "func.def @idle() {\n func.return\n}\n";

/** Gives each result's message without its location, and the files that were written, in order. */
async function check(source, inputs = {}, files = undefined) {
  const written = [];
  files ??= {
    read: async (path) => inputs[path],
    write: async (path, bytes) => void written.push({ path, bytes: Buffer.from(bytes) }),
  };
  const runtime = await runtimeFor("wasm:simd128");
  const { diagnostics, results } = await runChecks(compiler, runtime, IDLE + source, { files });
  assert.deepEqual(diagnostics, []);
  const outcomes = results.map(({ status, message }) => message?.replace(/^\S+ /, "") ?? status);
  return { outcomes, written };
}

const caseOf = (body) => `check.case @c {\n${body}\ncheck.return\n}`;

/** A file of version 1.0 with a header of 128 bytes, as numpy.save writes small shapes. */
function npy(dtype, shape, array, order = "False") {
  const fields = `{'descr': '${dtype}', 'fortran_order': ${order}, 'shape': (${shape}), }`;
  const header = Buffer.from(`\x93NUMPY\x01\0\x76\0${fields.padEnd(117)}\n`, "latin1");
  return Buffer.concat([header, new Uint8Array(array.buffer)]);
}

for (const target of [...TARGETS, "wgsl:webgpu"])
  test(`${target}: right scenarios pass`, () => assertCasesPass(SCENARIOS, { target }));

test("trials run by configuration, then region, then ordinal", async () => {
  const results = await checkFile(SCENARIOS, { target: "vm:core" });
  const samples = results.filter(({ name }) => name === "workloads").map(({ sample }) => sample);
  assert.equal(samples.length, 9);
  assert.deepEqual(samples.slice(1, 4), [
    "configuration = 0, trial = 0, ordinal = 1",
    "configuration = 0, trial = 1, ordinal = 0",
    "configuration = 1, trial = 0, ordinal = 0",
  ]);
});

test("the generators give Loom's known values", () => {
  assert.equal(Entropy.root(1n).fork("x").read(0n), 0x568b107ba7af4002n);
  const next = randomWords(1n);
  assert.deepEqual(
    Array.from({ length: 4 }, () => next() % 100n),
    [46n, 91n, 13n, 82n],
  );
});

test("each trial has the entropy that its numbers give", async () => {
  // From a separate implementation in Python.
  const [shared, ...words] = [
    7573840891129761367n,
    2798250432685582340n,
    -4582437449275006813n,
    -3526493818750444440n,
    -4242967140344637002n,
    -1554135402873367026n,
    -2439478156611874610n,
    -5357558267270701862n,
    -7668904764149584577n,
  ];
  const trial = `check.trial[2](%i: index, %e: check.entropy) {
    %fork = check.entropy.fork %e name("é") : check.entropy
    %word = check.entropy.read %fork[%i] : check.entropy -> i64
    check.file.write.npy value(%word) path("word.npy") mode(always) : i64
    check.compare<@idle>() : () -> () {
    }
  }`;
  const { written } =
    await check(`check.scenario @words configure[2](%c: index, %ce: check.entropy) {
    %shared = check.entropy.read %ce[5] : check.entropy -> i64
    check.file.write.npy value(%shared) path("shared.npy") mode(always) : i64
    ${trial}
    ${trial}
    check.return
  }`);
  assert.deepEqual(
    written.map(({ bytes }) => bytes.readBigInt64LE(128)),
    words.flatMap((word) => [shared, word]),
  );
});

test("both oracles agree with a plain product", async () => {
  const sample = (row, column, salt) => ((row * 7 + column * 3 + salt) % 11) - 5;
  const [a, b, c] = [1, 4, 9].map((salt) => (row, column) => sample(row, column, salt));
  const terms = (row, column) => Array.from({ length: 12 }, (_, k) => a(row, k) * b(k, column));
  const want = (row, column) => terms(row, column).reduce((x, y) => x + y, c(row, column));
  const tile = (at, [down, across, rows, columns]) => {
    const values = [];
    for (let top = 0; top < down * rows; top += rows)
      for (let left = 0; left < across * columns; left += columns)
        for (let row = 0; row < rows; row++)
          for (let column = 0; column < columns; column++)
            values.push(at(top + row, left + column));
    return Float32Array.from(values);
  };
  for (const [oracle, [mt, nt, kt, m, n, k]] of [
    ["matmul", [1, 1, 1, 5, 7, 12]],
    ["tiled_matmul", [2, 5, 3, 6, 7, 4]],
  ]) {
    const shapes = {
      a: [mt, kt, m, k],
      b: [kt, nt, k, n],
      c: [mt, nt, m, n],
      want: [mt, nt, m, n],
    };
    const [inputs, types] = [{}, {}];
    const reads = Object.entries({ a, b, c, want }).map(([name, at]) => {
      const shape = shapes[name].slice(oracle === "matmul" ? 2 : 0);
      inputs[name] = npy("<f4", shape.join(", "), tile(at, shapes[name]));
      types[name] = `tensor<${shape.join("x")}xf32>`;
      return `%${name} = check.file.read.npy path("${name}") : ${types[name]}`;
    });
    const body = `${reads.join("\n")}
      %got = check.oracle.call<reference.${oracle}> callee(@idle) inputs(%a, %b, %c) : (${types.a}, ${types.b}, ${types.c}) -> (${types.c})
      check.expect.equal actual(%got) expected(%want) : ${types.c}`;
    assert.deepEqual((await check(caseOf(body), inputs)).outcomes, ["passed"]);
  }
});

test("a file is written on failure, or always if it says so", async () => {
  const source = (wanted) =>
    caseOf(`%x = check.generate.iota offset(1) step(1) : tensor<3xi16>
      %y = check.generate.iota offset(${wanted}) step(1) : tensor<3xi16>
      check.file.write.npy value(%x) path("always.npy") mode(always) : tensor<3xi16>
      check.file.write.npy value(%x) path("before.npy") : tensor<3xi16>
      check.expect.equal actual(%x) expected(%y) : tensor<3xi16>
      check.file.write.npy value(%x) path("after.npy") mode(on_failure) : tensor<3xi16>`);
  const bytes = npy("<i2", "3,", Int16Array.of(1, 2, 3));
  const files = ["always.npy", "before.npy", "after.npy"].map((path) => ({ path, bytes }));
  assert.deepEqual((await check(source(1))).written, files.slice(0, 1));
  assert.deepEqual((await check(source(2))).written, files);
});

test("a file that does not fit its tensor fails the case", async () => {
  const data = new Float32Array(4);
  const source = caseOf(`%x = check.file.read.npy path("x") : tensor<2x2xf32>`);
  for (const [x, message] of [
    [Buffer.from("1, 2, 3, 4, 5, 6, 7"), "x is not a NumPy file"],
    [npy("<f4", "2, 2", data).subarray(0, 30), "x has a faulty header"],
    [npy(">f4", "2, 2", data), "x holds >f4, not <f4 (f32)"],
    [npy("<f4", "2, 2", data, "True"), "x is in column-major order"],
    [npy("<f4", "2, 3", data), "x has 16 bytes of data, but its shape needs 24"],
    [npy("<f4", "4,", data), "%x has shape [4], expected [2, 2]"],
  ])
    assert.deepEqual((await check(source, { x })).outcomes, [message]);
});

test("the command line's files stay inside the module's folder", async () => {
  const outer = temporaryFolder();
  const inner = join(outer, "inner");
  const bytes = npy("<f4", "1,", Float32Array.of(2));
  mkdirSync(inner);
  for (const folder of [outer, inner]) writeFileSync(join(folder, "x.npy"), bytes);
  symlinkSync(outer, join(inner, "link"), "junction");
  const copy = async (from, to) => {
    const body = `%x = check.file.read.npy path(${JSON.stringify(from)}) : tensor<1xf32>
      check.file.write.npy value(%x) path("${to}") mode(always) : tensor<1xf32>`;
    return (await check(caseOf(body), {}, filesBeside(join(inner, "m.loom")))).outcomes[0];
  };
  assert.equal(await copy("x.npy", "y.npy"), "passed");
  assert.deepEqual(readFileSync(join(inner, "y.npy")), bytes);
  assert.match(await copy("none.npy", "y.npy"), /cannot read .*none.npy: no such file/);
  assert.match(await copy("../x.npy", "y.npy"), /must be a relative path/);
  assert.match(await copy(join(outer, "x.npy"), "y.npy"), /must be a relative path/);
  assert.match(await copy("link/x.npy", "y.npy"), /outside the module's folder/);
  assert.match(await copy("x.npy", "../y.npy"), /must be a relative path/);
  assert.match(await copy("x.npy", "link/y.npy"), /outside the module's folder/);
  symlinkSync(join(outer, "new.npy"), join(inner, "dangling.npy"));
  assert.equal(await copy("x.npy", "dangling.npy"), "passed");
  assert.equal(await copy("x.npy", "new/deep/y.npy"), "passed");
  assert.deepEqual(readFileSync(join(inner, "new/deep/y.npy")), bytes);
  assert.match(await copy("x.npy", "link/new/y.npy"), /outside the module's folder/);
  assert.match(await copy("x.npy", "dangling.npy/y.npy"), /cannot write/);
  assert.match(await copy("x.npy", "m.loom"), /must end in \.npy/);
  assert.deepEqual(readdirSync(outer).sort(), ["inner", "x.npy"]);
});
