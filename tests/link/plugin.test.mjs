// Libraries in the bundler plugin: each bundler builds with one, and again when it changes.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer } from "vite";
import { BUNDLERS } from "../package/bundlers.mjs";
import { temporaryFolder } from "../support/files.mjs";
import { adder, caller } from "./sources.mjs";

const OPTIONS = { targets: ["wgsl:webgpu"], libraries: ["lib.loom"], declarations: false };
const PATIENCE = { timeout: 120_000 };

function project() {
  const folder = realpathSync(temporaryFolder());
  writeFileSync(join(folder, "app.js"), 'import { main } from "./app.loom";\nconsole.log(main);');
  writeFileSync(join(folder, "app.loom"), caller("f"));
  const write = (text) => writeFileSync(join(folder, "lib.loom"), text);
  return { folder, write };
}

/** Watchers start a moment after their first build, and would miss a single edit. */
async function editUntil({ signal }, edit, isDone) {
  while (!(await isDone())) {
    edit();
    await sleep(400, undefined, { signal });
  }
}

for (const [name, bundler] of Object.entries(BUNDLERS)) {
  test(
    `${name}: a fault in a library fails the build, and an edit mends it`,
    PATIENCE,
    async (t) => {
      const { folder, write } = project();
      const { default: loomc } = await import(`loomc/${name}`);
      // Rollup's root is the working directory.
      const libraries = name === "rollup" ? [join(folder, "lib.loom")] : OPTIONS.libraries;
      const out = join(folder, "out");
      const job = () => ({
        folder,
        entry: "app.js",
        out,
        plugins: [loomc({ ...OPTIONS, libraries })],
      });
      assert.match((await bundler.build(job()))[0].text, /cannot read .*lib.loom/);
      write(adder("public @f", 1, "none"));
      assert.match((await bundler.build(job()))[0].text, /lib.loom:2:\d+: .*@none/);
      await new Promise((resolve, reject) =>
        bundler.watch(job(), resolve).then((stop) => t.after(stop), reject),
      );
      const script = join(out, "main.js");
      const isBuilt = () => existsSync(script) && readFileSync(script, "utf8").includes("7654321");
      await editUntil(t, () => write(adder("public @f", 7654321)), isBuilt);
    },
  );
}

test("vite's dev server follows a library, and does not compile it alone", PATIENCE, async (t) => {
  const { folder, write } = project();
  const { default: loomc } = await import("loomc/vite");
  write(adder("public @f", 1234567));
  const dev = await createServer({
    root: folder,
    configFile: false,
    logLevel: "silent",
    plugins: [loomc({ ...OPTIONS, declarations: true })],
    server: { middlewareMode: true, ws: false },
  });
  t.after(() => dev.close());
  const code = async () => (await dev.transformRequest("/app.loom")).code;
  assert.match(await code(), /1234567/);
  await editUntil(
    t,
    () => write(adder("public @f", 7654321)),
    async () => (await code()).includes("7654321"),
  );
  assert.ok(!readdirSync(folder).includes("lib.loom.d.ts"));
});
