// The scalar types, with literals and data that favour their edges.

const integer = (name, bits) => ({ name, bits });

/** `largest` is a literal, and `top` the largest magnitude, as bits, that is not a NaN. */
const float = (name, bits, fraction, largest, top) => ({ name, bits, fraction, largest, top });

const printable = (type) => ({ ...type, bytes: type.bits / 8, toString: () => type.name });

export const [index, offset, i1, i8, i16, i32, i64, f8E4M3, f8E5M2, f16, bf16, f32, f64] = [
  integer("index", 32),
  integer("offset", 32),
  ...[1, 8, 16, 32, 64].map((bits) => integer(`i${bits}`, bits)),
  float("f8E4M3", 8, 3, "448.0", 0x7en),
  float("f8E5M2", 8, 2, "57344.0", 0x7cn),
  float("f16", 16, 10, "65504.0", 0x7c00n),
  float("bf16", 16, 7, "3.3895313892515355e38", 0x7f80n),
  float("f32", 32, 23, "3.4028234663852886e38", 0x7f800000n),
  float("f64", 64, 52, "1.7976931348623157e308", 0x7ffn << 52n),
].map(printable);

export const INTEGERS = [i8, i16, i32, i64];
export const FLOATS = [f8E4M3, f8E5M2, f16, bf16, f32, f64];

export const isInteger = (type) => INTEGERS.includes(type);
export const isFloat = (type) => FLOATS.includes(type);
export const isNumber = (type) => isInteger(type) || isFloat(type);

function randomInteger(random, { bits }) {
  const power = 1n << BigInt(random.int(0, bits - 1));
  const least = 1n << BigInt(bits - 1);
  const near = BigInt(random.int(-1, 1));
  const small = BigInt(random.int(-4, 12));
  const choices = [small, small, near, power + near, -power, least + near, least - small];
  return BigInt.asIntN(bits, random.pick([...choices, random.uint64(), random.uint64()]));
}

/**
 * A GPU may fuse and regroup float arithmetic, and promises nothing of NaN or overflow. So its
 * kernels compute on whole numbers up to this size, on which every order gives the same result.
 */
export const TAME = 3;

function tameFloatBits(random, { bits, fraction }) {
  const size = random.int(0, TAME);
  const [sign, shift] = [BigInt(random.int(0, 1)) << BigInt(bits - 1), BigInt(fraction)];
  if (size === 0) return 0n;
  const exponent = BigInt(2 ** (bits - fraction - 2) - 1 + (size >> 1));
  return sign | (exponent << shift) | (size === 3 ? 1n << (shift - 1n) : 0n);
}

export function randomLiteral(random, type, tame) {
  if (tame && isFloat(type)) return random.int(-TAME, TAME).toFixed(1);
  if (type === i1) return random.pick(["true", "false"]);
  if (type === index) return `${random.int(0, 9)}`;
  if (isInteger(type)) return `${randomInteger(random, type)}`;
  const plain = ["0.0", "1.0", "2.0", "0.5", "3.0", "0.1", random.float(0, 40).toFixed(3)];
  const extreme = [type.largest, "1e-7", "1e-40", "nan", type === f8E4M3 ? "256.0" : "inf"];
  return random.pick(["", "", "-"]) + random.pick(random.chance(0.9) ? plain : extreme);
}

function randomFloatBits(random, { bits, fraction, top }) {
  const sign = BigInt(random.int(0, 1)) << BigInt(bits - 1);
  if (random.chance(0.03)) return random.uint64();
  if (random.chance(0.05)) return sign | random.pick([0n, 0n, 1n, top - 1n, top, top + 1n]);
  const exponent = BigInt(2 ** (bits - fraction - 2) - 1 + random.int(-3, 6));
  // Short fractions make ties and equal values.
  const kept = random.pick([2, fraction]);
  const digits = BigInt.asUintN(kept, random.uint64()) << BigInt(fraction - kept);
  return sign | (exponent << BigInt(fraction)) | digits;
}

export function randomBits(random, type, tame) {
  if (!isFloat(type)) return randomInteger(random, type);
  return (tame ? tameFloatBits : randomFloatBits)(random, type);
}

export function isNaNBits(type, bits) {
  return isFloat(type) && BigInt.asUintN(type.bits - 1, bits) > type.top;
}

export function isZeroBits(type, bits) {
  return isFloat(type) && BigInt.asUintN(type.bits - 1, bits) === 0n;
}

export function readBits(bytes, at, type) {
  return bytes.subarray(at, at + type.bytes).reduceRight((bits, b) => (bits << 8n) | BigInt(b), 0n);
}

export function writeBits(bytes, at, type, bits) {
  for (let i = 0; i < type.bytes; i++) bytes[at + i] = Number((bits >> BigInt(8 * i)) & 255n);
}
