// Reads the attributes and types of check ops.

import type { CheckAttribute, CheckOp, CheckType } from "../compiler/checks.js";
import { CheckFailure, type Element, type ElementType, isFloat } from "./elements.js";

export function toElement(attribute: CheckAttribute | undefined): Element {
  if (typeof attribute === "boolean") return BigInt(attribute);
  if (typeof attribute === "object" && "int" in attribute) return BigInt(attribute.int);
  if (typeof attribute === "object" && "float" in attribute) return Number(attribute.float);
  throw new CheckFailure("expected a number");
}

export function floatAt(op: CheckOp, key: string): number {
  return Number(toElement(op.attributes[key]));
}

export function integerAt(op: CheckOp, key: string): bigint {
  const value = toElement(op.attributes[key]);
  if (typeof value === "bigint") return value;
  throw new CheckFailure(`${key} must be an integer, not ${value}`);
}

export function optionsOf({ attributes: { options } }: CheckOp): Record<string, CheckAttribute> {
  return typeof options === "object" && "dict" in options ? options.dict : {};
}

export function bodyOf(op: CheckOp): CheckOp[] {
  return op.regions[0].ops;
}

/** All the ops inside one, at any depth. */
export function opsIn({ regions }: CheckOp): CheckOp[] {
  return regions.flatMap(({ ops }) => ops.flatMap((op) => [op, ...opsIn(op)]));
}

/** The type of a scalar, or of a shaped value's elements. */
export function elementType(type: CheckType): ElementType {
  return (type.element ?? type.kind) as ElementType;
}

export function hasFloats(type: CheckType): boolean {
  return isFloat(elementType(type));
}
