// What the plugin generates, and its options. These are the same under every bundler.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import loomc from "loomc/esbuild";
import { packageCommand } from "../../scripts/toolchain.mjs";
import { root } from "../support/files.mjs";
import { createProject, runIn } from "./install.mjs";

const { folder } = await createProject();
cpSync(join(root, "tests/package/types"), folder, { recursive: true });

const ENTRIES = ["class", "default", "artifacts", "entry0", "fill"];
const optionsOf = (path) =>
  path === join(folder, "ramp.loom") ? { config: { ramp: { first: 1 } } } : { entry: ENTRIES };

function bundle(entry, options) {
  const output = { outfile: "out.mjs", format: "esm", platform: "node", packages: "external" };
  const input = { absWorkingDir: folder, entryPoints: [entry], plugins: [loomc(options)] };
  return build({ ...input, ...output, bundle: true, logLevel: "silent" });
}

function typeCheck(file, ...options) {
  const common = "--noEmit --strict --skipDefaultLibCheck --target es2022 --module preserve".split(
    " ",
  );
  return runIn(folder, packageCommand("typescript/bin/tsc", ...common, ...options, file));
}

test("any name can be imported and run, and a wrong use is a type error", async () => {
  await bundle("use.mts", optionsOf);
  assert.equal(runIn(folder, [process.execPath, "out.mjs"]), "3,1,1 5 5 true 1,2 0.5 4,1,1\n");
  assert.equal(typeCheck("use.mts", "--noUnusedLocals"), "");
});

test("the types need nothing but Node's", () => {
  const types = ["--typeRoots", join(root, "node_modules/@types"), "--types", "node"];
  assert.equal(typeCheck("node.mts", "--lib", "es2022", ...types), "");
});

test("loomc/webgpu brings WebGPU's types", () => {
  assert.equal(typeCheck("webgpu.mts"), "");
});

test("the plugins have their bundlers' types", () => {
  for (const name of ["esbuild", "rollup", "vite", "webpack"])
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name), "junction");
  assert.equal(typeCheck("config.mts", "--skipLibCheck"), "");
});

test("declarations are written when they change, unless they are off or cannot be", async () => {
  const source = readFileSync(join(folder, "ramp.loom"));
  const written = () =>
    statSync(join(folder, "copy.loom.d.ts"), { throwIfNoEntry: false })?.mtimeMs;
  const config = { "ramp.first": 1 };
  writeFileSync(join(folder, "copy.loom"), source);
  await bundle("copy.loom", { config, declarations: false });
  assert.equal(written(), undefined);
  await bundle("copy.loom", { config });
  const time = written();
  await bundle("copy.loom", { config });
  assert.ok(time && time === written());
  writeFileSync(join(folder, "locked.loom"), source);
  mkdirSync(join(folder, "locked.loom.d.ts"));
  const { warnings } = await bundle("locked.loom", { config });
  assert.match(warnings[0].text, /cannot write .*locked.loom.d.ts/);
});

test("builds at the same time may write the same declarations", async () => {
  cpSync(join(folder, "ramp.loom"), join(folder, "twice.loom"));
  const builds = Array.from({ length: 8 }, () =>
    bundle("twice.loom", { config: { "ramp.first": 1 } }),
  );
  for (const { warnings } of await Promise.all(builds)) assert.deepEqual(warnings, []);
});

test("an error for one target says how to leave it out", async () => {
  const source = `func.def @square(%x: f64) -> (f64) {
    %y = scalar.mulf %x, %x : f64
    func.return %y : f64
  }`;
  writeFileSync(join(folder, "wide.loom"), source);
  await bundle("wide.loom", { targets: ["wasm:simd128"] });
  await assert.rejects(bundle("wide.loom"), ({ errors }) => {
    assert.match(errors[0].notes.at(-1).text, /only for wgsl:webgpu.*"targets"/);
    return true;
  });
});

test("a target may have a profile of its own", async () => {
  const config = { "ramp.first": 1 };
  const targetsWith = (profile) => [{ target: "wgsl:webgpu", profile }, "wasm:simd128"];
  const profile = { version: 1, preset: "webgpu", limits: { maxStorageBuffers: 0 } };
  await assert.rejects(
    bundle("ramp.loom", { config, targets: targetsWith(profile) }),
    ({ errors }) => {
      assert.match(errors[0].text, /maxStorageBuffers/);
      assert.match(errors[0].notes.at(-1).text, /only for wgsl:webgpu/);
      return true;
    },
  );
  await assert.rejects(
    bundle("ramp.loom", { config, targets: targetsWith("{\n  ]") }),
    /<profile>:2:3: /,
  );
});

test("wrong options say what is right", async () => {
  for (const [options, advice] of [
    [{ target: "wasm:simd128" }, /a list of targets/],
    [{ targets: [] }, /a list of targets/],
    [{ targets: ["x86"] }, /unknown target 'x86'/],
    [{ confg: {} }, /unknown option "confg"/],
    [{}, /ramp.loom:\d+:\d+.*CONFIG\/UNBOUND/],
  ])
    await assert.rejects(bundle("ramp.loom", options), advice);
});
