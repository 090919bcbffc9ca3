// The `loomc` command, run as a user runs it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { createRuntime } from "loomc/runtime";
import { useLavapipe } from "../../scripts/toolchain.mjs";
import { loomcIn, manifest } from "../support/cli.mjs";
import { readText, root, temporaryFolder } from "../support/files.mjs";

const scale = readText("tests/compiler/inputs/scale.loom");

/** A new folder with scale.loom and faulty.loom, and the means to run the command there. */
function workplace() {
  const cwd = temporaryFolder();
  for (const name of ["scale.loom", "faulty.loom"])
    copyFileSync(join(root, "tests/compiler/inputs", name), join(cwd, name));
  return {
    path: (name) => join(cwd, name),
    list: () => readdirSync(cwd).sort(),
    loomc: loomcIn(cwd),
  };
}

test("--help and --version", () => {
  const { loomc } = workplace();
  assert.match(loomc(0, "compile --help").stdout, /loomc compile FILE --target T -o OUT/);
  assert.equal(loomc(0, "--version").stdout, `loomc ${manifest.version}\n`);
});

test("wrong usage gives status 2 and the cause", () => {
  const { loomc, list } = workplace();
  for (const [line, cause] of [
    ["", "no command"],
    ["build scale.loom", 'unknown command "build"'],
    ["check", "check needs a file"],
    ["check - --config-file -", "standard input can be read only once"],
    ["compile - --target llvm:host --runtime-module - -o out", "can be read only once"],
    ["check scale.loom --fast", "unknown option --fast"],
    ["check scale.loom --retarget", "check does not take --retarget"],
    ["check scale.loom --config x", "--config takes NAME=VALUE"],
    ["check scale.loom --config x=1 --config=x=2", "--config x is given twice"],
    ["compile scale.loom -o out", "compile needs --target"],
    ["compile scale.loom --target vm:core -o", "argument missing"],
    ["compile scale.loom --target vm:core -o ./scale.loom", "would overwrite scale.loom"],
    ["compile scale.loom --target x86 -o out", "vm:core, wasm:simd128"],
    ["format scale.loom --json", "--json needs standard output"],
    ["types scale.loom -o scale.loom", "would overwrite scale.loom"],
    ["test faulty.loom --target x86", "unknown target 'x86'"],
  ])
    assert.ok(loomc(2, line).stderr.includes(cause), `loomc ${line} does not say: ${cause}`);
  assert.deepEqual(list(), ["faulty.loom", "scale.loom"]);
});

test("check is silent on good files, and reports every bad one", () => {
  const { loomc, path } = workplace();
  const { stdout, stderr } = loomc(
    0,
    "check scale.loom -",
    Buffer.from(`\ufeff${scale}`, "utf16le"),
  );
  assert.equal(stdout + stderr, "");
  writeFileSync(path("a.loombc"), "");
  assert.match(
    loomc(1, "check absent.loom faulty.loom . a.loombc scale.loom").stderr,
    /cannot read absent.loom: no such file.*faulty.loom:2:24: error.*faulty.loom:7:8: error.*cannot read \.: .*a.loombc is Loom bytecode/s,
  );
});

test("compile writes code and reflection that a runtime loads", async () => {
  const { loomc, path } = workplace();
  writeFileSync(path("config.json"), '{ "scale": { "factor": 9, "width": 4 } }');
  loomc(
    0,
    "compile scale.loom --target wasm:simd128 --config-file config.json --config scale.factor=5 --entry scale --entry add --unchecked -o a.wasm",
  );
  const reflection = JSON.parse(readFileSync(path("a.wasm.json"), "utf8"));
  const runtime = await createRuntime({ threads: 1 });
  const program = await runtime.load({ code: readFileSync(path("a.wasm")), reflection });
  const data = runtime.createBuffer(Int32Array.of(1, 2, 3, 4, 5));
  assert.deepEqual(await program.launch("scale_i32", { n: 5, data }), { grid: [2, 1, 1] });
  assert.deepEqual([...(await data.read(Int32Array))], [5, 10, 15, 20, 25]);
  assert.deepEqual(await program.call("add", { a: 1n, b: 2n }), [3n]);
});

