// Choosing sanitizers and what they do on a failure, in TypeScript, in checks and in the CLI.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { checkFile } from "../support/checks.mjs";
import { loomcIn } from "../support/cli.mjs";
import { readText, root, temporaryFolder } from "../support/files.mjs";
import { lineOf } from "../support/lists.mjs";
import { TARGETS, compile, compiler, load, run } from "../support/run.mjs";
import { kernelOf } from "./bugs.mjs";
import { launch } from "./planted.mjs";

const EVENTS = "tests/sanitize/events.loom";

const THREE_BUGS = kernelOf({
  body: `%v = view.load %ins[%next] : view<16xi32> -> i32 // ACCESS
  %small = index.assume %id [lt(%id, 12)] : index // VALUE
  %q = scalar.divui %one, %x : i32 // OPERATION
  view.store %x, %outs[%id] : i32, view<16xi32>`,
});

for (const target of TARGETS) {
  test(`${target}: report-only runs to the end, with one report for each chosen check`, async () => {
    for (const [sanitize, kinds] of [
      [true, ["ACCESS", "OPERATION", "VALUE"]],
      ["asan", ["ACCESS"]],
      ["ubsan", ["OPERATION", "VALUE"]],
      [["value"], ["VALUE"]],
    ]) {
      const options = { target, sanitize, sanitizeReporting: "report-only" };
      const { reports, out } = await launch(THREE_BUGS, options);
      assert.deepEqual(
        reports.map(({ code, location }) => `${code} ${location}`).sort(),
        kinds.map((kind) => `SANITIZER/${kind} bug.loom:${lineOf(THREE_BUGS, kind)}:3`),
      );
      assert.deepEqual([...out], [...out.keys()]);
    }
  });

  test(`${target}: trap stops without a report`, async () => {
    await assert.rejects(launch(THREE_BUGS, { target, sanitizeReporting: "trap" }), (error) => {
      assert.deepEqual([error.code, error.reports], ["KERNEL/ASSERTION", undefined]);
      return /a sanitizer check failed/.test(error.message);
    });
  });

  test(`${target}: overflow is found exactly, and each call starts afresh`, async () => {
    const results = { addi: (a, b) => a + b, subi: (a, b) => a - b, muli: (a, b) => a * b };
    results.shli = (a, b) => a * 2 ** b;
    const edges = [-128, -127, -64, -16, -2, -1, 0, 1, 2, 7, 8, 64, 127];
    for (const [op, exact] of Object.entries(results)) {
      const source = `func.def public @f(%a: i8, %b: i8) -> (i8, i8) {
        %signed = scalar.${op}<nsw> %a, %b : i8
        %unsigned = scalar.${op}<nuw> %a, %b : i8
        func.return %signed, %unsigned : i8, i8
      }`;
      const call = await load(source, { target, sanitize: true, sanitizeReporting: "report-only" });
      for (const a of edges)
        for (const b of op === "shli" ? [0, 1, 6, 7] : edges) {
          const [signed, unsigned] = [exact(a, b), exact(a & 255, b & 255)];
          const lines = [
            (signed < -128 || signed > 127) && 2,
            (unsigned < 0 || unsigned > 255) && 3,
          ];
          const { reports } = (await call("f", { a, b })).results;
          const found = reports.map(({ location }) => Number(location.split(":")[1]));
          assert.deepEqual(found, lines.filter(Boolean), `${op} ${a} ${b}`);
        }
    }
  });

  test(`${target}: low IR keeps its checks, and their lines in the source`, async () => {
    for (const stopAt of ["source-low", "prepared-low"]) {
      const options = { target, sanitize: "access", filename: "first.loom", controlFlow: "cfg" };
      const { text } = await compiler.lower(THREE_BUGS, { ...options, stopAt });
      await assert.rejects(launch(text, { target, sanitize: false }), {
        message: RegExp(`^first.loom:${lineOf(THREE_BUGS, "ACCESS")}:3: index 16 is outside`),
      });
    }
  });

  test(`${target}: check.expect.event turns its sanitizer on, and counts reports`, async () => {
    const statuses = async (options) =>
      (await checkFile(EVENTS, { target, ...options })).map(({ status }) => status);
    const expected = ["passed", "failed", "failed", target === "vm:core" ? "passed" : "not run"];
    assert.deepEqual(await statuses({}), [...expected, "passed"]);
    for (const sanitizeReporting of ["default", "report-only"])
      assert.deepEqual(await statuses({ sanitize: true, sanitizeReporting }), [
        ...expected,
        "failed",
      ]);
  });
}

