// What a product holds, and what a build refuses.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Random } from "../support/numbers.mjs";
import { compile, runtimeFor } from "../support/run.mjs";
import { attempt, build, declarations, programs } from "./support.mjs";

const namesOf = (items) => items.map(({ name }) => name);

/** A public program @p, with some constants. Its body starts on line 12. */
const program = (
  body,
  header = "() launch(%w: buffer, %x: buffer, %out: view<2xi32>)",
  rest = "",
) =>
  `${declarations}command.def public @p${header} {
  %start = index.constant 0 : offset
  %bytes = index.constant 32 : offset
  %zero = index.constant 0 : index
  %one = index.constant 1 : index
  %unit = scalar.constant 1 : i32
${body}
  command.return
}
${rest}`;

const tally = (size) => `kernel.launch @tally[${size}](%out) : [index](view<2xi32>)`;
const affine = (n, from, to, a = "%unit") =>
  `kernel.launch @affine[${n}](${n}, ${a}, %unit, ${from}, ${to}) : [index](index, i32, i32, buffer, buffer)`;
const LOAD = "%v = view.load %out[0] : view<2xi32> -> i32\n%n = index.cast %v : i32 to index";

test("roots keep their order and repeats, may be private, and come before the exports", async () => {
  const roots = async (options) => namesOf((await build(programs, options)).programs);
  assert.deepEqual(await roots({}), ["stack", "fork"]);
  const entry = ["@fork", "computed", "fork"];
  assert.deepEqual(await roots({ entry }), ["fork", "computed", "fork"]);
  assert.deepEqual(await roots({ entry, includeExports: true }), [
    "fork",
    "computed",
    "fork",
    "stack",
  ]);
});

test("a product says where everything is", async () => {
  const {
    programs: [fork],
    requirements,
  } = await build(programs, { entry: "fork" });
  assert.deepEqual(namesOf(requirements), ["add", "affine"]);
  assert.deepEqual(fork.buffers, [
    { name: "a", role: "rebindable", offset: 0, length: 32, alignment: 1 },
    { name: "weights", role: "fixed", offset: 0, length: 288, alignment: 256 },
    { name: "b", role: "rebindable", offset: 0, length: 32, alignment: 1 },
    // The two branches need a slot each, and the third allocation takes one of them again.
    { name: "#3", role: "scratch", offset: 0, length: 32, alignment: 16 },
    { name: "#4", role: "scratch", offset: 32, length: 32, alignment: 16 },
  ]);
  assert.deepEqual(fork.parameters, [
    { key: "layer0.w", buffer: "weights", offset: 0, length: 32 },
    { key: "layer1.w", buffer: "weights", offset: 256, length: 32 },
  ]);
  assert.deepEqual(
    fork.commands.map(({ wave }) => wave),
    [0, 0, 1, 1, 2, 3, 4],
  );
  assert.deepEqual(fork.commands[3], {
    kind: "direct",
    wave: 1,
    requirement: 1,
    counts: [2, 1, 1],
    arguments: ["8", "2", "0", { buffer: "#4", offset: 0, length: 32 }, { buffer: "b", offset: 0 }],
  });
});

test("counts are static in a parameter, and kernels that compute them are shared", async () => {
  const entry = ["stored", "computed", "widths"];
  const product = await build(programs, { entry, arguments: { n: 5 } });
  const kinds = product.programs.map(({ commands }) => commands.map(({ kind }) => kind).join(" "));
  assert.deepEqual(kinds, [
    "static dynamic direct dynamic",
    "direct direct dynamic direct dynamic",
    "direct direct direct",
  ]);
  assert.deepEqual(namesOf(product.requirements), ["tally", "put", "counts", "width", "width.1"]);
});

test("requests compile alone, for the target that they name", async () => {
  const options = {
    entry: "stack",
    kernels: "requests",
    target: "wgsl:webgpu",
    config: { depth: 1 },
  };
  const {
    programs: [stack],
    requirements,
  } = await build(programs, options);
  assert.equal(stack.commands.length, 2);
  for (const { name, request, artifact } of requirements) {
    assert.equal(artifact, undefined);
    assert.match(request, /^wgsl\.target<webgpu> /m);
    const { reflection } = await compile(request, { target: "wgsl:webgpu" });
    assert.deepEqual(namesOf(reflection.entries), [name]);
  }
});

