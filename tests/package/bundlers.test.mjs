// Tiny apps, built from the installed tarball by each bundler, and run in Chromium.

import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, beforeEach, test } from "node:test";
import { createServer } from "vite";
import { POLICY, closeBrowser, openPage, serve } from "../support/browser.mjs";
import { filesUnder, readText } from "../support/files.mjs";
import { BUNDLERS } from "./bundlers.mjs";
import { createProject, runIn } from "./install.mjs";

const { folder } = await createProject();
const require = createRequire(join(folder, "package.json"));

const SOURCE = readText("tests/package/app/ramp.loom");
const FAULTY = SOURCE.replace("%count, %step", "%count, %stride").replace("%outs[%i]", "%ins[%i]");
const SQUARING = SOURCE.replace("%count, %step", "%count, %count");
const OPTIONS = { config: { "ramp.first": 10 } };
const FALLBACK = { isInstalled: true, vendor: "loomc", squares: [0, 1, 4, 9] };
/** A test that waits for a rebuild which never comes must still end. */
const PATIENCE = { timeout: 180_000 };

const edit = (text) => writeFileSync(join(folder, "ramp.loom"), text);
const pageOf = (script) => `<!doctype html><script type="module" src="${script}"></script>`;

beforeEach(() => edit(SOURCE));
after(closeBrowser);

function jobOf(entry, plugins, extra) {
  return { folder, entry, plugins, extra, out: mkdtempSync(join(folder, "out-")) };
}

async function built(bundler, ...description) {
  const job = jobOf(...description);
  assert.deepEqual(await bundler.build(job), []);
  return job.out;
}

const callIn = (page, value) => page.evaluate((value) => globalThis.run(value), value);

/** What the app's `run` gives for each value. The app is served from a folder below the root. */
async function runBuilt(out, values, serverOptions) {
  writeFileSync(join(out, "index.html"), pageOf("main.js"));
  const server = await serve({ folder, ...serverOptions });
  const page = await openPage(`${server}${out.slice(folder.length + 1)}/`);
  const results = [];
  for (const value of values) results.push(await callIn(page, value));
  assert.deepEqual(page.problems, []);
  await page.close();
  return results;
}

for (const [name, bundler] of Object.entries(BUNDLERS)) {
  const loomc = require(`loomc/${name}`);
  const followsUrls = name === "vite" || name === "webpack";

  test(`${name}: an imported kernel runs on the GPU and the CPU, without the compiler`, async () => {
    const out = await built(bundler, "ahead.js", [loomc(OPTIONS)]);
    const files = filesUnder(out, "").filter((file) => statSync(file).isFile());
    assert.ok(files.reduce((sum, file) => sum + statSync(file).size, 0) < 150_000);
    assert.ok(!readFileSync(join(out, "main.js"), "utf8").includes(folder));
    assert.deepEqual(await runBuilt(out, ["gpu", "cpu"]), [
      ["wgsl:webgpu", 10, 12, 14],
      ["wasm:simd128", 10, 12, 14],
    ]);
  });

  test(`${name}: a page compiles without the plugin`, async () => {
    const out = await built(bundler, "live.js", []);
    const policy = followsUrls ? POLICY : `${POLICY}; worker-src blob:`;
    // The wasm is there once: as a file, or else in the script.
    assert.equal(filesUnder(out, ".wasm").length, followsUrls ? 1 : 0);
    assert.equal(statSync(join(out, "main.js")).size < 200_000, followsUrls);
    assert.deepEqual(await runBuilt(out, [SOURCE], { policy, isolated: true }), [[20, 25, 30]]);
  });

  test(`${name}: loomc/webgpu runs a shader`, async () => {
    const out = await built(bundler, "fallback.js", []);
    const policy = followsUrls ? POLICY : `${POLICY}; worker-src blob:`;
    assert.deepEqual(await runBuilt(out, [{ force: true }], { policy }), [FALLBACK]);
  });

  if (!followsUrls)
    test(`${name}: with the plugin, the wasm and the workers are files`, async () => {
      const out = await built(bundler, "live.js", [loomc()]);
      assert.equal(filesUnder(out, ".wasm").length, 1);
      assert.deepEqual(await runBuilt(out, [SOURCE]), [[20, 25, 30]]);
    });

  test(`${name}: errors have their place`, async () => {
    edit(Buffer.from(`\ufeff${FAULTY.replaceAll("\n", "\r\n")}`, "utf16le"));
    const errors = await bundler.build(jobOf("ahead.js", [loomc(OPTIONS)]));
    assert.deepEqual([errors[0].line, errors[0].column], [13, 34], errors[0].text);
    const text = errors.map((error) => error.text).join("\n");
    assert.deepEqual(text.match(/%\w+ is not defined here \[.*\]/g), [
      "%stride is not defined here [NAME/UNKNOWN_VALUE]",
      "%ins is not defined here [NAME/UNKNOWN_VALUE]",
    ]);
    assert.ok(errors.length <= 2, text);
  });

  test(`${name}: watch mode recovers from an error, and follows an edit`, PATIENCE, async (t) => {
    edit(FAULTY);
    const job = jobOf("ahead.js", [loomc(OPTIONS)]);
    const script = join(job.out, "main.js");
    const isSound = () => existsSync(script) && readFileSync(script, "utf8").includes("@compute");
    const copy = mkdtempSync(join(folder, "out-"));
    let editor;
    await new Promise((resolve, reject) => {
      const onBuilt = () => {
        // Watchers start a moment after their first build, and would miss a single edit.
        editor ??= setInterval(() => edit(SQUARING), 500);
        if (!isSound() || existsSync(join(copy, "main.js"))) return;
        // A later build may empty the folder while the page loads.
        cpSync(job.out, copy, { recursive: true });
        resolve();
      };
      t.after(() => clearInterval(editor));
      bundler.watch(job, onBuilt).then((stop) => t.after(stop), reject);
    });
    clearInterval(editor);
    assert.deepEqual(await runBuilt(copy, ["cpu"]), [["wasm:simd128", 10, 11, 14]]);
  });
}

