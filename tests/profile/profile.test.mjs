// Profiles from JavaScript: files, data, live adapters, and what they do to a compile.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CAPABILITIES, profileFromWebGpu } from "loomc";
import { readText } from "../support/files.mjs";
import { gpu, requestDevice } from "../support/gpu.mjs";
import { compile, compiler, run, runtimeFor } from "../support/run.mjs";

const input = (name) => readText(`tests/profile/inputs/${name}`);
const [pair, saved, lavapipe, demands] = [
  "pair.loom",
  "saved-v1.json",
  "lavapipe.json",
  "demands.json",
].map(input);

async function imported(facts, options) {
  const result = await compiler.importProfile(facts, options);
  assert.ok(result.ok, result.diagnostics[0]?.rendered);
  return result;
}

test("the first saved format reads, and writes back unchanged, however it is encoded", async () => {
  const windows = `\ufeff${saved.replaceAll("\n", "\r\n")}`;
  const utf16 = Buffer.from(windows, "utf16le");
  const forms = [
    saved,
    saved.trimEnd(),
    JSON.parse(saved),
    Buffer.from(windows),
    utf16,
    Buffer.from(utf16).swap16(),
  ];
  for (const form of forms) assert.deepEqual((await imported(form)).profile, JSON.parse(saved));
});

test("the target environment answers from the facts", async () => {
  const { targetEnv: env } = await imported(saved);
  assert.deepEqual(
    [
      env.version,
      env.minimumVersion,
      env.vendor,
      env.deviceId,
      env.deviceType,
      env.addressingModel,
    ],
    ["1.5", "1.3", "nvidia", 7, "discrete", 5348],
  );
  assert.deepEqual(env.declared.capabilities, [1, 5345, 5347, 11, 9, 5394, 6022]);
  assert.ok(["Float16", "Matrix", 11, "SPV_KHR_8bit_storage"].every(env.allows));
  assert.ok(!["Float64", "Int8", "SPV_KHR_integer_dot_product", "toString"].some(env.allows));
  assert.equal(env.firstAllowed(["Int8", "Int64", "Shader"]), "Int64");
  assert.equal(env.firstAllowed(["Int8"]), undefined);
  assert.equal(env.resourceLimits.subgroupSize, 16);
  assert.deepEqual(
    env.cooperativeMatrixRows.map(({ m }) => m),
    [16, 8],
  );
  assert.deepEqual(
    env.cooperativeVectorRows.map(({ k, available }) => [k, available]),
    [
      [16, true],
      [32, true],
      [32, false],
    ],
  );
});

