// Statements that branch, loop, call and leave.

import { Block, inKernel, list, typesOf } from "./block.mjs";
import { alike, assigning, finish, giving, operandsFor, parameters } from "./constructs.mjs";
import { someResults, when, writeFor, writeIf, writeWhile } from "./constructs.mjs";
import { below, guard, indexOp, someIndex } from "./indices.mjs";
import { binary, cast, compare, condition, operand, withConstant } from "./operands.mjs";
import { i1, i32, index, isFloat } from "./types.mjs";

/** No block runs more often than this in one invocation. */
const MAX_TRIPS = 120;

export const tripsLeft = (b) => Math.floor(MAX_TRIPS / b.trips);
export const mayLoop = (b) => b.mayNest && tripsLeft(b) >= 4;

function fillAndYield(b, results) {
  b.fill();
  return operandsFor(b, results);
}

/** What a loop yields: often a carried value combined with a new one, so every trip counts. */
export function nextCarried(b, carried) {
  return carried.map((x) => {
    const next = operand(b, x.type, x.uniform);
    if (x.type === i1 || b.random.chance(0.3)) return next;
    return binary(b, isFloat(x.type) ? "addf" : b.random.pick(["addi", "subi", "xori"]), next, x);
  });
}

function branch(b) {
  const test = b.random.chance(0.45) ? guard(b) : condition(b);
  const results = someResults(b, test.uniform, b.random.pick([0, 1, 3]));
  const arm = (inner) => fillAndYield(inner, results);
  const arms = results.length > 0 || b.random.chance(test.uniform ? 0.6 : 0.3) ? [arm, arm] : [arm];
  b.add(...writeIf(b, test, results, ...arms));
}

/** One guard around a long section, as most real kernels have. */
function guardedSection(b) {
  const arms = [(inner) => inner.fill(b.random.pick([2, 4, 10]))];
  writeIf(b, guard(b), [], ...(b.random.chance(0.2) ? [() => [], ...arms] : arms));
}

function someKeys(b) {
  let key = b.random.int(-2, 0);
  return Array.from({ length: b.random.int(1, 3) }, () => (key += b.random.int(1, 2)));
}

function switchOn(b) {
  const key = below(b, operand(b, index, b.random.chance(0.4)), 6);
  const results = someResults(b, key.uniform, 2);
  b.line(`${assigning(results)}scf.switch ${key}${giving(results)} {`);
  for (const label of [...someKeys(b).map((k) => `case ${k}`), "default"]) {
    b.line(`${label} {`);
    const inner = b.nested({ uniform: key.uniform });
    inner.fill(2);
    finish(inner, operandsFor(inner, results));
    b.line("}");
  }
  b.line("}");
  b.add(...results);
}

function lookup(b) {
  const key = below(b, someIndex(b), 6);
  const type = b.pickType();
  const rows = someKeys(b).map((k) => `${k} = (${operand(b, type)})`);
  const other = operand(b, type);
  b.add(b.op(type, { uniform: false })`scf.lookup ${key} { ${rows} } default(${other}) : ${type}`);
}

function someRange(b) {
  const most = Math.min(tripsLeft(b), b.random.pick([3, 5, 9, 17]));
  const shape = b.random.pick(["constant", "constant", "uniform", "uniform", "varying", "varying"]);
  const bound = (length) =>
    shape === "constant" || b.random.chance(0.3)
      ? b.index(b.random.int(0, length - 1))
      : below(b, shape === "uniform" ? operand(b, index, true) : someIndex(b), length);
  const least = b.random.pick([1, 1, 1, 2, 3, 4]);
  const step = b.random.chance(0.85) ? b.index(least) : indexOp(b, "add", bound(3), least);
  const length = indexOp(b, "add", bound(most * least), 1);
  // Some loops give each invocation a stretch of its own.
  const stretch = shape === "uniform" && b.random.chance(0.4) && someIndex(b);
  const lower = stretch || (b.random.chance(0.6) ? b.index(0) : bound(4));
  const upper = stretch ? indexOp(b, "add", stretch, length) : length;
  let policy = b.random.chance(0.2) ? ` unroll(${b.index(b.random.int(1, 4))})` : "";
  if (shape === "constant" && most < 6 && b.random.chance(0.3)) policy = " unroll";
  return { lower, upper, step, policy, trips: Math.ceil(length.max / least) };
}

function countedLoop(b) {
  const range = someRange(b);
  const uniform = range.lower.uniform && range.upper.uniform && range.step.uniform;
  const results = someResults(b, uniform);
  // A cursor is a carried index that moves by a constant, as a pointer would.
  const start = someIndex(b, 0);
  const move = b.random.pick([1, 2, 4, 32]);
  const facts = { uniform: uniform && start.uniform, max: start.max + range.trips * move };
  const cursor = b.declare(index, facts);
  const initial = [start, ...operandsFor(b, results)];
  writeFor(b, range, [cursor, ...results], initial, (body, counter, [at, ...carried]) => {
    body.add(counter, at, ...carried);
    body.fill();
    return [indexOp(body, "add", at, move), ...nextCarried(body, carried)];
  });
  b.add(...(b.random.chance(0.3) ? [cursor] : []), ...results);
}

