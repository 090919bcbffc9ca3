// The 8-bit floats, which checks hold in tensors.

/** `top` is the bits of infinity, or in f8E4M3, which saturates, of the largest number. */
const FORMATS = {
  f8E4M3: { fractionBits: 3, leastExponent: -6, top: 0x7e, nan: 0x7f },
  f8E5M2: { fractionBits: 2, leastExponent: -14, top: 0x7c, nan: 0x7e },
};

export type Float8Type = keyof typeof FORMATS;

export function isFloat8(type: string): type is Float8Type {
  return Object.hasOwn(FORMATS, type);
}

export function decodeFloat8(type: Float8Type, bits: number): number {
  const { fractionBits, leastExponent, top } = FORMATS[type];
  const magnitude = bits & 0x7f;
  if (magnitude > top) return NaN;
  // Subnormals have the spacing of the lowest binade.
  const binade = Math.max((magnitude >> fractionBits) - 1, 0);
  const size =
    magnitude === top && type === "f8E5M2"
      ? Infinity
      : (magnitude - (binade << fractionBits)) * 2 ** (binade + leastExponent - fractionBits);
  return bits & 0x80 ? -size : size;
}

/** The bits of the nearest value, ties to even. */
export function encodeFloat8(type: Float8Type, value: number): number {
  const { fractionBits, leastExponent, top } = FORMATS[type];
  if (Number.isNaN(value)) return FORMATS[type].nan;
  const size = Math.min(Math.abs(value), 2 ** 20);
  let binade = 0;
  while (size >= 2 ** (binade + leastExponent + 1)) binade++;
  // Adding 2^52 rounds to an integer. One that overflows the fraction carries into the exponent.
  const units = size * 2 ** (fractionBits - binade - leastExponent) + 2 ** 52 - 2 ** 52;
  return (
    (value < 0 || Object.is(value, -0) ? 0x80 : 0) | Math.min((binade << fractionBits) + units, top)
  );
}