const FAULTY_BODY = `func.decl @missing()
config.decl @unbound : i32
kernel.def @k() {
  %one = index.constant 1 : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%one, %one, %one) : index
} launch() {
  %value = config.get @unbound : i32
  func.call @missing() : ()
  kernel.return
}`;

test("without requests no body is opened, and with them its faults point into its file", async () => {
  const source = program("kernel.launch @k() : ()", undefined, "kernel.decl @k() launch()");
  const libraries = [{ source: FAULTY_BODY, filename: "faulty.loom" }];
  assert.deepEqual((await build(source, { libraries, kernels: "none" })).requirements, [
    { name: "k" },
  ]);
  const placeOf = async () => {
    const [{ code, file, line, rendered }] = (await attempt(source, { libraries })).diagnostics;
    assert.ok(rendered.startsWith(`${file}:${line}:`), rendered);
    return [code, file, line];
  };
  assert.deepEqual(await placeOf(), ["LINK/UNRESOLVED", "faulty.loom", 1]);
  libraries.push("func.def public @missing() {\n  func.return\n}");
  assert.deepEqual(await placeOf(), ["CONFIG/UNBOUND", "faulty.loom", 2]);
  await build(source, { libraries, config: { unbound: 1 } });
});

test("the profile reaches kernels and open targets, and leaves other programs neutral", async () => {
  const providers = `target.decl @later
template.decl @size() -> (index)
template.def<@size> requires [#target.subgroup.size<16>] priority(1) @fast() -> (index) {
  %n = index.constant 100 : index
  template.return %n : index
}
template.def<@size> @any() -> (index) {
  %n = index.constant 1 : index
  template.return %n : index
}
kernel.def @k(%n: index) {
  %one = index.constant 1 : index
  %lanes = target.subgroup.size : index
  kernel.launch.config workgroups(%n, %lanes, %one) workgroup_size(%lanes, %one, %one) : index
} launch() {
  kernel.return
}
spirv.target<vulkan1_3> @wide {subgroup_size = 64}`;
  const body = "%n = template.apply<@size>() : () -> (index)\nkernel.launch @k[%n]() : [index]()";
  const profile = { limits: { subgroupSize: 16 } };
  for (const [target, count] of [
    ["", 1],
    ["target(@later) ", 100],
    ["target(@wide) ", 1],
  ]) {
    const source = program(body, undefined, providers).replace("@p(", `${target}@p(`);
    const { programs, requirements } = await build(source, { target: "wgsl:webgpu", profile });
    assert.deepEqual(programs[0].commands[0].counts, [count, 16, 1]);
    assert.deepEqual(requirements[0].artifact.reflection.entries[0].workgroupSize, [16, 1, 1]);
  }
});

test("a loop over device data and a workload of memory both give counts", async () => {
  const rest = `kernel.def @sized(%sizes: view<2xi32>) {
  %one = index.constant 1 : index
  %v = view.load %sizes[1] : view<2xi32> -> i32
  %n = index.cast %v : i32 to index
  kernel.launch.config workgroups(%n, %one, %one) workgroup_size(%one, %one, %one) : index
} launch(%out: view<2xi32>) {
  %one = scalar.constant 1 : i32
  view.atomic.reduce<addi> %one, %out[0] {ordering = relaxed, scope = device} : i32, view<2xi32>
  kernel.return
}`;
  const body = `%all = buffer.view %x[%start] : buffer -> view<2000xi32>
%end = index.constant 2000 : index
%sum = scf.for %i = [%zero to %end step %one](%so_far = %unit : i32) -> (i32) {
  %v = view.load %all[%i] : view<2000xi32> -> i32
  %next = scalar.addi %so_far, %v : i32
  scf.yield %next : i32
}
%n = index.cast %sum : i32 to index
${tally("%n")}
kernel.launch @sized[%out](%out) : [view<2xi32>](view<2xi32>)`;
  const runtime = await runtimeFor("wasm:simd128");
  const commands = await runtime.loadCommands(await build(program(body, undefined, rest)));
  const [x, out] = [new Int32Array(2000).fill(3, 1990), 8].map((each) =>
    runtime.createBuffer(each),
  );
  await commands.run({ w: x, x, out });
  assert.deepEqual([...(await out.read(Int32Array))], [62 + 62, 62]);
});

