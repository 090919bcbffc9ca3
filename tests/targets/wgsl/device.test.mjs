// What a user meets around the WGSL target: a live device's profile, and `loomc test`.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { profileFromWebGpu } from "loomc";
import { loomcIn } from "../../support/cli.mjs";
import { readText, root, temporaryFolder } from "../../support/files.mjs";
import { requestDevice } from "../../support/gpu.mjs";
import { compile } from "../../support/run.mjs";

const target = "wgsl:webgpu";

test("subgroups are enabled only where the device has them and the code uses them", async () => {
  const enables = async (name, profile) => {
    const { code } = await compile(readText(`examples/${name}.loom`), { target, profile });
    return new TextDecoder().decode(code).includes("enable subgroups;");
  };
  const plain = profileFromWebGpu(await requestDevice());
  const rich = profileFromWebGpu(await requestDevice({ features: ["subgroups"] }));
  assert.equal(await enables("matvec_q8", rich), true);
  assert.equal(await enables("matvec_q8", plain), false);
  assert.equal(await enables("saxpy", rich), false);
});

test("loomc test runs on WebGPU, and says what to install without it", () => {
  const line = `test examples/saxpy.loom --target ${target}`;
  assert.equal(loomcIn(root)(0, line).stdout.split("\n").at(-2), "3 passed, 0 failed");
  const bare = temporaryFolder();
  for (const name of ["dist", "package.json"])
    cpSync(join(root, name), join(bare, name), { recursive: true });
  const missing = loomcIn(root, bare)(1, line);
  assert.match(missing.stderr, /^loomc: there is no GPU: .*\(npm install webgpu\)\n$/);
});
