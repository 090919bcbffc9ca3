// Statements that load and store, each invocation by itself.

import { inKernel } from "./block.mjs";
import { alike, operandsFor, someResults, when, writeFor, writeIf } from "./constructs.mjs";
import { mayLoop, nextCarried, tripsLeft } from "./control.mjs";
import { below, indexOp, someIndex } from "./indices.mjs";
import { binary, compare, condition, convert, operand, select } from "./operands.mjs";
import { OwnedArray, globalView, load, someArray, store, view } from "./storage.mjs";
import { i1, i32, index, isFloat, isInteger, isNumber, offset } from "./types.mjs";

const input = (b, length, type = b.pickType()) => globalView(b, "input", type, length);

/** Makes a value part of the kernel's result. */
export function observe(b, value) {
  const x = isNumber(value.type)
    ? value
    : convert(b, value.type === i1 ? asFlag(b, value) : value, i32);
  const array = new OwnedArray(b, "global", x.type, 1);
  const at = array.somewhere(b);
  const sums = b.trips > 1 && isInteger(x.type) && b.random.chance(0.6);
  store(b, sums ? binary(b, "addi", load(b, array.view, at), x) : x, array.view, at);
}

const asFlag = (b, value) => select(b, value, b.constant(i32, 1), b.constant(i32, 2));

export function loadInput(b) {
  const at = someIndex(b);
  b.add(load(b, input(b, at.max + 1), at));
}

/** Fields of a record, or the neighbours that a stencil reads. */
function loadAdjacent(b) {
  const size = b.random.pick([1, 2, 2, 3, 4, 4, 8]);
  const first = indexOp(b, "mul", someIndex(b, b.random.int(0, 1)), size);
  const view = input(b, first.max + Math.max(size, 3));
  for (let field = 0; field < Math.max(size, 3); field++) {
    if (b.random.chance(0.7)) b.add(load(b, view, indexOp(b, "add", first, field)));
  }
}

/** Outside its guard, the access would fall before or after the array. */
function loadGuarded(b) {
  const x = someIndex(b);
  const length = b.random.int(1, x.max + 1);
  const distance = b.random.pick([0, 1, 1, 2, 5]);
  const view = input(b, length);
  const at = indexOp(b, "sub", x, distance);
  const inside = b.random.chance(0.5)
    ? compare(b, at, b.index(length), "ult")
    : binary(
        b,
        "andi",
        compare(b, x, b.index(distance), "sge"),
        compare(b, at, b.index(length), "slt"),
      );
  const arms = [(inner) => [load(inner, view, at)], (inner) => [operand(inner, view.element)]];
  b.add(...writeIf(b, inside, [b.declare(view.element)], ...arms));
}

/** An integer from any byte of a record, as quantized formats are read. */
function loadUnaligned(b) {
  const element = b.pickType(isInteger);
  const record = below(b, someIndex(b), 300);
  const size = b.random.pick([1, 2, 3, 6, 18, 34]);
  const bytes = record.max * size + 2 * element.bytes;
  const { buffer, base } = b.kernel.reserve(
    b.random,
    "input",
    element,
    Math.ceil(bytes / element.bytes),
  );
  const scaled = b.op(
    offset,
  )`index.scale ${record}, ${b.constant(offset, size)} : index, offset -> offset`;
  const start = b.op(offset)`index.add ${scaled}, ${b.constant(offset, base)} : offset`;
  const type = `view<2x${element}${element.bytes > 1 ? ", align(1)" : ""}>`;
  const view = b.op(type, { element })`buffer.view ${buffer}[${start}] : buffer -> ${type}`;
  b.add(load(b, view, b.random.int(0, 1)));
}

function loadTable(b) {
  const table = b.choose(b.tables);
  b.add(load(b, table, below(b, someIndex(b), table.length)));
}

/** One of two inputs, or an input or a table in another space, as a condition decides. */
function chooseTable(b) {
  const first = b.choose(b.tables) ?? input(b, b.random.pick([4, 33, b.kernel.invocations]));
  const second = input(b, first.length, first.element);
  const test = condition(b);
  const [chosen] = b.random.chance(0.5)
    ? [select(b, test, first, second)]
    : writeIf(
        b,
        test,
        alike(b, [{ ...first, uniform: false }]),
        () => [first],
        () => [second],
      );
  b.tables.push(chosen);
  loadTable(b);
}

function loadOwned(b) {
  const array = someArray(b);
  b.add(load(b, array.view, array.somewhere(b)));
}

function storeOwned(b) {
  const array = someArray(b);
  const { view, element, fields } = array;
  if (b.random.chance(0.7)) store(b, operand(b, element), view, array.somewhere(b));
  else
    for (let i = 0; i < fields; i++) store(b, operand(b, element), view, array.at(b, b.index(i)));
}

function updateOwned(b) {
  const array = someArray(b);
  const at = array.somewhere(b);
  const name = isFloat(array.element) ? "addf" : "addi";
  store(b, binary(b, name, load(b, array.view, at), operand(b, array.element)), array.view, at);
}

/** A name for one of two arrays, which stay in scope too, so that accesses may alias. */
function chooseArray(b) {
  const array = someArray(b);
  const twin = array.over(array.newView(b));
  b.arrays.push(twin, array.over(select(b, condition(b), array.view, twin.view)));
  updateOwned(b);
}

