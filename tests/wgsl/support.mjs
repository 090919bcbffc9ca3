// Runs small WGSL shaders on both CPU targets.

import assert from "node:assert/strict";
import { TARGETS, compiler, run } from "../support/run.mjs";

/** Declares storage buffers, given as `name: type`, in group 0. */
export function buffers(...declarations) {
  return declarations
    .map((text, binding) => `@group(0) @binding(${binding}) var<storage, read_write> ${text};\n`)
    .join("");
}

/** An entry point in which `id` is the global index along x. */
export function main(body, size = 1) {
  return `@compute @workgroup_size(${size}) fn main(@builtin(global_invocation_id) global: vec3u) {
    let id = global.x;
    ${body}
  }`;
}

/** Runs `main` on each target, and hands its buffers to `check`. */
export async function onEachTarget(source, values, check, { groups = [1], ...options } = {}) {
  const [x, y = 1, z = 1] = groups;
  for (const target of TARGETS) {
    const all = { target, language: "wgsl", workload: { x, y, z }, ...options };
    check(await run(source, "main", values, all), target);
  }
}

/** Expects these numbers in the buffer `out`, which is an `Int32Array` unless `values` has it. */
export function expectOut(source, expected, values = {}, options = {}) {
  return onEachTarget(
    source,
    { out: new Int32Array(expected.length), ...values },
    ({ out }, target) => assert.deepEqual([...out], expected, target),
    options,
  );
}

/** The first error of a compile, as `CODE: message`, or "" if there is none. */
export async function firstError(source, options) {
  const all = { language: "wgsl", target: "vm:core", ...options };
  const { diagnostics } = await compiler.compile(source, all);
  const error = diagnostics.find(({ severity }) => severity === "error");
  return error ? `${error.code}: ${error.message}` : "";
}
