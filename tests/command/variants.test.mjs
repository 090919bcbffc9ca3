// What the constants of a launch decide: a kernel's providers, and which launches share its code.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, runtimeFor } from "../support/run.mjs";
import { attempt, build } from "./support.mjs";

const kernel = (name, parameters = "", body = "") => `kernel.def @${name}() {
  %one = index.constant 1 : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%one, %one, %one) : index
} launch(${parameters}) {
${body}
  kernel.return
}
`;

const program = (body, bindings = "") => `command.def public @p() launch(${bindings}) {
  %one = index.constant 1 : index
${body}
  command.return
}
`;

/** Provider i gives i, and the earlier ones have more priority. */
const marker = (conditions) =>
  "template.decl @pick(%n: index) -> (i32)\n" +
  conditions
    .map(
      (where, i) => `template.def<@pick> priority(${9 - i}) @p${i}(%n: index) -> (i32) ${where} {
  %mark = scalar.constant ${i} : i32
  template.return %mark : i32
}
`,
    )
    .join("") +
  kernel(
    "mark",
    "%n: index, %at: index, %out: view<8xi32>",
    `%mark = template.apply<@pick>(%n) : (index) -> (i32)
     view.store %mark, %out[%at] : i32, view<8xi32>`,
  );

const marks = (sizes) =>
  "kernel.decl @mark() launch(%n: index, %at: index, %out: view<8xi32>)\n" +
  program(
    sizes
      .map(
        (n, i) => `%n${i} = index.constant ${n} : index
        %at${i} = index.constant ${i} : index
        kernel.launch @mark(%n${i}, %at${i}, %out) : (index, index, view<8xi32>)`,
      )
      .join("\n"),
    "%out: view<8xi32>",
  );

async function run(product, Type, count) {
  const runtime = await runtimeFor(product.target);
  const out = runtime.createBuffer(new Type(8));
  await (await runtime.loadCommands(product)).run({ out });
  return [...(await out.read(Type))].slice(0, count);
}

const target = "wasm:simd128";
const requirementsOf = (product) => product.programs[0].commands.map((each) => each.requirement);

for (const [conditions, sizes, providers, requirements] of [
  [
    ["where [ge(%n, 128)]", ""],
    [64, 256, 32, 512],
    [1, 0, 1, 0],
    [0, 1, 0, 1],
  ],
  [
    ["where [ge(%n, 128)]", "where [lt(%n, 128)]"],
    [256, 64, 129, 1],
    [0, 1, 0, 1],
    [0, 1, 0, 1],
  ],
  [
    ["where [mul(%n, 8)]", ""],
    [24, 7, 40, 0],
    [0, 1, 0, 0],
    [0, 1, 0, 0],
  ],
  // No range holds 3 and 9 without 5.
  [
    ["where [ne(%n, 5)]", ""],
    [3, 9, 5, 4],
    [0, 0, 1, 0],
    [0, 1, 2, 0],
  ],
  [[""], [1, 2, 3], [0, 0, 0], [0, 0, 0]],
]) {
  test(`arguments choose among providers: ${conditions.join("; ")}`, async () => {
    const product = await build(marks(sizes), { target, libraries: [marker(conditions)] });
    assert.deepEqual(await run(product, Int32Array, sizes.length), providers);
    assert.deepEqual(requirementsOf(product), requirements);
  });
}

test("unopened kernels have no variants, and a launch that no provider fits is an error", async () => {
  const libraries = [marker(["where [ge(%n, 128)]"])];
  const source = marks([256, 64]);
  assert.deepEqual(requirementsOf(await build(source, { libraries, kernels: "none" })), [0, 0]);
  const { diagnostics } = await attempt(source, { libraries });
  assert.deepEqual(
    diagnostics.map(({ code }) => code),
    ["TEMPLATE/NO_PROVIDER"],
  );
});

test("an argument can be a vector's extent, and the build computes float functions", async () => {
  const source =
    kernel(
      "fill",
      "%n: index, %value: f32, %out: view<8xf32>",
      `%all = vector.splat %value : vector<[%n]xf32>
       vector.store %all, %out[0] : vector<[%n]xf32>, view<8xf32>`,
    ) +
    program(
      `%three = index.constant 3 : index
       %sixteen = scalar.constant 16.0 : f32
       %scale = scalar.rsqrtf %sixteen : f32
       %power = scalar.powf %sixteen, %scale : f32
       kernel.launch @fill(%three, %scale, %out) : (index, f32, view<8xf32>)
       kernel.launch @fill(%one, %power, %out) : (index, f32, view<8xf32>)`,
      "%out: view<8xf32>",
    );
  assert.deepEqual(await run(await build(source, { target }), Float32Array, 4), [2, 0.25, 0.25, 0]);
});

