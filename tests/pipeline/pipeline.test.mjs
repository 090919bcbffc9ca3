// Low IR at each stop and in each form, and pass programs from text.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { findFailure } from "../random/loom/compare.mjs";
import { generate } from "../random/loom/kernel.mjs";
import { variantFor } from "../random/targets.mjs";
import { filesUnder, readText } from "../support/files.mjs";
import { Random, seeds } from "../support/numbers.mjs";
import { ALL_TARGETS, compile, compiler, run } from "../support/run.mjs";

const STOPS = ["source-low", "prepared-low"].flatMap((stopAt) =>
  ["structured", "cfg"].map((controlFlow) => ({ stopAt, controlFlow })),
);
const REDUCE = readText("examples/reduce.loom");
const WASM = { target: "wasm:simd128" };
async function lower(source, options) {
  const { diagnostics, text } = await compiler.lower(source, options);
  assert.ok(text, diagnostics.map(({ rendered }) => rendered).join(""));
  return text;
}

/** Options for a random kernel, which make it go through text at this stop. */
const through = (stop, options) => ({
  ...options,
  build: async (source, all) => compile(await lower(source, { ...all, ...stop }), all),
});

async function errorOf(source, options) {
  const { ok, diagnostics } = await compiler.compile(source, { ...WASM, ...options });
  assert.ok(!ok);
  return diagnostics[0];
}

async function assertReduces(source, options = WASM) {
  const values = { blocks: 2, x: Float32Array.from({ length: 512 }, (_, i) => i) };
  const { out } = await run(source, "reduce", { ...values, out: new Float32Array(2) }, options);
  assert.deepEqual([...out], [32640, 98176]);
}

for (const target of ALL_TARGETS) {
  test(`on ${target} the four stops differ, print the same again, and give the same entries`, async () => {
    for (const path of filesUnder("examples").filter((each) => /reduce|softmax|saxpy/.test(each))) {
      const source = readText(path);
      const direct = await compile(source, { target });
      const texts = await Promise.all(STOPS.map((stop) => lower(source, { target, ...stop })));
      assert.equal(new Set(texts).size, 4, basename(path));
      for (const [i, text] of texts.entries()) {
        assert.equal(/scf\.(if|for|while)/.test(text), STOPS[i].controlFlow === "structured");
        assert.equal(/cfg\.cond_br/.test(text), STOPS[i].controlFlow === "cfg");
        assert.equal((await compiler.format(text)).text, text);
        assert.deepEqual((await compiler.check(text)).diagnostics, []);
        const { reflection } = await compile(text, { target });
        assert.deepEqual(reflection.entries, direct.reflection.entries);
      }
    }
  });
}

test("random kernels that go through each stop agree with vm:core on CPUs", async () => {
  for (const seed of seeds(12)) {
    const variants = ["vm:core", "wasm:simd128"].flatMap((target) =>
      STOPS.map((stop) => through(stop, { target })),
    );
    assert.equal((await findFailure(generate(seed), variants))?.problem, undefined, `seed ${seed}`);
  }
});

test("and on GPUs", async () => {
  for (const seed of seeds(6)) {
    const target = ["wgsl:webgpu", "spirv:webgpu", "spirv:vulkan1.3+bda"][seed % 3];
    const { gpu, options } = await variantFor(target, seed);
    const stop = STOPS[3 - (seed % 4)];
    const failure = await findFailure(generate(seed, { gpu }), [through(stop, options)]);
    assert.equal(failure?.problem, undefined, `seed ${seed}`);
  }
});

