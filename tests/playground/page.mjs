// Builds the playground, serves it under a sub-path, and drives it as a user would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { buildSite } from "../../scripts/playground.mjs";
import { openPage, serve } from "../support/browser.mjs";
import { readText, temporaryFolder } from "../support/files.mjs";

const PATH = "some/sub-path/";
const folder = temporaryFolder();
export const site = join(folder, PATH);
await buildSite(site);

const hosts = {
  plain: await serve({ folder, policy: null }),
  isolated: await serve({ folder, policy: null, isolated: true }),
};

export const input = (name) => readText(`tests/playground/${name}.loom`);

/** Written here as the first version is documented, so that old links keep working. */
export function linkTo(state) {
  return `#v1=${deflateSync(JSON.stringify(state)).toString("base64url")}`;
}

/** The page closes with the test, which fails if the console has shown an error. */
export async function visit(t, fragment = "", { isolated, webgpu = false, ...options } = {}) {
  const url = hosts[isolated ? "isolated" : "plain"] + PATH + fragment;
  const page = await openPage(url, { webgpu, viewport: { width: 1360, height: 900 }, ...options });
  t.after(async () => {
    await page.close();
    assert.deepEqual(page.problems, []);
  });
  return page;
}

/** Waits until some element of `selector` has the text. */
export async function see(page, selector, hasText) {
  try {
    await page.locator(selector, { hasText }).first().waitFor();
  } catch {
    assert.fail(`${selector} lacks ${hasText}: ${await page.locator(selector).allInnerTexts()}`);
  }
}

/** Waits until the table shows just these values. */
export function seeTable(page, values) {
  const matches = (wanted) =>
    Array.from(
      globalThis.document.querySelectorAll("#stage td"),
      (cell) => cell.textContent,
    ).join() === wanted;
  return page.waitForFunction(matches, values.join());
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const openTab = (page, name) =>
  page.getByRole("tab", { name: new RegExp(`^${name}`) }).click();
export const choose = (page, name) => page.getByRole("radio", { name }).click();
export const sourceLine = (page, hasText) => page.locator("#editor .cm-line", { hasText }).first();

export async function setField(page, name, value) {
  const field = page.getByRole("textbox", { name, exact: true });
  await field.fill(value);
  await field.press("Enter");
}

export async function replaceSource(page, source) {
  await page.getByLabel(/^(Loom|WGSL) source/).press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

export async function download(page, button = "Download") {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

/** The names of the site's files that the page's own thread has fetched. */
export function fetched(page) {
  return page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => name.split("/").at(-1)),
  );
}
