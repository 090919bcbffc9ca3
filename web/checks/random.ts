// Random words and entropy streams. Loom fixes both, so a seed means the same data everywhere.

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, by: bigint): bigint => wrap(value << by) | (value >> (64n - by));

/** The finisher of SplitMix64. */
function mix(value: bigint): bigint {
  value = wrap((value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
  value = wrap((value ^ (value >> 27n)) * 0x94d049bb133111ebn);
  return value ^ (value >> 31n);
}

/** xoroshiro128** */
export function randomWords(seed: bigint): () => bigint {
  let [low, high] = [1n, 2n].map((n) => mix(wrap(seed + n * 0x9e3779b97f4a7c15n)));
  return () => {
    const word = wrap(rotate(wrap(low * 5n), 7n) * 9n);
    high ^= low;
    low = rotate(low, 24n) ^ high ^ wrap(high << 16n);
    high = rotate(high, 37n);
    return word;
  };
}

/** FNV-1a, between two mixes. */
function mixName(state: bigint, name: string): bigint {
  const bytes = new TextEncoder().encode(name);
  state ^= mix(BigInt(bytes.length) ^ 0x4e414d45444c4f4fn);
  for (const byte of bytes) state = wrap((state ^ BigInt(byte)) * 0x100000001b3n);
  return mix(state);
}

/** A stream has no position: each word and each derived stream has a number or a name. */
export class Entropy {
  private constructor(
    private readonly low: bigint,
    private readonly high: bigint,
  ) {}

  static root(seed: bigint): Entropy {
    return new Entropy(mix(seed ^ 0x524f4f544c4f4f4dn), mix(seed ^ 0x6d6f6f6c544f4f52n));
  }

  get #left(): bigint {
    return this.low ^ rotate(this.high, 17n);
  }

  get #right(): bigint {
    return this.high ^ rotate(this.low, 41n);
  }

  fork(name: string): Entropy {
    return new Entropy(
      mixName(this.#left ^ 0x464f524b4c4f4f4dn, name),
      mixName(this.#right ^ 0x6d6f6f6c4b524f46n, name),
    );
  }

  at(ordinal: bigint | number): Entropy {
    const word = wrap(BigInt(ordinal));
    return new Entropy(
      mix(this.#left ^ mix(word ^ 0x4f5244494e414c30n)),
      mix(this.#right ^ mix(word ^ 0x314c414e4944524fn)),
    );
  }

  /** As a signed i64. */
  read(ordinal: bigint): bigint {
    const { low, high } = this.at(ordinal);
    return BigInt.asIntN(64, mix(low ^ rotate(high, 23n) ^ 0x524541444c4f4f4dn));
  }
}