test("a compile that fails leaves the files as they were", () => {
  const { loomc, path, list } = workplace();
  const line = "compile scale.loom --target vm:core";
  writeFileSync(path("old"), "old");
  mkdirSync(path("folder"));
  assert.match(loomc(1, `${line} -o old`).stderr, /scale.factor.*CONFIG\/UNBOUND/);
  assert.match(
    loomc(1, `${line} --entry add -o folder`).stderr,
    /cannot write folder: it is a directory/,
  );
  assert.match(loomc(1, `${line} --entry add -o absent/out`).stderr, /cannot write absent\/out/);
  assert.match(loomc(0, `${line} --entry add -o -`).stdout, /core.func @add/);
  assert.deepEqual(list(), ["faulty.loom", "folder", "old", "scale.loom"]);
  assert.equal(readFileSync(path("old"), "utf8"), "old");
});

test("nothing that compile writes beside its output replaces an input", () => {
  const { loomc, path } = workplace();
  for (const name of ["out.ll.json", "out.h", "out.rt.ll"]) {
    writeFileSync(path(name), scale);
    const line = `compile ${name} --target llvm:host --runtime ext --entry add -o out.ll`;
    assert.ok(loomc(2, line).stderr.includes(`would overwrite ${name}`), name);
  }
});

test("a kernel for another chip needs --retarget", () => {
  const { loomc } = workplace();
  const source = `amdgpu.target<gfx1100> @gpu\n${scale.replace("kernel.def", "kernel.def target(@gpu)")}`;
  const line = "compile - --target wasm:simd128 --config scale.factor=3 -o out";
  assert.match(loomc(1, line, source).stderr, /<stdin>:\d+:\d+: error.*retarget/);
  loomc(0, `${line} --retarget`, source);
});

test("format prints, checks or rewrites", () => {
  const { loomc, path } = workplace();
  writeFileSync(path("messy.loom"), scale.replace(/^ +/gm, ""));
  assert.equal(loomc(0, "format messy.loom").stdout, scale);
  assert.equal(
    loomc(1, "format --check scale.loom messy.loom").stderr,
    "loomc: messy.loom is not formatted\n",
  );
  loomc(1, "format --write faulty.loom messy.loom");
  assert.equal(readFileSync(path("messy.loom"), "utf8"), scale);
  assert.equal(
    readFileSync(path("faulty.loom"), "utf8"),
    readText("tests/compiler/inputs/faulty.loom"),
  );
});

test("test counts the samples that pass and fail", () => {
  const { loomc } = workplace();
  assert.match(
    loomc(0, "test scale.loom --config scale.factor=3").stdout,
    /\n3 passed, 0 failed\n$/,
  );
  const { stdout } = loomc(1, "test scale.loom --target vm:core --config scale.factor=4");
  assert.match(stdout, /^failed +scale.loom @triples \(n = 21\)\n +scale.loom:43:3: /m);
  assert.match(stdout, /\n1 passed, 2 failed\n$/);
  assert.match(loomc(1, "test faulty.loom absent.loom").stdout, /^0 passed, 2 failed\n$/);
});

test("--json gives all messages as one object on standard output", () => {
  const { loomc } = workplace();
  const json = (status, line) => {
    const { stdout, stderr } = loomc(status, `${line} --json`);
    assert.equal(stderr, "");
    return JSON.parse(stdout);
  };
  assert.deepEqual(json(0, "check scale.loom"), { ok: true, diagnostics: [] });
  const { ok, diagnostics } = json(1, "check faulty.loom absent.loom");
  assert.equal(ok, false);
  assert.deepEqual(
    diagnostics.map(({ code, file, line, column }) => [code, file, line, column]),
    [
      ["NAME/UNKNOWN_VALUE", "faulty.loom", 2, 24],
      ["NAME/UNKNOWN_OP", "faulty.loom", 7, 8],
      ["FILE/ACCESS", "absent.loom", undefined, undefined],
    ],
  );
  assert.equal(json(1, "check scale.loom --config-file absent").diagnostics[0].file, "absent");
  const { results } = json(1, "test scale.loom --config scale.factor=4");
  assert.deepEqual(
    results.map(({ name, status }) => `${name} ${status}`),
    ["triples failed", "triples failed", "adds passed"],
  );
});

test("--json also tells why a command cannot start", () => {
  const { stdout } = workplace().loomc(1, "check scale.loom --json", "", ["--jitless"]);
  const { ok, diagnostics } = JSON.parse(stdout);
  assert.deepEqual([ok, diagnostics.map(({ code }) => code)], [false, ["COMPILER/UNSUPPORTED"]]);
});

