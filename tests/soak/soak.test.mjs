// A short soak in Node and in Chromium. docs/test-suite.md says how to run a long one.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, test } from "node:test";
import { closeBrowser, openPage, serve } from "../support/browser.mjs";
import { root } from "../support/files.mjs";

after(closeBrowser);

function soakInNode(variables) {
  const options = { cwd: root, encoding: "utf8", env: { ...process.env, ...variables } };
  const child = spawnSync(process.execPath, ["--expose-gc", "tests/soak/run.mjs"], options);
  assert.match(child.stdout, /"counts"/, child.stderr);
  return JSON.parse(child.stdout.trim().split("\n").at(-1));
}

/** A soak in which these never happened would prove nothing. */
function expectEvents(counts, names) {
  for (const name of ["compared results", "refused sources", "checked launches", ...names])
    assert.ok(counts[name] > 0, `no ${name} in ${JSON.stringify(counts)}`);
}

test("in Node every promise settles, no result is wrong, and memory stays flat", () => {
  const { counts, faults } = soakInNode();
  assert.deepEqual(faults, []);
  expectEvents(counts, [
    "killed compile workers",
    "buffers too large",
    "LIMIT/MEMORY",
    "RUNTIME/LOST",
  ]);
});

test("the soak notices leaks, a wrong result and a lost promise", () => {
  const { faults } = soakInNode({ SOAK_PLANT: "1", SOAK_ROUNDS: "4", SOAK_MINUTES: "" });
  for (const fault of [/^heap grew/, /^workerHeap grew/, /wrong result/, /never settled/])
    assert.ok(
      faults.some((each) => fault.test(each)),
      `${fault} is not among ${faults}`,
    );
});

for (const isolated of [false, true]) {
  test(`in a page ${isolated ? "with" : "without"} isolation, all settles and is right`, async (t) => {
    const page = await openPage(`${await serve({ isolated })}tests/soak/`);
    t.after(() => page.close());
    await page.exposeFunction("collectGarbage", () => page.requestGC());
    const rounds = Number(process.env.SOAK_ROUNDS ?? 1);
    const { counts, faults } = await page.evaluate((given) => globalThis.soak(given), rounds);
    assert.deepEqual([...faults, ...page.problems], []);
    expectEvents(counts, []);
    await Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));
  });
}