/** A loop that reads one array and writes the other, and swaps them on each trip. */
function pingPong(b) {
  const array = someArray(b);
  const views = [array.view, array.newView(b)];
  const upper = below(b, operand(b, index, b.random.chance(0.6)), 5);
  const range = { lower: b.index(0), upper, step: b.index(1), trips: 4 };
  const results = writeFor(b, range, alike(b, views), views, (body, counter, [from, to]) => {
    body.arrays.push(array.over(from), array.over(to));
    body.add(load(body, from, array.somewhere(body)));
    body.fill(3);
    store(body, operand(body, array.element), to, array.somewhere(body));
    return [to, from];
  });
  b.arrays.push(...results.map((view) => array.over(view)));
  loadOwned(b);
}

/** The grid strides over one array, or each workgroup over its own row, with or without a tail. */
function gridStride(b) {
  const { kernel, random } = b;
  const byRow = random.chance(0.5);
  const width = byRow ? kernel.size : kernel.invocations;
  const trips = random.int(1, Math.min(tripsLeft(b), 4));
  const count = trips * width - (random.chance(0.6) ? random.int(0, width - 1) : 0);
  const length = count * (byRow ? kernel.workgroups : 1);
  const [from, to] = [input(b, length), globalView(b, "output", b.pickType(), length)];
  const row = byRow ? indexOp(b, "mul", kernel.workgroupId, count) : b.index(0);
  const id = byRow ? kernel.localId : kernel.globalId;
  const upper = kernel.opaque(b, count);
  const step = byRow ? b.index(width) : kernel.opaque(b, width);
  const results = someResults(b, false, 2);
  const visit = (body, column) => {
    const at = indexOp(body, "add", row, Object.assign(column, { max: count - 1 }));
    body.add(column, load(body, from, at));
    body.fill(3);
    store(body, operand(body, to.element), to, at);
  };
  // The other way to write it: a uniform loop, with the tail guarded inside.
  const guarded = random.chance(0.3);
  const range = { lower: guarded ? b.index(0) : id, upper, step, trips };
  writeFor(b, range, results, operandsFor(b, results), (body, counter, carried) => {
    body.add(...carried);
    const column = guarded ? indexOp(body, "add", counter, id) : counter;
    if (guarded) when(body, compare(body, column, upper, "slt"), (inner) => visit(inner, column));
    else visit(body, column);
    return nextCarried(body, carried);
  });
  b.add(...results);
}

/** A row of one matrix times a column of another, as in a matrix product. */
function dotProduct(b) {
  const { ids } = b.kernel;
  const [row, column] = b.random.chance(0.6)
    ? [ids[0], b.kernel.column]
    : [someIndex(b), someIndex(b)];
  const depth = b.random.int(1, Math.min(tripsLeft(b), 9));
  const type = b.pickType();
  const [left, right] = [row, column].map(({ max }) => input(b, (max + 1) * depth, type));
  const [upper, width] = [depth, column.max + 1].map((number) => b.kernel.opaque(b, number));
  const range = { lower: b.index(0), upper, step: b.index(1), trips: depth };
  const suffix = isFloat(type) ? "f" : "i";
  const write = (body, k, [sum]) => {
    const x = load(body, left, indexOp(body, "add", indexOp(body, "mul", row, upper), k));
    const y = load(body, right, indexOp(body, "add", indexOp(body, "mul", k, width), column));
    return [binary(body, `add${suffix}`, sum, binary(body, `mul${suffix}`, x, y))];
  };
  b.add(...writeFor(b, range, [b.declare(type)], [operand(b, type)], write));
}

/** Writes an array through one argument, and reads it through another that is the same buffer. */
function aliasArray(b) {
  const array = someArray(b);
  const { buffer, base, element, length } = array.view;
  if (buffer !== b.kernel.aliased.value) return;
  const twin = array.over(view(b, "%alias", base, element, length));
  const at = array.somewhere(b);
  b.add(load(b, twin.view, at));
  store(b, operand(b, element), array.view, at);
  b.add(load(b, twin.view, at));
  b.arrays.push(twin);
}

/** One invocation writes its workgroup's result. */
function storeByLeader(b) {
  const { localId, workgroupId, workgroups, size } = b.kernel;
  const leader = b.index(b.random.pick([0, 0, size - 1, b.random.int(0, size - 1)]));
  when(b, compare(b, localId, leader, "eq"), (inner) => {
    inner.fill(3);
    const view = globalView(inner, "output", inner.pickType(), workgroups);
    store(inner, operand(inner, view.element), view, workgroupId);
  });
}

export const MEMORY = [
  { weight: 8, write: loadInput, when: inKernel },
  { weight: 2, write: loadAdjacent, when: inKernel },
  { weight: 2, write: loadGuarded, when: inKernel },
  { weight: 1, write: loadUnaligned, when: inKernel },
  { weight: 4, write: loadTable, when: (b) => b.tables.length > 0 },
  { weight: 1, write: chooseTable, when: inKernel },
  { weight: 4, write: loadOwned, when: inKernel },
  { weight: 4, write: storeOwned, when: inKernel },
  { weight: 2, write: updateOwned, when: inKernel },
  { weight: 1, write: chooseArray, when: inKernel },
  { weight: 0.5, write: pingPong, when: (b) => inKernel(b) && mayLoop(b) },
  { weight: 2.5, write: gridStride, when: (b) => inKernel(b) && mayLoop(b) },
  { weight: 2, write: dotProduct, when: (b) => inKernel(b) && mayLoop(b) },
  { weight: 2, write: aliasArray, when: (b) => inKernel(b) && b.kernel.aliased },
  { weight: 1.5, write: storeByLeader, when: (b) => inKernel(b) && b.mayNest },
];
