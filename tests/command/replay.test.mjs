// Command programs run on every runtime, and give what plain JavaScript gives.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { stringifyProduct } from "loomc";
import { compile, runtimeFor } from "../support/run.mjs";
import { build, declarations, kernels, programs } from "./support.mjs";

const row = (first) => Int32Array.from({ length: 8 }, (_, i) => first + 3 * i);
const parameters = { "layer0.w": row(1), "layer1.w": row(-20), "layer2.w": row(100) };
const layer = (x, i) => x.map((value, k) => 2 * (value + parameters[`layer${i}.w`][k]) + i);
const stack = (x) => [0, 1, 2].reduce(layer, x);

/** `count` launches that each add 1 to x. */
const chain = (count) => `${declarations}
command.def public @chain() launch(%x: buffer) {
  %zero = index.constant 0 : index
  %one = index.constant 1 : index
  %count = index.constant ${count} : index
  %unit = scalar.constant 1 : i32
  scf.for %i = [%zero to %count step %one] {
    kernel.launch @affine[%one](%one, %unit, %unit, %x, %x) : [index](index, i32, i32, buffer, buffer)
  }
  command.return
}`;

for (const target of ["vm:core", "wasm:simd128", "wgsl:webgpu"]) {
  const runtime = await runtimeFor(target);
  const ints = (...values) => runtime.createBuffer(Int32Array.from(values));
  const read = async (buffer) => [...(await buffer.read(Int32Array))];
  const load = async (entry, options, source = programs) =>
    runtime.loadCommands(await build(source, { target, entry }), options);

  describe(target, () => {
    test("parameters are bound once, and each run takes new buffers", async () => {
      const commands = await load("stack", { parameters });
      const [a, b] = [row(5), row(-9)].map((data) => runtime.createBuffer(data));
      await Promise.all([a, b, a].map((x) => commands.run({ x })));
      assert.deepEqual(await a.read(Int32Array), stack(stack(row(5))));
      assert.deepEqual(await b.read(Int32Array), stack(row(-9)));
      commands.destroy();
      await assert.rejects(commands.run({ x: a }), { code: "BUFFER/DESTROYED" });
    });

    test("concurrent branches meet at the region's end, in slices of one buffer", async () => {
      const commands = await load("fork", { parameters });
      const both = ints(0, ...row(2), ...row(7));
      await commands.run({ a: both.slice(4, 32), b: both.slice(36) });
      const [a, b] = [layer(layer(row(2), 0), 1), layer(row(7), 0)];
      assert.deepEqual(await read(both), [0, ...a.map((value, k) => value + b[k]), ...b]);
    });

    test("counts come from a parameter, the caller and scratch", async () => {
      const commands = await load("stored", { parameters: { grid: Int32Array.of(3, 2, 2) } });
      for (const width of [4, 0]) {
        const out = runtime.createBuffer(24);
        const launches = await commands.run({ given: ints(width, 1, 2), out });
        assert.deepEqual(await read(out), [12, 3, 2 * width, width, 10, 5]);
        assert.deepEqual(launches.at(-1).grid, [5, 2, 1]);
      }
      const negative = commands.run({ given: ints(-1, 1, 1), out: runtime.createBuffer(24) });
      await assert.rejects(negative, { code: "ARGUMENT/RANGE", message: /a stored count/ });
    });

    test("counts are computed from device data as it was when it was read", async () => {
      const commands = await load("computed");
      for (const size of [3, -2]) {
        const [before, after] = [ints(0, 0), ints(0, 0)];
        await commands.run({ sizes: ints(size, 0, 0), before, after });
        const groups = Math.max(2 * size, 0);
        assert.deepEqual(
          [await read(before), await read(after)],
          [
            [groups, groups],
            [14, 14],
          ],
        );
      }
    });

    test("each workgroup size has its own code", async () => {
      const product = await build(programs, { target, entry: "widths", arguments: { n: 5 } });
      const out = ints(0);
      await (await runtime.loadCommands(product)).run({ out });
      assert.deepEqual(await read(out), [3 + 5 + 3]);
    });

    test("a stored product runs, with a root that the caller has filled", async () => {
      const product = JSON.parse(stringifyProduct(await build(programs, { target })));
      const [{ buffers, parameters: places }] = product.programs;
      const weights = runtime.createBuffer(buffers[0].length);
      for (const { key, offset } of places) weights.write(parameters[key], offset);
      const x = runtime.createBuffer(row(1));
      const other = { ...product, target: "spirv:webgpu", requirements: [] };
      await (await runtime.loadCommands([other, product], { buffers: { weights, x } })).run();
      assert.deepEqual(await x.read(Int32Array), stack(row(1)));
    });

    test("the host supplies an entry that is only declared", async () => {
      const source = `
        kernel.entry.decl @affine(%n: index, %a: i32, %b: i32, %x: buffer, %y: buffer)
        command.def public @p() launch(%x: buffer) {
          %n = index.constant 6 : index
          %groups = index.constant 1 : index
          %a = scalar.constant -3 : i32
          kernel.dispatch @affine[%groups](%n, %a, %a, %x, %x) : [index](index, i32, i32, buffer, buffer)
          command.return
        }`;
      const product = await build(source, { target, libraries: [] });
      assert.deepEqual(product.requirements, [{ name: "affine" }]);
      await assert.rejects(runtime.loadCommands(product), /"affine" must be in the option kernels/);
      const own = await runtime.load(await compile(kernels, { target, entry: "affine" }));
      await assert.rejects(runtime.loadCommands(product, { kernels: own }), /must be an array/);
      const x = ints(1, 2, 3, 4, 5, 6);
      await (await runtime.loadCommands(product, { kernels: [own] })).run({ x });
      assert.deepEqual(await read(x), [-6, -9, -12, -15, 5, 6]);
    });

    test("scalars keep their bits, kernels share globals, and a failure names its line", async () => {
      const source = `global.variable @sum : i32
kernel.def @first() {
  %one = index.constant 1 : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%one, %one, %one) : index
} launch(%a: i8, %b: i64, %c: f16, %d: i1) {
  %a32 = scalar.extsi %a : i8 to i32
  %shift = scalar.constant 40 : i64
  %top = scalar.shrsi %b, %shift : i64
  %b32 = scalar.trunci %top : i64 to i32
  %c32 = scalar.fptosi %c : f16 to i32
  %ab = scalar.addi %a32, %b32 : i32
  %abc = scalar.addi %ab, %c32 : i32
  %all = scf.select %d, %abc, %a32 : i32
  global.store %all, @sum : i32
  kernel.return
}
kernel.def @second() {
  %one = index.constant 1 : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%one, %one, %one) : index
} launch(%out: view<1xi32>) {
  %old = view.load %out[0] : view<1xi32> -> i32
  %sum = global.load @sum : i32
  %fresh = scalar.cmpi ne, %old, %sum : i32
  kernel.assert %fresh "it ran before" : i1
  view.store %sum, %out[0] : i32, view<1xi32>
  kernel.return
}
command.def public @p() launch(%out: view<1xi32>) {
  %a = scalar.constant -5 : i8
  %b = scalar.constant -3298534883328 : i64
  %c = scalar.constant -100.0 : f16
  %d = scalar.constant true : i1
  kernel.launch @first(%a, %b, %c, %d) : (i8, i64, f16, i1)
  kernel.launch @second(%out) : (view<1xi32>)
  command.return
}`;
      const [commands, out] = [await load("p", {}, source), ints(0)];
      await commands.run({ out });
      assert.deepEqual(await read(out), [-5 - 3 - 100]);
      await assert.rejects(commands.run({ out }), {
        code: "KERNEL/ASSERTION",
        message: /in\.loom.?:24:3/,
      });

      const sum = ints(0);
      const sharing = await load("p", { buffers: { "@sum": sum } }, source);
      out.write(Int32Array.of(0));
      await sharing.run({ out });
      sum.destroy();
      await assert.rejects(sharing.run({ out }), { code: "BUFFER/DESTROYED" });
    });
  });
}

