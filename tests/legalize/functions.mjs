// The math functions in JavaScript, each with ways to draw its operands.

import * as fixed from "../../scripts/fit/fixed.mjs";
import { anyValue, formats } from "../support/floats.mjs";

export function errorFunction(x, complement) {
  if (Number.isNaN(x) || (x === 0 && !complement)) return x;
  const erf = Math.abs(x) < 28 ? fixed.erf(fixed.fromNumber(x)) : BigInt(Math.sign(x)) * fixed.ONE;
  return fixed.toNumber(complement ? fixed.ONE - erf : erf);
}

export function pow(x, y) {
  // JavaScript departs from C for a base of 1 or -1.
  if (x === 1 || (x === -1 && Math.abs(y) === Infinity)) return 1;
  const rough = x ** y;
  if (!(Math.abs(y) > 2 ** 31 && rough > 0 && rough < Infinity && x > 0)) return rough;
  // V8 is off by hundreds of ULP for such an exponent.
  const [below, above] = [-fixed.ONE, fixed.ONE].map((one) => fixed.fromNumber(x) + one);
  const s = fixed.div(below, above);
  const log = 2n * fixed.mul(s, fixed.atanhRatio(fixed.mul(s, s)));
  const exponent = fixed.roundTo(fixed.mul(log, fixed.fromNumber(y)), 80);
  let power = fixed.exp(exponent >> 10n);
  for (let i = 0; i < 10; i++) power = fixed.mul(power, power);
  return fixed.toNumber(power);
}

// Each maker draws one operand.
export const between = (low, high) => (random) =>
  random.float(low, high) + random.float() * 2 ** -33;
export const anywhere = (random, type) => anyValue(random, type);
export const modest = (random, type) => anyValue(random, type, -30, 6);
export const positive = (make) => (random, type) => Math.abs(make(random, type));
export const near = (centre) => (random, type) =>
  centre + anyValue(random, type, -formats[type].precision, -1);
export const exponents = (base) => (random, type) =>
  between(formats[type].least - 3, Math.log2(formats[type].max) + 3)(random) / Math.log2(base);
const nearQuarterTurn = (random) => (random.int(1, 63661) * Math.PI) / 2;

const growth = [anywhere, modest, between(-2, 2), exponents(Math.E)];
export const logarithm = [anywhere, positive(modest), near(1), between(0.25, 4)];
export const angle = [modest, between(-7, 7), between(-1e5, 1e5), nearQuarterTurn];
const unit = [modest, between(-1, 1), near(1), near(-1)];
export const general = [anywhere, modest, between(-2, 2)];

export const functions = {
  rsqrtf: [(x) => 1 / Math.sqrt(x), general],
  cbrtf: [Math.cbrt, general],
  expf: [Math.exp, growth],
  exp2f: [(x) => 2 ** x, [...general, exponents(2)]],
  expm1f: [Math.expm1, growth],
  logf: [Math.log, logarithm],
  log2f: [Math.log2, logarithm],
  log10f: [Math.log10, logarithm],
  log1pf: [Math.log1p, [...general, near(-1)]],
  sinf: [Math.sin, angle],
  cosf: [Math.cos, angle],
  tanf: [Math.tan, angle],
  asinf: [Math.asin, unit],
  acosf: [Math.acos, unit],
  atanf: [Math.atan, general],
  sinhf: [Math.sinh, growth],
  coshf: [Math.cosh, growth],
  tanhf: [Math.tanh, general],
  asinhf: [Math.asinh, general],
  acoshf: [Math.acosh, logarithm],
  atanhf: [Math.atanh, unit],
  erff: [(x) => errorFunction(x, false), [...general, between(0, 6)]],
  erfcf: [(x) => errorFunction(x, true), [...general, between(0, 11), between(0, 28)]],
};