test("colour appears only on a terminal, and changes no text", () => {
  const { loomc, path } = workplace();
  const plain = loomc(1, "check faulty.loom").stderr;
  assert.ok(!plain.includes("\x1b"));
  // Standard error is a pipe here, so this script gives it a terminal's properties.
  writeFileSync(
    path("terminal.cjs"),
    `const { hasColors } = require("node:tty").WriteStream.prototype;
     Object.assign(process.stderr, { isTTY: true, hasColors });`,
  );
  const onTerminal = (env) => {
    const words = ["-r", "./terminal.cjs", join(root, manifest.bin.loomc), "check", "faulty.loom"];
    return spawnSync(process.execPath, words, { cwd: path("."), env, encoding: "utf8" }).stderr;
  };
  const coloured = onTerminal({ TERM: "xterm" });
  assert.ok(coloured.includes("\x1b[1;31merror: "));
  assert.equal(stripVTControlCharacters(coloured), plain);
  assert.equal(onTerminal({ TERM: "xterm", NO_COLOR: "1" }), plain);
});

test("types writes declarations beside the file, or to standard output", () => {
  const { loomc, path, list } = workplace();
  loomc(1, "types faulty.loom scale.loom --config scale.factor=3");
  assert.deepEqual(list(), ["faulty.loom", "scale.loom", "scale.loom.d.ts"]);
  const text = readFileSync(path("scale.loom.d.ts"), "utf8");
  assert.match(text, /values: \{ n: number; data: Buffer \}/);
  assert.equal(loomc(0, "types - --config scale.factor=3", scale).stdout, text);
});

test("profile imports, refines and shows, and --profile holds a kernel to the result", async () => {
  await useLavapipe();
  const { loomc, path, list } = workplace();
  copyFileSync(join(root, "tests/profile/inputs/demands.json"), path("vulkan.json"));
  assert.match(
    loomc(1, "profile vulkan.json -o gpu.json").stderr,
    /^vulkan.json:\d+:\d+: .*VP_TEST_low/,
  );
  assert.ok(!list().includes("gpu.json"));
  loomc(0, "profile vulkan.json --name VP_TEST_low --set features.float16=true -o gpu.json");
  const shown = loomc(
    0,
    "profile gpu.json - --target wgsl:webgpu",
    '{"limits": {"subgroupSize": 4}}',
  ).stdout;
  for (const fact of [
    /float16 +true +--set/,
    /int16 +false +preset:webgpu/,
    /subgroupSize +4 +<stdin>/,
  ])
    assert.match(shown, fact);
  assert.match(loomc(1, "profile gpu.json --set features.float16=false").stderr, /contradict/);
  assert.match(loomc(1, "profile absent.json").stderr, /cannot read absent.json/);
  loomc(2, "profile --set float16");
  assert.match(loomc(0, "profile --adapter").stdout, /GPUAdapter:shader-f16/);

  const compile = "compile scale.loom --target spirv:webgpu --config scale.factor=3 --profile";
  loomc(0, `${compile} gpu.json -o scale.spv`);
  loomc(2, `${compile} gpu.json -o gpu`);
  loomc(0, "profile --set limits.maxWorkgroupSizeX=4 -o tiny.json");
  assert.match(
    loomc(1, `${compile} tiny.json -o scale.spv`).stderr,
    /^scale.loom:6:1: .*maxWorkgroupSizeX is 4 \(from --set\)/,
  );
});

test("a write that fails halfway leaves the old files, and nothing else", () => {
  const { path, list } = workplace();
  const old = { "out.ll": "code", "out.h": "header", "out.ll.json": "reflection" };
  for (const [name, text] of Object.entries(old)) writeFileSync(path(name), text);
  const before = list();
  const words = "compile scale.loom --config scale.factor=3 --target llvm:host -o out.ll".split(
    " ",
  );
  const command = [process.execPath, join(root, manifest.bin.loomc), ...words];
  // The reflection is written first, and is small enough.
  const limited = ["-c", 'ulimit -f 4 && exec "$@"', "sh", ...command];
  const { status, stderr } = spawnSync("sh", limited, { cwd: path(""), encoding: "utf8" });
  assert.match(stderr, /cannot write out\.(h|ll): file too large/);
  assert.deepEqual([status, list()], [1, before]);
  for (const [name, text] of Object.entries(old))
    assert.equal(readFileSync(path(name), "utf8"), text);
});