test("on WebGPU a run is one submission, which binds a written buffer once a dispatch", async (t) => {
  const runtime = await runtimeFor("wgsl:webgpu");
  const { device } = runtime;
  const commands = await runtime.loadCommands(await build(chain(1100), { target: "wgsl:webgpu" }));
  const x = runtime.createBuffer(4);
  const submit = t.mock.method(Object.getPrototypeOf(device.queue), "submit");
  const bind = t.mock.method(Object.getPrototypeOf(device), "createBindGroup");
  await commands.run({ x });
  assert.deepEqual([submit.mock.callCount(), bind.mock.callCount()], [1, 1100]);
  const [{ entries }] = bind.mock.calls[0].arguments;
  assert.equal(entries.filter(({ resource }) => resource.buffer === x.gpuBuffer).length, 1);
  assert.deepEqual(await x.read(Int32Array), Int32Array.of(1100));

  const computed = await build(programs, { target: "wgsl:webgpu", entry: "computed" });
  const indirect = await runtime.loadCommands(computed);
  const [before, after] = [runtime.createBuffer(8), runtime.createBuffer(8)];
  const run = (size) =>
    indirect.run({ sizes: runtime.createBuffer(Int32Array.of(size, 0, 0)), before, after });
  submit.mock.resetCalls();
  await run(2);
  assert.equal(submit.mock.callCount(), 1);
  await assert.rejects(run(40000), /a stored count must be from 0 to 65535, not 80000/);
});

