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
    "dom.webgpu.enabled": false,
  };
  const line = ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`;
  const folder = temporaryFolder();
  writeFileSync(join(folder, "user.js"), Object.entries(preferences).map(line).join(""));
  return folder;
}

test("Firefox compiles a kernel and runs it on the CPU", { timeout: 180_000 }, async (t) => {
  const routes = {};
  const report = new Promise((resolve) => {
    routes["/report"] = (request, response) => resolve(json(request).finally(() => response.end()));
  });
  const url = new URL("tests/browser/page/?report", await serve({ isolated: true, routes }));
  const options = ["--headless", "--no-remote", "--profile", createProfile(url), url.href];
  const firefox = spawn(await tool("firefox"), options, { stdio: "ignore" });
  const exit = once(firefox, "exit");
  t.after(() => (firefox.kill(), exit));

  const early = exit.then(([status]) => ({ error: `Firefox ended with status ${status}` }));
  const outcome = await Promise.race([report, early]);
  assert.equal(outcome.error, undefined);
  assert.deepEqual([outcome.target, outcome.product], ["wasm:simd128", product]);
});