test("WGSL has low IR too", async () => {
  const source = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
      for (var k = 0u; ; k++) { if (k > i) { break; } out[i] += k + out[k + 100]; }
    }`;
  for (const stop of STOPS) {
    const text = await lower(source, { language: "wgsl", ...stop });
    const options = { ...WASM, workload: { x: 1, y: 1, z: 1 } };
    const { out } = await run(text, "main", { out: new Uint32Array(4) }, options);
    assert.deepEqual([...out], [0, 1, 3, 6]);
  }
});

test("source-low text may be edited in either form", async () => {
  for (const controlFlow of ["structured", "cfg"]) {
    const text = await lower(REDUCE, { stopAt: "source-low", controlFlow });
    const values = { blocks: 1, x: new Float32Array(256).fill(1), out: new Float32Array(1) };
    values.x[77] = 5;
    const { out } = await run(text.replace("scalar.addf", "scalar.mulf"), "reduce", values, WASM);
    assert.equal(out[0], 5);
  }
});

test("a loop's wish to be unrolled survives the CFG form", async () => {
  const source = `func.def public @f(%n: index, %x: i32) -> (i32) {
    %zero = index.constant 0 : index
    %one = index.constant 1 : index
    %three = index.constant 3 : index
    %r = scf.for %i = [%zero to %n step %one](%a = %x : i32) -> (i32) unroll(%three) {
      %b = scalar.muli %a, %x : i32
      scf.yield %b : i32
    }
    func.return %r : i32
  }`;
  const text = await lower(source, { stopAt: "source-low", controlFlow: "cfg" });
  assert.deepEqual((await compile(text, WASM)).code, (await compile(source, WASM)).code);
});

test("prepared text goes on only as it was written", async () => {
  const text = await lower(REDUCE, WASM);
  const device = {
    target: "wgsl:webgpu",
    profile: { preset: "webgpu", features: { float16: true } },
  };
  for (const [code, edited, options] of [
    ["PIPELINE/SEALED", text.replace("constant 4 ", "constant 400 ")],
    ["PIPELINE/SEALED", text.slice(0, text.indexOf("core.func"))],
    ["PIPELINE/SEALED", text, { target: "wgsl:webgpu" }],
    ["PIPELINE/SEALED", await lower(REDUCE, device), { target: "wgsl:webgpu" }],
    ["UNSUPPORTED/LOWERED", text.replace(/lowered = {.*?}, /, "")],
    ["TARGET/SANITIZER", text, { sanitize: true }],
    ["PIPELINE/ORDER", text, { passes: "simplify" }],
  ]) {
    const error = await errorOf(edited, options);
    assert.deepEqual([error.code, error.line], [code, 1], error.rendered);
  }
});

test("any branch of CFG text that is sent elsewhere gives a diagnostic", async () => {
  const source = readText("tests/pipeline/shapes.loom");
  const text = await lower(source, { stopAt: "source-low", controlFlow: "cfg" });
  const labels = [...text.matchAll(/^(\^\w+)/gm)].map(([label]) => label);
  for (const role of ["then", "for", "while", "scope", "break"])
    assert.match(labels.join(), RegExp(role));
  const codes = new Set();
  for (const { 0: old, index } of text.matchAll(/(?<= )\^\w+/g)) {
    for (const label of labels.filter((each) => each !== old)) {
      const edited = text.slice(0, index) + label + text.slice(index + old.length);
      const { diagnostics } = await compiler.compile(edited, { target: "vm:core" });
      assert.ok(diagnostics[0]?.line, `${old} to ${label} at ${index}`);
      codes.add(diagnostics[0].code);
    }
  }
  assert.ok(codes.has("STRUCTURE/CFG"));
});

test("faults in the text of a program are located, several at once", async () => {
  const passes = "simplify, // first\n  vectorise, cse{depth=2}, expand";
  const { diagnostics } = await compiler.compile(REDUCE, { passes });
  assert.deepEqual(
    diagnostics.map(({ file, line, column, code }) => `${file}:${line}:${column} ${code}`),
    [
      "<pipeline>:2:3 PIPELINE/UNKNOWN",
      "<pipeline>:2:17 PIPELINE/OPTION",
      "<pipeline>:2:28 PIPELINE/ORDER",
    ],
  );
});

test("a pass whose needs are not met is refused at its name", async () => {
  const exits = readText("tests/pipeline/shapes.loom");
  for (const [source, passes, column, message] of [
    [exits, "check_convergence", 1, /check_convergence must come after remove_exits/],
    [REDUCE, "simplify, vectorize", 11, /vectorize must come after check_convergence/],
    [REDUCE, "cse check_convergence simplify", 23, /cannot come after check_convergence/],
    [REDUCE, "cse check_convergence check_convergence", 23, /cannot come after/],
    [REDUCE, "cse, bind_arguments", 6, /on wasm:simd128, bind_arguments does not exist/],
  ]) {
    const error = await errorOf(source, { passes });
    assert.deepEqual(
      [error.code, error.file, error.column],
      ["PIPELINE/ORDER", "<pipeline>", column],
    );
    assert.match(error.message, message);
  }
});

test("the generic passes run in any order and on any target, and the rest follows", async () => {
  const passes = "cse,canonicalize{max-iterations=4}, promote-private unroll_loops simplify";
  for (const target of ["vm:core", "wasm:simd128"]) {
    await assertReduces(REDUCE, { target, passes });
    await assertReduces(await lower(REDUCE, { target, passes, controlFlow: "cfg" }), { target });
  }
  const texts = await Promise.all(
    ["expand", passes].map((each) => lower(REDUCE, { passes: each })),
  );
  assert.notEqual(texts[0], texts[1]);
  assert.equal(texts[0], await lower(REDUCE, { stopAt: "source-low" }));
});

const namesOf = async (target) =>
  (await compiler.compile(REDUCE, { target, report: true })).report.passes
    .map(({ name }) => name)
    .filter((name) => !["expand", "emit", "lower_checks"].includes(name));

test("a program may stop after any pass, and the text goes on from there", async () => {
  for (const target of ["wasm:simd128", "wgsl:webgpu"]) {
    const names = await namesOf(target);
    const whole = await compile(REDUCE, { target, passes: names.join() });
    assert.deepEqual(whole, await compile(REDUCE, { target }));
    for (let count = 1; count <= names.length; count++) {
      const stop = {
        passes: names.slice(0, count).join(),
        controlFlow: STOPS[count % 2].controlFlow,
      };
      const text = await lower(REDUCE, { target, ...stop });
      if (target === "wasm:simd128") await assertReduces(text);
      else await compile(text, { target });
    }
  }
});

test("random pass programs are refused, or give right code", async () => {
  const names = await namesOf("wasm:simd128");
  const outcomes = new Set();
  for (const seed of seeds(40)) {
    const random = new Random(seed);
    const below = (limit) => random.int(0, limit - 1);
    const list = [...names];
    for (let edits = below(3); edits >= 0; edits--) {
      const [name] = list.splice(below(list.length), 1);
      if (below(4) === 0) list.splice(below(list.length), 0, name);
    }
    const passes = list.slice(0, list.length - below(2) * below(list.length)).join();
    const stop = { passes, controlFlow: STOPS[seed % 2].controlFlow };
    const problem = (await findFailure(generate(seed), [through(stop, WASM)]))?.problem;
    if (problem) assert.match(problem, /PIPELINE\/ORDER/, `seed ${seed}: ${passes}`);
    outcomes.add(!problem);
  }
  assert.equal(outcomes.size, 2);
});
