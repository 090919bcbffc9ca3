// Runs tables of op cases on every target. Each invocation of a kernel takes its own row of operands.
//
// A case is { code, from, to, expect }. `code` reads %a, %b, .. of the types `from` and defines %r,
// %s, .. of the types `to`. `expect` takes one row, with vectors and views as flat arrays, and then
// { row, rows }. It returns the result, or a list of several; `undefined` is a result that Loom
// leaves open. It writes to a view by changing the array, whose bytes are at %data[%a_at] and so on.
// Optional: `domains` limits operands, as does `gpuDomains` on a GPU, `cpuOnly` keeps it from GPUs,
// and `tolerance` is a relative error in units of the last place.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { GPU_VARIANTS, hasDoubles } from "../support/gpu-variants.mjs";
import { times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import { run, TARGETS } from "../support/run.mjs";
import * as n from "./numbers.mjs";

// Neither whole SIMD vectors nor whole subgroups, so that partial ones run too.
export const WORKGROUP_SIZE = 50;
export const WORKGROUPS = 5;
export const SUBGROUP_SIZE = 32;
const ROWS = WORKGROUP_SIZE * WORKGROUPS;
const CASES_PER_KERNEL = 24;
const CASES_PER_GPU_KERNEL = 6;
// A GPU's driver takes long to compile, so only one kernel in so many runs there, each on another
// variant. GPU_SAMPLING=1 runs every case, and GPU_VARIANT names the one variant to use.
const GPU_SAMPLING = Number(process.env.GPU_SAMPLING ?? 32);
const MEMORY_TYPES = { i1: "i8", index: "i32", offset: "i32" };

export const between = (low, high) => (random) => random.int(low, high);
export const reals = (low, high) => (random) => random.float(low, high);
export const oneOf = (values) => (random) => random.pick(values);
export const withChance = (probability) => (random) => random.chance(probability);

// The first two operands meet in every pair of corner values. Later rows are random.
function anyValue({ element: type, corners }, random, row, operand) {
  if (row < corners.length ** 2) {
    const pair = [row % corners.length, Math.floor(row / corners.length)];
    return operand < 2 ? corners[pair[operand]] : random.pick(corners);
  }
  if (n.isFloat(type)) return random.float(-1, 1) * 2 ** random.int(-6, 12);
  return n.wrap(type, random.uint64()) >> BigInt(row % 2 ? 0 : random.int(0, n.width(type) - 1));
}

// Gives one operand or result of a case its place in the buffer.
function placeColumn(type, name, layout) {
  const [, kind, shape = "", element] = /^(?:(vector|view)<((?:\d+x)*))?(\w+)>?$/.exec(type);
  const dims = shape.split("x").slice(0, -1);
  const lanes = dims.reduce((product, extent) => product * extent, 1);
  const stored = MEMORY_TYPES[element] ?? element;
  const size = n.width(stored) / 8;
  const start = layout.bytes;
  layout.bytes += Math.ceil((ROWS * lanes * size) / 8) * 8;
  const [rank, corners] = [dims.length, n.corners(element)];
  return { type, name, kind, shape, rank, element, corners, stored, lanes, size, start };
}

const placeColumns = ({ from, to }, layout) => ({
  inputs: from.map((type, i) => placeColumn(type, "abcde"[i], layout)),
  outputs: to.map((type, i) => placeColumn(type, "rstuv"[i], layout)),
});

function accessCode(column, isResult) {
  const { type, name, kind, shape, rank, element, stored, lanes, size, start } = column;
  const view = `view<${shape || "1x"}${stored}>`;
  const lines = [
    `%${name}_start = index.constant ${start} : offset`,
    `%${name}_size = index.constant ${lanes * size} : offset`,
    `%${name}_skip = index.scale %row, %${name}_size : index, offset -> offset`,
    `%${name}_at = index.add %${name}_start, %${name}_skip : offset`,
    `%${name}${kind === "view" ? "" : "_view"} = buffer.view %data[%${name}_at] : buffer -> ${view}`,
  ];
  if (kind === "view") return lines;
  const place = `%${name}_view[${Array(rank || 1).fill(0)}]`;
  const rawType = kind ? `vector<${shape}${stored}>` : stored;
  const raw = stored === element ? `%${name}` : `%${name}_raw`;
  const indexCast = kind ? "vector.index_cast" : "index.cast";
  const cast = (op) => (element === "i1" ? `${kind ?? "scalar"}.${op}` : indexCast);
  if (!isResult) lines.push(`${raw} = ${kind ?? "view"}.load ${place} : ${view} -> ${rawType}`);
  if (stored !== element) {
    lines.push(
      isResult
        ? `${raw} = ${cast("extui")} %${name} : ${type} to ${rawType}`
        : `%${name} = ${cast("trunci")} ${raw} : ${rawType} to ${type}`,
    );
  }
  if (isResult) lines.push(`${kind ?? "view"}.store ${raw}, ${place} : ${rawType}, ${view}`);
  return lines;
}

function caseCode({ code, inputs, outputs }, number) {
  const loads = inputs.flatMap((column) => accessCode(column, false));
  const stores = outputs.flatMap((column) => accessCode(column, true));
  const text = [...loads, code, ...stores].join("\n");
  return text.replace(/%(?!(?:row|data)\b)/g, `%c${number}_`);
}

const kernelCode = (cases) => `${[...new Set(cases.map((c) => c.functions))].join("\n")}
target.generic<reference> @lanes {subgroup_size = ${SUBGROUP_SIZE}}
kernel.def target(@lanes) @ops() {
  %one = index.constant 1 : index
  %count = index.constant ${WORKGROUPS} : index
  %size = index.constant ${WORKGROUP_SIZE} : index
  kernel.launch.config workgroups(%count, %one, %one) workgroup_size(%size, %one, %one) : index
} launch(%data: buffer) {
  %row = kernel.workitem.dispatch.id<x> : index
${cases.map(caseCode).join("\n")}
  kernel.return
}`;

const ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };
const lanesIn = (bytes, { size, start, lanes }) =>
  new ARRAYS[size](bytes.buffer, start, ROWS * lanes);

