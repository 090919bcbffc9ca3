// On the WebGPU targets, a WGSL entry point keeps the interface of its source.

import assert from "node:assert/strict";
import { test } from "node:test";
import { times } from "../support/lists.mjs";
import { compile, runtimeFor } from "../support/run.mjs";
import { assertValid } from "../targets/spirv/validate.mjs";
import { RUNNERS, translated } from "./runners.mjs";

/** No uniform's size is a multiple of 16 bytes, and two variables are never accessed. */
const source = `enable f16;
  struct Light { a: f32, b: f32, c: u32, d: f32 }
  struct Scene { lights: array<Light, 3>, count: u32, gain: f32 }
  @group(2) @binding(3) var<uniform> scene: Scene;
  @group(2) @binding(0) var<uniform> turn: mat3x2f;
  @group(2) @binding(1) var<uniform> halves: vec2h;
  @group(0) @binding(0) var<storage> measured: array<f32>;
  @group(0) @binding(1) var<storage, read_write> mentioned: f32;
  @group(0) @binding(9) var<storage, read_write> out: array<f32>;
  @compute @workgroup_size(2)
  fn étape(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    _ = mentioned;
    let i = id.x;
    out[i] = scene.lights[i % scene.count].b * scene.gain + turn[i % 3].y + f32(halves[i % 2]) +
      f32(1000 * arrayLength(&measured) + 10000 * groups.x);
  }`;

const words = (floats) => new Uint32Array(Float32Array.from(floats).buffer);
const scene = words([...times(12), 0, 10]).fill(3, 12, 13);
const values = {
  scene,
  turn: words(times(6, (i) => 100 * i)),
  halves: Uint32Array.of(0x4000_3c00),
  measured: words([0]),
  mentioned: words([0]),
  out: words(times(6, () => 0)),
};
const shader = { source, values, entry: "étape", workload: { x: 3, y: 1, z: 1 } };
const expected = times(6, (i) => 40 * (i % 3) + 10 + 200 * (i % 3) + 100 + 1 + (i % 2) + 31000);

for (const runner of Object.keys(RUNNERS).filter((name) => !name.startsWith("llvm:")))
  test(`groups, small uniforms, lengths and counts: ${runner}`, async () => {
    const { out } = await RUNNERS[runner](shader);
    assert.deepEqual([...out], [...words(expected)]);
  });

test("there is no parameter block or general variant", async () => {
  for (const target of ["wgsl:webgpu", "spirv:webgpu"]) {
    const [entry] = (await compile(source, { language: "wgsl", target })).reflection.entries;
    const { entryPoint, parameterBytes, limits } = entry.layout;
    assert.deepEqual([entryPoint, parameterBytes, entry.general], ["étape", 0, undefined]);
    assert.equal(limits.maxStorageBuffersPerShaderStage, 3);
  }
});

test("a name that the output needs for itself is changed, and reflection says so", async () => {
  const text = source.replace("étape", "min");
  const { reflection } = await compile(text, { language: "wgsl", target: "wgsl:webgpu" });
  assert.equal(reflection.entries[0].layout.entryPoint, "min_1");
  const { out } = await RUNNERS["wgsl:webgpu"]({ ...shader, source: text, entry: "min" });
  assert.deepEqual([...out], [...words(expected)]);
});

test("an immediate variable stays one", async () => {
  const text = source.replace("@group(2) @binding(0) var<uniform>", "var<immediate>");
  assert.match(await translated({ ...shader, source: text }), /^var<immediate> turn/m);
  assertValid(await compile(text, { language: "wgsl", target: "spirv:webgpu" }));
});

test("the runtime takes slices and stored grids, and refuses what a drop-in cannot do", async () => {
  const runtime = await runtimeFor("wgsl:webgpu");
  const load = async (text) =>
    runtime.load(await compile(text, { language: "wgsl", target: "wgsl:webgpu" }));
  const program = await load(source);
  const buffers = Object.fromEntries(
    Object.entries(values).map(([name, data]) => [name, runtime.createBuffer(data)]),
  );
  const launch = (changes, options = { workload: shader.workload }) =>
    program.launch("étape", { ...buffers, ...changes }, options);
  const large = runtime.createBuffer(280);
  await launch({ out: large.slice(256) }, { grid: runtime.createBuffer(Uint32Array.of(3, 1, 1)) });
  assert.deepEqual([...(await large.slice(256).read(Float32Array))], expected);
  await assert.rejects(launch({ out: large.slice(4) }), /"out" must start at a multiple of 256/);
  const range = { first: 1, count: 1 };
  await assert.rejects(launch({}, { grid: [3, 1, 1], range }), /range must be undefined/);
  const code = "DEVICE/REFUSED";
  await assert.rejects(launch({}, { grid: [70000, 1, 1] }), { code });
  await assert.rejects(launch({ scene: large.slice(0, 8) }), { code });
  await assert.rejects(launch({ measured: buffers.out }), { code });

  const immediate = await load(
    source.replace("@group(2) @binding(0) var<uniform>", "var<immediate>"),
  );
  await assert.rejects(immediate.launch("étape", buffers, { grid: [1, 1, 1] }), { code });
});

test("naga takes an atomic whose operands come out of a loop", async () => {
  const text = `@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>, 3>;
    @compute @workgroup_size(1) fn main() {
      var x = atomicLoad(&out[0]);
      while x * x < 1000 { x = x * 3 + 1; }
      atomicOr(&out[0], x);
      atomicStore(&out[1], x);
      _ = atomicCompareExchangeWeak(&out[2], x, x + 1);
    }`;
  const given = { source: text, values: { out: Uint32Array.of(1, 0, 40) } };
  const { out } = await RUNNERS["spirv:webgpu"]({ ...given, workload: { x: 1, y: 1, z: 1 } });
  assert.deepEqual([...out], [41, 40, 41]);
});
