// Shaders from the tests of Tint and naga become pipelines, and store what Dawn's store.

import assert from "node:assert/strict";
import { relative } from "node:path";
import { after, test } from "node:test";
import { createCompiler } from "loomc";
import { agree, entriesOf, folder, inputOf } from "../wgsl/corpus.mjs";
import { filesUnder, needsCorpus, readText } from "../support/files.mjs";
import { requestDevice } from "../support/gpu.mjs";
import { bufferOf, openDevice, pipelineOf, read, submitPass, withoutErrors } from "./support.mjs";

const features = ["shader-f16", "subgroups"];

const compiler = await createCompiler();
const dawn = await requestDevice({ features });
const subgroupSize = dawn.adapterInfo.subgroupMinSize;
const ours = await openDevice({ subgroupSize }, { requiredFeatures: features });
after(() => [ours, dawn].forEach((device) => device.destroy()));

/** The words of each buffer after one workgroup. */
async function runOn(device, pipeline, resources) {
  const buffers = resources.map((resource) => bufferOf(device, inputOf(resource)));
  await withoutErrors(device, () =>
    submitPass(device, (pass) => {
      pass.setPipeline(pipeline);
      for (const index of new Set(resources.map(({ group }) => group))) {
        const entries = resources.flatMap(({ group, binding }, i) =>
          group === index ? [{ binding, resource: { buffer: buffers[i] } }] : [],
        );
        const layout = pipeline.getBindGroupLayout(index);
        pass.setBindGroup(index, device.createBindGroup({ layout, entries }));
      }
      pass.dispatchWorkgroups(1);
    }),
  );
  return (await Promise.all(buffers.map((buffer) => read(device, buffer)))).flat();
}

/** Gives whether it ran. */
async function checkEntry(name, code, { entry, config, resources, isComparable }) {
  const stage = { entryPoint: entry, constants: config };
  let pipeline;
  await withoutErrors(ours, () => (pipeline = pipelineOf(ours, code, { ...stage, label: name })));
  if (!isComparable) return false;
  const [actual, expected] = await Promise.all([
    runOn(ours, pipeline, resources),
    runOn(dawn, pipelineOf(dawn, code, stage), resources),
  ]);
  const wrong = expected.findIndex((word, i) => !agree(code, actual[i], word));
  const show = (words) => `0x${words[wrong]?.toString(16)}`;
  assert.equal(wrong, -1, `word ${wrong} is ${show(actual)}, but on Dawn ${show(expected)}`);
  return true;
}

test("the corpus of WGSL", { ...needsCorpus, timeout: 180_000 }, async (t) => {
  const files = filesUnder(folder, ".wgsl");
  const failures = [];
  let runCount = 0;
  for (const file of files) {
    const [name, code] = [relative(folder, file), readText(file)];
    try {
      const { shader, diagnostics } = await compiler.describe(code, { filename: name });
      assert.ok(shader, diagnostics[0]?.rendered);
      for (const entry of entriesOf(name, shader)) runCount += await checkEntry(name, code, entry);
    } catch ({ message }) {
      failures.push(`${name}: ${message}`);
    }
  }
  assert.equal(failures.join("\n"), "");
  assert.ok(runCount > 0);
  t.diagnostic(`${files.length} files became pipelines, and ${runCount} entries agree with Dawn`);
});
