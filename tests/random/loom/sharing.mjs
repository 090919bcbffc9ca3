// Statements in which invocations work together: barriers, collectives and atomics.

import { inKernel } from "./block.mjs";
import { alike, names, stride, when, writeWhile } from "./constructs.mjs";
import { mayLoop, tripsLeft } from "./control.mjs";
import { below, indexOp, someIndex } from "./indices.mjs";
import { binary, compare, condition, operand, select, smallNumber } from "./operands.mjs";
import { withConstant, withoutNaN } from "./operands.mjs";
import { allocatedView, barrier, globalView, load, someArray } from "./storage.mjs";
import { somePermutation, store } from "./storage.mjs";
import { f32, i1, i32, i64, index, isFloat, isInteger } from "./types.mjs";

const ATOMIC_INTEGER = "addi addi andi ori xori minsi maxsi minui maxui".split(" ");
const RELAXED = "{ordering = relaxed, scope = device}";

/** A combiner and an operand for it, such that the order of combining cannot matter. */
function someContribution(b, type, extra = ["muli"]) {
  if (isInteger(type)) return [b.random.pick([...ATOMIC_INTEGER, ...extra]), operand(b, type)];
  if (type.bits < 32 || b.random.chance(0.4)) {
    return [b.random.pick(["minimumf", "maximumf"]), operand(b, type)];
  }
  return [b.random.pick(["addf", "addf", "minnumf", "maxnumf"]), smallNumber(b, type)];
}

// ---- Barriers ----

/** Workgroup memory. In a loop, the last trip's readers must finish before it is written again. */
function sharedView(b, element, length) {
  if (b.trips > 1) barrier(b);
  return allocatedView(b, "workgroup", element, length);
}

/** Fills workgroup memory together, after which anyone may read any of it. */
function publish(b) {
  const { localId, size } = b.kernel;
  const length = b.random.chance(0.6) ? size : b.random.int(1, 3 * size);
  const table = sharedView(b, b.pickType(), length);
  const write = (inner, at) => store(inner, operand(inner, table.element), table, at);
  if (length === size) write(b, somePermutation(b.random, size)(b, localId));
  else stride(b, localId, length, size, write);
  b.fill(1);
  barrier(b);
  b.tables.push(table);
  b.add(load(b, table, below(b, someIndex(b), length)));
}

/** Reads a neighbour's part of an array, between two barriers. */
function exchange(b) {
  const { localId, workgroupId, size } = b.kernel;
  const array = someArray(b);
  if (array.space === "private") return;
  store(b, operand(b, array.element), array.view, array.somewhere(b));
  const neighbour = below(b, indexOp(b, "add", localId, someIndex(b)), size);
  const first = array.space === "global" ? indexOp(b, "mul", workgroupId, size) : b.index(0);
  const id = indexOp(b, "add", first, neighbour);
  // A view that was chosen per invocation still has an owner for each element.
  const theirs = Object.assign(array.over(array.view), { id });
  barrier(b, array.space);
  b.add(load(b, array.view, theirs.somewhere(b)));
  barrier(b, array.space);
}

const firstHalf = (levels) => (2 ** levels) >> 1;

/** Ways to write `fold(block, half)` for each power of two, downward from 2 ** (levels - 1). */
const HALVINGS = [
  (b, levels, fold) => {
    for (let half = firstHalf(levels); half > 0; half >>= 1) fold(b, b.index(half));
  },
  (b, levels, fold) =>
    stride(b, b.index(0), levels, 1, (body, i) =>
      fold(body, indexOp(body, "shrui", firstHalf(levels), i)),
    ),
  (b, levels, fold) => {
    const first = b.kernel.opaque(b, firstHalf(levels));
    const test = (inner, [half]) => [compare(inner, half, inner.index(0), "sgt"), half];
    writeWhile(b, { trips: levels }, alike(b, [first]), [first], test, (body, [half]) => {
      fold(body, half);
      return [indexOp(body, "div", half, 2)];
    });
  },
];