function writeColumn(bytes, column, values) {
  const carrier = column.size === 8 ? BigInt : Number;
  lanesIn(bytes, column).set(values.map((x) => carrier(n.toBits(column.element, x))));
}

// The lanes of one column, row after row. A vector that is left open has all its lanes so.
function lanesOf(rows, position, { lanes }) {
  const values = [];
  for (const { [position]: cell } of rows) {
    for (let lane = 0; lane < lanes; lane++) values.push(Array.isArray(cell) ? cell[lane] : cell);
  }
  return values;
}

// A GPU may take a subnormal f32 for 0.
const mayFlush = (type, x) => /^(f32|bf16|f64)$/.test(type) && x !== 0 && Math.abs(x) < 2 ** -126;

function makeRows({ inputs, domains = [], gpuDomains }, onGpu) {
  if (onGpu && gpuDomains) domains = gpuDomains;
  const random = new Random(1);
  const makeCell = (row) => (column, operand) => {
    const lanes = times(column.lanes, (lane) => {
      const shifted = (row + 37 * lane) % ROWS;
      const x = domains[operand]?.(random, lane) ?? anyValue(column, random, shifted, operand);
      return onGpu && mayFlush(column.element, x) ? 2 : n.fit(column.element, x);
    });
    return column.kind ? lanes : lanes[0];
  };
  return times(ROWS, (row) => inputs.map(makeCell(row)));
}

// What each column should hold afterwards, the operands included.
function expectedRows({ rows, outputs, expect }) {
  return rows.map((operands, row) => {
    const copy = operands.map((x) => (Array.isArray(x) ? [...x] : x));
    const result = expect(...copy, { row, rows });
    return [...copy, ...(outputs.length === 1 ? [result] : (result ?? []))];
  });
}

function agrees(type, actual, expected, tolerance) {
  if (Object.is(actual, n.fit(type, expected))) return true;
  if (tolerance === undefined || !n.isFloat(type)) return false;
  return Math.abs(actual - expected) <= tolerance * n.epsilon(type) * Math.abs(expected);
}

function agreesOnGpu(type, actual, expected, tolerance) {
  if (mayFlush(type, expected)) return mayFlush(type, actual) || actual === 0;
  return agrees(type, actual, expected, Math.max(tolerance ?? 0, type === "f32" ? 4 : 0));
}

