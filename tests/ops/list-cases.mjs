// Writes to a file the Loom text of this folder's tests. Run it with a name pattern that no test has.
import { writeFileSync } from "node:fs";
import { filesUnder, readText } from "../support/files.mjs";
import { testedCode } from "./harness.mjs";

const paths = filesUnder("tests/ops", ".test.mjs").filter((path) => !path.includes("reference"));
for (const path of paths) await import(path);
writeFileSync(process.argv[2], [...testedCode, ...paths.map(readText)].join("\n"));