/** Counts around zero, or so near the largest index that the last step overflows. */
function edgeLoop(b) {
  const base = b.index(b.random.pick([-3, -(2 ** 31), 2 ** 31 - 5]));
  const [lower, upper] = [3, 5].map((length) => {
    const distance = below(b, operand(b, index, b.random.chance(0.5)), length);
    return indexOp(b, "add", base, distance);
  });
  const range = { lower, upper, step: b.index(b.random.pick([1, 2, 3, 2 ** 30])), trips: 4 };
  const sum = b.declare(i32);
  writeFor(b, range, [sum], [operand(b, i32)], (body, counter, [x]) => {
    const number = cast(body, "index.cast", counter, i32);
    body.add(number);
    body.fill(2);
    return [binary(body, "addi", withConstant(body, "muli", x, 3), number)];
  });
  b.add(sum);
}

/** Runs while it has fuel and, often, while a condition on its data holds. */
function whileLoop(b) {
  const uniform = b.random.chance(0.4);
  const trips = Math.min(tripsLeft(b) - 1, 7);
  const fuel = below(b, uniform ? operand(b, index, true) : someIndex(b), trips + 1);
  const results = [b.declare(index, { uniform, max: fuel.max }), ...someResults(b, uniform)];
  const initial = [fuel, ...operandsFor(b, results.slice(1))];
  const test = (inner, [left, ...carried]) => {
    inner.add(left, ...carried);
    inner.fill(2);
    let more = compare(inner, left, inner.index(0), inner.random.pick(["sgt", "ne", "ugt"]));
    if (inner.random.chance(0.4)) more = binary(inner, "andi", more, condition(inner, uniform));
    return [more, left, ...(inner.random.chance(0.6) ? carried : nextCarried(inner, carried))];
  };
  const write = (body, [left, ...carried]) => {
    body.add(left, ...carried);
    body.fill();
    return [indexOp(body, "sub", left, 1), ...nextCarried(body, carried)];
  };
  b.add(...writeWhile(b, { uniform, trips: trips + 1 }, results, initial, test, write));
}

function inLaterWorkgroup(b) {
  return compare(b, b.kernel.workgroupId, b.kernel.opaque(b, b.random.int(1, 2)), "eq");
}

/** Leaves the kernel or the function, from any depth. */
function exit(b) {
  const uniform = !b.mayLeave;
  // Most invocations should stay, or the rest of the kernel would go untested.
  let test = uniform ? inLaterWorkgroup(b) : binary(b, "xori", guard(b), b.constant(i1, "true"));
  if (b.depth > 0 || b.random.chance(0.3)) test = binary(b, "andi", test, condition(b, uniform));
  if (b.depth === 0 && !b.inFunction && b.random.chance(0.5)) {
    b.line(`kernel.exit ${test} : i1`);
    return;
  }
  b.line(`func.exit ${test} : i1 {`);
  const inner = b.nested({ uniform: false });
  inner.fill(2);
  if (b.inFunction) finish(inner, operandsFor(inner, b.inFunction.results), "func.return");
  else inner.line("kernel.return");
  b.line("}");
}

/** Many exits in a row, each with a value that lives to the end. */
function exitChain(b) {
  const id = someIndex(b, 0);
  const values = Array.from({ length: b.random.pick([5, 60]) }, (_, i) => {
    b.line(`kernel.exit ${compare(b, id, b.index(3 * i + 1), "eq")} : i1`);
    return withConstant(b, "xori", operand(b, i32), i);
  });
  b.add(values.reduce((sum, x) => binary(b, "addi", sum, x)));
}

/** Holds for every invocation that gets here, but not for some of those that pass by. */
function assertion(b) {
  const x = someIndex(b);
  const limit = b.random.int(0, x.max);
  when(b, compare(b, x, b.kernel.opaque(b, limit), "sle"), (inner) => {
    inner.line(`kernel.assert ${compare(inner, x, inner.index(limit), "sle")} "in range" : i1`);
  });
}

function call(b) {
  const values = [someIndex(b), operand(b, b.pickType()), operand(b, b.pickType())];
  const results = [b.declare(b.pickType()), ...someResults(b, false, 1)];
  const params = alike(b, values);
  const name = `@f${b.place}`;
  const lines = [`func.def inline ${name}(${parameters(params)})${giving(results)} {`];
  const body = new Block(b.kernel, lines, `${b.place}_f`);
  Object.assign(body, { convergent: false, mayLeave: true, inFunction: { results } });
  Object.assign(body, { depth: b.depth + 1, trips: b.trips, values: params });
  body.fill(6);
  finish(body, operandsFor(body, results), "func.return");
  b.kernel.functions.push(...lines, "}", "");
  const signature = `(${typesOf(values)})${giving(results)}`;
  b.line(`${assigning(results)}func.call ${name}(${list(values)}) : ${signature}`);
  b.add(...results);
}

export const CONTROL = [
  { weight: 7, write: branch, when: (b) => b.mayNest },
  { weight: 2, write: guardedSection, when: (b) => b.depth === 0 },
  { weight: 1, write: switchOn, when: (b) => b.mayNest },
  { weight: 0.5, write: lookup },
  { weight: 5, write: countedLoop, when: mayLoop },
  { weight: 0.5, write: edgeLoop, when: mayLoop },
  { weight: 2, write: whileLoop, when: mayLoop },
  { weight: 3, write: exit, when: (b) => b.mayNest && b.mayLeave },
  { weight: 0.3, write: exit, when: (b) => b.mayNest && b.convergent },
  { weight: 0.5, write: exitChain, when: (b) => b.depth === 0 && b.mayLeave },
  { weight: 0.4, write: assertion, when: inKernel },
  { weight: 1, write: call, when: (b) => b.mayNest },
];
