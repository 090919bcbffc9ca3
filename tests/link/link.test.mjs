// Libraries and linking: what is resolved to what, what is kept, and what is refused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createCompiler } from "loomc";
import { readText } from "../support/files.mjs";
import { TARGETS, compiler, run } from "../support/run.mjs";
import { adder, caller, declared, filler, named, placesOf } from "./sources.mjs";

const target = "vm:core";

async function main(source, options) {
  const { results } = await run(source, "main", { x: 1 }, { target, entry: "main", ...options });
  return results[0];
}

async function link(inputs, options) {
  const { ok, diagnostics, text } = await compiler.link(inputs, options);
  assert.ok(ok, diagnostics.map(({ rendered }) => rendered).join(""));
  assert.equal((await compiler.format(text)).text, text);
  return text;
}

/** Each top-level op up to the name of its symbol. */
const heads = (text) => text.match(/^\w\S* (?:\S+ )*?@[\w.]+/gm);

const faults = async (source, ...libraries) =>
  placesOf(await compiler.check(source, { filename: "in.loom", libraries: named(...libraries) }));

test("private symbols of one name stay apart, under the same names on every run", async () => {
  const own = (name, amount) => adder("@step", amount) + adder(`public @${name}`, 0, "step");
  const libraries = [
    declared("g") + adder("@step", 10, "g") + adder("public @f", 0, "step"),
    own("g", 100),
    own("unused", 7),
  ];
  const source = declared("f") + adder("@step", 1000, "f") + adder("public @main", 0, "step");
  for (const each of TARGETS) assert.equal(await main(source, { libraries, target: each }), 1111);
  const text = await link(source, { libraries });
  assert.deepEqual(heads(text), [
    "func.def @step",
    "func.def public @main",
    "func.def @step.1",
    "func.def @f",
    "func.def @step.2",
    "func.def @g",
  ]);
  assert.equal(await main(text), 1111);
  const other = await createCompiler({ workers: 0 });
  assert.equal((await other.link(source, { libraries })).text, text);
  await other.dispose();
});