test("in random schedules, no allocations in use at once share a slot", async () => {
  const runtime = await runtimeFor("wasm:simd128");
  for (let seed = 1; seed <= 20; seed++) {
    const random = new Random(seed);
    let count = 0;
    // Each step adds 1 on its way from one buffer to the next. A fork's second branch adds to %w.
    const steps = (from, depth) => {
      const [to, other] = [`%t${count++}`, `%t${count++}`];
      const size = `${to}_bytes = index.constant ${4 * random.int(1, 50)} : offset\n`;
      const allocate = (name) => `${name} = buffer.alloca<global> align(4) ${to}_bytes : buffer\n`;
      const [inner, added] = depth > 0 ? steps(to, depth - 1) : ["", 0];
      const first = `${affine("%one", from, to)}\n${inner}${affine("%one", to, from)}\n`;
      const second = `${affine("%one", "%w", other)}\n${affine("%one", other, "%w")}\n`;
      const forks = random.chance(0.5) && !inner.includes("concurrent");
      const text = forks
        ? `command.concurrent {\ncommand.serial {\n${first}}\ncommand.serial {\n${second}}\n}\n`
        : first;
      return [size + allocate(to) + allocate(other) + text, added + 2];
    };
    const parts = Array.from({ length: 4 }, () => steps("%x", random.int(0, 3)));
    const body = parts.map(([text]) => text).join("");
    const commands = await runtime.loadCommands(await build(program(body)));
    const [w, x] = [runtime.createBuffer(8), runtime.createBuffer(4)];
    await commands.run({ w, x, out: w });
    const expected = [
      parts.reduce((sum, [, added]) => sum + added, 0),
      2 * (body.split("concurrent").length - 1),
    ];
    assert.deepEqual(
      [(await x.read(Int32Array))[0], (await w.read(Int32Array))[0]],
      expected,
      `seed ${seed}`,
    );
  }
});

const SCRATCH = "%s = buffer.alloca<global> align(4) %bytes : buffer";
const DISPATCH = "kernel.dispatch @tally[%c](%out) : [view<3xi32>](view<2xi32>)";

