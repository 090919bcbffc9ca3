// What other tools make of our SPIR-V.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { translate } from "naga-wasm";
import { tool } from "../../../scripts/toolchain.mjs";
import { WEBGPU } from "./profiles.mjs";

const validator = await tool("spirv-val");

export const OP = {
  name: 5,
  extension: 10,
  entryPoint: 15,
  capability: 17,
  constant: 43,
  decorate: 71,
};
const HEADER_WORDS = 5;
const SHADER = 1;

/** Each instruction, with `at` its position in words. */
export function instructionsOf(code) {
  const words = new Uint32Array(code.slice().buffer);
  const instructions = [];
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    const operands = words.subarray(at + 1, at + (words[at] >>> 16));
    instructions.push({ op: words[at] & 0xffff, operands, at });
  }
  return instructions;
}

/** Empty for a valid module. Vulkan 1.1 is the oldest that takes SPIR-V 1.3. */
function complaint(target, code) {
  const options = ["--target-env", target === WEBGPU ? "vulkan1.1" : "vulkan1.3", "-"];
  const { status, stderr, error } = spawnSync(validator, options, { input: code });
  assert.ifError(error);
  return status === 0 ? "" : `spirv-val: ${stderr}`;
}

/** The module after naga has read it, validated it and written it again. */
export function throughNaga(code) {
  try {
    return new Uint8Array(translate({ from: "spirv", to: "spirv", source: code }).buffer);
  } catch (error) {
    throw new Error(`naga: ${error.formatted ?? error.message}`, { cause: error });
  }
}

export function assertValid({ target, code }) {
  assert.equal(complaint(target, code), "");
  if (target === WEBGPU) throughNaga(code);
}

/** spirv-val does not miss narrow storage where there is narrow arithmetic, but Vulkan demands it. */
function storageCapabilities(instructions) {
  const [ARRAY_STRIDE, BY_STRIDE] = [6, { 1: 4448, 2: 4433 }];
  return instructions
    .filter(({ op, operands }) => op === OP.decorate && operands[1] === ARRAY_STRIDE)
    .map(({ operands }) => BY_STRIDE[operands[2]]);
}

/** Asserts that the module is invalid without any one of its capabilities or extensions. */
export function assertDeclaresOnlyWhatItUses({ target, code }) {
  const instructions = instructionsOf(code);
  const needed = [SHADER, ...storageCapabilities(instructions)];
  for (const { op, operands, at } of instructions) {
    if (op === OP.capability ? needed.includes(operands[0]) : op !== OP.extension) continue;
    const rest = [code.subarray(0, 4 * at), code.subarray(4 * (at + 1 + operands.length))];
    const excess = `instruction ${op} ${operands} is not needed`;
    assert.notEqual(complaint(target, Buffer.concat(rest)), "", excess);
  }
}
