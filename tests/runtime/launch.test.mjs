// Launches and calls by argument name, which behave alike on every back end.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRuntime } from "loomc/runtime";
import { readText } from "../support/files.mjs";
import { TARGETS, compile, runtimeFor } from "../support/run.mjs";

const source = readText("tests/runtime/launch.loom");
const foreign = (await createRuntime({ threads: 1 })).createBuffer(32);

const SCALARS = {
  ...{ flag: true, byte: 255, short: -300, word: 2 ** 31, long: -(2n ** 62n) - 1n, count: -7 },
  ...{ bytes: 2 ** 32 - 1, half: 0.1, brain: 257, single: 0.1, double: 0.1, lanes: [1, -2, 65535] },
};

for (const target of TARGETS) {
  const runtime = await runtimeFor(target);
  const entry = ["echo", "bounded", "fill"];
  const artifact = await compile(source, { target, entry, filename: "launch.loom" });
  const program = await runtime.load(artifact);

  test(`${target}: every type goes in and comes back`, async () => {
    assert.deepEqual(await program.call("echo", SCALARS), [
      ...[true, -1, -300, -(2 ** 31), -(2n ** 62n) - 1n, -7, 2 ** 32 - 1],
      ...[1638 / 16384, 256, Math.fround(0.1), 0.1, [1, -2, -1]],
    ]);
  });

  test(`${target}: a workload and a range choose the workgroups`, async () => {
    const out = runtime.createBuffer(64);
    assert.deepEqual(await program.launch("fill", { n: 16, out, value: -1 }), { grid: [4, 1, 1] });
    await program.launch("fill", { n: 16, out, value: -2 }, { workload: { n: 8 } });
    await program.launch("fill", { n: 16, out, value: -3 }, { range: { first: 3, count: 5 } });
    await program.launch("fill", { n: 0, out, value: -4 });
    assert.deepEqual(
      [...(await out.read(Int32Array))],
      [-2, -2, -1, -3].flatMap((v) => [v, v, v, v]),
    );
  });

  test(`${target}: each wrong launch names its cause, and the next one works`, async () => {
    const out = runtime.createBuffer(32);
    const destroyed = runtime.createBuffer(32);
    destroyed.destroy();
    const fill = (changes, options) => () =>
      program.launch("fill", { n: 8, out, value: -1, ...changes }, options);
    const echo = (changes) => () => program.call("echo", { ...SCALARS, ...changes });
    const bounded = (changes) => () =>
      program.call("bounded", { byte: -3, long: 2 ** 40, single: 1, ...changes });
    const cases = [
      [() => program.launch("fil"), "PROGRAM/ENTRY", /no entry is named "fil" .*fill/],
      [() => program.call("fill"), "PROGRAM/ENTRY", /is a kernel: use launch/],
      [
        () => program.launch("fill", [8]),
        "ARGUMENT/TYPE",
        /an object with a property for each name/,
      ],
      [
        () => program.launch("fill", { n: 8, out }),
        "ARGUMENT/MISSING",
        /"value" is missing \(it takes n, out, value\)/,
      ],
      [fill({ valeu: 1 }), "ARGUMENT/UNKNOWN", /fill: argument "valeu" is unknown/],
      [fill({}, { workload: { m: 1 } }), "ARGUMENT/UNKNOWN", /workload size "m" is unknown/],
      [fill({}, { groups: 2 }), "ARGUMENT/UNKNOWN", /option "groups" is unknown/],
      [fill({}, null), "ARGUMENT/TYPE", /options must be an object .*, not null/],
      [fill({}, { range: { first: -1, count: 1 } }), "ARGUMENT/RANGE", /range.first/],
      [fill({ n: "8" }), "ARGUMENT/TYPE", /"n" \(index\) must be an integer, not "8"/],
      [fill({ value: 0.5 }), "ARGUMENT/TYPE", /"value" \(i32\) must be an integer, not 0.5/],
      [fill({ n: 2 ** 31 }), "ARGUMENT/RANGE", /to 2147483647, not 2147483648/],
      [
        fill({ out: new Int32Array(8) }),
        "ARGUMENT/TYPE",
        /from createBuffer or importBuffer, not an instance of Int32Array/,
      ],
      [fill({ out: destroyed }), "BUFFER/DESTROYED", /"out" is destroyed/],
      [fill({ out: foreign }), "BUFFER/FOREIGN", /"out" belongs to another runtime/],
      [fill({ n: 6 }), "ARGUMENT/PREDICATE", /requires multiple_of\(%n, 4\), but n = 6/],
      [fill({ value: 5 }), "KERNEL/ASSERTION", /^launch.loom:21:3: .*the value is a position/],
      [echo({ byte: 256 }), "ARGUMENT/RANGE", /from -128 to 255, not 256/],
      [echo({ bytes: -1 }), "ARGUMENT/RANGE", /from 0 to 4294967295, not -1/],
      [echo({ long: 2 ** 53 }), "ARGUMENT/TYPE", /a BigInt/],
      [echo({ single: 1n }), "ARGUMENT/TYPE", /a number, not 1n/],
      [echo({ lanes: [1, 2] }), "ARGUMENT/TYPE", /an array of 3 lanes/],
      [echo({ lanes: [1, 2, null] }), "ARGUMENT/TYPE", /lane 2, must be an integer, not null/],
      [bounded({ byte: -4 }), "ARGUMENT/PREDICATE", /requires range/],
      [bounded({ long: 2 ** 32 }), "ARGUMENT/PREDICATE", /requires gt/],
      [bounded({ single: NaN }), "ARGUMENT/PREDICATE", /requires finite/],
    ];
    for (const [index, [wrong, code, message]] of cases.entries()) {
      await assert.rejects(wrong, { name: "RuntimeError", code, message });
      await fill({ value: 100 + index })();
      assert.deepEqual(await out.read(Int32Array), new Int32Array(8).fill(100 + index));
    }
    assert.deepEqual(await bounded({})(), [-3]);
    assert.deepEqual(
      await program.call("bounded", { byte: 1, long: 2 ** 40, single: 1 }, null),
      [1],
    );
  });

  test(`${target}: damaged reflection fails its own launch, and not the runtime`, async () => {
    const damaged = structuredClone(artifact);
    for (const each of damaged.reflection.entries) each.assertions = 1;
    const values = { n: 8, out: runtime.createBuffer(32), value: 5 };
    const launch = (await runtime.load(damaged)).launch("fill", values);
    await assert.rejects(launch, { code: "ARTIFACT/INVALID" });
    await program.launch("fill", { ...values, value: -1 });
  });

  test(`${target}: a destroyed program finishes what was queued, and takes no more`, async () => {
    const doomed = await runtime.load(artifact);
    const values = { byte: 2, long: 2 ** 40, single: 0 };
    const queued = doomed.call("bounded", values);
    doomed.destroy();
    await assert.rejects(doomed.call("bounded", values), { code: "PROGRAM/DESTROYED" });
    assert.deepEqual(await queued, [2]);
  });
}