test("a flag chooses a provider", async () => {
  const source =
    marker(["where [eq(%n, 1)]", ""]).replaceAll("%n: index", "%n: i1").replace("(index)", "(i1)") +
    program(
      `%zero = index.constant 0 : index
       %yes = scalar.constant true : i1
       %no = scalar.constant false : i1
       kernel.launch @mark(%no, %zero, %out) : (i1, index, view<8xi32>)
       kernel.launch @mark(%yes, %one, %out) : (i1, index, view<8xi32>)`,
      "%out: view<8xi32>",
    );
  assert.deepEqual(await run(await build(source, { target }), Int32Array, 2), [1, 0]);
});

test("a launch configuration may compute its counts in 64 bits", async () => {
  const source = kernel("wide")
    .replace("()", "(%n: i64)")
    .replace("kernel.launch.config workgroups(%one", "%x = index.cast %n : i64 to index\n$&")
    .replace("workgroups(%one", "workgroups(%x");
  const runtime = await runtimeFor(target);
  const loaded = await runtime.load(await compile(source, { target }));
  const launch = (n) => loaded.launch("wide", {}, { workload: { n } });
  assert.deepEqual((await launch(3n)).grid, [3, 1, 1]);
  for (const n of [2n ** 31n, 2n ** 32n + 3n, -1n])
    await assert.rejects(launch(n), { code: "LIMIT/GRID" });
});

test("a schema can be a specialization, and what it rules out need not resolve", async () => {
  const source = `config.decl @format : encoding<schema>
kernel.decl @missing() launch()
${kernel("four")}
command.def @unpack(%schema: encoding<schema>) launch() {
  %is_four = encoding.isa<#ggml.q4_0> %schema : encoding<schema>
  scf.if %is_four {
    kernel.launch @four() : ()
  } else {
    kernel.launch @missing() : ()
  }
  command.return
}
${program(`%format = config.get @format : encoding<schema>
  command.launch @unpack[%format]() : [encoding<schema>]()`)}`;
  const { requirements } = await build(source, { config: { format: "#ggml.q4_0" } });
  assert.deepEqual(
    requirements.map(({ name }) => name),
    ["four"],
  );
  const codeOf = async (options) => (await attempt(source, options)).diagnostics[0].code;
  assert.equal(await codeOf({ config: { format: "#ggml.q6_k" } }), "LINK/UNRESOLVED");
  assert.equal(await codeOf({ entry: "unpack" }), "COMMAND/NOT_CONSTANT");
});

test("a provider may allocate scratch for a program, but not for a kernel", async () => {
  const family = `template.decl @stage() -> (buffer)
template.def<@stage> @scratch() -> (buffer) {
  %bytes = index.constant 64 : offset
  %memory = buffer.alloca<global> align(16) %bytes : buffer
  template.return %memory : buffer
}
`;
  const apply = "%memory = template.apply<@stage>() : () -> (buffer)";
  const launch = program(`${apply}\nkernel.launch @k(%memory) : (buffer)`);
  const { programs } = await build(family + kernel("k", "%x: buffer") + launch);
  assert.deepEqual(
    programs[0].buffers.map(({ role, length }) => [role, length]),
    [["scratch", 64]],
  );
  const { diagnostics } = await attempt(family + kernel("k", "%x: buffer", apply) + launch);
  assert.match(diagnostics[0].message, /only a command program/);
});

test("a root of parameters, and an offset for the host's kernel, may pass 32 bits", async () => {
  const VIEW = "view<1073741824xi8>";
  const { programs } = await build(
    `kernel.entry.decl @k(%at: offset, %w: ${VIEW})\n` +
      program(
        `%zero = index.constant 0 : index
         %five = index.constant 5 : index
         %at = index.constant 4294967296 : offset
         scf.for %i = [%zero to %five step %one] {
           %w = command.parameter %weights, "w{}"[%i] : ${VIEW}
           kernel.dispatch @k[%one](%at, %w) : [index](offset, ${VIEW})
         }`,
        "%weights: buffer",
      ),
  );
  assert.equal(programs[0].buffers[0].length, 5 * 2 ** 30);
  assert.deepEqual(programs[0].commands[4].arguments, [
    `${2 ** 32}`,
    { buffer: "weights", offset: 2 ** 32, length: 2 ** 30 },
  ]);
});
