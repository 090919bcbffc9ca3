// Writers of scf.if, scf.for and scf.while, for the statements that are built from them.

import { list, typesOf } from "./block.mjs";
import { operand } from "./operands.mjs";
import { i1 } from "./types.mjs";

export const names = (values) => list(values.map(({ name }) => name));
export const assigning = (results) => (results.length ? `${names(results)} = ` : "");
export const giving = (results) => (results.length ? ` -> (${typesOf(results)})` : "");

export const parameters = (values) => list(values.map(({ name, type }) => `${name}: ${type}`));

function binding(params, initial) {
  const pairs = params.map(({ name, type }, i) => `${name} = ${initial[i]} : ${type}`);
  return pairs.length ? `(${list(pairs)})` : "";
}

/** Ends a region with a terminator that passes on `values`. */
export function finish(b, values = [], terminator = "scf.yield") {
  b.line(values.length ? `${terminator} ${list(values)} : ${typesOf(values)}` : terminator);
}

/** Up to `most` results for a construct, some of them uniform if its control is. */
export function someResults(b, uniform, most = 3) {
  return Array.from({ length: b.random.int(0, most) }, () =>
    b.declare(b.random.chance(0.1) ? i1 : b.pickType(), {
      uniform: uniform && b.random.chance(0.4),
    }),
  );
}

/** Other values with the same types and facts. */
export const alike = (b, values) =>
  values.map(({ type, uniform, max, element, length }) =>
    b.declare(type, { uniform, max, element, length }),
  );

export const operandsFor = (b, results) => results.map((r) => operand(b, r.type, r.uniform));

/** Each arm writes its region, and returns what it yields for `results`. */
export function writeIf(b, condition, results, ...arms) {
  b.line(`${assigning(results)}scf.if ${condition}${giving(results)} {`);
  arms.forEach((arm, i) => {
    if (i > 0) b.line("} else {");
    const inner = b.nested({ uniform: condition.uniform });
    finish(inner, arm(inner));
  });
  b.line("}");
  return results;
}

/** Runs `write` where `condition` holds. */
export function when(b, condition, write) {
  writeIf(b, condition, [], (inner) => void write(inner));
}

/** `write(body, counter, carried)` returns what it yields. The loop runs at most `trips` times. */
export function writeFor(b, { lower, upper, step, trips, policy = "" }, results, initial, write) {
  const uniform = lower.uniform && upper.uniform && step.uniform;
  const counter = b.declare(lower.type, { uniform, max: Math.max(upper.max - 1, 0) });
  const carried = alike(b, results);
  const header = `${counter.name} = [${lower} to ${upper} step ${step}]${binding(carried, initial)}`;
  b.line(`${assigning(results)}scf.for ${header}${giving(results)}${policy} {`);
  const body = b.nested({ uniform, trips });
  finish(body, write(body, counter, carried));
  b.line("}");
  return results;
}

/**
 * `test(block, carried)` returns the condition and what it forwards, and `write(block, forwarded)`
 * what is carried next. The options are those of `Block.nested`.
 */
export function writeWhile(b, options, results, initial, test, write) {
  const [before, after] = [alike(b, results), alike(b, results)];
  b.line(`${assigning(results)}scf.while${binding(before, initial)}${giving(results)} {`);
  const first = b.nested(options);
  finish(first, test(first, before), "scf.condition");
  b.line(`} do(${parameters(after)}) {`);
  const second = b.nested(options);
  finish(second, write(second, after));
  b.line("}");
  return results;
}

/** A loop of `write(body, counter)` over the numbers from `lower` up to `end`, without results. */
export function stride(b, lower, end, step, write) {
  const range = { lower, upper: b.index(end), step: b.index(step), trips: Math.ceil(end / step) };
  writeFor(b, range, [], [], (body, counter) => void write(body, counter));
}
