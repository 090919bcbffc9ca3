// The ops of whole programs that the tests of linking and of commands leave out.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runChecks } from "loomc";

import { build, declarations, library } from "../command/support.mjs";
import { compiler, load, run, runtimeFor, TARGETS } from "../support/run.mjs";

test("a library brings its read-only data, its variables and their initializers", async () => {
  const source = `global.rodata.decl @digits
  func.decl @next() -> (offset)
  func.def public @digit() -> (i32) {
    %at = func.call @next() : () -> (offset)
    %digits = global.load @digits : buffer
    %digit = buffer.load.i8.u %digits[%at]
    func.return %digit : i32
  }`;
  const data = `global.rodata.def @digits = bytes("03010401")
  global.variable @position : offset
  func.def initializer @start() {
    %one = index.constant 1 : offset
    global.store %one, @position : offset
    func.return
  }
  func.def public @next() -> (offset) {
    %one = index.constant 1 : offset
    %now = global.load @position : offset
    %then = index.add %now, %one : offset
    global.store %then, @position : offset
    func.return %now : offset
  }`;
  for (const target of TARGETS) {
    const call = await load(source, { target, libraries: [data] });
    for (const digit of [1, 4, 1]) assert.deepEqual((await call("digit")).results, [digit]);
  }
});

test("a microkernel gives way to a provider with a body", async () => {
  const source = `template.decl @double(%x: i32) -> (i32)
  template.ukernel<@double> priority(9) @opaque(%x: i32) -> (i32)
  template.def<@double> @plain(%x: i32) -> (i32) {
    %y = scalar.addi %x, %x : i32
    template.return %y : i32
  }
  func.def public @f(%x: i32) -> (i32) {
    %y = template.apply<@double>(%x) : (i32) -> (i32)
    func.return %y : i32
  }`;
  for (const target of TARGETS)
    assert.deepEqual((await run(source, "f", { x: -4 }, { target })).results, [-8]);
});

test("a declared program, launch regions and the base of a parameter", async () => {
  const affine = (from, to) =>
    `kernel.launch @affine[%n](%n, %two, %two, ${from}, ${to}) : [index](index, i32, i32, buffer, buffer)`;
  const constants = "%n = index.constant 2 : index\n%two = scalar.constant 2 : i32";
  const inner = `${declarations}
  command.def public @again() launch(%x: buffer) {
    ${constants}
    ${affine("%x", "%x")}
    command.return
  }`;
  const source = `${declarations}
  command.decl @again() launch(%x: buffer)
  command.def public @outer() launch(%weights: buffer, %x: buffer, %y: buffer) {
    ${constants}
    %w = command.parameter %weights, "w" : view<2xi32>
    %base = command.parameter.base %w : view<2xi32> -> buffer
    kernel.launch.concurrent {
      kernel.launch.serial {
        ${affine("%base", "%x")}
        ${affine("%x", "%x")}
        kernel.launch.yield
      }
      ${affine("%base", "%y")}
    }
    command.serial {
      command.launch @again(%y) : (buffer)
      command.launch @again(%y) : (buffer)
      command.yield
    }
    command.return
  }`;
  for (const target of TARGETS) {
    const runtime = await runtimeFor(target);
    const product = await build(source, { target, entry: "outer", libraries: [library, inner] });
    const commands = await runtime.loadCommands(product, {
      parameters: { w: Int32Array.of(1, -5) },
    });
    const [x, y] = [8, 8].map((bytes) => runtime.createBuffer(bytes));
    await commands.run({ x, y });
    assert.deepEqual(
      [...(await x.read(Int32Array)), ...(await y.read(Int32Array))],
      [10, -14, 22, -26],
    );
  }
});

test("a comparison that the runner lacks keeps its case from running", async () => {
  const source = `check.case @custom {
    %one = check.literal value(1) : i32
    check.expect<psnr> actual(%one) expected(%one) : i32
    check.return
  }`;
  const { results } = await runChecks(compiler, await runtimeFor("vm:core"), source, {
    target: "vm:core",
  });
  assert.deepEqual(
    results.map(({ status }) => status),
    ["not run"],
  );
});
