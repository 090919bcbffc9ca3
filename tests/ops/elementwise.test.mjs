// The scalar and index ops, and the vector ops that apply them to each lane.
import { exactly, fma, roundExact } from "../support/floats.mjs";
import { times } from "../support/lists.mjs";
import { between, oneOf, op, reals, testCases, vectorOf } from "./harness.mjs";
import * as n from "./numbers.mjs";
import { COMBINERS, FLOATS, INTEGERS, unsigned, width } from "./numbers.mjs";

const LANES = 2;

// `form` is the text after the dialect, in which T is the first operand's type and U the last
// result's. What stands between `?` marks is written for vectors only.
function lanewise(form, from, to, expect, options = {}) {
  const results = ["%r", "%s"].slice(0, to.length).join(", ");
  const write = (dialect, operands, types) => {
    const text = form.replace(/\?(.*)\?/, dialect === "vector" ? "$1" : "");
    const names = { T: operands[0], U: types.at(-1), L: operands.at(-1) };
    return `${results} = ${dialect}.${text.replace(/\b[TUL]\b/g, (name) => names[name])}`;
  };
  const [vectorFrom, vectorTo] = [from, to].map((types) => types.map((t) => vectorOf(LANES, t)));
  const eachLane = (...row) => {
    const lanes = times(LANES, (i) => expect(...from.map((_, operand) => row[operand][i])));
    return to.length === 1 ? lanes : to.map((_, result) => lanes.map((lane) => lane?.[result]));
  };
  const cases = {
    scalar: op(write("scalar", from, to), from, to, expect, options),
    vector: op(write("vector", vectorFrom, vectorTo), vectorFrom, vectorTo, eachLane, options),
    index: op(write("index", from, to), from, to, expect, options),
  };
  return (options.dialects ?? ["scalar", "vector"]).map((dialect) => cases[dialect]);
}

const OPERANDS = ["", "%a", "%a, %b", "%a, %b, %c"];

// Ops whose operands and result have one type. Each function's length is the operand count.
const uniform = (type, table, options) =>
  Object.entries(table).map(([name, expect]) => {
    const from = Array(expect.length).fill(type);
    return lanewise(`${name} ${OPERANDS[from.length]} : T`, from, [type], expect, options);
  });

const combiners = (type, kinds) =>
  Object.fromEntries(kinds.map((kind) => [kind, n.combine(kind, type)]));
const abs = (x) => (x < 0n ? -x : x);
const floorDivide = (a, b) => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);

function bitOps(type) {
  const bits = BigInt(width(type));
  const rotate = (a, count) => {
    const twice = (unsigned(type, a) << bits) | unsigned(type, a);
    return twice >> (count & (bits - 1n));
  };
  return {
    rotli: (a, b) => rotate(a, -b),
    rotri: (a, b) => rotate(a, b),
    ctlzi: (a) => width(type) - n.bitLength(unsigned(type, a)),
    cttzi: (a) => (a === 0n ? bits : n.bitLength(unsigned(type, a & -a)) - 1),
    ctpopi: (a) => unsigned(type, a).toString(2).replaceAll("0", "").length,
  };
}

const shifts = (type) => ({
  shli: (a, b) => a << b,
  shrsi: (a, b) => a >> b,
  shrui: (a, b) => unsigned(type, a) >> b,
});

function divisions(type) {
  const signed = (divide) => (a, b) =>
    b === 0n || (b === -1n && a === n.lowest(type)) ? undefined : divide(a, b);
  const plain = (divide) => (a, b) =>
    b === 0n ? undefined : divide(unsigned(type, a), unsigned(type, b));
  return {
    divsi: signed((a, b) => a / b),
    remsi: (a, b) => (b === 0n ? undefined : a % b),
    divui: plain((a, b) => a / b),
    remui: plain((a, b) => a % b),
    floordivsi: signed(floorDivide),
    ceildivsi: signed((a, b) => -floorDivide(-a, b)),
    ceildivui: plain((a, b) => -floorDivide(-a, b)),
  };
}

