// Whatever things are called, each target's code is valid, and runs by the names of the source.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { readText } from "../support/files.mjs";
import { GPU_VARIANTS } from "../support/gpu-variants.mjs";
import { requestDevice } from "../support/gpu.mjs";
import { compile, compiler, runtimeFor } from "../support/run.mjs";
import { cc, clang, compileObject, compilePtx, execute, newFile } from "../targets/llvm/clang.mjs";
import { BUFFERS, ENTRIES, LAUNCH_ONE, entrySource, valueSource } from "./kernels.mjs";
import { quote, shaderSource, variableSource } from "./kernels.mjs";
import { IDENTIFIERS, STRINGS, WGSL_NAMES } from "./tables.mjs";

const TARGETS = [
  ...["vm:core", "wasm:simd128", "wgsl:webgpu"],
  ...["spirv:webgpu", "spirv:vulkan1.3+bda", "llvm:host"],
];
const filename = STRINGS.slice(0, -1).join("");
const textOf = ({ code }) => new TextDecoder().decode(code);

for (const target of TARGETS) {
  const runtime = await runtimeFor(target);
  const load = async (source, options) =>
    runtime.load(await compile(source, { target, filename, ...options }));
  const read = async (buffer) => [...(await buffer.read(Int32Array))];

  describe(target, () => {
    test("entries, their messages and their file", async () => {
      const program = await load(entrySource);
      const out = runtime.createBuffer(4);
      for (const [position, { name, message }] of ENTRIES.entries()) {
        await program.launch(name, { n: 1000, out });
        assert.deepEqual(await read(out), [1000 + position], name);
        const error = await program.launch(name, { n: 13, out }).catch((error) => error);
        assert.equal(error.code, "KERNEL/ASSERTION");
        assert.ok(
          error.message.startsWith(`${filename}:`) && error.message.endsWith(message),
          name,
        );
      }
    });

    test("arguments, locals and buffers", async () => {
      const program = await load(valueSource);
      const out = runtime.createBuffer(4 * IDENTIFIERS.length);
      const values = Object.fromEntries(IDENTIFIERS.map((name, i) => [name, i]));
      const { grid } = await program.launch("arguments", { ...values, out });
      assert.deepEqual(grid, [IDENTIFIERS.indexOf("__proto__"), 1, 1]);
      assert.deepEqual(await read(out), [...IDENTIFIERS.keys()]);
      const workload = { ["__proto__"]: 2 };
      const given = await program.launch("arguments", { ...values, out }, { workload });
      assert.deepEqual(given.grid, [2, 1, 1]);

      await program.launch("locals", { x: 5, out });
      assert.deepEqual(
        await read(out),
        IDENTIFIERS.map((_, i) => (5 + i) ** 2),
      );

      const buffers = BUFFERS.map((name) => [name, runtime.createBuffer(4)]);
      await program.launch("buffers", Object.fromEntries(buffers));
      const stored = await Promise.all(buffers.map(([, buffer]) => read(buffer)));
      assert.deepEqual(stored.flat(), [...BUFFERS.keys()]);
    });

    test("the names of a shader", async () => {
      const program = await load(shaderSource, { language: "wgsl" });
      const sizes = runtime.createBuffer(Int32Array.from(WGSL_NAMES.keys()));
      const out = runtime.createBuffer(4 * WGSL_NAMES.length);
      for (const name of WGSL_NAMES)
        await program.launch(name, { sizes, out }, { grid: [1, 1, 1] });
      assert.deepEqual(
        await read(out),
        WGSL_NAMES.map((_, i) => (i + 1) ** 2),
      );
    });

    test("the names of a shader's variables and overrides", async () => {
      const config = Object.fromEntries(WGSL_NAMES.slice(8).map((name, i) => [name, 1 << i]));
      const program = await load(variableSource, { language: "wgsl", config });
      const buffers = WGSL_NAMES.slice(0, 8).map((name) => [name, runtime.createBuffer(4)]);
      await program.launch("add", Object.fromEntries(buffers), { grid: [1, 1, 1] });
      const all = 2 ** (WGSL_NAMES.length - 8) - 1;
      for (const [i, [, buffer]] of buffers.entries())
        assert.deepEqual(await read(buffer), [(0x01010101 << i) & all]);
    });
  });
}

