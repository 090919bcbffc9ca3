// The SPIR-V emitter: its code agrees with vm:core, and it declares what it uses and no more.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loomOpt, readText, temporaryFolder } from "../../support/files.mjs";
import { Random } from "../../support/numbers.mjs";
import { compile, compiler, runtimeFor } from "../../support/run.mjs";
import { device } from "./backend.mjs";
import { NARROW_STORAGE, VULKAN, WEBGPU, fullProfile } from "./profiles.mjs";
import { OP, assertDeclaresOnlyWhatItUses, assertValid } from "./validate.mjs";
import { instructionsOf, throughNaga } from "./validate.mjs";

const PATH = "tests/targets/spirv/emitter.loom";
const source = readText(PATH);
const ENTRIES = Array.from(source.matchAll(/^\w+\.def .*?@(\w+)\(/gm), (match) => match[1]);
const build = (options) => compile(source, { retarget: true, entry: ENTRIES, ...options });

const bare = (target) => ({ target });
const full = (target) => ({ target, profile: fullProfile(target, device) });
const storageOnly = { target: VULKAN, profile: { features: NARROW_STORAGE } };
const newest = full(VULKAN);
newest.profile.environment = { maxSpirvVersion: "1.6" };

const [MIN, MAX] = [-(2 ** 31), 2 ** 31 - 1];
const pairs = (values) => values.flatMap((a) => values.map((b) => ({ a, b })));
const CALLS = {
  signs: pairs([0, 1, -1, 7, -20, 33, MIN]),
  unordered: pairs([1, -2, NaN, Infinity]),
  trips: [
    { lower: 5, upper: 5, step: 1 },
    { lower: -7, upper: 30, step: 4 },
    { lower: MAX - 10, upper: MAX, step: 4 },
    { lower: MIN, upper: MAX, step: MAX },
  ],
  divisor: pairs([0, 18, 84]),
  many: [{ small: -3, wide: 1n << 40n, lanes: Array.from({ length: 40 }, (_, i) => i - 9) }],
};
const KERNELS = ["widen", "reverse", "gather", "lanes"];

/** What each call returns, and what each kernel leaves in its buffers. */
async function observe(artifact) {
  const runtime = await runtimeFor(artifact.target);
  const program = await runtime.load(artifact);
  const seen = {};
  for (const [name, calls] of Object.entries(CALLS))
    seen[name] = await Promise.all(calls.map((values) => program.call(name, values)));
  for (const name of KERNELS) {
    const [x, y] = [new Random(1).bytes(64), 256].map((data) => runtime.createBuffer(data));
    await program.launch(name, { x, y });
    seen[name] = [await x.read(Int32Array), await y.read(Int32Array)];
  }
  await program.launch("positive", { a: 1 });
  await assert.rejects(program.launch("positive", { a: 0 }), /not positive/);
  return seen;
}

const expected = await observe(await build({ target: "vm:core" }));

for (const [name, options] of Object.entries({
  "WebGPU's rules": bare(WEBGPU),
  "WebGPU with f16 and subgroups": full(WEBGPU),
  "Vulkan's preset": bare(VULKAN),
  "Vulkan with only narrow storage": storageOnly,
  "Vulkan with all features": full(VULKAN),
  "Vulkan with a newer SPIR-V": newest,
})) {
  test(`${name}: agrees with vm:core, and declares only what it uses`, async () => {
    const artifact = await build(options);
    assert.deepEqual(await observe(artifact), expected);
    assertDeclaresOnlyWhatItUses(artifact);
  });
}

test("naga reads the same meaning into the WebGPU flavour", async () => {
  const artifact = await build(full(WEBGPU));
  // What naga writes fails spirv-val, for a stride on workgroup arrays that lavapipe ignores.
  const rewritten = { ...artifact, code: throughNaga(artifact.code), isForeign: true };
  assert.deepEqual(await observe(rewritten), expected);
});

const operandsOf = ({ code }, wanted) =>
  instructionsOf(code).flatMap(({ op, operands }) => (op === wanted ? [operands] : []));
const textOf = (words) => Buffer.from(words.slice().buffer).toString().split("\0")[0];

test("capabilities follow the entry, and not the device", async () => {
  const [shader, float16, int64, int8, memoryModel, addresses] = [1, 9, 11, 39, 5345, 5347];
  const [storage16, storage8, arithmetic, shuffle, floatAdd] = [4433, 4448, 63, 65, 6033];
  const [preserve, rounding] = [4466, 4467];
  const vulkan = [shader, int64, memoryModel, addresses];
  for (const [entry, options, capabilities] of [
    ["signs", full(WEBGPU), [shader]],
    ["reverse", bare(WEBGPU), [shader]],
    ["reverse", full(WEBGPU), [shader, float16, storage16]],
    ["lanes", full(WEBGPU), [shader, arithmetic, shuffle]],
    ["divisor", full(VULKAN), vulkan],
    ["widen", bare(VULKAN), vulkan],
    ["widen", full(VULKAN), [...vulkan, storage8, storage16]],
    ["gather", full(VULKAN), [...vulkan, storage8, floatAdd, preserve, rounding]],
    ["reverse", full(VULKAN), [...vulkan, storage8, storage16, int8, float16, preserve, rounding]],
  ]) {
    const declared = operandsOf(await build({ ...options, entry }), OP.capability).map(([n]) => n);
    assert.deepEqual(declared.toSorted(), capabilities.toSorted(), `${entry} on ${options.target}`);
  }
});

test("the version is the device's, and extensions that it includes are left out", async () => {
  const version = ({ code }) => `${code[6]}.${code[5]}`;
  const extensions = (artifact) => operandsOf(artifact, OP.extension).map(textOf);
  const [webgpu, old, recent] = await Promise.all(
    [full(WEBGPU), full(VULKAN), newest].map((options) => build({ ...options, entry: "widen" })),
  );
  assert.deepEqual([webgpu, old, recent].map(version), ["1.3", "1.3", "1.5"]);
  assert.ok(extensions(old).includes("SPV_KHR_8bit_storage"));
  assert.deepEqual([webgpu, recent].map(extensions), [[], []]);
});

test("values keep their names, and only ops without flags forbid contraction", async () => {
  const NO_CONTRACTION = 42;
  const artifact = await build({ target: WEBGPU, entry: "products" });
  const names = new Map(operandsOf(artifact, OP.name).map((x) => [x[0], textOf(x.subarray(1))]));
  const exact = operandsOf(artifact, OP.decorate).filter(([, kind]) => kind === NO_CONTRACTION);
  assert.deepEqual(
    exact.map(([id]) => names.get(id)),
    ["exact"],
  );
  assert.ok([...names.values()].includes("loose"));
});

test("each constant is declared once in a module", async () => {
  const constants = operandsOf(await build(full(VULKAN)), OP.constant);
  const distinct = new Set(constants.map(([type, , ...bits]) => `${type} ${bits}`));
  assert.ok(constants.length > 20);
  assert.equal(distinct.size, constants.length);
});

test("large parameter blocks are reached by address", async () => {
  const layoutOf = async (options) =>
    (await build({ ...options, entry: "many" })).reflection.entries[0].layout;
  assert.equal((await layoutOf(bare(VULKAN))).indirect, 1);
  assert.equal((await layoutOf(full(VULKAN))).indirect, undefined);
});

test("any export name that SPIR-V can hold is an entry point's", async () => {
  const exporting = (name) => `func.def public export("${name}") @f() {\n  func.return\n}\n`;
  for (const name of ["abc", "abcd", "größe → 1", "x".repeat(65535)]) {
    const artifact = await compile(exporting(name), { target: VULKAN });
    assertValid(artifact);
    assert.equal(textOf(operandsOf(artifact, OP.entryPoint)[0].subarray(2)), name);
  }
  const { diagnostics } = await compiler.compile(exporting("x".repeat(65536)), { target: VULKAN });
  assert.deepEqual(
    diagnostics.map(({ code }) => code),
    ["LIMIT/SPIRV"],
  );
});

test("a general variant gives way to an entry that exports its name", async () => {
  const clashing = source.replace(
    "kernel.def @reverse",
    'kernel.def export("widen.general") @reverse',
  );
  const artifact = await compile(clashing, { target: WEBGPU, entry: ["widen", "reverse"] });
  assertValid(artifact);
  const [widen, reverse] = artifact.reflection.entries;
  assert.deepEqual(
    [widen.general.entryPoint, reverse.layout.entryPoint],
    ["widen.general_", "widen.general"],
  );
});

test("infinities are kept in the f32 through which an f16 meets its bits", async () => {
  const [EXECUTION_MODE, PRESERVE] = [16, 4461];
  const doubling = `func.def @f(%bits: i16) -> (i16) {
    %x = scalar.bitcast %bits : i16 to f16
    %sum = scalar.addf %x, %x : f16
    %result = scalar.bitcast %sum : f16 to i16
    func.return %result : i16
  }`;
  const artifact = await compile(doubling, full(VULKAN));
  assertValid(artifact);
  const widths = instructionsOf(artifact.code)
    .filter(({ op, operands }) => op === EXECUTION_MODE && operands[1] === PRESERVE)
    .map(({ operands }) => operands[2]);
  assert.deepEqual(widths, [16, 32]);
});

test("the native compiler writes the same bytes", async () => {
  const output = join(temporaryFolder(), "out.spv");
  const options = ["--retarget", ...ENTRIES.flatMap((name) => ["--entry", name])];
  for (const target of [WEBGPU, VULKAN]) {
    const { status, stderr } = loomOpt([PATH, "--target", target, "-o", output, ...options]);
    assert.equal(status, 0, stderr);
    assert.deepEqual(new Uint8Array(readFileSync(output)), (await build({ target })).code);
  }
});
