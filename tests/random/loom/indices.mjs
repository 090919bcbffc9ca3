// Index arithmetic. Every index has a known largest value, so arrays can be exactly as long as
// their accesses need, and bounds checks are tried at the very edge.

import { binary, compare, convert, operand, withConstant } from "./operands.mjs";
import { i32, index } from "./types.mjs";

const MAX_INDEX = 4000;

const allOnes = (number) => 2 ** (32 - Math.clz32(number)) - 1;

/** The largest result of each op, from its operands' largest. A divisor or count is constant. */
const BOUNDS = {
  add: (x, y) => x + y,
  sub: (x) => x,
  mul: (x, y) => x * y,
  div: (x, y) => Math.floor(x / y),
  rem: (x, y) => Math.min(x, y - 1),
  min: Math.min,
  max: Math.max,
  andi: Math.min,
  ori: (x, y) => allOnes(x | y),
  xori: (x, y) => allOnes(x | y),
  shli: (x, y) => x << y,
  shrui: (x, y) => x >> y,
};

/** `index.<name>` of values or numbers. For `sub`, the caller knows that `y` is not above `x`. */
export function indexOp(b, name, ...operands) {
  const [x, y] = operands.map((value) => (typeof value === "number" ? b.index(value) : value));
  return b.op(index, { max: BOUNDS[name](x.max, y.max) })`index.${name} ${x}, ${y} : index`;
}

/** `x`, brought below `length` if it might not be. */
export function below(b, x, length) {
  if (x.max < length) return x;
  const name = b.random.pick(["rem", "rem", "min", "andi"]);
  return indexOp(b, name, x, name === "rem" ? length : length - 1);
}

function fromData(b) {
  const max = b.random.pick([1, 3, 7, 30, 255]);
  const x = operand(b, i32);
  const bits = b.random.chance(0.5)
    ? withConstant(b, "andi", x, max)
    : withConstant(b, "remui", x, max + 1);
  return b.op(index, { max })`index.cast ${bits} : i32 to index`;
}

function byVariable(b, x) {
  const y = indexOp(b, "add", operand(b, index, b.random.chance(0.7)), 1);
  return b.op(index, { max: x.max })`index.${b.random.pick(["div", "rem"])} ${x}, ${y} : index`;
}

const SHAPES = [
  (b, x) => indexOp(b, "add", x, b.random.int(1, 5)),
  (b, x) => indexOp(b, "add", x, operand(b, index, true)),
  (b, x) => indexOp(b, "add", x, operand(b, index)),
  (b, x) => indexOp(b, "mul", x, b.random.pick([2, 2, 3, 4, 8])),
  (b, x) => indexOp(b, "mul", x, below(b, operand(b, index, true), 6)),
  (b, x) => indexOp(b, "add", indexOp(b, "mul", operand(b, index, true), x.max + 1), x),
  (b, x) => indexOp(b, "sub", x.max + b.random.int(0, 1), x),
  (b, x) => indexOp(b, b.random.pick(["div", "rem"]), x, b.random.pick([2, 3, 4, 4, 8, 8, 12, 32])),
  (b, x) => indexOp(b, b.random.pick(["shli", "shrui"]), x, b.random.int(1, 3)),
  (b, x) => indexOp(b, b.random.pick(["andi", "ori", "xori"]), x, b.random.pick([1, 3, 4, 7, 28])),
  (b, x) => indexOp(b, b.random.pick(["min", "max"]), x, operand(b, index)),
  (b, x) => indexOp(b, "mul", x, b.kernel.opaque(b, b.random.int(1, 4))),
  byVariable,
  fromData,
];

/** An index that is contiguous, strided, reversed, divided or scattered across invocations. */
export function someIndex(b, steps = b.random.pick([0, 1, 1, 2])) {
  let x = operand(b, index, b.random.chance(0.15));
  if (!b.inFunction && b.random.chance(0.5)) x = b.random.pick(b.kernel.ids);
  for (; steps > 0; steps--) x = below(b, b.random.pick(SHAPES)(b, x), MAX_INDEX);
  return x;
}

/** Compares `x` plus a number as i32, where the sum may be negative or wrap within a workgroup. */
function shiftedGuard(b, x) {
  const sum = binary(b, "addi", convert(b, x, i32), operand(b, i32, true));
  return compare(b, sum, operand(b, i32, true));
}

/** A test such as `id < n` or `id == 3`, which is mostly true of some invocations but not all. */
export function guard(b) {
  const x = someIndex(b, b.random.pick([0, 0, 1]));
  const number = b.random.int(x.max >> 1, x.max + 1) || 1;
  const limit = b.kernel.opaque(b, number);
  const less = b.random.pick(["ult", "ult", "slt", "slt", "ule", "sle"]);
  const shapes = [
    () => compare(b, x, limit, less),
    () => compare(b, x, limit, less),
    () => compare(b, x, limit, less),
    () => compare(b, limit, x, less.replace("l", "g")),
    // The difference may be negative, so it is no index for general use.
    () => compare(b, indexOp(b, "sub", x, b.random.int(1, 5)), limit, less),
    () => compare(b, x, b.random.chance(0.6) ? b.index(0) : limit, "eq"),
    () => compare(b, x, operand(b, index, true)),
    () => binary(b, b.random.pick(["andi", "andi", "ori"]), compare(b, x, limit, less), guard(b)),
    () => shiftedGuard(b, x),
  ];
  return b.random.pick(shapes)();
}

export const INDICES = [
  { weight: 4, write: (b) => b.add(someIndex(b, b.random.int(1, 2))) },
  { weight: 1, write: (b) => b.add(guard(b)) },
];
