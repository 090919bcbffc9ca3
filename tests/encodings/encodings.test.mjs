// Files give the same output, and the same places in diagnostics, however an editor has saved them.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import loomcPlugin from "loomc/esbuild";
import { loomcIn } from "../support/cli.mjs";
import { readText, temporaryFolder } from "../support/files.mjs";
import { compiler } from "../support/run.mjs";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const utf16 = (text) => Buffer.from(text, "utf16le");

/** One tab for each space of indentation, so that the columns stay. */
const FORMS = {
  "a byte order mark in a string": (text) => `\ufeff${text}`,
  "a byte order mark": (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(crlf(text)),
  "lone CR": (text) => text.replaceAll("\n", "\r"),
  tabs: (text) => text.replace(/^ +/gm, (spaces) => "\t".repeat(spaces.length)),
  "no final newline": (text) => text.trimEnd(),
  "UTF-16 LE with a mark, and CRLF": (text) => utf16(`\ufeff${crlf(text)}`),
  "UTF-16 BE with a mark": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16 LE": (text) => utf16(text),
  "UTF-16 BE, and CRLF": (text) => utf16(crlf(text)).swap16(),
};

const FILES = {
  "größe.loom": `// Größe × 😀\n${readText("tests/compiler/inputs/scale.loom")}// Ende\n`,
  "π.wgsl": `// π 😀
override größe = 1;
@group(0) @binding(0) var<storage, read_write> 数: array<i32>;
@compute @workgroup_size(1) fn 𝐟() {
  数[0] = größe; // Ende
}
`,
  "programs.loom": readText("tests/command/inputs/programs.loom"),
  "kernels.loom": readText("tests/command/inputs/kernels.loom"),
  "config.json": `{\n  // × 😀\n  "scale": { "factor": 3 },\n  "größe": 5\n}\n`,
  "profile.json": readText("tests/profile/inputs/saved-v1.json"),
  "vulkaninfo.json": readText("tests/profile/inputs/lavapipe.json"),
  "faulty.loom": `// 😀\nfunc.def export("😀é") @f(%x: i32) ? {\n  func.return\n}\n`,
  "faulty.wgsl": `// 😀\nfn f() {\n  let 𝐱 = 1; 𝐱 = nothing;\n}\n`,
  "faulty.json": `{\n  "😀": 1,\n  "é" 2\n}\n`,
};

const savedAs = (form) =>
  Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, form(text)]));

async function outputsOf(files) {
  const configJson = files["config.json"];
  const [source, shader] = [files["größe.loom"], files["π.wgsl"]];
  const libraries = [{ source: files["kernels.loom"], filename: "kernels.loom" }];
  const onDevice = { configJson, target: "spirv:webgpu", profile: files["profile.json"] };
  const results = await Promise.all([
    compiler.compile(source, onDevice),
    compiler.compile(shader, { ...onDevice, language: "wgsl" }),
    compiler.describe(shader, { language: "wgsl" }),
    compiler.format(source),
    compiler.lower(source, { configJson }),
    compiler.link([files["programs.loom"]], { libraries }),
    compiler.buildCommands(files["programs.loom"], { libraries, target: "vm:core" }),
    compiler.importProfile(files["vulkaninfo.json"]).then(({ ok, profile }) => ({ ok, profile })),
  ]);
  for (const { ok, diagnostics } of results) assert.ok(ok, diagnostics?.[0]?.rendered);
  return results;
}

async function placesOf(files) {
  const results = await Promise.all([
    compiler.check(files["faulty.loom"]),
    compiler.check(files["faulty.wgsl"], { language: "wgsl" }),
    compiler.check(FILES["größe.loom"], { configJson: files["faulty.json"] }),
    compiler.importProfile(files["faulty.json"]),
    compiler.check(FILES["größe.loom"], { libraries: [files["faulty.loom"]] }),
  ]);
  return results.map(({ diagnostics: [{ line, column }] }) => `${line}:${column}`);
}

const expected = await outputsOf(FILES);

for (const [name, form] of Object.entries(FORMS)) {
  test(`the compiler reads ${name}`, async () => {
    assert.deepEqual(await outputsOf(savedAs(form)), expected);
    assert.deepEqual(await placesOf(savedAs(form)), ["2:35", "3:14", "3:7", "3:7", "2:35"]);
  });
}

function folderOf(files) {
  const folder = temporaryFolder();
  for (const [name, data] of Object.entries(files)) writeFileSync(join(folder, name), data);
  return folder;
}

test("the plugin reads them all", async () => {
  async function bundle(files) {
    const absWorkingDir = folderOf(files);
    const plugins = [loomcPlugin({ wgsl: true, configJson: files["config.json"] })];
    const run = (name) =>
      build({ absWorkingDir, entryPoints: [name], plugins, write: false, logLevel: "silent" });
    const { errors } = await run("faulty.wgsl").catch((error) => error);
    const { line, column, lineText } = errors[0].location;
    const outputs = [await run("größe.loom"), await run("π.wgsl")];
    return [
      line,
      column,
      lineText.trim(),
      ...outputs.map(({ outputFiles }) => outputFiles[0].text),
    ];
  }
  const clean = await bundle(FILES);
  // esbuild counts bytes from 0.
  assert.deepEqual(clean.slice(0, 3), [3, 16, "let 𝐱 = 1; 𝐱 = nothing;"]);
  for (const [name, form] of Object.entries(FORMS))
    assert.deepEqual(await bundle(savedAs(form)), clean, name);
});

const CONFIGURED = "größe.loom --config-file config.json";
const COMMANDS = [
  [1, "check faulty.loom faulty.wgsl"],
  [0, `compile ${CONFIGURED} --target wgsl:webgpu --profile profile.json -o out`],
  [0, "compile π.wgsl --target llvm:host --runtime ext --runtime-module runtime.ll -o out.ll"],
  [0, "product programs.loom --library kernels.loom --target vm:core"],
  [0, `lower ${CONFIGURED} --target wasm:simd128`],
  [0, `test ${CONFIGURED} --target vm:core`],
  [0, "link programs.loom --library kernels.loom"],
  [0, "format größe.loom"],
  [0, "types π.wgsl"],
  [0, "profile vulkaninfo.json"],
];

test("each command reads UTF-16 with CRLF", async () => {
  const options = { language: "wgsl", target: "llvm:host", llvmRuntime: "ext" };
  const { runtime } = (await compiler.compile(FILES["π.wgsl"], options)).artifact;
  const outcomes = [(text) => text, FORMS["UTF-16 LE with a mark, and CRLF"]].map((form) => {
    const files = { ...savedAs(form), "runtime.ll": form(runtime) };
    const folder = folderOf(files);
    const printed = COMMANDS.map(([status, line]) => loomcIn(folder)(status, line).output);
    const written = readdirSync(folder).filter((name) => !(name in files));
    assert.equal(written.length, 6);
    return [printed, written.map((name) => readFileSync(join(folder, name), "utf8"))];
  });
  assert.deepEqual(outcomes[1], outcomes[0]);
});