test("a sanitizer's report points into the library", async () => {
  const runtime = await runtimeFor("wasm:simd128");
  const commands = await runtime.loadCommands(await build(chain(1), { sanitize: ["access"] }));
  await assert.rejects(commands.run({ x: runtime.createBuffer(0) }), {
    code: "SANITIZER/ACCESS",
    message: /^kernels\.loom:16:5: /,
  });
});

test("what is wrong with a load or a run is named, and then nothing runs", async () => {
  const runtime = await runtimeFor("wasm:simd128");
  const product = await build(programs);
  const refusal = (options, given = product) =>
    runtime.loadCommands(given, options).then(assert.fail, ({ message }) => message);
  assert.match(await refusal({}), /"layer0.w": the byte length must be an integer, not undefined/);
  const short = { ...parameters, "layer2.w": new Int32Array(7) };
  assert.match(
    await refusal({ parameters: short }),
    /"layer2.w": the byte length must be from 32 to 32, not 28/,
  );
  assert.match(await refusal({ program: "layer" }), /in a product, not "layer"/);
  assert.match(await refusal({ weights: {} }), /option "weights" is unknown/);
  assert.match(await refusal({}, { ...product, version: 2 }), /the product has version 2/);
  assert.match(await refusal({}, null), /must be in a product/);
  const foreign = await build(programs, { target: "wgsl:webgpu" });
  assert.match(await refusal({ parameters }, foreign), /is for wgsl:webgpu, but this runtime/);

  const fork = await runtime.loadCommands(product, { program: "fork", parameters });
  const a = runtime.createBuffer(row(1));
  await assert.rejects(fork.run({ a }), { code: "ARGUMENT/MISSING" });
  await assert.rejects(fork.run({ a, b: a, c: a }), { code: "ARGUMENT/UNKNOWN" });
  await assert.rejects(
    fork.run({ a, b: a.slice(4) }),
    /"b": the byte length must be from 32 to \d+, not 28/,
  );
  await assert.rejects(fork.run({ a, b: row(1) }), { code: "ARGUMENT/TYPE" });
  await assert.rejects(fork.run({ a, b: a }, { signal: AbortSignal.abort() }), {
    name: "AbortError",
  });
  assert.deepEqual(await a.read(Int32Array), row(1));
});

for (const target of ["vm:core", "wasm:simd128"]) {
  test(`on ${target} a sanitizer names the line of the kernel's own file`, async () => {
    const runtime = await runtimeFor(target);
    const source = chain(1)
      .replaceAll("%x, %x", "%x, %y")
      .replace("%x: buffer) {", "%x: buffer, %y: buffer) {");
    const commands = await runtime.loadCommands(await build(source, { target, sanitize: true }));
    const line = kernels.split("\n").findIndex((each) => each.includes("view.store")) + 1;
    const [x, y] = [runtime.createBuffer(4), runtime.createBuffer(4)];
    await commands.run({ x, y });
    await assert.rejects(commands.run({ x, y: y.slice(0, 0) }), ({ reports }) => {
      assert.equal(reports[0].location, `kernels.loom:${line}:5`);
      return true;
    });
  });
}