function firstMismatch({ code, columns, rows, expected, tolerance }, bytes, test) {
  for (const [position, column] of columns.entries()) {
    const { element, stored, lanes, name } = column;
    const actual = lanesIn(bytes, column);
    const valueAt = (i) => n.fromBits(stored, BigInt(actual[i]));
    const wanted = expected[position];
    const i = wanted.findIndex(
      (x, i) => x !== undefined && !test(element, valueAt(i), x, tolerance),
    );
    if (i < 0) continue;
    const row = Math.floor(i / lanes);
    const [operands, got, want] = [rows[row], valueAt(i), n.fit(element, wanted[i])].map((x) =>
      inspect(x, { breakLength: Infinity }),
    );
    return [
      `${code}\n    row ${row}, ${operands}: lane ${i % lanes} of %${name} is ${got}, not ${want}`,
    ];
  }
  return [];
}

function prepare(cases, onGpu) {
  const layout = { bytes: 0 };
  const prepared = cases.map((c) => {
    const { inputs, outputs } = placeColumns(c, layout);
    const columns = [...inputs, ...outputs];
    const rows = makeRows({ ...c, inputs }, onGpu);
    const outcomes = expectedRows({ ...c, outputs, rows });
    const expected = columns.map((column, i) => lanesOf(outcomes, i, column));
    const isChecked = (lanes) => lanes.some((x) => x !== undefined);
    assert.ok(expected.every(isChecked), `nothing is expected of ${c.code}`);
    return { ...c, inputs, outputs, columns, rows, expected };
  });
  const bytes = new Uint8Array(layout.bytes).fill(0xa5);
  for (const { inputs, rows } of prepared) {
    inputs.forEach((column, i) => writeColumn(bytes, column, lanesOf(rows, i, column)));
  }
  return { cases: prepared, bytes };
}

const batchesOf = (cases, size) =>
  times(Math.ceil(cases.length / size), (i) => cases.slice(i * size, (i + 1) * size));

async function failuresOf({ cases, bytes }, name, options, test) {
  const { data } = await run(
    kernelCode(cases),
    "ops",
    { data: bytes },
    { ...options, retarget: true },
  );
  return cases.flatMap((c) => firstMismatch(c, data, test)).map((text) => `${name}: ${text}`);
}

function suits(variant, { code, from, to, functions, cpuOnly }) {
  const text = [code, from, to, functions].join();
  const needsDoubles = text.includes("f64") || (text.includes("atomic") && text.includes("i64"));
  return !cpuOnly && (!needsDoubles || hasDoubles(variant));
}

let gpuKernels = 0;

/** Pairs of a variant's name and some cases. */
function* gpuRuns(all) {
  const names = Object.keys(GPU_VARIANTS);
  for (const batch of batchesOf(all, CASES_PER_GPU_KERNEL)) {
    const turn = gpuKernels++ / GPU_SAMPLING;
    if (!Number.isInteger(turn)) continue;
    const variant = process.env.GPU_VARIANT ?? names[turn % names.length];
    const cases = batch.filter((c) => suits(variant, c));
    if (cases.length) yield [variant, cases];
  }
}

/** Every case that has been given to `testCases`. */
export const testedCases = [];

/** The text of a kernel that runs just one case. */
export const kernelOf = (c) => kernelCode([{ ...c, ...placeColumns(c, { bytes: 0 }) }]);

export function testCases(name, table) {
  const all = table.flat(Infinity);
  testedCases.push(...all);
  test(name, async () => {
    const failures = [];
    for (const batch of batchesOf(all, CASES_PER_KERNEL)) {
      const prepared = prepare(batch);
      for (const target of TARGETS)
        failures.push(...(await failuresOf(prepared, target, { target }, agrees)));
    }
    for (const [variant, batch] of gpuRuns(all)) {
      failures.push(
        ...(await failuresOf(prepare(batch, true), variant, GPU_VARIANTS[variant], agreesOnGpu)),
      );
    }
    assert.ok(failures.length === 0, failures.join("\n"));
  });
}

/** A case, in the order in which an op is written. */
export const op = (code, from, to, expect, options) => ({ code, from, to, expect, ...options });
export const vectorOf = (shape, element) => `vector<${shape}x${element}>`;
