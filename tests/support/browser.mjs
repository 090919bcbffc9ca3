// Pages in one headless Chromium a test file. Such a file needs `after(closeBrowser)`.

import { chromium } from "playwright-core";
import { tool } from "../../scripts/toolchain.mjs";

export { POLICY, serve } from "./server.mjs";

const FLAGS = [
  "--enable-unsafe-webgpu",
  // It is to reach nothing but the tests' own servers.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

let browser;

async function launch() {
  // Chromium brings its own Vulkan driver.
  const env = { ...process.env, VK_ICD_FILENAMES: undefined };
  return chromium.launch({ executablePath: await tool("chromium"), args: FLAGS, env });
}

/**
 * A loaded Playwright page. `page.problems` collects its uncaught errors and those on its console,
 * breaches of its policy among them. With `webgpu: false` it has no `navigator.gpu`.
 */
export async function openPage(url, { webgpu = true, ...pageOptions } = {}) {
  const page = await (await (browser ??= launch())).newPage(pageOptions);
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(String(error)));
  page.on("console", (line) => line.type() === "error" && page.problems.push(line.text()));
  if (!webgpu) await page.addInitScript("delete Navigator.prototype.gpu");
  await page.goto(url);
  return page;
}

export async function closeBrowser() {
  const open = browser;
  browser = undefined;
  await (await open)?.close();
}
