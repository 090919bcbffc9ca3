// How the shaders from the tests of Tint and naga are given inputs, and their results compared.

import { resolve } from "node:path";
import { decodeHalf } from "loomc/runtime";
import { corpus } from "../support/files.mjs";

export const folder = resolve(corpus, "../wgsl");

/** Their one invocation reads another's value, which WGSL leaves open. */
const INDETERMINATE = /subgroupShuffle/;

/** The compute entry points of a described file, each with what it takes to run, and whether to. */
export function entriesOf(name, { entries, overrides, resources: all }) {
  return entries
    .filter(({ stage }) => stage === "compute")
    .map((entry) => {
      const open = entry.overrides.map((i) => overrides[i]).filter((each) => !each.hasDefault);
      const config = Object.fromEntries(open.map(({ id, name }) => [id ?? name, 3]));
      const resources = entry.resources.map((i) => all[i]);
      const writes = resources.some(({ access }) => access === "read_write");
      return {
        entry: entry.name,
        config,
        resources,
        isComparable: writes && !INDETERMINATE.test(name),
      };
    });
}

/** Integers are small enough to be indices. Other words are ordinary as an f32 and as two of f16. */
export function inputOf({ type, minSize, binding }) {
  const length = Math.ceil(minSize / 4) + 16;
  const noise = (i) => Math.imul(i + 1 + 97 * binding, 0x9e3779b1) >>> 21;
  if (/\b[iu]32\b/.test(type)) return Uint32Array.from({ length }, (_, i) => 1 + (noise(i) % 3));
  return Uint16Array.from({ length: 2 * length }, (_, i) => 0x3c00 + noise(i));
}

const isClose = (a, b, slack) => Math.abs(a - b) <= slack * Math.max(Math.abs(a), Math.abs(b));
const asFloat = (word) => new Float32Array(Uint32Array.of(word).buffer)[0];
const asHalf = (word, shift) => decodeHalf("f16", (word >>> shift) & 0xffff);

/** Only a shader that calls an inexact function may differ at all. */
export function agree(code, a, b) {
  if (a === b) return true;
  if (!/\b(a?sin|atan|log2|sqrt|inverseSqrt|length|normalize|smoothstep|mix)\(/.test(code))
    return false;
  if (!code.includes("enable f16")) return isClose(asFloat(a), asFloat(b), 1e-3);
  return [0, 16].every((shift) => isClose(asHalf(a, shift), asHalf(b, shift), 1e-2));
}
