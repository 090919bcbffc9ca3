// What the GPU targets share: the layout, memory at any byte, uniform control and refusals.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { readText } from "../support/files.mjs";
import { GPU_VARIANTS } from "../support/gpu-variants.mjs";
import { times } from "../support/lists.mjs";
import { Random, f16Bits } from "../support/numbers.mjs";
import { compile, compiler, runtimeFor } from "../support/run.mjs";

const target = "wgsl:webgpu";
const source = readText(fileURLToPath(new URL("gpu.loom", import.meta.url)));
const deviceProfile = GPU_VARIANTS["wgsl-device"].profile;

async function entryOf(name, options) {
  const { reflection } = await compile(source, { target, entry: name, ...options });
  assert.equal(reflection.entries.length, 1);
  return reflection.entries[0];
}

const summary = ({ buffers }) => buffers.map((b) => `${b.access} ${b.element} ${b.alignment}`);

test("the layout gives each buffer's access, element and alignment", async () => {
  const { layout, general } = await entryOf("bytes");
  assert.deepEqual(summary(layout), ["read u32 4", "read_write atomic<u32> 4", "none undefined 1"]);
  assert.deepEqual(summary(general), [
    "read u32 1",
    "read_write atomic<u32> 1",
    "none undefined 1",
  ]);
  assert.deepEqual([layout.offsets, layout.parameterBytes], [[24, 36, 48], 64]);
  assert.equal(layout.limits.maxStorageBuffersPerShaderStage, 2);
  assert.equal((await entryOf("rounds")).general, undefined);
});

test("f16 and subgroups are used only where the profile has them", async () => {
  const { layout } = await entryOf("halves", { profile: deviceProfile });
  assert.deepEqual(summary(layout), ["read f16 2", "read_write f16 2"]);
  assert.deepEqual(layout.features, ["shader-f16"]);
  assert.deepEqual((await entryOf("rounds", { profile: deviceProfile })).layout.features, [
    "subgroups",
  ]);
  for (const name of ["halves", "rounds"])
    assert.deepEqual((await entryOf(name)).layout.features, []);
});

for (const [variant, options] of Object.entries(GPU_VARIANTS)) {
  const runtime = await runtimeFor(options.target);
  const programs = {};

  /** Launches on slices `[offset, length]` of one buffer, and compares it with what `model` leaves. */
  async function check(entry, bytes, slices, scalars, model) {
    programs[entry] ??= await runtime.load(await compile(source, { ...options, entry }));
    const buffer = runtime.createBuffer(bytes);
    const bound = Object.entries(slices).map(([name, range]) => [name, buffer.slice(...range)]);
    const workload = entry === "bytes" ? { n: 6 } : undefined;
    await programs[entry].launch(entry, { ...scalars, ...Object.fromEntries(bound) }, { workload });
    const expected = bytes.slice();
    model(new DataView(expected.buffer));
    assert.deepEqual(await buffer.read(), expected, JSON.stringify({ slices, scalars }));
    buffer.destroy();
  }

  test(`byte stores keep to their slice (${variant})`, async () => {
    const random = new Random(1);
    for (let round = 0; round < 24; round++) {
      const [from, to, length] = [random.int(0, 9), random.int(250, 260), random.int(0, 26)];
      const slices = { from: [from, 24], to: [to, length], unused: [to, 1] };
      await check("bytes", random.bytes(300), slices, {}, (data) => {
        for (let i = 0; i < Math.min(length, 24); i++)
          data.setUint8(to + i, data.getUint8(from + i) + 1);
      });
    }
  });

  test(`f16 stores keep to their slice (${variant})`, async () => {
    const bytes = new Uint8Array(Uint16Array.from(times(40, (i) => f16Bits(i - 7.5))).buffer);
    await check("halves", bytes, { from: [2, 32], to: [34, 27] }, {}, (data) => {
      for (let i = 0; i < 13; i++) data.setUint16(34 + 2 * i, f16Bits(2 * (i - 6.5)), true);
    });
  });

  test(`an i64 moves between any bytes, unless it overhangs (${variant})`, async () => {
    const random = new Random(2);
    for (let place = 0; place < 20; place++) {
      const scalars = { source: (place * 5) % 13, place };
      await check("move", random.bytes(64), { from: [4, 20], to: [24, 22] }, scalars, (data) => {
        if (place + 8 <= 22) data.setBigUint64(24 + place, data.getBigUint64(4 + scalars.source));
      });
    }
  });

  test(`arguments may overlap in any way (${variant})`, async () => {
    const random = new Random(3);
    for (let round = 0; round < 24; round++) {
      const [n, a, b, c] = [8, 4 * random.int(0, 9), 4 * random.int(0, 9), 2 * random.int(0, 20)];
      await check(
        "steps",
        random.bytes(80),
        { a: [a, 32], b: [b, 32], c: [c, 16] },
        { n },
        (data) => {
          for (let i = 0; i < n; i++) {
            const sum = data.getInt32(a + 4 * i, true) + data.getInt32(b + 4 * i, true);
            data.setInt32(b + 4 * i, sum, true);
            data.setInt16(c + 2 * i, sum, true);
          }
        },
      );
    }
  });

  test(`barriers may depend on loads and reductions (${variant})`, async () => {
    for (const count of [0, 3]) {
      const bytes = new Uint8Array(Int32Array.from(times(41, () => count)).buffer);
      await check("rounds", bytes, { data: [0, 164] }, {}, (data) => {
        for (let i = 0; i < 40; i++) data.setInt32(4 + 4 * i, count ? i * count * 780 : i, true);
      });
    }
  });
}

