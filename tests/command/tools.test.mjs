// Command programs through the command line, the bundler plugin and checks.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build as bundle } from "esbuild";
import { runBenchmarks, runChecks } from "loomc";
import plugin from "loomc/esbuild";
import { loomcIn } from "../support/cli.mjs";
import { temporaryFolder } from "../support/files.mjs";
import { compiler, runtimeFor } from "../support/run.mjs";
import { kernels, library, programs } from "./support.mjs";

const folder = temporaryFolder();
writeFileSync(join(folder, "kernels.loom"), kernels);
writeFileSync(join(folder, "programs.loom"), programs);
const read = (name, encoding = "utf8") => readFileSync(join(folder, name), encoding);

const loomc = loomcIn(folder);

const BUILD = "product programs.loom --library kernels.loom --target wasm:simd128";

test("the command line writes a product that a runtime loads, and its image", async () => {
  assert.equal(loomc(0, `${BUILD} --entry widths --argument n=9 -o out.loomcmd`).stderr, "");
  const product = JSON.parse(read("out.loomcmd.json"));
  assert.equal(read("out.loomcmd", "base64"), product.programs[0].image);
  const runtime = await runtimeFor("wasm:simd128");
  const out = runtime.createBuffer(4);
  await (await runtime.loadCommands(product)).run({ out });
  assert.deepEqual(await out.read(Int32Array), Int32Array.of(3 + 9 + 3));

  const { requirements } = JSON.parse(loomc(0, `${BUILD} --kernels none`).stdout);
  assert.deepEqual(requirements, [{ name: "add" }, { name: "affine" }]);
  const open = loomc(1, `${BUILD} --entry widths -o out.loomcmd`);
  assert.match(open.stderr, /^kernels\.loom:\d+:3: error: the workgroup size in x/);
  loomc(2, `${BUILD} -o two.loomcmd`);
});

test("an import gives each public program, with its type and only its own kernels", async () => {
  const extra = `command.def public @narrow() launch(%out: view<1xi32>) {
  %four = index.constant 4 : index
  kernel.launch @width[%four](%out) : [index](view<1xi32>)
  command.return
}`;
  writeFileSync(join(folder, "model.loom"), programs + extra);
  const { outputFiles } = await bundle({
    absWorkingDir: folder,
    stdin: { contents: 'export { narrow } from "./model.loom";', resolveDir: folder },
    plugins: [plugin({ libraries: ["kernels.loom"] })],
    bundle: true,
    format: "esm",
    write: false,
  });
  assert.doesNotMatch(outputFiles[0].text, /affine/);
  writeFileSync(join(folder, "out.mjs"), outputFiles[0].text);
  const { narrow } = await import(pathToFileURL(join(folder, "out.mjs")));
  for (const target of ["wasm:simd128", "wgsl:webgpu"]) {
    const runtime = await runtimeFor(target);
    const out = runtime.createBuffer(4);
    await (await runtime.loadCommands(narrow)).run({ out });
    assert.deepEqual(await out.read(Int32Array), Int32Array.of(4));
  }
  const types = read("model.loom.d.ts");
  assert.match(types, /program1: Product<\{ a: Buffer; b: Buffer \}>\[\];/);
  assert.match(types, /program0 as stack, program1 as fork, program2 as narrow/);
  assert.equal(loomc(0, "types model.loom --library kernels.loom -o -").stdout, types);
});

test("programs are subjects of cases, scenarios and benchmarks", async () => {
  const source = (sum) => `${programs}
check.case @sums {
  %n = check.literal value(5) : index
  %out = check.generate.fill value(0) : tensor<1xi32>
  %want = check.generate.fill value(${sum}) : tensor<1xi32>
  command.launch @widths[%n](%out) : [index](tensor<1xi32>)
  check.expect.equal actual(%out) expected(%want) : tensor<1xi32>
  check.return
}
check.scenario @layers {
  check.trial[2](%i: index, %entropy: check.entropy) {
    %weights = check.generate.iota offset(3) step(2) : tensor<8xi32>
    %x = check.generate.iota offset(0) step(1) : tensor<8xi32>
    check.compare<@layer>[%i](%weights, %x) : [index](tensor<8xi32>, tensor<8xi32>) -> () {
      check.expect.equal actual(%x) expected(%x) : tensor<8xi32>
    }
  }
  check.return
}
check.benchmark<@sums>`;
  const runtime = await runtimeFor("wasm:simd128");
  const statuses = async (run, sum, options) => {
    const report = await run(compiler, runtime, source(sum), { libraries: [library], ...options });
    assert.deepEqual(report.diagnostics, []);
    return report.results.map(({ status, timing }) => (timing ? "timed" : status));
  };
  assert.deepEqual(await statuses(runChecks, 11), ["passed", "passed", "passed"]);
  assert.deepEqual(await statuses(runChecks, 12), ["failed", "passed", "passed"]);
  assert.deepEqual(await statuses(runBenchmarks, 11, { milliseconds: 1 }), ["timed"]);
});