const ORDERS = {
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

function integerComparisons(name, type, options) {
  const tests = { eq: (a, b) => a === b, ne: (a, b) => a !== b };
  for (const [order, holds] of Object.entries(ORDERS)) {
    tests[`s${order}`] = holds;
    tests[`u${order}`] = (a, b) => holds(unsigned(type, a), unsigned(type, b));
  }
  return Object.entries(tests).map(([predicate, holds]) =>
    lanewise(`${name} ${predicate}, %a, %b : T? -> U?`, [type, type], ["i1"], holds, options),
  );
}

function integerCases(type) {
  const pair = [type, type];
  const { divsi, remsi, divui, remui } = divisions(type);
  const both = (first, second) => (a, b) => [first(a, b), second(a, b)];
  const carrying = (name, exact) => {
    const expect = (a, b) => {
      const x = exact(unsigned(type, a), unsigned(type, b));
      return [x, x !== unsigned(type, x)];
    };
    return lanewise(`${name} %a, %b : T -> U`, pair, [type, "i1"], expect, {
      dialects: ["vector"],
    });
  };
  const kinds = Object.keys(COMBINERS).filter((kind) => kind.endsWith("i"));
  return [
    uniform(type, { ...combiners(type, kinds), ...divisions(type), ...bitOps(type) }),
    uniform(type, {
      subi: (a, b) => a - b,
      fmai: (a, b, c) => a * b + c,
      negi: (a) => -a,
      absi: abs,
      signi: (a) => Math.sign(Number(a)),
    }),
    uniform(type, shifts(type), { domains: [undefined, between(0, width(type) - 1)] }),
    lanewise("divremsi %a, %b : T", pair, pair, both(divsi, remsi)),
    lanewise("divremui %a, %b : T", pair, pair, both(divui, remui)),
    carrying("addcarryui", (a, b) => a + b),
    carrying("subborrowui", (a, b) => a - b),
    integerComparisons("cmpi", type),
  ];
}

// A constant operand takes other paths than one that varies.
function constantOperandCases(type) {
  const withConstants = (table, constants) =>
    Object.entries(table).flatMap(([name, expect]) =>
      constants.map((k) => {
        const code = `%k = scalar.constant ${k} : ${type}\n%r = scalar.${name} %a, %k : ${type}`;
        return op(code, [type], [type], (a) => expect(a, k));
      }),
    );
  const { divsi, remsi, divui, remui } = divisions(type);
  const divisors = [1n, -1n, 7n, 8n, -8n, 10n, n.lowest(type), n.highest(type)];
  return [
    withConstants({ divsi, remsi, divui, remui }, divisors),
    withConstants(shifts(type), [0n, 3n, BigInt(width(type) - 1)]),
    withConstants(combiners(type, ["muli", "andi", "minui", "maxsi"]), [0n, -1n, 16n]),
  ];
}

for (const type of INTEGERS) {
  testCases(`${type} arithmetic`, [integerCases(type), constantOperandCases(type)]);
}

testCases("i1 logic", [
  uniform("i1", combiners("i1", ["andi", "ori", "xori"])),
  lanewise("cmpi eq, %a, %b : T? -> U?", ["i1", "i1"], ["i1"], (a, b) => a === b),
  lanewise("cmpi ne, %a, %b : T? -> U?", ["i1", "i1"], ["i1"], (a, b) => a !== b),
  lanewise("cmpi ult, %a, %b : T? -> U?", ["i1", "i1"], ["i1"], ORDERS.lt),
]);

const field = (offset, bits) => `{offset = ${offset}, width = ${bits}}`;

function fieldCases([type, other, offset, bits]) {
  const extract = (name, extend) =>
    lanewise(`bitfield.${name} %a ${field(offset, bits)} : T -> U`, [type], [other], (a) =>
      extend(bits, a >> BigInt(offset)),
    );
  const mask = BigInt.asUintN(bits, -1n) << BigInt(offset);
  const insert = (a, b) => (b & ~mask) | ((a << BigInt(offset)) & mask);
  const form = `bitfield.insert %a into %b ${field(offset, bits)} : T, U`;
  return [
    extract("extractu", BigInt.asUintN),
    extract("extracts", BigInt.asIntN),
    lanewise(form, [other, type], [type], insert, { dialects: ["vector"] }),
  ];
}

testCases(
  "bit fields",
  [
    ["i8", "i32", 4, 4],
    ["i16", "i16", 3, 9],
    ["i32", "i8", 26, 6],
    ["i32", "i32", 0, 32],
    ["i32", "i64", 1, 31],
    ["i64", "i32", 20, 32],
    ["i64", "i64", 0, 64],
  ].map(fieldCases),
);

const copySign = (a, b) => (n.isNegative(b) ? -Math.abs(a) : Math.abs(a));
const roundAway = (a) => copySign(Math.round(Math.abs(a)), a);
const roundEven = (a) => (Math.abs(a % 1) === 0.5 ? 2 * roundAway(a / 2) : roundAway(a));

function frexp(a) {
  if (a === 0 || !isFinite(a)) return [a, 0];
  const [m, e] = exactly(a);
  const length = n.bitLength(abs(m));
  return [Number(m) / 2 ** length, e + length];
}

function floatComparisons(type) {
  const relations = { ...ORDERS, eq: (a, b) => a === b, ne: (a, b) => a < b || a > b };
  const unordered = (a, b) => Number.isNaN(a) || Number.isNaN(b);
  const tests = { uno: unordered, ord: (a, b) => !unordered(a, b) };
  for (const [name, holds] of Object.entries(relations)) {
    tests[`o${name}`] = holds;
    tests[`u${name}`] = (a, b) => unordered(a, b) || holds(a, b);
  }
  return Object.entries(tests).map(([predicate, holds]) =>
    lanewise(`cmpf ${predicate}, %a, %b : T? -> U?`, [type, type], ["i1"], holds),
  );
}

function floatCases(type) {
  const { minnumf, maxnumf } = combiners(type, ["minnumf", "maxnumf"]);
  const classes = {
    isnanf: Number.isNaN,
    isinff: (a) => Math.abs(a) === Infinity,
    isfinitef: isFinite,
  };
  const ldexp = (a, b) => {
    if (a === 0 || !isFinite(a)) return a;
    const [m, e] = exactly(a);
    return roundExact(type, [m, e + Math.max(-5000, Math.min(Number(b), 5000))]);
  };
  const exponents = oneOf([
    0,
    1,
    -1,
    -12,
    25,
    -30,
    130,
    -150,
    280,
    -1075,
    2000,
    -(2 ** 31),
    2 ** 31 - 1,
  ]);
  return [
    uniform(type, combiners(type, ["addf", "mulf", "minimumf", "maximumf"])),
    uniform(type, {
      subf: (a, b) => a - b,
      divf: (a, b) => a / b,
      remf: (a, b) => a % b,
      fmaf: (a, b, c) => fma(type, a, b, c),
      negf: (a) => -a,
      absf: Math.abs,
      sqrtf: Math.sqrt,
      copysignf: copySign,
      ceilf: Math.ceil,
      floorf: Math.floor,
      truncf: Math.trunc,
      roundf: roundAway,
      roundevenf: roundEven,
      signf: (a) => Math.sign(a) || 0,
      "clampf<ieee>": (a, b, c) => Math.min(Math.max(a, b), c),
      "clampf<ordered>": (a, b, c) => (b > c ? undefined : a < b ? b : a > c ? c : a),
    }),
    // A tolerance of 0 leaves only the sign of zero open.
    uniform(
      type,
      { minnumf, maxnumf, "clampf<number>": (a, b, c) => minnumf(maxnumf(a, b), c) },
      { tolerance: 0 },
    ),
    Object.entries(classes).map(([name, holds]) =>
      lanewise(`${name} %a : T? -> U?`, [type], ["i1"], holds),
    ),
    lanewise("ldexpf %a, %b : T, L", [type, "i32"], [type], ldexp, {
      domains: [undefined, exponents],
    }),
    lanewise("frexpf %a : T, U", [type], [type, "i32"], frexp),
    floatComparisons(type),
  ];
}

// The Maclaurin series, which loses little for |x| <= 1.
function erf(x) {
  let sum = 0;
  for (let k = 0, term = x; k < 30; k++, term *= (-x * x) / k) sum += term / (2 * k + 1);
  return (2 * sum) / Math.sqrt(Math.PI);
}

// That each op is the function that it names. tests/legalize measures accuracy.
function mathCases(type) {
  const logistic = (a) => 1 / (1 + Math.exp(-a));
  const names =
    "cbrt exp expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh atanh";
  const options = { tolerance: type === "f64" ? 32 : 8, domains: [reals(0.1, 0.9), reals(-2, 2)] };
  const table = {
    ...Object.fromEntries(names.split(" ").map((name) => [`${name}f`, Math[name]])),
    rsqrtf: (a) => 1 / Math.sqrt(a),
    exp2f: (a) => 2 ** a,
    erff: erf,
    erfcf: (a) => 1 - erf(a),
    logisticf: logistic,
    siluf: (a) => a * logistic(a),
    softplusf: (a) => Math.log1p(Math.exp(a)),
    "geluf<erf>": (a) => (a / 2) * (1 + erf(a / Math.SQRT2)),
    "geluf<tanh>": (a) =>
      (a / 2) * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (a + 0.044715 * a ** 3))),
  };
  const turns = {
    sinturnsf: (a) => Math.sin(2 * Math.PI * a),
    costurnsf: (a) => Math.cos(2 * Math.PI * a),
  };
  const quarterTurns = {
    sinturnsf: (a) => [0, 1, 0, -1][(4 * a) & 3],
    costurnsf: (a) => [1, 0, -1, 0][(4 * a) & 3],
  };
  const gelu = (a) => a * logistic(1.5 * a);
  return [
    uniform(type, table, options),
    uniform(type, { acoshf: Math.acosh }, { ...options, domains: [reals(1.5, 9)] }),
    uniform(type, turns, { ...options, domains: [reals(-0.2, -0.01)] }),
    uniform(type, quarterTurns, { tolerance: 0, domains: [(random) => random.int(-60, 60) / 4] }),
    uniform(
      type,
      { softplusf: (a) => a, siluf: (a) => a },
      { ...options, domains: [reals(50, 900)] },
    ),
    lanewise("geluf<logistic> %a {scale = 1.5} : T", [type], [type], gelu, options),
  ];
}