// ---- Refusals ----

const kernel = (body, size = 64) => `kernel.def @k() {
  %one = index.constant 1 : index
  %size = index.constant ${size} : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%size, %one, %one) : index
} launch(%data: buffer, %more: buffer) {
  %base = index.constant 0 : offset
  %i = kernel.workitem.id<x> : index
  %id = index.cast %i : index to i32
  %words = buffer.view %data[%base] : buffer -> view<64xi32>
${body}
  kernel.return
}`;

const COPY = `%others = buffer.view %more[%base] : buffer -> view<64xi32>
%x = view.load %others[%i] : view<64xi32> -> i32
%sum = kernel.workgroup.reduce<addi> %x : i32
view.store %sum, %words[%i] : i32, view<64xi32>`;

const DIVERGENT = `%odd = scalar.trunci %id : i32 to i1
scf.if %odd {
%sum = kernel.subgroup.reduce<addi> %id : i32
view.store %sum, %words[%i] : i32, view<64xi32>
}`;

const limited = (limits) => ({ profile: { limits } });

// Each has the source, the options, and the code, line and words of its one diagnostic.
const REFUSALS = {
  f64: [
    kernel(`%reals = buffer.view %data[%base] : buffer -> view<64xf64>
%x = scalar.sitofp %id : i32 to f64
view.store %x, %reals[%i] : f64, view<64xf64>`),
    {},
    ["TARGET/FEATURE", 11, /float64 is false \(from preset:webgpu\)/],
  ],
  "a 64-bit atomic": [
    kernel(`%longs = buffer.view %data[%base] : buffer -> view<1xi64>
%x = scalar.extsi %id : i32 to i64
view.atomic.reduce<addi> %x, %longs[0] {ordering = relaxed, scope = device} : i64, view<1xi64>`),
    {},
    ["TARGET/FEATURE", 12, /64-bit atomic.*int64 is false \(from preset:webgpu\)/],
  ],
  "a divergent subgroup op": [
    kernel(DIVERGENT),
    {},
    ["TARGET/DIVERGENT_SUBGROUP", 12, /groupNonUniformArithmetic is unknown/],
  ],
  "a large workgroup": [
    kernel(COPY, 512),
    limited({ maxFlatWorkgroupSize: 256 }),
    ["TARGET/LIMIT", 1, /512 invocations.*maxFlatWorkgroupSize is 256 \(from /],
  ],
  "the memory of a reduction": [
    kernel(COPY),
    limited({ maxWorkgroupStorageBytes: 128 }),
    ["TARGET/LIMIT", 1, /256 bytes.*maxWorkgroupStorageBytes is 128/],
  ],
  "too many bindings": [
    kernel(COPY),
    limited({ maxStorageBuffers: 1 }),
    ["TARGET/LIMIT", 1, /2 storage buffers.*maxStorageBuffers is 1/],
  ],
};

for (const [name, [text, options, [code, line, words]]] of Object.entries(REFUSALS)) {
  test(`${name} is refused with the fact that decides it`, async () => {
    const { diagnostics } = await compiler.compile(text, { target, ...options });
    assert.deepEqual(
      diagnostics.map((d) => [d.code, d.line]),
      [[code, line]],
    );
    assert.match(diagnostics[0].message, words);
  });
}
