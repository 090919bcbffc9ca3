// Seeded random numbers, and 16-bit floats by a method that the product does not share.
// Pages load this too, so it imports nothing of Node.

/** A small, repeatable generator: a counter through a 32-bit hash. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x2c1b3c6d);
  }

  uint32() {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }

  uint64() {
    return (BigInt(this.uint32()) << 32n) | BigInt(this.uint32());
  }

  /** From `low` up to but not including `high`. */
  float(low = 0, high = 1) {
    return low + (this.uint32() / 2 ** 32) * (high - low);
  }

  /** Both ends are included. */
  int(low, high) {
    return Math.floor(this.float(low, high + 1));
  }

  chance(probability) {
    return this.float() < probability;
  }

  pick(choices) {
    return choices[this.int(0, choices.length - 1)];
  }

  floats(count, low = -1, high = 1) {
    return Float32Array.from({ length: count }, () => this.float(low, high));
  }

  bytes(count) {
    return Uint8Array.from({ length: count }, () => this.uint32());
  }
}

/** The seeds of a random test: RANDOM_COUNT of them, or its `usual` number, from RANDOM_SEED. */
export function seeds(usual) {
  const { RANDOM_SEED: first = 1, RANDOM_COUNT: count = usual } = process.env;
  return Array.from({ length: Number(count) }, (_, i) => Number(first) + i);
}

function halfFormat(fractionBits, bias) {
  const one = 1 << fractionBits;
  const infinity = (2 * bias + 1) * one;
  // The bits of infinity give the power of two at which it would stand.
  const magnitude = (bits) =>
    bits < one
      ? (bits / one) * 2 ** (1 - bias)
      : (1 + (bits % one) / one) * 2 ** ((bits >> fractionBits) - bias);
  const decode = (bits) => {
    const rest = bits & 0x7fff;
    const value = rest < infinity ? magnitude(rest) : rest === infinity ? Infinity : NaN;
    return bits & 0x8000 ? -value : value;
  };
  // Magnitudes grow with their bits, so bisection finds the two neighbours.
  const encode = (value) => {
    if (Number.isNaN(value)) return infinity + one / 2;
    const size = Math.abs(value);
    let [below, above] = [0, infinity];
    while (above - below > 1) {
      const middle = (below + above) >> 1;
      if (magnitude(middle) <= size) below = middle;
      else above = middle;
    }
    const tie = (magnitude(below) + magnitude(above)) / 2;
    const nearest = size < tie || (size === tie && below % 2 === 0) ? below : above;
    return nearest | (value < 0 || Object.is(value, -0) ? 0x8000 : 0);
  };
  return [encode, decode];
}

export const [f16Bits, f16Value] = halfFormat(10, 15);
export const [bf16Bits, bf16Value] = halfFormat(7, 127);
