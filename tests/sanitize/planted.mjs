// Holds a kernel with a planted bug to its report, and the fixed kernel to none.

import assert from "node:assert/strict";
import { lineOf } from "../support/lists.mjs";
import { run } from "../support/run.mjs";

const variant = (text, isFixed) => text.replace(/«(.*?)¦(.*?)»/gs, isFixed ? "$2" : "$1");

export function launch(source, options) {
  const values = { in: Int32Array.from({ length: 16 }, (_, i) => i), out: new Int32Array(16) };
  return run(source, "main", values, { filename: "bug.loom", sanitize: true, ...options });
}

function assertReport(report, source, { other, ...expected }, mark = "// here") {
  assert.equal(Number(report.location.split(":")[1]), lineOf(source, mark), report.message);
  for (const [key, value] of Object.entries(expected))
    (value instanceof RegExp ? assert.match : assert.deepEqual)(report[key], value, report.message);
  if (expected.code === "SANITIZER/RACE")
    assertReport(report.other, source, { ...other }, "// other");
}

export async function assertCaught(text, expected, options) {
  const source = variant(text, false);
  await assert.rejects(launch(source, options), (error) => {
    assert.equal(error.code, expected.code, error.message);
    assertReport(error.reports[0], source, expected);
    assert.ok(error.message.startsWith(`${error.reports[0].location}: `));
    return true;
  });
  assert.deepEqual((await launch(variant(text, true), options)).reports ?? [], []);
}

export const isForAnyCpu = ({ code }) => /ACCESS|VALUE|OPERATION/.test(code);
