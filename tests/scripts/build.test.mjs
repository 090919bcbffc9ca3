// What the build does to dist/ after tsc: it joins modules, and removes those without a source.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as compiler from "loomc";
import * as runtime from "loomc/runtime";
import { RuntimeError } from "../../dist/web/runtime/errors.js";
import { isOrphan } from "../../scripts/build.mjs";

test("the joined entry points throw the RuntimeError that loomc/webgpu looks for", () => {
  assert.equal(compiler.RuntimeError, RuntimeError);
  assert.equal(runtime.RuntimeError, RuntimeError);
});

test("an output is an orphan only if it has no source, and no other step makes it", () => {
  const kept = ["node/cli.js", "node/cli.d.ts", "node/shared.js", "web/bundled/wasm.data.js"];
  const gone = ["node/gone.js", "web/runtime/gone.d.ts"];
  const orphans = [...kept, ...gone].filter((path) => isOrphan(`dist/${path}`));
  assert.deepEqual(orphans, gone);
});