function treeReduction(b) {
  const { localId, size } = b.kernel;
  const view = sharedView(b, b.pickType(), size);
  // The order is the kernel's own, so any float sum is exact.
  const name = isFloat(view.element) ? "addf" : b.random.pick(["addi", "subi", "maxsi"]);
  store(b, operand(b, view.element), view, localId);
  barrier(b);
  const fold = (block, half) => {
    const partner = indexOp(block, "add", localId, half);
    let test = compare(block, localId, half, "ult");
    if (size & (size - 1))
      test = binary(block, "andi", test, compare(block, partner, block.index(size), "ult"));
    when(block, test, (inner) => {
      const total = binary(inner, name, load(inner, view, localId), load(inner, view, partner));
      store(inner, total, view, localId);
    });
    barrier(block);
  };
  b.random.pick(HALVINGS)(b, Math.ceil(Math.log2(size)), fold);
  b.add(load(b, view, b.index(0)));
}

// ---- Collectives ----

const someMaskType = (b) => (b.kernel.subgroupSize > 32 ? i64 : b.random.pick([i32, i64]));

function combine(b, scope) {
  const [kind, x] = someContribution(b, b.pickType());
  const keys = [];
  if (scope === "subgroup" && b.random.chance(0.4))
    keys.push(`cluster_size = ${Math.min(1 << b.random.int(1, 4), b.kernel.subgroupSize)}`);
  const scans = b.random.chance(0.4);
  if (scans) {
    keys.push(`direction = ${b.random.pick(["forward", "reverse"])}`);
    keys.push(`mode = ${b.random.pick(["inclusive", "exclusive"])}`);
  }
  const name = `kernel.${scope}.${scans ? "scan" : "reduce"}<${kind}>`;
  const uniform = scope === "workgroup" && !scans;
  b.add(
    b.op(x.type, {
      uniform,
    })`${name} ${x}${keys.length ? ` {${keys.join(", ")}}` : ""} : ${x.type}`,
  );
}

function vote(b, scope) {
  const uniform = scope === "workgroup";
  const test = condition(b, false);
  const kind = b.random.pick(["any", "all", uniform ? "count" : "ballot"]);
  const type = kind.length === 3 ? i1 : someMaskType(b);
  b.add(
    b.op(type, {
      uniform,
    })`kernel.${scope}.vote.${kind} ${test} : i1${type === i1 ? "" : ` -> ${type}`}`,
  );
}

function subgroupQuery(b) {
  const x = operand(b, b.pickType(isInteger));
  const varying = (type, max) => b.op(type, { uniform: false, max });
  const { size, subgroupSize } = b.kernel;
  const mask = someMaskType(b);
  const queries = [
    () => varying(x.type)`kernel.subgroup.broadcast.first ${x} : ${x.type}`,
    () => varying(mask)`kernel.subgroup.active.mask : ${mask}`,
    () => varying(index, subgroupSize - 1)`kernel.subgroup.lane.id : index`,
    () => varying(index, Math.floor((size - 1) / subgroupSize))`kernel.subgroup.id : index`,
  ];
  b.add(b.random.pick(queries)());
}

function shuffle(b) {
  const x = operand(b, b.pickType());
  const width = Math.min(1 << b.random.int(1, 5), b.kernel.subgroupSize);
  const lane = b.random.chance(0.5)
    ? b.constant(i32, b.random.int(0, width - 1))
    : withConstant(b, "andi", operand(b, i32), width - 1);
  const mode = b.random.pick(["index", "xor", "up", "down"]);
  const operands = `${x}, ${lane}, ${b.constant(i32, width)}`;
  const [value, valid] = [b.declare(x.type), b.declare(i1)];
  b.line(
    `${names([value, valid])} = kernel.subgroup.shuffle<${mode}> ${operands} : ${x.type}, i32, i32`,
  );
  b.add(select(b, valid, value, x));
}

// ---- Atomics ----

function contribute(b, view) {
  const [kind, x] = someContribution(b, view.element, ["subi"]);
  const at = below(b, someIndex(b), view.length);
  const rest = `<${kind}> ${x}, ${view}[${at}] ${RELAXED} : ${x.type}, ${view.type}`;
  if (b.random.chance(0.6)) b.line(`view.atomic.reduce${rest}`);
  else b.op(x.type)`view.atomic.rmw${rest} -> ${x.type}`;
}

const isAtomicType = (b, type) =>
  (isInteger(type) || type.bits >= f32.bits) && !(b.kernel.gpu && type.bits > 32);
const someAtomicType = (b) => b.pickType((type) => isAtomicType(b, type));