for (const type of FLOATS) {
  testCases(`${type} arithmetic`, floatCases(type));
  testCases(`${type} math`, mathCases(type));
}

function casts(name, sources, targets, applies, expect) {
  return sources.flatMap((from) =>
    targets
      .filter((to) => applies(width(from), width(to)))
      .map((to) => lanewise(`${name} %a : T to U`, [from], [to], (a) => expect(a, from, to))),
  );
}

const always = () => true;
const same = (a) => a;

function truncated(a, low, high) {
  const whole = isFinite(a) ? BigInt(Math.trunc(a)) : undefined;
  return whole >= low && whole <= high ? whole : undefined;
}

testCases("casts", [
  casts("extsi", INTEGERS, INTEGERS, ORDERS.lt, same),
  casts("extui", ["i1", ...INTEGERS], INTEGERS, ORDERS.lt, (a, from) => unsigned(from, a)),
  casts("trunci", INTEGERS, ["i1", ...INTEGERS], ORDERS.gt, same),
  casts("extf", FLOATS, FLOATS, ORDERS.lt, same),
  casts("fptrunc", FLOATS, FLOATS, ORDERS.gt, same),
  casts("sitofp", INTEGERS, FLOATS, always, (a, _, to) => roundExact(to, [a, 0])),
  casts("uitofp", ["i1", ...INTEGERS], FLOATS, always, (a, from, to) =>
    roundExact(to, [unsigned(from, a), 0]),
  ),
  casts("fptosi", FLOATS, INTEGERS, always, (a, _, to) =>
    truncated(a, n.lowest(to), n.highest(to)),
  ),
  casts("fptoui", FLOATS, INTEGERS, always, (a, _, to) => truncated(a, 0n, unsigned(to, -1n))),
  casts(
    "bitcast",
    FLOATS,
    INTEGERS,
    (a, b) => a === b,
    (a, from) => n.toBits(from, a),
  ),
  casts(
    "bitcast",
    INTEGERS,
    FLOATS,
    (a, b) => a === b,
    (a, _, to) => n.fromBits(to, a),
  ),
]);

