// Two readings of one expression over lanewise ops: as core IR, and as its value in JavaScript.

export const ARRAYS = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array };

export const bitsOf = (type) => Number(type.slice(1));
export const isFloat = (type) => type[0] === "f";

/** Writes the instructions. `lanes` is 1 for scalars. */
export class Writer {
  lines = [];

  constructor(lanes) {
    this.lanes = lanes;
    this.dialect = lanes > 1 ? "vector" : "scalar";
  }

  shaped(type) {
    return this.lanes > 1 ? `vector<${this.lanes}x${type}>` : type;
  }

  define(type, text) {
    const name = `%v${this.lines.length}`;
    this.lines.push(`${name} = ${text}`);
    return { type, toString: () => name };
  }

  /** One number for all lanes, or one for each. */
  constant(type, ...numbers) {
    const scalars = numbers.map((number) => {
      const literal = isFloat(type) ? number.toExponential() : type === "i1" ? !!number : number;
      return this.define(type, `scalar.constant ${literal} : ${type}`);
    });
    if (this.lanes === 1) return scalars[0];
    const op = scalars.length > 1 ? "from_elements" : "splat";
    return this.define(type, `vector.${op} ${scalars.join(", ")} : ${this.shaped(type)}`);
  }

  #lane(x, lane) {
    return this.define(x.type, `core.lane ${x} {immediate = ${lane}} -> (${x.type})`);
  }

  /** Lane i of the result is lane `picks[i]` of x. */
  pick(x, ...picks) {
    if (this.lanes === 1) return x;
    const scalars = picks.map((lane) => this.#lane(x, lane));
    return this.define(
      x.type,
      `vector.from_elements ${scalars.join(", ")} : ${this.shaped(x.type)}`,
    );
  }

  op(name, ...operands) {
    const { type } = operands[0];
    return this.define(
      type,
      `${this.dialect}.${name} ${operands.join(", ")} : ${this.shaped(type)}`,
    );
  }

  cast(name, x, to) {
    return this.define(
      to,
      `${this.dialect}.${name} ${x} : ${this.shaped(x.type)} to ${this.shaped(to)}`,
    );
  }

  compare(predicate, x, y) {
    const op = `${this.dialect}.cmp${isFloat(x.type) ? "f" : "i"}`;
    const mask = this.lanes > 1 ? ` -> ${this.shaped("i1")}` : "";
    return this.define("i1", `${op} ${predicate}, ${x}, ${y} : ${this.shaped(x.type)}${mask}`);
  }

  select(mask, x, y) {
    const op = this.lanes > 1 ? "vector.select" : "scf.select";
    return this.define(x.type, `${op} ${mask}, ${x}, ${y} : ${this.shaped(x.type)}`);
  }

  /** Picks whole values, by whether `any` or `all` lanes of the mask are set. */
  selectBy(vote, mask, x, y) {
    const condition = this.lanes > 1 ? this.define("i1", `core.${vote} ${mask} -> (i1)`) : mask;
    return this.define(x.type, `scf.select ${condition}, ${x}, ${y} : ${this.shaped(x.type)}`);
  }
}

const unsigned = BigInt.asUintN;
const digits = (n, x) => unsigned(n, x).toString(2).padStart(n, "0");
const isNegative = (x) => x < 0 || Object.is(x, -0);

function roundEven(x) {
  const up = Math.round(x);
  const even = up - x === 0.5 && up % 2 ? up - 1 : up;
  return even === 0 && isNegative(x) ? -0 : even;
}

// Each takes the width and then the operands. Integers are signed BigInts.
const OPS = {
  addi: (n, x, y) => x + y,
  subi: (n, x, y) => x - y,
  muli: (n, x, y) => x * y,
  shli: (n, x, y) => x << (y & BigInt(n - 1)),
  shrsi: (n, x, y) => x >> (y & BigInt(n - 1)),
  shrui: (n, x, y) => unsigned(n, x) >> (y & BigInt(n - 1)),
  divsi: (n, x, y) => (y ? x / y : x),
  divui: (n, x, y) => (y ? unsigned(n, x) / unsigned(n, y) : x),
  remsi: (n, x, y) => (y ? x % y : 0n),
  remui: (n, x, y) => (y ? unsigned(n, x) % unsigned(n, y) : 0n),
  mulhui: (n, x, y) => (unsigned(n, x) * unsigned(n, y)) >> BigInt(n),
  minsi: (n, x, y) => (x < y ? x : y),
  maxsi: (n, x, y) => (x > y ? x : y),
  minui: (n, x, y) => (unsigned(n, x) < unsigned(n, y) ? x : y),
  maxui: (n, x, y) => (unsigned(n, x) > unsigned(n, y) ? x : y),
  andi: (n, x, y) => x & y,
  ori: (n, x, y) => x | y,
  xori: (n, x, y) => x ^ y,
  ctlzi: (n, x) => BigInt(/^0*/.exec(digits(n, x))[0].length),
  cttzi: (n, x) => BigInt(/0*$/.exec(digits(n, x))[0].length),
  ctpopi: (n, x) => BigInt(digits(n, x).replaceAll("0", "").length),
  addf: (n, x, y) => x + y,
  subf: (n, x, y) => x - y,
  mulf: (n, x, y) => x * y,
  divf: (n, x, y) => x / y,
  copysignf: (n, x, y) => (isNegative(y) ? -Math.abs(x) : Math.abs(x)),
  minnumf: (n, x, y) => (Number.isNaN(x) || y < x ? y : x),
  maxnumf: (n, x, y) => (Number.isNaN(x) || y > x ? y : x),
  minimumf: (n, x, y) => Math.min(x, y),
  maximumf: (n, x, y) => Math.max(x, y),
  negf: (n, x) => -x,
  absf: (n, x) => Math.abs(x),
  sqrtf: (n, x) => Math.sqrt(x),
  ceilf: (n, x) => Math.ceil(x),
  floorf: (n, x) => Math.floor(x),
  truncf: (n, x) => Math.trunc(x),
  roundevenf: (n, x) => roundEven(x),
};