/** The code, the lines that are pointed at, and then the arguments of `program`. */
const FAULTS = {
  "a branch on device data": [
    "COMMAND/NOT_CONSTANT",
    [16],
    `${LOAD}\n%c = index.cmp eq, %n, %one : index\nscf.if %c {\n${tally("%one")}\n}`,
  ],
  "a loop of unknown length": [
    "COMMAND/NOT_CONSTANT",
    [15],
    `${LOAD}\nscf.for %i = [%zero to %n step %one] {\n${tally("%one")}\n}`,
  ],
  "an argument from device data": [
    "COMMAND/NOT_CONSTANT",
    [14],
    `${LOAD}\n${affine("%one", "%x", "%x", "%v")}`,
  ],
  "counts from an open specialization": [
    "COMMAND/NOT_CONSTANT",
    [12],
    tally("%n"),
    "(%n: index) launch(%out: view<2xi32>)",
  ],
  "a key from device data": [
    "COMMAND/NOT_CONSTANT",
    [14],
    `${LOAD}\n%p = command.parameter %w, "a{}"[%n] : view<4xi32>`,
  ],
  "a negative key": [
    "COMMAND/NOT_CONSTANT",
    [13],
    `%n = index.constant -1 : index\n%p = command.parameter %w, "a{}"[%n] : view<4xi32>`,
  ],
  "a parameter of unknown size": [
    "COMMAND/NOT_CONSTANT",
    [14],
    `${LOAD}\n%p = command.parameter %w, "a" : view<[%n]xi32>`,
  ],
  "a buffer chosen by device data": [
    "COMMAND/NOT_CONSTANT",
    [16],
    `${LOAD}\n%c = index.cmp eq, %n, %one : index\n%b = scf.select %c, %w, %x : buffer\n${affine("%one", "%b", "%x")}`,
  ],
  "one key with two sizes": [
    "COMMAND/PARAMETER",
    [13, 12],
    `%a = command.parameter %w, "a" : view<4xi32>\n%b = command.parameter %w, "a" : view<5xi32>`,
  ],
  "a parameter in scratch": [
    "COMMAND/PARAMETER",
    [13],
    `${SCRATCH}\n%a = command.parameter %s, "a" : view<4xi32>`,
  ],
  "a huge parameter": [
    "COMMAND/BOUNDS",
    [12],
    `%a = command.parameter %w, "a" : view<100000x100000x100000xf64>`,
  ],
  "a view past its allocation": [
    "COMMAND/BOUNDS",
    [14],
    `${SCRATCH}\n%c = buffer.view %s[%bytes] : buffer -> view<3xi32>\n${DISPATCH}`,
  ],
  "counts that nothing writes": [
    "COMMAND/COUNTS",
    [14],
    `${SCRATCH}\n%c = buffer.view %s[%start] : buffer -> view<3xi32>\n${DISPATCH}`,
  ],
  "counts that are written alongside": [
    "COMMAND/COUNTS",
    [16],
    `${SCRATCH}\n%c = buffer.view %s[%start] : buffer -> view<3xi32>\ncommand.concurrent {\n${affine("%one", "%x", "%s")}\n${DISPATCH}\n}`,
  ],
  "misaligned counts": [
    "COMMAND/COUNTS",
    [14],
    `%two = index.constant 2 : offset\n%c = buffer.view %x[%two] : buffer -> view<3xi32>\n${DISPATCH}`,
  ],
  "negative counts": ["COMMAND/COUNTS", [13], `%n = index.constant -4 : index\n${tally("%n")}`],
  "reads on both sides of a write": [
    "COMMAND/COUNTS",
    [18, 12],
    `${LOAD}\n${tally("%one")}\n%u = view.load %out[1] : view<2xi32> -> i32\n%s = scalar.addi %u, %v : i32\n%m = index.cast %s : i32 to index\n${tally("%m")}`,
  ],
  "a broken predicate": [
    "COMMAND/PREDICATE",
    [13, 9],
    `%n = index.constant 5000 : index\n${affine("%n", "%x", "%x")}`,
  ],
  "another workgroup size": [
    "KERNEL/WORKGROUP_SIZE",
    [55, 13],
    `%two = index.constant 2 : index\nkernel.dispatch @tally[%one](%out) workgroup_size(%two, %one, %one) : [index](view<2xi32>)`,
  ],
  "a subgroup size without a target": ["TARGET/MISSING", [12], `%n = target.subgroup.size : index`],
  "a store in a callee": [
    "COMMAND/EFFECT",
    [16, 12],
    "func.call @f(%out, %unit) : (view<2xi32>, i32)",
    undefined,
    "func.def @f(%to: view<2xi32>, %v: i32) {\n  view.store %v, %to[0] : i32, view<2xi32>\n  func.return\n}",
  ],
  "recursion, with both places": [
    "COMMAND/RECURSION",
    [17, 12, 15],
    "command.launch @q() : ()",
    undefined,
    "command.def @q() launch() {\n  command.serial {\n    command.launch @q() : ()\n  }\n  command.return\n}",
  ],
  "a loop without end": [
    "LIMIT/COMMANDS",
    [14],
    `%n = index.constant 2000000000 : index\nscf.for %i = [%zero to %n step %one] {\n${tally("%one")}\n}`,
  ],
};

for (const [name, [code, lines, ...parts]] of Object.entries(FAULTS)) {
  test(`refused: ${name}`, async () => {
    const { ok, diagnostics } = await attempt(program(...parts));
    assert.deepEqual(
      [ok, diagnostics.map((each) => each.code)],
      [false, [code]],
      diagnostics.map(({ rendered }) => rendered).join(""),
    );
    const [first] = diagnostics;
    if (lines)
      assert.deepEqual(
        [first, ...first.related].map(({ line }) => line),
        lines,
      );
  });
}

test("roots and their values are checked", async () => {
  const codeOf = async (options, source = programs) =>
    (await attempt(source, options)).diagnostics[0].code;
  assert.equal(await codeOf({ entry: "add" }), "NAME/ENTRY");
  assert.equal(await codeOf({ entry: "nothing" }), "NAME/ENTRY");
  assert.equal(await codeOf({}, declarations), "COMMAND/NO_ROOTS");
  assert.equal(await codeOf({ libraries: [] }), "LINK/UNRESOLVED");
  assert.equal(await codeOf({ entry: "layer", arguments: { i: 10 } }), "COMMAND/PREDICATE");
  assert.equal(await codeOf({ entry: "layer", arguments: { i: 1.5 } }), "COMMAND/ARGUMENT");
  await assert.rejects(attempt(programs, { kernels: "all" }), { code: "COMPILER/OPTION" });
  await assert.rejects(attempt(programs, { report: true }), { code: "COMPILER/OPTION" });
});