test("arguments that overlap are seen to race, and a part of the grid keeps its numbers", async () => {
  const source = kernelOf({
    body: `%peer = index.xori %id, %c1 : index
    %v = view.load %ins[%peer] : view<16xi32> -> i32
    view.store %v, %outs[%id] : i32, view<16xi32>`,
  });
  const options = { target: "vm:core", sanitize: "race", range: { first: 1, count: 1 } };
  const both = new Int32Array(16);
  await run(source, "main", { in: both.slice(), out: both }, options);
  await assert.rejects(run(source, "main", { in: both, out: both }, options), {
    code: "SANITIZER/RACE",
    message:
      /element 8 of 'out'.*\(0, 0, 0\) of workgroup \(1, 0, 0\)\n.*load, in invocation \(1, 0/,
  });
});

test("a target that cannot make a check says so", async () => {
  const { text } = await compiler.lower(THREE_BUGS, { sanitize: true, stopAt: "source-low" });
  for (const [target, sanitize, source = THREE_BUGS] of [
    ["wasm:simd128", "race"],
    ["llvm:host", "all"],
    ["wgsl:webgpu", true],
    ["spirv:webgpu", "access"],
    ["llvm:nvptx", "value"],
    ["wgsl:webgpu", false, text],
  ]) {
    const { diagnostics } = await compiler.compile(source, { target, sanitize });
    assert.deepEqual(
      diagnostics.map(({ code }) => code),
      ["TARGET/SANITIZER"],
    );
    assert.ok(diagnostics[0].message.startsWith(target));
  }
  await assert.rejects(compiler.compile("", { sanitize: "memory" }), { code: "COMPILER/OPTION" });
});

test("with no check chosen, nothing of them is in the output", async () => {
  const source = readText("examples/histogram.loom");
  for (const target of [...TARGETS, "wgsl:webgpu", "llvm:host"]) {
    const plain = await compile(source, { target });
    const off = await compile(source, { target, sanitize: [], sanitizeReporting: "report-only" });
    assert.deepEqual(off, plain);
    const text = new TextDecoder().decode(plain.code) + JSON.stringify(plain.reflection);
    assert.doesNotMatch(text, /sanitiz|core\.check|core\.fence/);
  }
});

test("the command line sanitizes, and lowers", () => {
  const loomc = loomcIn(root);
  const { stdout } = loomc(1, `test --sanitize ${EVENTS} --target vm:core`);
  assert.match(stdout, /events.loom:13:3: index 4 is outside .*\n2 passed, 3 failed/);
  loomc(2, `test ${EVENTS} --sanitize=access,memory`);

  const [low, out] = ["low.loom", "out.wasm"].map((name) => join(temporaryFolder(), name));
  const target = ["--target", "wasm:simd128"];
  const form = ["--stop-at", "source-low", "--control-flow", "cfg", "--sanitize", "access|value"];
  loomc(0, ["lower", EVENTS, ...target, ...form, "-o", low]);
  assert.match(readText(low), /sanitizers = 3/);
  loomc(0, ["compile", low, ...target, "--passes", "cse", "-o", out]);
  assert.equal(JSON.parse(readText(`${out}.json`)).entries[0].checks[0].buffer, "out");
});