/** The names of the ops on a type, each with its number of operands. */
export function opsOn(type) {
  return Object.entries(OPS)
    .filter(([name]) => name.at(-1) === type[0] && (name !== "mulhui" || type === "i32"))
    .map(([name, evaluate]) => [name, evaluate.length - 1]);
}

// A double would round a long integer a first time, unless its low bits are folded into one.
function integerToFloat(x, to) {
  if (x < 0n) return -integerToFloat(-x, to);
  return Number(to === "f32" && x >> 53n && x & 0xfffn ? (x & ~0xfffn) | 0x800n : x);
}

function saturate(x, low, high) {
  if (Number.isNaN(x)) return 0n;
  return x <= low ? low : x >= high ? high : BigInt(Math.trunc(x));
}

const half = (type) => 1n << BigInt(bitsOf(type) - 1);

const CASTS = {
  extsi: (x) => x,
  extui: (x, from) => unsigned(bitsOf(from), x),
  trunci: (x) => x,
  extf: (x) => x,
  fptrunc: (x) => x,
  sitofp: (x, from, to) => integerToFloat(x, to),
  uitofp: (x, from, to) => integerToFloat(unsigned(bitsOf(from), x), to),
  fptosi: (x, from, to) => saturate(x, -half(to), half(to) - 1n),
  fptoui: (x, from, to) => saturate(x, 0n, 2n * half(to) - 1n),
  bitcast: (x, from, to) => fromElement(to, new ARRAYS[to](toArray(from, [x]).buffer)[0]),
};

const RELATIONS = {
  eq: (x, y) => x === y,
  ne: (x, y) => x < y || x > y,
  lt: (x, y) => x < y,
  le: (x, y) => x <= y,
  gt: (x, y) => x > y,
  ge: (x, y) => x >= y,
};

function holds(predicate, type, x, y) {
  const relation = RELATIONS[predicate.slice(-2)];
  if (!isFloat(type)) {
    const read = (z) => (predicate[0] === "u" ? unsigned(bitsOf(type), z) : z);
    return relation(read(x), read(y));
  }
  if (Number.isNaN(x) || Number.isNaN(y)) return predicate[0] === "u";
  return relation ? relation(x, y) : predicate === "ord";
}

/** A number as the type holds it. */
export function fromElement(type, x) {
  if (isFloat(type)) return type === "f32" ? Math.fround(x) : x;
  return BigInt.asIntN(bitsOf(type), BigInt(x));
}

export function toArray(type, numbers) {
  return ARRAYS[type].from(numbers, (x) => (type === "i32" ? Number(x) : x));
}

/** Has Writer's methods, on values `{ type, at }` that hold a number for each lane. */
export class Evaluator {
  constructor(lanes) {
    this.lanes = lanes;
  }

  each(type, compute) {
    const at = [];
    for (let i = 0; i < this.lanes; i++) at.push(fromElement(type, compute(i)));
    return { type, at };
  }

  constant(type, ...numbers) {
    return this.each(type, (i) => numbers[i % numbers.length]);
  }

  pick(x, ...picks) {
    return this.each(x.type, (i) => x.at[picks[i] % this.lanes]);
  }

  op(name, x, y) {
    const evaluate = OPS[name.split("<")[0]];
    return this.each(x.type, (i) => evaluate(bitsOf(x.type), x.at[i], y?.at[i]));
  }

  cast(name, x, to) {
    return this.each(to, (i) => CASTS[name](x.at[i], x.type, to));
  }

  compare(predicate, x, y) {
    return this.each("i1", (i) => holds(predicate, x.type, x.at[i], y.at[i]));
  }

  select(mask, x, y) {
    return this.each(x.type, (i) => (mask.at[i] ? x : y).at[i]);
  }

  selectBy(vote, mask, x, y) {
    return mask.at[vote === "any" ? "some" : "every"](Boolean) ? x : y;
  }
}