test("an entry may have the name of any word in our WGSL", async () => {
  const device = await requestDevice({ features: ["shader-f16", "subgroups"] });
  const source = readText("tests/targets/wgsl/text.loom");
  const options = GPU_VARIANTS["wgsl-device"];
  const plain = await compile(source, options);
  const emitter = ["expression", "statement", "control", "module"].map((file) =>
    readText(`targets/wgsl/${file}.c`).match(/"[^\n]*"/g),
  );
  const names = new Set([...IDENTIFIERS, ...`${textOf(plain)} ${emitter}`.match(/\w+/g)]);
  for (const { name } of plain.reflection.entries) names.delete(name);
  const empty = (name, i) =>
    `kernel.def export("${name}") @empty${i}() ${LAUNCH_ONE} launch() { kernel.return }\n`;
  const code = textOf(await compile([...names].map(empty).join("") + source, options));
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  assert.deepEqual(
    messages.map(({ message }) => message),
    [],
  );
  device.destroy();
});

test("clang makes PTX of them", async () => {
  const artifact = await compile(entrySource + valueSource, { target: "llvm:nvptx", filename });
  const symbols = [...compilePtx(artifact.code).matchAll(/\.entry (.*)\(/g)].map(
    ([, name]) => name,
  );
  for (const symbol of symbols) assert.match(symbol, /^[a-z]\w*$/);
  for (const { native } of artifact.reflection.entries) assert.ok(symbols.includes(native.symbol));
});

test("an import keeps the name of a C function, and any other is refused", async () => {
  const calling = (names) => `
    ${names.map((name, i) => `func.decl import("host", ${quote(name)}) @f${i}(%x: i32)`).join("\n")}
    func.def public @all(%x: i32) {
      ${names.map((_, i) => `func.call @f${i}(%x) : (i32)`).join("\n")}
      func.return
    }`;
  const target = "llvm:host";
  const names = IDENTIFIERS.filter((name) => /^(?!loom_)[a-z_]\w*$/i.test(name));
  const object = compileObject((await compile(calling(names), { target })).code, ["-O0"]);
  const symbols = readFileSync(object, "latin1");
  for (const name of names) assert.ok(symbols.includes(`${name}\0`), name);
  for (const name of [...STRINGS.slice(0, -1), "llvm.trap", "loom_entry_all", "0"]) {
    const { diagnostics } = await compiler.compile(calling([name]), { target });
    assert.equal(diagnostics[0].code, "UNSUPPORTED/IMPORT", name);
  }
});

test("the header is C and C++, and gives each message byte for byte", async () => {
  const options = { target: "llvm:host", filename };
  const { code, header, reflection } = await compile(entrySource + valueSource, options);
  const strict = ["-Wall", "-Wextra", "-Werror", "-Wno-unused", "-trigraphs"];
  execute([clang, "-fsyntax-only", ...strict, "-xc++", "-"], header);
  const calls = reflection.entries.slice(0, ENTRIES.length).map(({ native }) => {
    const run = native.symbol.replace("loom_entry", "loom_run");
    return `printf("%s%c", ${run}(13, &out, 4), 0);`;
  });
  const main = newFile(".c", `${header} int main(void) { int out; ${calls.join("\n")} }`);
  const program = newFile("");
  execute([cc, ...strict, main, compileObject(code, ["-O0"]), "-o", program]);
  const messages = execute([program]).toString().split("\0");
  for (const [i, { message }] of ENTRIES.entries())
    assert.ok(messages[i].startsWith(`${filename}:`) && messages[i].endsWith(`: ${message}`));
});