function globalHistogram(b) {
  contribute(b, globalView(b, "output", someAtomicType(b), b.random.pick([1, 4, 19]), true));
}

function workgroupHistogram(b) {
  const { localId, size } = b.kernel;
  const table = sharedView(b, someAtomicType(b), b.random.pick([1, 4, 19]));
  const start = b.constant(table.element, isFloat(table.element) ? "1.0" : 5);
  stride(b, localId, table.length, size, (body, at) => store(body, start, table, at));
  barrier(b);
  when(b, condition(b), (inner) => contribute(inner, table));
  barrier(b);
  b.tables.push(table);
  b.add(load(b, table, below(b, someIndex(b), table.length)));
}

function compareAndExchange(b, expected, x, view, at) {
  const keys = "{failure_ordering = relaxed, scope = device, success_ordering = relaxed}";
  const types = `${x.type}, ${view.type} -> ${x.type}`;
  const result = b.op(x.type, { uniform: false });
  return result`view.atomic.cmpxchg ${expected}, ${x}, ${view}[${at}] ${keys} : ${types}`;
}

/** On an element that nobody else touches, the old value is determined too. */
function ownedAtomic(b) {
  const array = someArray(b);
  const { view, element, space } = array;
  if (space === "private" || !isAtomicType(b, element)) return;
  const at = array.somewhere(b);
  const x = operand(b, element);
  const result = b.op(element, { uniform: false });
  const place = `${view}[${at}] ${RELAXED}`;
  const kinds = isFloat(element) ? ["xchgf", "addf"] : ["xchgi", "subi", ...ATOMIC_INTEGER];
  const kind = b.random.pick(kinds);
  const forms = [
    () =>
      b.add(
        result`view.atomic.rmw<${kind}> ${x}, ${place} : ${element}, ${view.type} -> ${element}`,
      ),
    () => b.add(result`view.atomic.load ${place} : ${view.type} -> ${element}`),
    () => b.line(`view.atomic.store ${x}, ${place} : ${element}, ${view.type}`),
    () => {
      const expected = select(b, condition(b), load(b, view, at), x);
      b.add(
        compareAndExchange(b, isFloat(element) ? withoutNaN(b, expected) : expected, x, view, at),
      );
    },
  ];
  b.random.pick(forms)();
}

/** Adds to a contended word by compare-and-exchange, which retries until it wins. */
function retryLoop(b) {
  const view = globalView(b, "output", i32, b.random.pick([1, 4]));
  const [x, at] = [operand(b, i32), below(b, someIndex(b), view.length)];
  const attempt = (inner, [guess]) => {
    const old = compareAndExchange(inner, guess, binary(inner, "addi", guess, x), view, at);
    return [compare(inner, old, guess, "ne"), old];
  };
  writeWhile(
    b,
    { uniform: false },
    [b.declare(i32)],
    [b.constant(i32, 0)],
    attempt,
    (_, seen) => seen,
  );
}

const together = (b) => b.convergent;
const inSubgroup = (b) => inKernel(b) && (b.convergent || b.kernel.hasDivergentSubgroups);

export const BARRIERS = [
  { weight: 2, write: (b) => barrier(b), when: together },
  { weight: 3, write: publish, when: together },
  { weight: 2, write: exchange, when: together },
  { weight: 1.5, write: treeReduction, when: (b) => together(b) && mayLoop(b) && tripsLeft(b) > 8 },
  { weight: 0.7, write: workgroupHistogram, when: together },
];

export const COLLECTIVES = [
  { weight: 3, write: (b) => combine(b, "workgroup"), when: together },
  { weight: 0.5, write: (b) => vote(b, "workgroup"), when: together },
  { weight: 1, write: shuffle, when: inSubgroup },
  { weight: 1.5, write: (b) => combine(b, "subgroup"), when: inSubgroup },
  { weight: 0.7, write: (b) => vote(b, "subgroup"), when: inSubgroup },
  { weight: 0.3, write: (b) => barrier(b, "workgroup", "subgroup"), when: together },
  { weight: 0.7, write: subgroupQuery, when: inSubgroup },
];

export const ATOMICS = [
  { weight: 1.5, write: globalHistogram, when: inKernel },
  { weight: 0.4, write: retryLoop, when: inKernel },
  { weight: 1, write: ownedAtomic, when: inKernel },
];
