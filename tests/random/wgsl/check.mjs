// Tries the shader of a seed on a target.

import { run } from "../../support/run.mjs";
import { save } from "../save.mjs";
import { variantFor } from "../targets.mjs";
import { generateShader } from "./shader.mjs";
import { scalarsOf } from "./types.mjs";

/** Dawn running the source itself judges vm:core, and with it the front end that all targets share. */
const ON_DAWN = ["source on Dawn", "drop-in on Dawn"];

function runOn({ source, values, workload }, options) {
  return run(source, "main", values, { ...options, language: "wgsl", entry: "main", workload });
}

async function runnerFor(target, seed) {
  const name = target === "wgsl:webgpu" && ON_DAWN[seed % 4];
  if (name) return [name, (await import("../../wgsl/runners.mjs")).RUNNERS[name]];
  const variant = await variantFor(target, seed);
  return [variant.name, (shader) => runOn(shader, { ...variant.options, unchecked: false })];
}

/** A device may lose the sign of a zero. */
function withPlainZeros(words, type) {
  for (const { kind, offset } of scalarsOf(type))
    if (kind === "f32" && words[offset / 4] === 2 ** 31) words[offset / 4] = 0;
  return words;
}

async function findProblem(shader, runner) {
  const [expected, actual] = [await runOn(shader, { target: "vm:core" }), await runner(shader)];
  for (const [name, type] of Object.entries(shader.types)) {
    const [ours, theirs] = [expected, actual].map((all) => withPlainZeros(all[name], type));
    const at = ours.findIndex((word, i) => word !== theirs[i]);
    if (at >= 0) return `word ${at} of ${name} is ${theirs[at]}, not ${ours[at]}`;
  }
}

export async function check(target, seed) {
  const [name, runner] = await runnerFor(target, seed);
  const shader = generateShader(seed);
  const problem = await findProblem(shader, runner).catch(({ message }) => message);
  return problem && save(`seed-${seed}.wgsl`, shader.source, `${name}: ${problem}`);
}
