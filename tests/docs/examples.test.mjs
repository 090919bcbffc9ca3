// Runs the fenced blocks of each page, in order and in one folder, as a reader would.
// docs/test-suite.md says how a block is marked.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { runChecks } from "loomc";
import { closeBrowser, openPage, serve } from "../support/browser.mjs";
import { readText } from "../support/files.mjs";
import { compile, compiler, runtimeFor } from "../support/run.mjs";
import { PAGES, blocksOf } from "./markdown.mjs";
import { newFolder, shell } from "./reader.mjs";

after(closeBrowser);

/** In a claim, `…` stands for any text. */
function assertPrinted(printed, claim) {
  const parts = claim.trim().split("…");
  const pattern = parts.map((part) => part.replace(/[^\w\s]/g, "\\$&")).join("[^]*");
  if (!new RegExp(`^${pattern}$`).test(printed.trim())) assert.equal(printed.trim(), claim.trim());
}

function assertHolds(whole, part, path = "") {
  if (typeof part !== "object") assert.equal(whole, part, `${path} is ${whole}, not ${part}`);
  else for (const key in part) assertHolds(whole?.[key], part[key], `${path}.${key}`);
}

/** The comment after a `console.log` is what it prints. */
const claimsIn = (script) => (script.match(/(?<=console\.log\(.*; \/\/ ).*/g) ?? []).join("\n");

function assertUsed({ name }, { later }) {
  const stem = name.replace(/\.config\..*/, "");
  const isUsed = later.some(({ text, marks }) => `${text}${marks.page}`.includes(stem));
  assert.ok(isUsed, `no later block uses ${name}`);
}

async function buildWithWebpack(path, context) {
  const [{ default: webpack }, { default: config }] = await Promise.all(
    ["webpack", pathToFileURL(path)].map((specifier) => import(specifier)),
  );
  assert.deepEqual((await promisify(webpack)({ context, ...config })).compilation.errors, []);
}

async function seePage(folder, path, claim) {
  for (const webgpu of [false, true]) {
    const page = await openPage((await serve({ folder, policy: null })) + path, { webgpu });
    await page.waitForFunction(() => globalThis.document.body.innerText).catch(() => {});
    assert.deepEqual(page.problems, []);
    assertPrinted(await page.innerText("body"), claim);
    await page.close();
  }
}

/** By language. Each throws unless the block has been put to work, and gives what it printed. */
const RUNNERS = {
  sh({ text, marks }, { folder }) {
    if (!marks.scripts) return shell(folder, text, marks.fails ? 1 : 0);
    // These include the tests themselves.
    const { scripts } = JSON.parse(readText("package.json"));
    for (const line of text.trim().split("\n"))
      assert.ok(/^npm (?:run )?(\w+)/.exec(line)?.[1] in scripts, `${line} is no script`);
  },

  js(block, reader) {
    const { name, marks, text } = block;
    // webpack's command is a package of its own.
    if (name?.startsWith("webpack.config."))
      return buildWithWebpack(join(reader.folder, name), reader.folder);
    if (name) return assertUsed(block, reader);
    const script = marks.continued ? `${reader.script}{\n${text}}` : text;
    if (!marks.continued) reader.script = text;
    writeFileSync(join(reader.folder, "block.mjs"), script);
    const claim = reader.later[0]?.marks.output ? "…" : "";
    const printed = shell(reader.folder, "node block.mjs");
    assertPrinted(printed, claimsIn(script) + claim);
    return printed.slice(claimsIn(script).length);
  },

  async ts({ name = "block.ts", text }, { folder }) {
    const { default: ts } = await import("typescript");
    writeFileSync(join(folder, name), text);
    const settings = { strict: true, target: "es2022", module: "preserve", skipLibCheck: true };
    const { options } = ts.convertCompilerOptionsFromJson({ ...settings, types: [] });
    const errors = ts.getPreEmitDiagnostics(ts.createProgram([join(folder, name)], options));
    const messages = errors.map((error) => ts.flattenDiagnosticMessageText(error.messageText, " "));
    assert.deepEqual(messages, []);
  },

  async loom(block, reader) {
    const { name: filename, text, marks } = block;
    if (marks.faulty) return assertUsed(block, reader);
    const options = { filename, libraries: [...reader.libraries], target: marks.target };
    if (filename) reader.libraries.push({ source: text, filename });
    if (/^command\.def/m.test(text))
      assert.deepEqual((await compiler.buildCommands(text, options)).diagnostics, []);
    else await compile(text, options);
    if (!/^check\./m.test(text)) return;
    const target = marks.target ?? "wasm:simd128";
    const { results } = await runChecks(compiler, await runtimeFor(target), text, options);
    assert.deepEqual([...new Set(results.map((each) => each.message ?? each.status))], ["passed"]);
  },

  async wgsl({ text }) {
    await compile(text, { language: "wgsl" });
  },

  json(block, reader) {
    const { within } = block.marks;
    if (!within) return assertUsed(block, reader);
    assertHolds(JSON.parse(readFileSync(join(reader.folder, within))), JSON.parse(block.text));
  },

  text({ text, marks }, { folder, printed }) {
    if (marks.page) return seePage(folder, marks.page, text);
    assert.ok(marks.output && printed !== undefined, "this is the output of nothing");
    assertPrinted(printed, text);
  },

  c: assertUsed,
  html: assertUsed,
};

for (const page of PAGES) {
  const blocks = blocksOf(page).filter(({ marks }) => !marks.fragment);
  if (blocks.length === 0) continue;
  test(`the examples of ${page}`, async () => {
    const reader = { folder: newFolder(basename(page, ".md")), libraries: [] };
    for (const [position, block] of blocks.entries()) {
      try {
        assert.ok(Object.hasOwn(RUNNERS, block.language), "nothing runs this: mark it `fragment`");
        if (block.name) writeFileSync(join(reader.folder, block.name), block.text);
        reader.later = blocks.slice(position + 1);
        reader.printed = await RUNNERS[block.language](block, reader);
      } catch (cause) {
        throw new Error(`${page}:${block.line}: ${cause.message}`, { cause });
      }
    }
  });
}
