// What version 1 of each stored format holds still opens and gives the right results.
// Nothing rewrites samples/: they stand for users' files. docs/stored-formats.md lists them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { createRuntime } from "loomc/runtime";
import { block, makeData } from "../../examples/transformer/reference.mjs";
import { readText } from "../support/files.mjs";
import { compile, compiler, runtimeFor } from "../support/run.mjs";

const sample = (name) => readFileSync(new URL(`samples/${name}`, import.meta.url));
const json = (name) => JSON.parse(sample(name));
const ramp = (Type, length, at) => Type.from({ length }, (_, i) => at(i));

function storedArtifact(name) {
  const reflection = json(`${name}.json`);
  return { target: reflection.target, code: sample(name), reflection };
}

async function open(artifact) {
  const runtime = await runtimeFor(artifact.target);
  return { runtime, program: await runtime.load(artifact) };
}

const KERNELS = {
  async saxpy({ runtime, program }) {
    const n = 300;
    const arrays = [(i) => i, (i) => 7 - i, () => 0].map((at) => ramp(Float32Array, n, at));
    const [x, y, out] = arrays.map((array) => runtime.createBuffer(array));
    const expected = ramp(Float32Array, n, (i) => 2 * i + 7);
    assert.deepEqual((await program.launch("saxpy", { n, a: 3, x, y, out })).grid, [2, 1, 1]);
    assert.deepEqual(await out.read(Float32Array), expected);
    // On WebGPU this takes the general variant.
    await program.launch("saxpy", { n, a: 3, x, y, out: y });
    assert.deepEqual(await y.read(Float32Array), expected);
    await assert.rejects(program.launch("saxpy", { n: -1, a: 3, x, y, out }), {
      code: "ARGUMENT/PREDICATE",
    });
  },
  async scan({ runtime, program }) {
    const steps = runtime.createBuffer(ramp(Int32Array, 512, (i) => i % 256));
    const sums = runtime.createBuffer(2048);
    await program.launch("scan", { steps, sums }, { workload: { x: 2, y: 1, z: 1 } });
    const triangle = (i) => ((i % 256) * ((i % 256) + 1)) / 2;
    assert.deepEqual(await sums.read(Int32Array), ramp(Int32Array, 512, triangle));
  },
};

const assertRuns = async (name, artifact) => KERNELS[/^\w+/.exec(name)[0]](await open(artifact));

async function assertRefused(pending, code, message) {
  const { ok, diagnostics } = await pending;
  assert.deepEqual([ok, diagnostics[0].code], [false, code]);
  assert.match(diagnostics[0].message, message);
}

// ---- Artifacts ----

const ARTIFACTS = ["saxpy", "scan"].flatMap((name) =>
  ["vm", "wasm", "webgpu"].map((ending) => `${name}.${ending}`),
);

for (const name of [...ARTIFACTS, "saxpy-sanitized.wasm"])
  test(`the artifact ${name} runs`, () => assertRuns(name, storedArtifact(name)));

test("an artifact for relaxed SIMD runs", async () => {
  // Node 20 has it behind a flag, which the workers of a new runtime take up.
  if (parseInt(process.versions.node) < 21) setFlagsFromString("--experimental-wasm-relaxed-simd");
  const runtime = await createRuntime({ threads: 1 });
  const program = await runtime.load(storedArtifact("saxpy-relaxed.wasm"));
  await KERNELS.saxpy({ runtime, program });
});

test("a sanitized artifact still reports", async () => {
  const { runtime, program } = await open(storedArtifact("saxpy-sanitized.wasm"));
  const [x, y, out] = [16, 16, 12].map((bytes) => runtime.createBuffer(bytes));
  const { reports } = await program.launch("saxpy", { n: 4, a: 1, x, y, out }).catch((e) => e);
  const [{ code, buffer, index, invocation }] = reports;
  assert.deepEqual([code, buffer, index, invocation], ["SANITIZER/ACCESS", "out", 3, [3, 0, 0]]);
});

test("an artifact of another version is refused", async () => {
  for (const name of ARTIFACTS) {
    const artifact = storedArtifact(name);
    artifact.reflection.version = 2;
    await assert.rejects(open(artifact), { code: "ARTIFACT/VERSION", message: /has version 2/ });
  }
});

