// The layering check refuses each kind of forbidden use, and only those.

import assert from "node:assert/strict";
import { test } from "node:test";
import { layerProblems } from "../../scripts/layers.mjs";

const HEADERS = [
  "src/base/a.h",
  "src/ir/b.h",
  "src/include/loomc/c.h",
  "targets/vm/d.h",
  "targets/vm/include/loomc/e.h",
];

const CASES = [
  ["src/ir/x.c", '#include "base/a.h"'],
  ["src/base/x.c", '#include "ir/b.h"', /ir is a later stage than base/],
  ["src/base/x.c", '#include "../ir/b.h"', /later stage/],
  ["src/api/x.c", '#include "vm/d.h"', /the core names no target/],
  ["src/new/x.c", "", /not a stage/],
  ["targets/vm/x.c", '#include "d.h"'],
  ["targets/wasm/x.c", '#include "vm/d.h"', /never use each other/],
  ["src/api/x.c", '#include "loomc/e.h"', /the core names no target/],
  ["web/x.c", "#include <loomc/c.h>"],
  ["web/x.c", "#include <loomc/e.h>"],
  ["web/x.c", '#include "base/a.h"', /only the public C API/],
  ["web/checks/x.ts", 'import { a } from "../runtime/a.js";'],
  ["web/checks/x.ts", 'await import("node:fs");', /any host/],
  ["web/runtime/x.ts", '} from "../compiler/a.js";', /without the compiler/],
  ["node/x.ts", 'export * from "../web/a.js";'],
  ["node/x.ts", 'import "../scripts/a.mjs";', /only web/],
  ["examples/x.mjs", 'import { a } from "../dist/web/a.js";', /the package's exports/],
];

for (const [file, line, problem = /^$/] of CASES) {
  test(`${file}: ${line}`, () => {
    const sources = new Map([...HEADERS.map((header) => [header, ""]), [file, line]]);
    assert.match(layerProblems(sources).join("\n"), problem);
  });
}