test("JavaScript has a name for each capability that a feature brings", async () => {
  const names = [...readText("src/target/device.def").matchAll(/^FEATURE\(\w+, (\w+)/gm)];
  const features = Object.fromEntries(names.map(([, name]) => [name, true]));
  const { targetEnv } = await imported({ features });
  assert.deepEqual(new Set(targetEnv.allowed.capabilities), new Set(Object.values(CAPABILITIES)));
});

test("vulkaninfo's output gives a device's facts, in its present form and its old ones", async () => {
  const { features, properties } = JSON.parse(lavapipe).capabilities.device;
  const { profile } = await imported(lavapipe);
  const { limits, deviceName } = properties.VkPhysicalDeviceProperties;
  assert.equal(profile.identifier, deviceName);
  assert.deepEqual(
    [
      profile.features.float16,
      profile.features.storageBufferFloat64Atomics,
      profile.features.bfloat16Type,
    ],
    [true, false, undefined],
  );
  assert.equal(profile.limits.maxStorageBufferBytes, limits.maxStorageBufferRange);
  assert.equal(profile.limits.subgroupSize, 8);
  assert.equal(profile.provenance.maxWorkgroupSizeY, "vulkaninfo:maxComputeWorkGroupSize[1]");

  const flat = JSON.stringify({ ...features, ...properties })
    .replaceAll("true", "1")
    .replaceAll("false", "0");
  const ranged = flat.replace('"maxSubgroupSize":8', '"maxSubgroupSize":32');
  const list = `{"devices": [${ranged}, ${flat}]}`;
  const second = (await imported(list, { device: 1 })).profile;
  assert.deepEqual({ ...second, provenance: {} }, { ...profile, provenance: {} });
  const first = (await imported(list)).profile.limits;
  assert.deepEqual([first.subgroupSize, first.defaultSubgroupSize], [undefined, 8]);
});

test("a Vulkan profile gives its strongest demands, and nothing that it leaves open", async () => {
  const { profile } = await imported(demands, { name: "VP_TEST_high" });
  const trueFeatures = Object.keys(profile.features).filter((name) => profile.features[name]);
  assert.deepEqual(trueFeatures, [
    "vulkanShader",
    "int16",
    "groupNonUniform",
    "groupNonUniformVote",
  ]);
  assert.equal(profile.provenance.physicalStorageBuffer, "vulkaninfo:shaderInt64");
  assert.deepEqual(profile.limits, {
    maxWorkgroupSizeX: 256,
    maxWorkgroupSizeY: 128,
    maxWorkgroupSizeZ: 64,
    maxFlatWorkgroupSize: 256,
    storageBufferAlignment: 64,
  });
  assert.deepEqual(
    [profile.identifier, profile.environment],
    ["VP_TEST_high", { maxSpirvVersion: "1.5" }],
  );
  const circular = demands.replace('"capabilities": ["base"]', '"profiles": ["VP_TEST_high"], $&');
  assert.ok((await imported(circular, { name: "VP_TEST_low" })).profile.features.int16);
});

test("a Vulkan profile may require one of another file, or only Vulkan 1.0", async () => {
  const name = "VP_TEST_low";
  const distant = demands.replace('"capabilities": ["base"]', '"profiles": ["VP_FAR"], $&');
  const { profile, diagnostics } = await imported(distant, { name });
  assert.deepEqual(profile, (await imported(demands, { name })).profile);
  assert.deepEqual(
    diagnostics.map(({ severity, code }) => [severity, code]),
    [["warning", "TARGET/PROFILE_ELSEWHERE"]],
  );

  const old = (await imported(demands.replace(/"1\.\d\.\d+"/g, '"1.0.68"'), { name })).profile;
  assert.deepEqual([old.features.vulkanShader, old.limits], [false, profile.limits]);
  const refused = await compiler.importProfile(old, { target: "spirv:webgpu" });
  assert.match(
    refused.diagnostics[0].message,
    /vulkanShader is false \(from vulkaninfo:api-version/,
  );
});

test("a malformed file names the field and its line", async () => {
  const cases = [
    [saved, '"version": 1', '"version": 2', /"version" must be 1/],
    [saved, '"float16": true', '"float16": "yes"', /"float16" must be true or false, not "yes"/],
    [saved, '"float16": true', '"flaot16": true', /unknown field "flaot16" in features/],
    [saved, '"identifier"', '"identity"', /unknown field "identity"/],
    [saved, '"subgroupSize": 16', '"subgroupSize": -1', /"subgroupSize" must be a whole number/],
    [saved, '"subgroupSize": 16', '"subgroupSize": 1.5', /"subgroupSize" must be a whole number/],
    [saved, '"subgroupSize": 16', '"subgroupSize": 0', /subgroupSize is 0 \(from probe\)/],
    [saved, '"9223372036854775807"', "18446744073709551616", /"maxFlatGridSize" must be/],
    [saved, '"1.5"', '"2"', /"maxSpirvVersion" must be a version/],
    [saved, '"1.5"', "1.5", /"maxSpirvVersion" must be a version/],
    [saved, '"discrete"', '"huge"', /"deviceType" must be one of other, integrated/],
    [saved, '"m": 8', '"m": 65536', /"m" must be from 1 to 65535/],
    [saved, '"columnMajor"', '"diagonal"', /"layouts" must be one of rowMajor, columnMajor,/],
    [saved, '"float64": false,', '"float64": false,,', /expected a key/],
    [lavapipe, '"shaderInt8": true', '"shaderInt8": 7', /"shaderInt8" must be true or false/],
    [lavapipe, '"subgroupSize": 8', '"subgroupSize": []', /"subgroupSize" must be a whole/],
    [
      lavapipe,
      '"maxComputeWorkGroupSize": [',
      "$&1,",
      /"maxComputeWorkGroupSize" must be an array of three/,
    ],
    [lavapipe, '"1.4.354"', '"new"', /"api-version" must be a version/],
    [
      lavapipe,
      '\t"device"\n',
      '\t"devise"\n',
      /"capabilities" must be a name that this file defines/,
    ],
  ];
  for (const [text, part, fault, message] of cases) {
    const { ok, diagnostics } = await compiler.importProfile(text.replace(part, fault), {
      filename: "gpu.json",
    });
    const line = text.slice(0, text.indexOf(part)).split("\n").length;
    assert.deepEqual(
      [ok, diagnostics[0].file, diagnostics[0].line],
      [false, "gpu.json", line],
      fault,
    );
    assert.match(diagnostics[0].message, message);
  }
  const wholes = [
    ["", /expected a JSON value/],
    ["[]", /must be an object/],
    ['{"capabilities": {}}', /no Vulkan device/],
    ['{"cooperativeMatrixRows": [{"m": 1}]}', /lacks the field "n"/],
    [demands, /VP_TEST_low, VP_TEST_high/],
    [{ limits: { subgroupSize: NaN } }, /not "NaN"/],
  ];
  for (const [profile, message] of wholes)
    assert.match((await compiler.compile(pair, { profile })).diagnostics[0].message, message);
});

test("refining adds facts, and a contradiction quotes both sources", async () => {
  const { profile } = await compiler.refineProfile(
    saved,
    { features: { int8: true }, limits: { maxGridSizeY: 5n } },
    { filename: "mine" },
  );
  assert.deepEqual(
    [
      profile.identifier,
      profile.features.int8,
      profile.limits.maxGridSizeY,
      profile.provenance.int8,
    ],
    ["sample", true, 5, "mine"],
  );
  const { diagnostics } = await compiler.refineProfile(
    profile,
    { features: { float64: true } },
    { filename: "hope" },
  );
  assert.equal(diagnostics[0].code, "SPIRV/PROFILE");
  assert.match(diagnostics[0].message, /false \(from errata\).*true \(from hope\)/);
});

test("a profile that serves a GPU target serves the CPU's too", async () => {
  const facts = { features: { float16: true }, limits: { subgroupSize: 8 } };
  for (const target of ["wgsl:webgpu", "vm:core", "wasm:simd128"]) {
    const { reflection } = await compile(readText("examples/saxpy.loom"), {
      target,
      profile: facts,
    });
    assert.equal(reflection.entries[0].subgroupSize, 8);
  }
});

test("a target keeps what it can use of a device, and refuses one that lacks its basics", async () => {
  const [wgsl, spirv] = await Promise.all(
    ["wgsl:webgpu", "spirv:webgpu"].map((target) => imported(lavapipe, { target })),
  );
  assert.deepEqual(wgsl.profile, spirv.profile);
  const { features, provenance, environment } = wgsl.profile;
  assert.deepEqual(
    [features.float16, features.int64, features.workgroupInt64Atomics, environment.maxSpirvVersion],
    [true, false, false, "1.3"],
  );
  assert.equal(provenance.workgroupInt64Atomics, "preset:webgpu");
  const { diagnostics } = await compiler.compile(pair, {
    target: "spirv:vulkan1.3+bda",
    profile: { preset: "webgpu" },
  });
  assert.match(
    diagnostics[0].message,
    /physicalStorageBuffer is false \(from preset:webgpu\), and/,
  );
});

test("a live adapter and a live device give their own facts", async () => {
  const adapter = await gpu.requestAdapter();
  const { profile: best } = await imported(profileFromWebGpu(adapter));
  assert.equal(best.features.float16, adapter.features.has("shader-f16"));
  assert.equal(best.limits.maxFlatWorkgroupSize, adapter.limits.maxComputeInvocationsPerWorkgroup);
  assert.equal(best.limits.maxSubgroupSize, adapter.info.subgroupMaxSize);

  const device = await requestDevice();
  const profile = JSON.parse(JSON.stringify(profileFromWebGpu(device)));
  device.destroy();
  assert.deepEqual([profile.features.float16, profile.limits.subgroupSize], [false, undefined]);
  for (const target of ["wgsl:webgpu", "spirv:webgpu"]) {
    await compile(pair, { target, entry: "second" });
    const { diagnostics } = await compiler.compile(pair, { target, profile });
    assert.deepEqual([diagnostics[0].code, diagnostics[0].line], ["TARGET/LIMIT", 23]);
    assert.match(diagnostics[0].message, /512 .* is 256 \(from GPUDevice:maxCompute/);
  }
  assert.throws(() => profileFromWebGpu(null), { code: "COMPILER/OPTION" });
});

const sized = (subgroupSize) => ({ limits: { subgroupSize } });

test("a profile sets the subgroup size on every target", async () => {
  for (const target of ["vm:core", "wasm:simd128", "wgsl:webgpu"]) {
    const { out } = await run(
      pair,
      "third",
      { out: new Int32Array(1) },
      { target, entry: "third", profile: sized(8) },
    );
    assert.deepEqual([...out], [8]);
  }
});

test("a kernel that shows the device's subgroups to be too small gets 32", async () => {
  const kernel = (line) => `kernel.def @k() {
    %one = index.constant 1 : index
    %many = index.constant 64 : index
    kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%many, %one, %one) : index
  } launch() {
    %id = kernel.subgroup.id : index
    %size = kernel.subgroup.size : index
    %x = scalar.constant 16 : i32
    ${line}
    kernel.return
  }`;
  for (const [line, size] of [
    ["%r = kernel.subgroup.reduce<addi> %x {cluster_size = 8} : i32", 8],
    ["%r = kernel.subgroup.reduce<addi> %x {cluster_size = 8, cluster_stride = 2} : i32", 32],
    ["%r, %s = kernel.subgroup.shuffle<xor> %x, %x, %x : i32, i32, i32", 32],
    ["%r = index.assume %id [range(%id, 0, 7)] : index", 8],
    ["%r = index.assume %id [range(%id, 0, 1)] : index", 32],
    ["%r = index.assume %size [ge(%size, 16)] : index", 32],
  ]) {
    const options = { target: "spirv:webgpu", profile: sized(8) };
    const { diagnostics, artifact } = await compiler.compile(kernel(line), options);
    assert.deepEqual([diagnostics, artifact.reflection.entries[0].subgroupSize], [[], size], line);
  }
});

test("entries of one module run on different profiles, each with its own copy of a callee", async () => {
  const { artifacts } = await compiler.compile(pair, {
    target: "vm:core",
    targetBindings: { near: { target: "wasm:simd128", profile: sized(4) } },
    specializations: { second: { target: "wasm:simd128", profile: sized(16) } },
  });
  const found = [];
  for (const artifact of artifacts) {
    const runtime = await runtimeFor(artifact.target);
    const [{ name }] = artifact.reflection.entries;
    const out = runtime.createBuffer(4);
    await (await runtime.load(artifact)).launch(name, { out });
    found.push([artifact.target, name, ...(await out.read(Int32Array))]);
  }
  assert.deepEqual(found, [
    ["wasm:simd128", "first", 4],
    ["wasm:simd128", "second", 16],
    ["vm:core", "third", 32],
  ]);
});

test("rows with one choice share an artifact, and without a target the rest is left out", async () => {
  const { artifacts } = await compiler.compile(pair, {
    profile: sized(8),
    targetBindings: { near: "spirv:webgpu", far: { target: "spirv:webgpu" } },
  });
  const entries = artifacts.map(({ reflection }) =>
    reflection.entries.map(({ name, subgroupSize }) => [name, subgroupSize]),
  );
  assert.deepEqual(entries, [
    [
      ["first", 8],
      ["second", 8],
    ],
  ]);
});

test("options of the wrong shape are refused", async () => {
  const faults = [
    { profile: 3 },
    { profile: {}, target: "" },
    { specializations: [] },
    { specializations: { first: "wasm:none" } },
    { targetBindings: { near: { profil: {} } } },
  ];
  for (const options of faults)
    await assert.rejects(compiler.compile(pair, options), { code: "COMPILER/OPTION" });
  await assert.rejects(compiler.importProfile(saved, { device: -1 }), { code: "COMPILER/OPTION" });
});
