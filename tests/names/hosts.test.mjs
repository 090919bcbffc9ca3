// Users' names and strings in JavaScript: as keys, in generated modules, and on a terminal.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stringifyProduct } from "loomc";
import loomc from "loomc/rollup";
import { packageCommand } from "../../scripts/toolchain.mjs";
import { build } from "../command/support.mjs";
import { loomcIn } from "../support/cli.mjs";
import { root, temporaryFolder } from "../support/files.mjs";
import { compile, compiler, runtimeFor } from "../support/run.mjs";
import { BUFFERS, ENTRIES, LAUNCH_ONE, quote } from "./kernels.mjs";
import { configSource, entrySource, shaderSource, valueSource } from "./kernels.mjs";
import { IDENTIFIERS, STRINGS, WGSL_NAMES } from "./tables.mjs";

const target = "wasm:simd128";
const runtime = await runtimeFor(target);
const read = async (buffer) => [...(await buffer.read(Int32Array))];
const positions = Object.fromEntries(IDENTIFIERS.map((name, i) => [name, i]));
const CONTROL = /[^\P{Cc}\t\n]/u;

test("config has any names, as an object or as JSON", async () => {
  for (const options of [{ config: positions }, { configJson: quote(positions) }]) {
    const program = await runtime.load(await compile(configSource, { target, ...options }));
    const out = runtime.createBuffer(4 * IDENTIFIERS.length);
    await program.launch("the.configs", { out });
    assert.deepEqual(await read(out), [...IDENTIFIERS.keys()]);
  }
});

test("an entry that takes the name of another's launch function is refused", async () => {
  const kernel = (head) => `kernel.def ${head}() ${LAUNCH_ONE} launch() { kernel.return }\n`;
  for (const heads of [
    ["@k", "@k.grid"],
    ["@k", 'export("k.grid") @other'],
    ['export("a") @k', 'export("b") @k.grid'],
  ]) {
    const { diagnostics } = await compiler.compile(heads.map(kernel).join(""), { target });
    assert.deepEqual(
      diagnostics.map(({ code }) => code),
      ["NAME/DUPLICATE_EXPORT"],
    );
  }
});

test("a function is called as one, beside a kernel named like its counts", async () => {
  const source = `kernel.def @f.counts() ${LAUNCH_ONE} launch() { kernel.return }
    func.def public @f() { func.return }`;
  const artifacts = [await compile(source, { target, entry: ["f.counts", "f"] })];
  assert.deepEqual(await (await runtime.load({ name: "f", artifacts }))(), []);
});

test("a command program's bindings, parameters, kernels and file", async () => {
  const keys = [...STRINGS, "__proto__", "constructor"];
  const view = "view<1xi32>";
  const source = `
    kernel.def export(${quote(STRINGS.join(""))}) @add() ${LAUNCH_ONE}
    launch(%constructor: ${view}, %__proto__: ${view}) {
      %i = index.constant 0 : index
      %a = view.load %constructor[%i] : ${view} -> i32
      %b = view.load %__proto__[%i] : ${view} -> i32
      %sum = scalar.addi %a, %b : i32
      view.store %sum, %__proto__[%i] : i32, ${view}
      kernel.return
    }
    command.def public @constructor() launch(%toString: buffer, %__proto__: ${view}) {
      ${keys
        .map((key) => quote(key.replace(/[{}]/g, "")))
        .map(
          (key, i) => `%p${i} = command.parameter %toString, ${key} : ${view}
          kernel.launch @add(%p${i}, %__proto__) : (${view}, ${view})`,
        )
        .join("\n")}
      command.return
    }`;
  const product = JSON.parse(
    stringifyProduct(await build(source, { target, filename: keys.join() })),
  );
  const given = keys.map((key, i) => [key.replace(/[{}]/g, ""), Int32Array.of(i)]);
  const commands = await runtime.loadCommands(product, { parameters: Object.fromEntries(given) });
  const sum = runtime.createBuffer(4);
  await commands.run({ ["__proto__"]: sum });
  assert.deepEqual(await read(sum), [(keys.length * (keys.length - 1)) / 2]);
  // What every object inherits is neither a parameter's data nor its buffer.
  await assert.rejects(runtime.loadCommands(product, { buffers: {} }), { code: "ARGUMENT/TYPE" });
});

