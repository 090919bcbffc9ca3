// A statement that loads or builds vectors, computes on them, and stores or takes them apart.

import { inKernel } from "./block.mjs";
import { below, indexOp, someIndex } from "./indices.mjs";
import { INTEGER_PREDICATES, operand } from "./operands.mjs";
import { OwnedArray, globalView } from "./storage.mjs";
import { i1, isFloat } from "./types.mjs";

const vectorOf = (element, lanes) => `vector<${lanes}x${element}>`;

function someMask(b, lanes) {
  const type = vectorOf(i1, lanes);
  return b.op(
    type,
  )`vector.from_elements ${Array.from({ length: lanes }, () => operand(b, i1))} : ${type}`;
}

function loadVector(b, { element, lanes, type }) {
  const at = indexOp(b, "mul", below(b, someIndex(b), 600), b.random.pick([1, lanes, lanes]));
  const view = globalView(b, "input", element, at.max + lanes);
  if (b.random.chance(0.85))
    return b.op(type)`vector.load ${view}[${at}] : ${view.type} -> ${type}`;
  const [mask, other] = [someMask(b, lanes), splat(b, { element, type })];
  return b.op(
    type,
  )`vector.load.mask ${view}[${at}], ${mask}, ${other} : ${view.type}, ${mask.type}, ${type}`;
}

function splat(b, { element, type }) {
  return b.op(type)`vector.splat ${operand(b, element)} : ${type}`;
}

function fromElements(b, { element, lanes, type }) {
  const elements = Array.from({ length: lanes }, () => operand(b, element));
  return b.op(type)`vector.from_elements ${elements} : ${type}`;
}

const someVector = (b, shape) =>
  b.random.pick([loadVector, loadVector, splat, fromElements])(b, shape);

const someLane = (b, { lanes }) =>
  b.random.chance(0.5) ? b.random.int(0, lanes - 1) : below(b, someIndex(b), lanes);

const combiner = (b, { element }) =>
  b.random.pick(
    isFloat(element) ? ["addf", "mulf", "maximumf"] : ["addi", "muli", "xori", "minsi"],
  );

const STEPS = [
  (b, s, v) => b.op(s.type)`vector.${combiner(b, s)} ${v}, ${someVector(b, s)} : ${s.type}`,
  (b, s, v) => {
    const order = Array.from({ length: s.lanes }, () => b.random.int(0, s.lanes - 1));
    return b.op(s.type)`vector.shuffle<[${order}]> ${v} : ${s.type}`;
  },
  (b, s, v) => {
    const x = operand(b, s.element);
    return b.op(s.type)`vector.insert ${x} into ${v}[${someLane(b, s)}] : ${s.element}, ${s.type}`;
  },
  (b, s, v) => {
    const other = someVector(b, s);
    const test = isFloat(s.element) ? "cmpf olt" : `cmpi ${b.random.pick(INTEGER_PREDICATES)}`;
    const type = vectorOf(i1, s.lanes);
    const mask = b.op(type)`vector.${test}, ${v}, ${other} : ${s.type} -> ${type}`;
    return b.op(s.type)`vector.select ${mask}, ${v}, ${other} : ${s.type}`;
  },
];

function storeVector(b, { element, lanes, type }, v) {
  const array = Object.assign(new OwnedArray(b, "global", element, lanes), { packed: true });
  const { view } = array;
  const place = `${v}, ${view}[${array.at(b, b.index(0))}]`;
  const mask = b.random.chance(0.2) && someMask(b, lanes);
  if (mask) b.line(`vector.store.mask ${place}, ${mask} : ${type}, ${view.type}, ${mask.type}`);
  else b.line(`vector.store ${place} : ${type}, ${view.type}`);
  b.arrays.push(array);
}

function extract(b, s, v) {
  b.add(b.op(s.element)`vector.extract ${v}[${someLane(b, s)}] : ${s.type} -> ${s.element}`);
}

function fold(b, s, v) {
  const { element, type } = s;
  const start = operand(b, element);
  b.add(
    isFloat(element) && b.random.chance(0.5)
      ? b.op(
          element,
        )`vector.dotf ${v}, ${someVector(b, s)}, ${start} : ${type}, ${type}, ${element}`
      : b.op(element)`vector.reduce<${combiner(b, s)}> ${v}, ${start} : ${type}, ${element}`,
  );
}

function vectors(b) {
  const element = b.pickType();
  const lanes = b.random.pick([1, 2, 3, 4, 4, 4, 8]);
  const shape = { element, lanes, type: vectorOf(element, lanes) };
  let v = someVector(b, shape);
  for (let steps = b.random.int(0, 2); steps > 0; steps--) v = b.random.pick(STEPS)(b, shape, v);
  b.random.pick([storeVector, storeVector, extract, fold])(b, shape, v);
}

export const VECTORS = [{ weight: 3, write: vectors, when: inKernel }];
