// Real numbers as BigInts with a fixed binary point, and functions by power series.

/** @typedef {(x: bigint) => bigint} Unary */

// erfc(28) is near 2^-1137, and its series cancels as many bits again.
const BITS = 2560n;
export const ONE = 1n << BITS;

/** @type {Unary} */
export const abs = (x) => (x < 0n ? -x : x);
/** @param {bigint} x @param {bigint} y */
export const mul = (x, y) => (x * y) / ONE;
/** @param {bigint} x @param {bigint} y */
export const div = (x, y) => (x << BITS) / y;

/**
 * Exact for any finite number.
 * @param {number} x
 */
export function fromNumber(x) {
  let shift = BITS;
  for (; !Number.isInteger(x); shift--) x *= 2;
  return BigInt(x) << shift;
}

/**
 * Rounds to `bits` significant bits.
 * @param {bigint} x
 * @param {number} bits
 */
export function roundTo(x, bits) {
  const shift = BigInt(abs(x).toString(2).length - bits);
  return shift > 0n ? ((x + (1n << (shift - 1n))) >> shift) << shift : x;
}

/** @param {bigint} x */
export function toNumber(x) {
  const shift = Math.max(abs(x).toString(2).length - 53, 0);
  const exponent = shift - Number(BITS);
  const half = Math.trunc(exponent / 2);
  return Number(roundTo(x, 53) >> BigInt(shift)) * 2 ** half * 2 ** (exponent - half);
}

/**
 * The sum over k of t(k) / weight(k), where t(0) is 1 and t(k) is t(k - 1) * x / divisor(k).
 * @param {bigint} x
 * @param {Unary} divisor
 * @param {Unary} [weight]
 */
function series(x, divisor, weight = () => 1n) {
  const zeros = BigInt((x & -x).toString(2).length - 1);
  const factor = x >> zeros;
  let sum = 0n;
  for (let k = 0n, term = ONE; abs(term) > 16n;) {
    sum += term / weight(k);
    term = ((term * factor) >> (BITS - zeros)) / divisor(++k);
  }
  return sum;
}

/** @param {bigint} x */
export function sqrt(x) {
  let root = fromNumber(Math.sqrt(toNumber(x)));
  for (let step = 0; step < 7; step++) root = (root + div(x, root)) >> 1n;
  return root;
}

/** @type {Unary} */
const odd = (k) => 2n * k + 1n;
/** @type {Unary} */
export const exp = (x) => series(x, (k) => k);
/**
 * atanh(x) / x for z = x^2, and atan(x) / x for z = -x^2.
 * @type {Unary}
 */
export const atanhRatio = (z) => series(z, () => 1n, odd);
/**
 * sinh(x) / x and cosh(x) for z = x^2, and the circular ones for z = -x^2.
 * @type {Unary}
 */
export const sinhRatio = (z) => series(z, (k) => 2n * k * odd(k));
/** @type {Unary} */
export const coshOfRoot = (z) => series(z, (k) => 2n * k * odd(k - 1n));

export const LN_2 = (2n * atanhRatio(ONE / 9n)) / 3n;
export const PI = (16n * atanhRatio(-ONE / 25n)) / 5n - (4n * atanhRatio(-ONE / 57121n)) / 239n;
const ERF_SLOPE = div(2n * ONE, sqrt(PI));

/**
 * erf(x) / x for z = x^2.
 * @type {Unary}
 */
export const erfRatio = (z) =>
  mul(
    ERF_SLOPE,
    series(-z, (k) => k, odd),
  );
/** @type {Unary} */
export const erf = (x) => mul(x, erfRatio(mul(x, x)));