test("esbuild: a classic script needs no files", async () => {
  const out = await built(BUNDLERS.esbuild, "live.js", [require("loomc/esbuild")()], {
    format: "iife",
  });
  assert.deepEqual(await runBuilt(out, [SOURCE], { policy: null }), [[20, 25, 30]]);
  await assert.rejects(runBuilt(out, [SOURCE]), /blob:/);
});

test("esbuild: a bundle for Node is one file", async () => {
  const out = await built(BUNDLERS.esbuild, "live.js", [], { platform: "node", format: "cjs" });
  writeFileSync(join(out, "package.json"), "{}");
  const script = `require("./main.js"); run(${JSON.stringify(SOURCE)}).then((r) => console.log(r.join()))`;
  assert.equal(runIn(out, [process.execPath, "-e", script]), "20,25,30\n");
});

test("esbuild: so is one with loomc/webgpu", async () => {
  const out = await built(BUNDLERS.esbuild, "fallback.js", [], { platform: "node", format: "cjs" });
  writeFileSync(join(out, "package.json"), "{}");
  const script = 'require("./main.js"); run().then((r) => console.log(JSON.stringify(r)))';
  assert.deepEqual(JSON.parse(runIn(out, [process.execPath, "-e", script])), FALLBACK);
});

async function openDevPage(t, entry, plugins) {
  writeFileSync(join(folder, "index.html"), `${pageOf(entry)}<link rel="icon" href="data:,">`);
  const server = { host: "127.0.0.1", port: 0 };
  const dev = await createServer({
    root: folder,
    configFile: false,
    logLevel: "silent",
    plugins,
    server,
  });
  t.after(() => dev.close());
  const page = await openPage((await dev.listen()).resolvedUrls.local[0]);
  t.after(() => page.close());
  return page;
}

test("vite's dev server: a page compiles without the plugin", async (t) => {
  const page = await openDevPage(t, "live.js", []);
  assert.deepEqual(await callIn(page, SOURCE), [20, 25, 30]);
  assert.deepEqual(page.problems, []);
});

test("vite's dev server: a dependency may import a kernel", async (t) => {
  const dependency = join(folder, "node_modules/kernels");
  mkdirSync(dependency);
  writeFileSync(join(dependency, "package.json"), '{ "name": "kernels", "type": "module" }');
  writeFileSync(join(dependency, "index.js"), 'export { ramp } from "./ramp.loom";');
  writeFileSync(join(dependency, "ramp.loom"), SQUARING);
  const app = readText("tests/package/app/ahead.js").replace("./ramp.loom", "kernels");
  writeFileSync(join(folder, "indirect.js"), app);
  const page = await openDevPage(t, "indirect.js", [require("loomc/vite")(OPTIONS)]);
  assert.deepEqual(await callIn(page, "cpu"), ["wasm:simd128", 10, 11, 14]);
  assert.ok(!existsSync(join(dependency, "ramp.loom.d.ts")));
});

test("vite's dev server: an error shows in the overlay, and edits reload", PATIENCE, async (t) => {
  const page = await openDevPage(t, "ahead.js", [require("loomc/vite")(OPTIONS)]);
  assert.deepEqual(await callIn(page, "cpu"), ["wasm:simd128", 10, 12, 14]);
  edit(FAULTY);
  const overlay = page.locator("vite-error-overlay");
  assert.match(await overlay.locator(".message-body").textContent(), /%stride is not defined/);
  assert.match(await overlay.locator(".file").textContent(), /ramp\.loom:13:34/);
  assert.match(await overlay.locator(".frame").textContent(), /%count, %stride.*\^{7}.*%ins/s);
  await Promise.all([page.waitForEvent("load"), edit(SQUARING)]);
  assert.deepEqual(await callIn(page, "cpu"), ["wasm:simd128", 10, 11, 14]);
});
