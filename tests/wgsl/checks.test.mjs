// The check cases of the examples and of the corpus on Dawn, with and without f16 and subgroups.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { test } from "node:test";
import { profileFromWebGpu } from "loomc";
import { assertCasesPass } from "../support/checks.mjs";
import { corpus, filesUnder, needsCorpus, readText, root } from "../support/files.mjs";
import { temporaryFolder } from "../support/files.mjs";
import { requestDevice } from "../support/gpu.mjs";
import { compile } from "../support/run.mjs";

const target = "wgsl:webgpu";
const profiles = {
  "the default device": profileFromWebGpu(await requestDevice()),
  "f16 and subgroups": profileFromWebGpu(
    await requestDevice({ features: ["shader-f16", "subgroups"], best: true }),
  ),
};

const config = { "memset_i8.element_capacity": 1024 };
const LEFT_OUT = {
  "checks.loom": "it needs several files linked",
  "ffn_gate_up_swiglu_q6q8.loom":
    process.env.FULL_CORPUS !== "1" && "it is slow on a software driver; FULL_CORPUS=1 runs it",
};

for (const [label, profile] of Object.entries(profiles)) {
  for (const path of filesUnder("examples"))
    test(`${basename(path)} for ${label}`, () => assertCasesPass(path, { target, profile }));

  test(`the corpus for ${label}`, needsCorpus, async (t) => {
    for (const path of filesUnder(corpus).filter((file) => /^check\.case/m.test(readText(file))))
      await t.test(relative(corpus, path), { skip: LEFT_OUT[basename(path)] }, () =>
        assertCasesPass(path, { target, profile, config }),
      );
  });
}

test("subgroups are enabled only where the device has them and the code uses them", async () => {
  const enables = async (name, profile) => {
    const { code } = await compile(readText(`examples/${name}.loom`), { target, profile });
    return new TextDecoder().decode(code).includes("enable subgroups;");
  };
  const [plain, rich] = Object.values(profiles);
  assert.equal(await enables("matvec_q8", rich), true);
  assert.equal(await enables("matvec_q8", plain), false);
  assert.equal(await enables("saxpy", rich), false);
});

test("loomc test runs on WebGPU, and says what to install without it", () => {
  const loomcTest = (folder) => {
    const words = [join(folder, "dist/node/cli.js"), "test", "examples/saxpy.loom"];
    return spawnSync(process.execPath, [...words, "--target", target], {
      cwd: root,
      encoding: "utf8",
    });
  };
  const found = loomcTest(root);
  assert.deepEqual([found.status, found.stdout.split("\n").at(-2)], [0, "3 passed, 0 failed"]);
  const bare = temporaryFolder();
  for (const name of ["dist", "package.json"])
    cpSync(join(root, name), join(bare, name), { recursive: true });
  const missing = loomcTest(bare);
  assert.equal(missing.status, 1);
  assert.match(missing.stderr, /^loomc: there is no GPU: .*\(npm install webgpu\)\n$/);
});
