// The providers of check.oracle.call, which work out expected values on the host.

import type { CheckOp } from "../compiler/checks.js";
import type { ScalarType } from "../runtime/artifact.js";
import { optionsOf } from "./attributes.js";
import {
  CheckFailure,
  type ElementType,
  type Element,
  Elements,
  type Tensor,
  isFloat,
  product,
  wrapTo,
} from "./elements.js";
import { showList } from "./expectations.js";

/** How bits are read as a number. Loom's own integer types have no sign. */
interface Format {
  name: string;
  type: ScalarType;
  isUnsigned: boolean;
}

function formatNamed(name: string): Format {
  return { name, type: name.replace("u", "i") as ScalarType, isUnsigned: name.startsWith("u") };
}

function formatOf(op: CheckOp, key: string, fallback: string): Format {
  const name = optionsOf(op)[key] ?? fallback;
  if (typeof name !== "string" || !/^([iu](8|16|32|64)|bf16|f(16|32|64))$/.test(name))
    throw new CheckFailure(`${key} must name a number format, such as "f32", "i32" or "u8"`);
  return formatNamed(name);
}

function checkStorage(key: string, { name, type }: Format, stored: ElementType): void {
  if (type !== stored) throw new CheckFailure(`${key} is ${name}, but its tensor holds ${stored}`);
}

function numbersOf(op: CheckOp, key: string, { elements }: Tensor): Element[] {
  const format = formatOf(op, key, elements.type);
  checkStorage(key, format, elements.type);
  return Array.from({ length: elements.length }, (_, i) => {
    const value = elements.get(i);
    return format.isUnsigned ? wrapTo(format.type, value, true) : value;
  });
}

/** Gives a function that rounds to a float format, or insists that an integer one is exact. */
function converter({ name, type, isUnsigned }: Format): (value: Element) => Element {
  if (type === "f64") return Number;
  const cell = new Elements(type, 1);
  if (isFloat(type)) return (value) => cell.fill(value).get(0);
  return (value) => {
    const whole = typeof value === "bigint" || Number.isInteger(value) ? BigInt(value) : undefined;
    if (whole !== undefined && wrapTo(type, whole, isUnsigned) === whole) return whole;
    throw new CheckFailure(`${value} does not fit ${name}`);
  };
}

/** The three inputs' shapes as tiles. A plain matrix is one tile. */
function tiledShapes(inputs: Tensor[], rank: number): number[][] {
  const shapes = inputs.map(({ shape }) => shape);
  if (shapes.length !== 3 || shapes.some(({ length }) => length !== rank))
    throw new CheckFailure(`the oracle takes three inputs of rank ${rank}`);
  const [a, b, c] = shapes;
  for (let row = 0, column = 1; row < rank; row += 2, column += 2) {
    if (a[column] !== b[row] || a[row] !== c[row] || b[column] !== c[column])
      throw new CheckFailure(`cannot add ${showList(a)} times ${showList(b)} to ${showList(c)}`);
  }
  return rank === 2 ? shapes.map((shape) => [1, 1, ...shape]) : shapes;
}

/** A·B + C, where each sum starts from C and is converted to the accumulator after every term. */
function matmul(rank: number, op: CheckOp, inputs: Tensor[], type: ElementType): Tensor {
  const [[, depthTiles, rows, depth], [, columnTiles, , columns]] = tiledShapes(inputs, rank);
  const accumulator = formatOf(op, "accumulator", "f64");
  const result = formatOf(op, "result", "f32");
  checkStorage("result", result, type);
  const [accumulate, finish] = [accumulator, result].map(converter);
  const widen = converter(formatNamed(isFloat(accumulator.type) ? "f64" : "i64"));
  const a = numbersOf(op, "lhs", inputs[0]).map(widen) as number[];
  const b = numbersOf(op, "rhs", inputs[1]).map(widen) as number[];
  const { shape, elements: start } = inputs[2];
  const elements = new Elements(type, product(shape)).generate((i) => {
    const [tile, row, column] = [i / (rows * columns), (i / columns) % rows, i % columns].map(
      Math.floor,
    );
    // Under an integer accumulator all three are BigInts, which take the same operators.
    let sum = accumulate(start.get(i)) as number;
    for (let step = 0; step < depthTiles; step++) {
      const left = ((Math.floor(tile / columnTiles) * depthTiles + step) * rows + row) * depth;
      const right = (step * columnTiles + (tile % columnTiles)) * depth * columns + column;
      for (let k = 0; k < depth; k++)
        sum = accumulate(sum + a[left + k] * b[right + k * columns]) as number;
    }
    const value = finish(sum);
    return typeof value === "bigint" ? wrapTo(type, value) : value;
  });
  return { shape, elements };
}

/** Each gives the op's one result, with elements of `type`. */
export const ORACLES = new Map<
  string,
  (op: CheckOp, inputs: Tensor[], type: ElementType) => Tensor
>([
  ["reference.matmul", (...given) => matmul(2, ...given)],
  ["reference.tiled_matmul", (...given) => matmul(4, ...given)],
]);