const INDEX = { dialects: ["index"] };
const exact = (x) => (x === n.wrap("index", x) ? x : undefined);
const indexCast = (from, to, expect, ...domains) => [
  lanewise("cast %a : T to U", [from], [to], expect, { ...INDEX, domains }),
  lanewise("index_cast %a : T to U", [from], [to], expect, { dialects: ["vector"], domains }),
];
const naturals = { ...INDEX, domains: [between(0, 2 ** 31 - 1), between(1, 70000)] };

testCases("index and offset", [
  uniform(
    "index",
    {
      add: (a, b) => exact(a + b),
      sub: (a, b) => exact(a - b),
      mul: (a, b) => exact(a * b),
      madd: (a, b, c) => (exact(a * b) === undefined ? undefined : exact(a * b + c)),
      min: n.combine("minsi", "index"),
      max: n.combine("maxsi", "index"),
      ...combiners("index", ["andi", "ori", "xori"]),
      ...bitOps("index"),
    },
    INDEX,
  ),
  uniform("index", { div: (a, b) => a / b, rem: (a, b) => a % b }, naturals),
  uniform(
    "index",
    { ...shifts("index"), shli: (a, b) => exact(a << b) },
    { ...INDEX, domains: [undefined, between(0, 31)] },
  ),
  lanewise(
    "divrem %a, %b : T",
    ["index", "index"],
    ["index", "index"],
    (a, b) => [a / b, a % b],
    naturals,
  ),
  uniform("offset", { add: (a, b) => a + b, sub: (a, b) => a - b }, INDEX),
  lanewise("scale %a, %b : T, U -> U", ["index", "offset"], ["offset"], (a, b) => a * b, naturals),
  integerComparisons("cmp", "index", INDEX),
  integerComparisons("cmp", "offset", naturals),
  ["i1", ...INTEGERS].map((type) => [
    indexCast(type, "index", same, between(-(2 ** 31), 2 ** 31 - 1)),
    indexCast("index", type, same),
    indexCast(type, "offset", (a) => unsigned(type, a), between(0, 2 ** 32 - 1)),
    indexCast("offset", type, (a) => unsigned("offset", a)),
  ]),
  indexCast("index", "offset", same, between(0, 2 ** 31 - 1)),
  indexCast("offset", "index", same, between(0, 2 ** 31 - 1)),
]);