const folder = temporaryFolder();

/** The module that the plugin makes of a new file, as no bundler has yet rewritten it. */
async function generate(name, source) {
  const path = join(folder, name);
  writeFileSync(path, source);
  const { load } = loomc({ targets: [target, "vm:core"], wgsl: true });
  const context = { addWatchFile() {}, error: ({ frame }) => assert.fail(frame) };
  const { code } = await (load.handler ?? load).call(context, path);
  assert.doesNotMatch(code, /<\/script|<!--|[\u2028\u2029]/);
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

test("a generated module exports every name, and its declarations agree", async () => {
  const kernels = await generate("it's ${a} #1.loom", entrySource + valueSource);
  const out = runtime.createBuffer(4 * IDENTIFIERS.length);
  for (const { name } of ENTRIES) assert.equal(kernels[name].name, name);
  const locals = await runtime.load(kernels.locals);
  await locals({ x: 3, out });
  assert.equal((await read(out))[1], 16);
  const shader = await generate("names.wgsl", shaderSource);
  assert.deepEqual(Object.keys(shader.Sizes.members), WGSL_NAMES);

  const entries = ENTRIES.map(({ name }) => `kernels[${quote(name)}]`);
  const use = `
    import type { Buffer, Runtime } from "loomc/runtime";
    import * as kernels from "./it's \${a} #1.loom";
    import * as shader from "./names.wgsl";
    declare const [runtime, out]: [Runtime, Buffer];
    ${entries.map((entry) => `(await runtime.load(${entry}))({ n: 1, out });`).join("\n")}
    (await runtime.load(kernels.arguments))({ ...${quote(positions)}, out });
    (await runtime.load(kernels.buffers))({ ${BUFFERS.map((name) => `[${quote(name)}]: out`)} });
    ${WGSL_NAMES.map((name, i) => `shader.Sizes.members[${quote(name)}].offset satisfies ${4 * i};`).join("\n")}
    // @ts-expect-error: an argument is missing
    (await runtime.load(kernels.__proto__))({ out });`;
  writeFileSync(join(folder, "use.mts"), use);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/loomc"), "junction");
  const options =
    "--noEmit --strict --skipDefaultLibCheck --target es2022 --module preserve use.mts";
  const [command, ...words] = packageCommand("typescript/bin/tsc", ...options.split(" "));
  const { status, stdout } = spawnSync(command, words, { cwd: folder, encoding: "utf8" });
  assert.deepEqual([stdout, status], ["", 0]);
});

test("no text of a user's acts on a terminal, or starts a line of a diagnostic", async () => {
  const all = STRINGS.slice(0, -1).join("");
  const twice = ["@a", "@b"].map(
    (name) => `func.def export(${quote(all)}) ${name}() { func.return }`,
  );
  for (const [source, options, lines] of [
    [twice.join("\n"), { filename: all }, 6],
    ["\x1B[2J \x7F \u009B2J", {}, 3],
    ["func.def public @f(%x: f64) { func.return }", { profile: { identifier: all } }, 3],
    [twice[0], { entry: all }, 1],
  ]) {
    const { diagnostics } = await compiler.compile(source, {
      target: "spirv:vulkan1.3+bda",
      ...options,
    });
    assert.doesNotMatch(diagnostics[0].rendered, CONTROL);
    assert.equal(diagnostics[0].rendered.match(/\n/g).length, lines);
  }

  const failing = `kernel.def @k() ${LAUNCH_ONE} launch() {
    %no = scalar.constant false : i1
    kernel.assert %no ${quote(`${all}\0`)} : i1
    kernel.return
  }
  check.case public @fails {
    kernel.launch @k() : ()
    check.return
  }`;
  writeFileSync(join(folder, "failing.loom"), failing);
  const { stdout, stderr } = loomcIn(folder)(1, "test failing.loom \x1B[2J.loom");
  assert.match(stdout, /größe/);
  assert.doesNotMatch(stdout + stderr, CONTROL);
});
