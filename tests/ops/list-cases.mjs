// Writes to a file the Loom text of this folder's tests, and to a second, if named, a kernel for
// each case as JSON. Run it with a name pattern that no test has.
import { writeFileSync } from "node:fs";
import { filesUnder, readText } from "../support/files.mjs";
import { kernelOf, testedCases } from "./harness.mjs";

const paths = filesUnder("tests/ops", ".test.mjs").filter((path) => !path.includes("reference"));
for (const path of paths) await import(path);
const [textPath, kernelsPath] = process.argv.slice(2);
const code = testedCases.flatMap(({ code, functions = "" }) => [code, functions]);
writeFileSync(textPath, [...code, ...paths.map(readText)].join("\n"));
if (kernelsPath) {
  const kernels = testedCases.map((c) => ({ code: c.code, kernel: kernelOf(c) }));
  writeFileSync(kernelsPath, JSON.stringify(kernels));
}