// ---- Products and link indexes ----

const shape = { tokens: 5, width: 8, heads: 2, hidden: 12 };

async function assertBlockRuns(product) {
  const runtime = await runtimeFor(product.target);
  const data = makeData(shape);
  const x = runtime.createBuffer(data.x);
  await (await runtime.loadCommands(product, { parameters: data.parameters })).run({ x });
  const actual = await x.read(Float32Array);
  const isWrong = (value, i) => !(Math.abs(actual[i] - value) < 1e-3);
  assert.equal(block(data, shape).findIndex(isWrong), -1);
}

for (const name of ["block-wasm.json", "block-webgpu.json"])
  test(`the product ${name} runs`, () => assertBlockRuns(json(name)));

test("the requests of a product compile, and run", async () => {
  const product = json("block.loomcmd.json");
  for (const each of product.requirements)
    each.artifact = await compile(each.request, { target: product.target });
  await assertBlockRuns(product);
});

test("a product of another version is refused", async () => {
  await assert.rejects(assertBlockRuns({ ...json("block-wasm.json"), version: 2 }), {
    code: "ARTIFACT/VERSION",
    message: /product has version 2/,
  });
});

const buildWith = (index) =>
  compiler.buildCommands(readText("examples/transformer/block.loom"), {
    libraries: [index],
    config: { block: shape },
  });

test("a link index supplies its kernels", async () => {
  await assertBlockRuns((await buildWith(sample("kernels.loomidx"))).product);
});

test("a link index of another version is refused", async () => {
  const image = sample("kernels.loomidx").fill(2, 4, 5);
  await assertRefused(buildWith(image), "LINK/IMAGE", /another version/);
});

// ---- Profiles ----

test("a saved profile keeps its facts, and they bind", async () => {
  const profile = sample("profile.json");
  assert.deepEqual((await compiler.importProfile(profile)).profile, json("profile.json"));
  const options = { target: "wgsl:webgpu", profile, language: "wgsl" };
  const compiled = compiler.compile(readText("examples/scan.wgsl"), options);
  await assertRefused(compiled, "TARGET/LIMIT", /1024 .* 512/);
});

test("a saved profile of another version is refused", async () => {
  const { diagnostics } = await compiler.importProfile({ ...json("profile.json"), version: 2 });
  assert.match(diagnostics[0].message, /version.*1, the only one/);
});

// ---- Low IR ----

const LOW_TEXTS = {
  "saxpy-source.low": { target: "vm:core" },
  "scan-source-cfg.low": { target: "wasm:simd128" },
  "saxpy-midway.low": { target: "wasm:simd128" },
  "saxpy-wasm.low": { target: "wasm:simd128" },
  "saxpy-webgpu.low": { target: "wgsl:webgpu", profile: sample("profile.json") },
};

for (const [name, options] of Object.entries(LOW_TEXTS)) {
  test(`the low IR ${name} compiles, and runs`, async () => {
    await assertRuns(name, await compile(sample(name), options));
  });
}

test("sealed low IR of another version is refused", async () => {
  const text = `${sample("saxpy-wasm.low")}`.replace("version = 1", "version = 2");
  await assertRefused(compiler.compile(text), "PIPELINE/SEALED", /another version/);
});

// ---- What only users' own tools read ----

/** Each path into some JSON, with the type that it leads to. */
function fieldsOf(value, path = "") {
  if (typeof value !== "object") return [`${path}: ${typeof value}`];
  const step = (key) => (Array.isArray(value) ? "[]" : `.${key}`);
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, path + step(key)));
}

test("a compile report has the fields of version 1", async () => {
  const options = { filename: "saxpy.loom", report: true };
  const { report } = await compiler.compile(readText("examples/saxpy.loom"), options);
  const fields = new Set(fieldsOf(report));
  const lost = fieldsOf(json("report.json")).filter((field) => !fields.has(field));
  assert.deepEqual([report.version, lost], [1, []]);
});

test("the description of a shader has the fields of version 1", async () => {
  const { shader } = await compiler.describe(readText("examples/life.wgsl"), { language: "wgsl" });
  const fields = new Set(fieldsOf(shader));
  const lost = fieldsOf(json("shader.json")).filter((field) => !fields.has(field));
  assert.deepEqual([shader.version, lost], [1, []]);
});
