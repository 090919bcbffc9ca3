// The same app in a second engine. Playwright cannot drive a stock Firefox, so the page reports.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { tool } from "../../scripts/toolchain.mjs";
import { temporaryFolder } from "../support/files.mjs";
import { serve } from "../support/server.mjs";
import { product } from "./page/product.mjs";

/** A profile that reaches nothing else: its proxy is the test's server, which forwards nothing. */
function createProfile({ hostname, port }) {
  const preferences = {
    "network.proxy.type": 1,
    "network.proxy.http": hostname,
    "network.proxy.http_port": Number(port),
    "network.proxy.ssl": hostname,
    "network.proxy.ssl_port": Number(port),
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.disabled": true,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
  };
  const line = ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`;
  const folder = temporaryFolder();
  writeFileSync(join(folder, "user.js"), Object.entries(preferences).map(line).join(""));
  return folder;
}

/** The app's URL, and a promise of its report. */
async function serveApp(isolated, next = "") {
  const routes = {};
  const report = new Promise((resolve) => {
    routes["/report"] = (request, response) =>
      resolve(json(request).finally(() => response.end(next)));
  });
  return { url: new URL("tests/browser/page/?report", await serve({ isolated, routes })), report };
}

test("Firefox compiles a kernel and runs it on the CPU", { timeout: 180_000 }, async (t) => {
  const isolated = await serveApp(true);
  const { url, report } = await serveApp(false, isolated.url.href);
  const options = ["--headless", "--no-remote", "--profile", createProfile(url), url.href];
  const firefox = spawn(await tool("firefox"), options, { stdio: "ignore" });
  const exit = once(firefox, "exit");
  t.after(() => (firefox.kill(), exit));

  const early = exit.then(([status]) => ({ error: `Firefox ended with status ${status}` }));
  for (const [index, pending] of [report, isolated.report].entries()) {
    const outcome = await Promise.race([pending, early]);
    assert.equal(outcome.error, undefined);
    assert.deepEqual([outcome.threads, outcome.product], [index + 1, product]);
  }
});