test("an input's definition comes first, even a private one, and one reached twice is there once", async () => {
  const libraries = [declared("g") + adder("public @f", 10, "g"), adder("public @g", 100)];
  assert.equal(await main(caller("f") + adder("@g", 5), { libraries }), 16);
  const both = declared("f") + declared("g") + adder("@h", 0, "g") + adder("public @main", 0, "f");
  assert.equal(
    (await link(both, { libraries, roots: ["main", "@h"] })).match(/@g\(%x: /g).length,
    1,
  );
});

test("linkonce definitions are one, and yield to a plain one", async () => {
  const weak = (amount) => adder("public linkonce @f", amount);
  assert.equal(await main(caller("f"), { libraries: [weak(1), weak(2)] }), 2);
  assert.equal(await main(caller("f"), { libraries: [weak(1), adder("public @f", 3)] }), 4);
});

test("a merge keeps the inputs in order, and takes nothing from libraries", async () => {
  const inputs = [declared("g") + caller("f"), adder("@unused", 1) + adder("@f", 2)];
  const text = await link(inputs, { mode: "merge", libraries: [adder("public @g", 3)] });
  assert.deepEqual(heads(text), [
    "func.decl @g",
    "func.def public @main",
    "func.def @unused",
    "func.def @f",
  ]);
  assert.equal(await main(text), 3);
});

test("roots, retain and checks say what a link keeps", async () => {
  const check = (name) => `check.case @${name} {\n  check.return\n}\n`;
  const source = adder("public @a", 1) + adder("@b", 2) + adder("retain @c", 3) + check("mine");
  const library = adder("public @d", 4) + adder("retain @e", 5) + filler("k", 6) + check("theirs");
  const kept = async (options) =>
    heads(await link(source, { libraries: [library], ...options }))
      .map((head) => head.replace(/^\S+ /, ""))
      .join();
  assert.equal(await kept({}), "public @a,retain @c,@mine");
  assert.equal(await kept({ stripChecks: true }), "public @a,retain @c");
  assert.equal(await kept({ includeChecks: true }), "retain @c,@mine");
  assert.equal(await kept({ roots: ["b", "d"] }), "@b,retain @c,public @d");
  assert.equal(await kept({ libraries: [], rootLibraries: [library] }), "retain @c,public @d,@k");
  assert.equal(await kept({ mode: "merge", stripChecks: true }), "public @a,@b,retain @c");
});

test("an input's declaration says how a library's definition is seen", async () => {
  const libraries = [adder('public export("theirs") @f', 1)];
  const seen = async (head) =>
    heads(await link(`func.decl ${head}(%x: i32) -> (i32)`, { libraries, roots: "f" }))[0];
  assert.equal(await seen("@f"), "func.def @f");
  assert.equal(
    await seen('public pure export("ours") @f'),
    'func.def public pure export("ours") @f',
  );
});

test("a partial link can be linked again", async () => {
  const first = declared("g") + adder("public @f", 10, "g");
  const partial = await link(caller("f"), { libraries: [first], allowUnresolved: true });
  assert.equal(await main(partial, { libraries: [adder("public @g", 100)] }), 111);
});

test("a library's kernel is an entry, by name or by declaration", async () => {
  const libraries = [filler("a", 5) + filler("b", 6)];
  const values = { n: 3, out: new Int32Array(4) };
  const options = { target: "wasm:simd128", libraries, workload: { n: 3 } };
  const byName = await run("", "b", { out: values.out }, { ...options, entry: "b" });
  assert.deepEqual([...byName.out], [6, 6, 6, 0]);
  const { artifact } = await compiler.compile("kernel.decl @a(%m: index) launch(%o: buffer)", {
    libraries,
  });
  assert.deepEqual(
    artifact.reflection.entries.map(({ name }) => name),
    ["a"],
  );
});

test("a library's function is no entry by default", async () => {
  const source = declared("f") + adder("@own", 0, "f");
  const { artifact } = await compiler.compile(source, { libraries: [adder("public @f", 1)] });
  assert.deepEqual(
    artifact.reflection.entries.map(({ name }) => name),
    ["own"],
  );
});

test("aliases and named extents mean in a library what they do in its file", async () => {
  const sized = (op, name) => `${op} @f(%v: view<[%${name}]xi8, #q>, %${name}: index)`;
  const library = `#q = #ggml.q8_0\n${sized("func.def public", "n")} {\n  func.return\n}\n`;
  const source = (encoding) => `#q = ${encoding}\n${sized("func.decl", "m")} where [ge(%m, 4)]\n`;
  assert.match(
    await link(source("#ggml.q8_0"), { libraries: [library], roots: "f" }),
    /@f\(%v: view<\[%n\]xi8, #ggml.q8_0>, %n: index\) where \[ge\(%n, 4\)\]/,
  );
  assert.deepEqual(await faults(source("#ggml.q4_0"), library), [
    "LINK/MISMATCH in.loom:2 a.loom:2",
  ]);
});

test("an initializer comes with its global", async () => {
  const library = `global.constant @g : i32
func.def initializer @set() {
  %v = scalar.constant 41 : i32
  global.store %v, @g : i32
  func.return
}
func.def public @f(%x: i32) -> (i32) {
  %v = global.load @g : i32
  func.return %v : i32
}
${adder("public @other", 1)}`;
  assert.match(await link(caller("f"), { libraries: [library] }), /initializer @set/);
  assert.doesNotMatch(await link(caller("other"), { libraries: [library] }), /@set/);
});

test("config is global: predicates add up, a def satisfies a decl, and a binding settles two", async () => {
  const reader = (config) => `${config}
func.def public @f(%x: i32) -> (i32) {
  %n = config.get @n : i32
  func.return %n : i32
}`;
  const wanting = reader("config.decl @n : %v: i32 where [ge(%v, 2)]");
  const source = (config) => `${config}\n${caller("f")}`;
  const def = (value) => `config.def @n = ${value} : i32`;
  const bounded = source("config.decl @n : %v: i32 where [le(%v, 5)]");
  assert.equal(await main(source(def(3)), { libraries: [wanting] }), 3);
  assert.equal(await main(source(""), { libraries: [wanting, def(4), def(4) + "\n"] }), 4);
  assert.equal(await main(bounded, { libraries: [wanting], config: { n: 5 } }), 5);
  assert.equal(await main(source(def(3)), { libraries: [reader(def(4))], config: { n: 9 } }), 9);
  for (const [n, place] of [
    [1, "a.loom:1"],
    [6, "in.loom:1"],
  ]) {
    const options = { filename: "in.loom", libraries: named(wanting), config: { n } };
    assert.deepEqual(placesOf(await compiler.check(bounded, options)), [
      `CONFIG/PREDICATE ${place}`,
    ]);
  }
  assert.deepEqual(await faults(source(def(1)), wanting), ["CONFIG/PREDICATE a.loom:1 in.loom:1"]);
  assert.deepEqual(await faults(source(def(3)), reader(def(4))), [
    "LINK/MISMATCH a.loom:1 in.loom:1",
  ]);
  assert.deepEqual(await faults(source("config.decl @n : f32"), wanting), [
    "LINK/MISMATCH a.loom:1 in.loom:1",
  ]);
  const strict = await compiler.link(source(""), {
    libraries: named(wanting),
    requireConfig: true,
  });
  assert.deepEqual(placesOf(strict), ["CONFIG/UNBOUND a.loom:1"]);
});

test("a target is written out as a record, and an input's record fills a library's slot", async () => {
  const slotted = `target.decl @t\n${filler("k", 1).replace("@k", "target(@t) @k")}`;
  const text = await link([slotted, filler("plain", 2)], { target: "wasm:simd128" });
  assert.match(text, /^wasm.target<simd128> @t$/m);
  assert.match(text, /target\(@wasm.simd128\) @plain/);
  assert.equal((await compiler.compile(text, { target })).diagnostics[0].code, "TARGET/MISMATCH");
  const options = { libraries: [slotted], roots: "k" };
  assert.match(await link("amdgpu.target<gfx1100> @t", options), /^amdgpu.target<gfx1100> @t$/m);
  const foreign = await compiler.link("amdgpu.target<gfx1100> @t", { ...options, target });
  assert.equal(foreign.diagnostics[0].code, "TARGET/MISMATCH");
});

test("faults point at both places", async () => {
  const f = adder("public @f", 1);
  const mismatch = ["LINK/MISMATCH in.loom:1 a.loom:1"];
  assert.deepEqual(await faults(caller("f"), ""), ["LINK/UNRESOLVED in.loom:1 in.loom:3"]);
  assert.deepEqual(await faults(caller("f"), `// kept\n${adder("@f", 1)}`), [
    "LINK/UNRESOLVED in.loom:1 in.loom:3 a.loom:2",
  ]);
  assert.deepEqual(await faults(caller("f"), f, `\n${f}`), ["LINK/DUPLICATE b.loom:2 a.loom:1"]);
  assert.deepEqual(await faults(caller("f"), f.replaceAll("i32", "i64")), mismatch);
  assert.deepEqual(await faults(caller("f"), "config.def @f = 1 : i32"), mismatch);
  assert.deepEqual(await faults("kernel.decl @f() launch(%x: i32)", f), mismatch);
  assert.deepEqual(await faults("kernel.decl @f() launch(%x: buffer)", filler("f", 1)), mismatch);
  assert.deepEqual(
    await faults(declared("f").replace("@", "hot @"), adder("public cold @f", 1)),
    mismatch,
  );
  assert.deepEqual(await faults("func.decl @f(%x: i32) -> (%x as i32)", f), mismatch);
  assert.deepEqual(placesOf(await compiler.link(named(f, f + "\n"))), [
    "LINK/DUPLICATE b.loom:1 a.loom:1",
  ]);
  assert.deepEqual(
    placesOf(await compiler.link(named(caller("f"), adder("@f", 1), adder("@f", 2)))),
    ["LINK/DUPLICATE c.loom:1 b.loom:1"],
  );
  assert.deepEqual(placesOf(await compiler.link(f, { roots: "g" })), ["LINK/UNRESOLVED"]);
  assert.deepEqual(await faults(f, f, adder("public @g", 1, "h")), ["NAME/UNDEFINED b.loom:2"]);
});

test("a fault that shows only in a compile quotes the library's own line", async () => {
  const library = `\uFEFF${adder("public @g", 1)}${adder("public @f", 1, "f")}`.replaceAll(
    "\n",
    "\r\n",
  );
  const { diagnostics } = await compiler.compile(caller("f"), { libraries: named(library) });
  assert.match(diagnostics[0].rendered, /^a.loom:8:3: error: .*\n +%y = func.call @f\(%x\)/);
});

test("a report tells a library's lines from the source's", async () => {
  const options = {
    entry: "saxpy",
    libraries: named(readText("examples/saxpy.loom")),
    report: true,
  };
  const { report } = await compiler.compile("", options);
  assert.deepEqual(new Set(report.decisions.map(({ file }) => file)), new Set(["a.loom"]));
});

test("WGSL is no library, and needs none", async () => {
  const source = "@compute @workgroup_size(1) fn main() {}";
  const { diagnostics } = await compiler.createLibrary({ source, filename: "a.wgsl" });
  assert.equal(diagnostics[0].code, "UNSUPPORTED/LINK");
  const compile = (libraries) => compiler.compile(source, { filename: "a.wgsl", libraries });
  assert.deepEqual((await compile([filler("main", 1)])).artifact, (await compile([])).artifact);
});

test("a library is saved as an image, which is refused once it is damaged", async () => {
  const { library } = await compiler.createLibrary([
    adder("public @f", 1, "g") + declared("g"),
    adder("public @g", 10),
  ]);
  const image = library.save();
  assert.equal(await main(caller("f"), { libraries: [library] }), 12);
  assert.equal(await main(caller("f"), { libraries: [image] }), 12);
  const damaged = [4, 8, 12, 40, image.length - 1].map((at) => image.with(at, image[at] ^ 1));
  for (const source of [...damaged, image.slice(0, -1), image.slice(0, 9)]) {
    const { diagnostics } = await compiler.createLibrary({ source, filename: "saved" });
    assert.equal(diagnostics[0].code, "LINK/IMAGE");
    assert.match(diagnostics[0].rendered, /saved/);
  }
});

test("a worker gets a library once, and many libraries in turn keep their own symbols", async () => {
  const { Worker } = await import("node:worker_threads");
  const images = [];
  const { postMessage } = Worker.prototype;
  const own = await createCompiler({ workers: 1, cacheBytes: 0 });
  const made = [];
  for (let i = 0; i < 12; i++)
    made.push((await own.createLibrary(adder("public @f", 70 + i))).library);
  Worker.prototype.postMessage = function (message, ...rest) {
    images.push(...(message.values?.[1]?.images.values() ?? []));
    return postMessage.call(this, message, ...rest);
  };
  try {
    for (let round = 0; round < 2; round++) {
      for (const [i, library] of made.entries()) {
        const { artifact } = await own.compile(caller("f"), { target, libraries: [library] });
        assert.match(new TextDecoder().decode(artifact.code), new RegExp(`constant ${70 + i} `));
      }
    }
  } finally {
    Worker.prototype.postMessage = postMessage;
    await own.dispose();
  }
  assert.equal(images.length, made.length);
  assert.ok(images.every(({ buffer }) => buffer instanceof SharedArrayBuffer));
});

test("wrong options are refused", async () => {
  for (const [call, cause] of [
    [() => compiler.compile("", { libraries: [1] }), /library 1 must be a string or bytes/],
    [() => compiler.link("", { mode: "all" }), /mode must be/],
    [() => compiler.link("", { mode: "merge", roots: "f" }), /a merge takes no roots/],
    [() => compiler.link(Uint8Array.of(0x89)), /each input must be text/],
    [() => compiler.link([]), /at least one/],
    [() => compiler.link("", { root: "f" }), /unknown option "root"/],
  ])
    await assert.rejects(call, cause);
});
