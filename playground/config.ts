// Turns a config symbol's type and predicates into the values that its control offers.

import type { ConfigSymbol } from "loomc";

export interface Domain {
  least: number;
  most: number;
  /** Every value is a multiple of it. It is 0 for a float. */
  step: number;
  isPowerOfTwo: boolean;
}

export interface Setting {
  symbol: ConfigSymbol;
  domain: Domain;
  value: string;
}

/** `range` is from a //> line, and narrows what the source declares. */
export function domainOf({ type, where }: ConfigSymbol, range = [-Infinity, Infinity]): Domain {
  let [least, most] = range;
  let step = /^b?f/.test(type) ? 0 : 1;
  let isPowerOfTwo = false;
  for (const predicate of where) {
    const [, name, rest = ""] = /^(\w+)\(%[^,)]*,?(.*)\)$/.exec(predicate) ?? [];
    const [a, b] = rest.split(",").map(Number);
    const above = { range: a, ge: a, gt: a + step, eq: a }[name];
    const below = { range: b, le: a, lt: a - step, eq: a }[name];
    // A bound that is not a number is NaN, and changes nothing.
    if (above! > least) least = above!;
    if (below! < most) most = below!;
    if (name === "multiple_of" && a > step) step = a;
    isPowerOfTwo ||= name === "power_of_two";
  }
  if (step) [least, most] = [Math.ceil(least / step) * step, Math.floor(most / step) * step];
  return { least, most, step, isPowerOfTwo };
}

export function powersOfTwo({ least, most, step }: Domain): number[] {
  const all = Array.from({ length: 31 }, (_, exponent) => 2 ** exponent);
  return all.filter((value) => value >= least && value <= most && value % step === 0);
}

/** For a range too wide to aim in: its ends, and the allowed values nearest to 2^n and 1.5 * 2^n. */
export function landmarks({ least, most, step }: Domain): number[] {
  const sizes = Array.from({ length: 52 }, (_, n) => [2 ** n, 1.5 * 2 ** n]).flat();
  const allowed = sizes.map((size) => Math.round(size / step) * step);
  const all = [least, most, 0, ...allowed, ...allowed.map((value) => -value)];
  return [...new Set(all)].filter((value) => value >= least && value <= most).sort((a, b) => a - b);
}

/** For a symbol that has no value: one that is allowed, and positive if it can be. */
export function firstValue({ type }: ConfigSymbol, domain: Domain): string {
  if (type === "i1") return "false";
  if (domain.isPowerOfTwo) return `${powersOfTwo(domain)[0] ?? 1}`;
  return `${Math.min(Math.max(domain.step || 1, domain.least), domain.most)}`;
}
