// WGSL on the GPU and LLVM targets gives what it gives on vm:core, and what its text gives on Dawn.
// Each shader takes its turn on some targets. WGSL_SWEEP=1 runs all of them on all.

import assert from "node:assert/strict";
import { relative } from "node:path";
import { test } from "node:test";
import benchmarks from "../../bench/shaders.mjs";
import { filesUnder, needsCorpus, readText } from "../support/files.mjs";
import { compile, compiler } from "../support/run.mjs";
import { generateShader } from "../vectorize/shaders.mjs";
import { agree, entriesOf, folder, inputOf } from "./corpus.mjs";
import { RUNNERS, dawn } from "./runners.mjs";

const isSweep = process.env.WGSL_SWEEP === "1";
const OTHERS = Object.keys(RUNNERS).filter((name) => !/^(vm|wasm):/.test(name));
const wordsOf = (array) => new Uint32Array(array.buffer ?? array);

/** Gives a line for each runner that disagrees with vm:core. */
async function compare(name, shader, runners, isSame) {
  const expected = runners.length > 0 && (await RUNNERS["vm:core"](shader));
  const failures = [];
  for (const runner of runners) {
    try {
      const actual = await RUNNERS[runner](shader);
      for (const variable of Object.keys(shader.values)) {
        const [ours, theirs] = [expected, actual].map((all) => wordsOf(all[variable]));
        const at = ours.findIndex((word, i) => !isSame(word, theirs[i]));
        assert.ok(at < 0, `word ${at} of ${variable} is ${theirs[at]}, not ${ours[at]}`);
      }
    } catch ({ message }) {
      failures.push(`${name} on ${runner}: ${message}`);
    }
  }
  return failures;
}

/** One shader in `period` gets one runner. */
function turnOf(count, period, runners = OTHERS) {
  if (isSweep) return runners;
  return count % period ? [] : [runners[(count / period) % runners.length]];
}

test("the corpus", needsCorpus, async (t) => {
  const failures = [];
  let count = 0;
  for (const file of filesUnder(folder, ".wgsl")) {
    const [name, source] = [relative(folder, file), readText(file)];
    const { shader: module } = await compiler.describe(source, { filename: name });
    for (const { entry, config, resources, isComparable } of entriesOf(name, module)) {
      if (!isComparable) {
        for (const target of ["wgsl:webgpu", "spirv:vulkan1.3+bda", "llvm:nvptx"])
          await compile(source, { filename: name, target, config, entry });
        continue;
      }
      const values = Object.fromEntries(
        resources.map((each) => [each.name, wordsOf(inputOf(each))]),
      );
      const shader = { source, values, config, entry, workload: { x: 1, y: 1, z: 1 } };
      shader.subgroupSize = dawn.adapterInfo.subgroupMinSize;
      const isSame = (a, b) => agree(source, a, b);
      failures.push(...(await compare(name, shader, turnOf(count++, 4), isSame)));
    }
  }
  assert.equal(failures.join("\n"), "");
  t.diagnostic(`${count} entries can be run`);
});

function isClose(a, b) {
  const [x, y] = new Float32Array(Uint32Array.of(a, b).buffer);
  return a === b || Math.abs(x - y) <= 1e-3 * Math.max(1, Math.abs(x));
}

test("the benchmarks' shaders", async () => {
  const failures = [];
  for (const [count, { name, wgsl: source, groups, buffers }] of benchmarks.entries()) {
    const runners = turnOf(count, 3);
    if (runners.length === 0) continue;
    const { resources } = (await compiler.describe(source, { language: "wgsl" })).shader;
    const values = Object.fromEntries(
      buffers().map((data, i) => [resources[i].name, wordsOf(data)]),
    );
    const [x, y = 1, z = 1] = groups.map((extent) => (isSweep ? extent : Math.min(extent, 4)));
    const isSame = /[iu]32/.test(resources.at(-1).type) ? Object.is : isClose;
    failures.push(
      ...(await compare(name, { source, values, workload: { x, y, z } }, runners, isSame)),
    );
  }
  assert.equal(failures.join("\n"), "");
});

// They read outside their buffers on purpose, which only a CPU defines.
test("the vectorizer's random shaders on llvm:host", async () => {
  const failures = [];
  for (const family of ["stencil", "rows", "records", "walks", "exchanges"])
    for (let seed = 1; seed <= (isSweep ? 4 : +(family === "stencil")); seed++) {
      const shader = generateShader(family, seed);
      failures.push(...(await compare(`${family} ${seed}`, shader, ["llvm:host"], Object.is)));
    }
  assert.equal(failures.join("\n"), "");
});
