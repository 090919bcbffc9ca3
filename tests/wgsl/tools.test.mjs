// WGSL in the bundler plugin and on the command line.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { packageCommand } from "../../scripts/toolchain.mjs";
import { BUNDLERS } from "../package/bundlers.mjs";
import { loomcIn } from "../support/cli.mjs";
import { readText, root, temporaryFolder } from "../support/files.mjs";
import { runtimeFor } from "../support/run.mjs";

const source = readText("tests/wgsl/particles.wgsl");
const RENDER =
  "struct Out { @builtin(position) at: vec4f }\n@vertex fn v() -> Out { return Out(); }";

function project(files) {
  const folder = realpathSync(temporaryFolder());
  const all = { "package.json": '{ "type": "module" }', "particles.wgsl": source, ...files };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(folder, name), text);
  return folder;
}

/** The masses that the import stores, found through its own layouts. */
async function weighOn(target, { weigh, Particle, Swarm }) {
  const runtime = await runtimeFor(target);
  const { offset, stride } = Swarm.members.items;
  const swarm = runtime.createBuffer(offset + 3 * stride);
  const run = await runtime.load(weigh);
  await run({ swarm, x: runtime.createBuffer(Float32Array.of(10)) }, { grid: [3, 1, 1] });
  const view = new DataView((await swarm.read()).buffer);
  const place = (i) => offset + i * Particle.size + Particle.members.mass.offset;
  return [0, 1, 2].map((i) => view.getFloat32(place(i), true));
}

for (const [name, bundler] of Object.entries(BUNDLERS))
  test(`${name}: WGSL is compiled on request, and its errors are at their lines`, async () => {
    const app = 'import * as all from "./particles.wgsl";\nglobalThis.imported = { ...all };';
    const folder = project({ "app.js": app });
    const { default: loomc } = await import(`loomc/${name}`);
    const out = join(folder, "out");
    const build = (options) =>
      bundler.build({ folder, entry: "app.js", out, plugins: [loomc(options)] });
    const config = { offset: 5 };
    const [ignored] = await build({ config });
    assert.match(ignored.text, /loader|Expected|parse/i);
    assert.deepEqual(
      await build((path) => ({ config, wgsl: path.endsWith("particles.wgsl") })),
      [],
    );
    await import(pathToFileURL(join(out, "main.js")));
    for (const target of ["wasm:simd128", "wgsl:webgpu"])
      assert.deepEqual(await weighOn(target, globalThis.imported), [5, 15, 25]);
    delete globalThis.imported;
    assert.match(readFileSync(join(folder, "particles.wgsl.d.ts"), "utf8"), /struct0 as Particle/);

    writeFileSync(join(folder, "particles.wgsl"), source.replace("f32(id.x)", "id.x"));
    const [error] = await build({ config, wgsl: true });
    assert.deepEqual([error.line, /TYPE\//.test(error.text)], [20, true]);
  });

const USE = `import type { Runtime, Buffer } from "loomc/runtime";
import { Particle, Swarm, weigh } from "./particles.wgsl";
import { Out } from "./render.wgsl";

export const position: { offset: 0; size: 12; align: 16; padding: 0 } = Particle.members.position;
export const mass: { type: "f32"; offset: 12; size: 4; padding: 16 } = Particle.members.mass;
export const turn: { offset: 32; size: 48; stride: 16; count: 3 } = Particle.members.turn;
export const tag: { offset: 80; padding: 12 } = Particle.members.tag;
export const items: { offset: 16; stride: 96; count?: undefined } = Swarm.members.items;
export const sizes: [96, 12, 16] = [Particle.size, Swarm.members.count.padding, Out.size];
// @ts-expect-error
Particle.members.speed;

export async function use(runtime: Runtime, x: Buffer, swarm: Buffer) {
  const run = await runtime.load(weigh);
  await run({ x, swarm }, { grid: [1, 1, 1] });
  await run({ x, swarm }, { workload: { x: 1, y: 1, z: 1 } });
  // @ts-expect-error
  await run({ x, swarm }, { workload: { y: 1, z: 1 } });
  // @ts-expect-error
  await run({ swarm }, { grid: [1, 1, 1] });
}`;

test("declarations give each number of a layout as a type", () => {
  const folder = project({ "use.ts": USE, "render.wgsl": RENDER });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/loomc"), "junction");
  loomcIn(folder)(0, "types particles.wgsl render.wgsl --config offset=1");
  const options = "--noEmit --strict --skipLibCheck --target es2022 --module preserve use.ts";
  const [command, ...words] = packageCommand("typescript/bin/tsc", ...options.split(" "));
  const { status, stdout } = spawnSync(command, words, { cwd: folder, encoding: "utf8" });
  assert.deepEqual([stdout, status], ["", 0]);
});

test("the command line reads WGSL from a pipe, and says what it cannot do with it", () => {
  const folder = project({ "plain.loom": "func.def   @f() {\nfunc.return\n}" });
  const loomc = loomcIn(folder);
  const line = "lower - --language wgsl --target wgsl:webgpu --config offset=1 -o low.loom";
  loomc(0, line, source.replace("weigh", "peséß"));
  const { stdout } = loomc(0, "compile low.loom --target wgsl:webgpu -o -");
  assert.match(stdout, /@group\(1\) @binding\(2\) var<uniform> x[^]*fn peséß\(/);
  const formatted = loomc(1, "format particles.wgsl plain.loom");
  assert.match(formatted.stderr, /particles.wgsl is WGSL, and only Loom can be formatted/);
  assert.match(formatted.stdout, /^func.def @f/);
  assert.match(loomc(0, "test particles.wgsl").stderr, /through loomc\/webgpu/);
  assert.match(loomc(1, "link particles.wgsl").stderr, /only Loom source can be linked/);
});
