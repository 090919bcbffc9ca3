// What each bundler's manual expects of a plugin.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import forRollup from "loomc/rollup";
import forVite from "loomc/vite";
import forWebpack from "loomc/webpack";
import { rollup } from "rollup";
import { createServer, normalizePath } from "vite";
import webpack from "webpack";
import { root, temporaryFolder } from "../support/files.mjs";

const SOURCE = `config.decl @answer : i32
func.def public @ask() -> (i32) {
  %answer = config.get @answer : i32
  func.return %answer : i32
}`;
const answering = (answer) => ({ config: { answer }, targets: ["wgsl:webgpu"] });

function project(files) {
  const folder = realpathSync(temporaryFolder());
  mkdirSync(join(folder, "app"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test("rollup: another plugin's virtual modules and queries are left to it", async () => {
  for (const id of ["\0made.loom", "/app/Page.vue?vue&type=custom&lang.loom"]) {
    const other = { name: "other", resolveId: () => id, load: () => "export default 'theirs';" };
    const bundle = await rollup({ input: "any", plugins: [forRollup(), other] });
    assert.match((await bundle.generate({})).output[0].code, /theirs/);
  }
});

test("vite: the dev server's `fs.allow` holds for kernels, and SSR loads them", async (t) => {
  const folder = project({
    "app/main.js": 'export { ask } from "../imported.loom";',
    "imported.loom": SOURCE,
    "private.loom": SOURCE,
  });
  const app = join(folder, "app");
  const server = await createServer({
    root: app,
    configFile: false,
    logLevel: "silent",
    plugins: [forVite(answering(42))],
    optimizeDeps: { noDiscovery: true },
    server: { middlewareMode: true, ws: false, watch: null, fs: { allow: [app] } },
  });
  t.after(() => server.close());
  const request = (name) => server.transformRequest(join("/@fs", normalizePath(folder), name));
  await server.transformRequest("/main.js");
  assert.match((await request("imported.loom")).code, /entry0 as ask/);
  await assert.rejects(request("private.loom"), { code: "ERR_LOAD_URL" });
  assert.ok(!existsSync(join(folder, "private.loom.d.ts")));
  assert.equal((await server.ssrLoadModule("/main.js")).ask.name, "ask");
});

test("vite: a dev server that ignores hooks' filters keeps the embedded workers", async () => {
  const plugin = forVite();
  plugin.configResolved({ root, command: "serve" });
  const worker = join(root, "dist/web/bundled/runtime-worker.data.js");
  assert.equal(await plugin.transform.handler.call({ emitFile() {} }, "", worker), null);
});

test("webpack: its cache on disk does not outlast a change of the options", async () => {
  const context = project({ "ask.loom": SOURCE });
  for (const answer of [4711, 4712]) {
    const compiler = webpack({
      context,
      mode: "none",
      entry: "./ask.loom",
      output: { path: context, filename: `${answer}.cjs`, library: { type: "commonjs2" } },
      cache: { type: "filesystem", cacheDirectory: join(context, "cache") },
      snapshot: { module: { hash: true } },
      plugins: [forWebpack(answering(answer))],
    });
    await promisify(compiler.run).call(compiler);
    await promisify(compiler.close).call(compiler);
    const { ask } = createRequire(import.meta.url)(join(context, `${answer}.cjs`));
    assert.ok(new TextDecoder().decode(ask.artifacts[0].code).includes(answer));
  }
});
