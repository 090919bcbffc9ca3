// Random WGSL expressions. Floats stay small and whole, so that every device gets them exactly.

import { BOOL, F32, U32, holds, matrix, partsOf, range, vector } from "./types.mjs";

const EXTREMES = [0, 1, -1, 31, 32, 255, 0x7fffffff, -0x7fffffff, 0x12345678];

export const randomInteger = (r) => (r.chance(0.25) ? r.pick(EXTREMES) : r.int(-9, 40));

function literal({ r }, { kind }) {
  if (kind === "bool") return `${r.chance(0.5)}`;
  if (kind === "f32") return `(${r.int(-8, 8)}f)`;
  return kind === "u32" ? `${randomInteger(r) >>> 0}u` : `(${randomInteger(r)}i)`;
}

/** A part of a name in scope, with the type `wanted`, or if there is none, any type. */
export function place(g, wanted, depth, isAllowed = () => true) {
  const { r } = g;
  const fits = (type) => !wanted || holds(type, wanted);
  const names = g.names.filter((name) => isAllowed(name) && fits(name.type));
  if (names.length === 0) return undefined;
  const root = r.pick(r.chance(0.6) ? names.slice(-4) : names);
  let { text, type } = root;
  let isLane = false;
  while (wanted ? type.text !== wanted.text : type.lanes !== 1 && r.chance(0.6)) {
    const member = type.members && r.pick(type.members.filter((each) => fits(each.type)));
    const known = r.int(0, (type.count ?? 1) - 1);
    if (member) text += `.${member.name}`;
    else if (depth > 0 && r.chance(0.5))
      text += `[${expression(g, U32, depth - 1)} % ${type.count}]`;
    else text += type.lanes && r.chance(0.7) ? `.${"xyzw"[known]}` : `[${known}]`;
    isLane = type.lanes > 1;
    type = member?.type ?? type.element;
  }
  return { ...root, text, type, isLane };
}

function construct(g, type, depth) {
  if (type.lanes === 1) return literal(g, type);
  const parts = partsOf(type);
  if (g.r.chance(0.1) || parts.length > 9) return `${type.text}()`;
  if (type.lanes && g.r.chance(0.3)) parts.length = 1;
  return `${type.text}(${parts.map((part) => expression(g, part, depth - 2)).join(", ")})`;
}

/** Has any result, or `wanted`. A function takes at most one pointer, so none are aliases. */
export function call(g, wanted, depth) {
  const callees = g.functions.filter(({ result }) => !wanted || result.text === wanted.text);
  if (callees.length === 0 || g.calls-- <= 0) return undefined;
  const { name, parameters } = g.r.pick(callees);
  const values = parameters.map(({ type, isPointer }) => {
    if (!isPointer) return expression(g, type, depth - 1);
    const target = place(g, type, depth - 1, ({ space }) => space === "function");
    return target && !target.isLane && `&${target.text}`;
  });
  return values.every(Boolean) ? `${name}(${values.join(", ")})` : undefined;
}

/** A value that is no constant expression, where one could be an error. */
export function opaque(g, type, depth) {
  const name = g.helper("same", type, `(x: ${type.text}) -> ${type.text} { return x; }`);
  return `${name}(${expression(g, type, depth)})`;
}

// In these forms, $ is an operand of the result's type, and ? is one that is not constant. The
// letters B, I, U and F are booleans, integers and floats of as many lanes, and S is one u32.
// prettier-ignore
const INTEGER_FORMS = [
  "(? + $)", "(? - $)", "(? * $)", "($ / ?)", "($ % ?)", "(? / 7)", "(? % 6)", "(? + 1)",
  "($ & $)", "($ | $)", "($ ^ $)", "(~$)", "(? << (U % 32))", "(? >> (U % 32))",
  "min($, $)", "max($, $)", "abs(?)", "clamp($, ?, $)", "countOneBits($)", "reverseBits($)",
  "countLeadingZeros($)", "countTrailingZeros($)", "firstLeadingBit($)", "firstTrailingBit($)",
  "extractBits($, S, S)", "insertBits($, $, S, S)", "T(B)", "T(I)", "T(U)", "T(abs(F))",
  "bitcast<T>(I)", "bitcast<T>(U)",
];

// prettier-ignore
const FORMS = {
  bool: [
    "(I < I)", "(I >= I)", "(U <= U)", "(U > U)", "(U % 3 == U % 3)", "(F < F)", "(F == F)",
    "(F != F)", "(!$)", "($ & $)", "($ | $)", "($ != $)", "T(U % 2)",
  ],
  u32: INTEGER_FORMS,
  i32: [...INTEGER_FORMS, "(-?)", "sign($)", "T(F)"],
  f32: [
    "($ + $)", "($ - $)", "($ * $)", "(-$)", "abs($)", "min($, $)", "max($, $)", "sign($)",
    "fma($, $, $)", "step($, $)", "floor($ * 0.25)", "ceil($ * 0.5)", "round($ * 0.5)",
    "trunc($ * 0.75)", "(fract($ * 0.25) * 4)", "mix($, $, T(B))", "saturate($)", "T(I % 9)",
    "T(U % 9)", "ldexp($, abs(I % 3))", "modf($ * 0.5).whole",
  ],
};

function fill(g, form, type, depth) {
  const kinds = { B: "bool", I: "i32", U: "u32", F: "f32" };
  return form.replace(/[$?]|\b[BIUFST]\b/g, (mark) => {
    if (mark === "T") return type.text;
    if (mark === "?" || mark === "S") return opaque(g, mark === "S" ? U32 : type, depth - 1);
    return expression(g, mark === "$" ? type : vector(kinds[mark], type.lanes), depth - 1);
  });
}

/** Forms whose operands differ from the result in their number of lanes. */
function reshape(g, { kind, lanes }, depth) {
  const { r } = g;
  const of = (type) => expression(g, type, depth - 1);
  const count = r.int(2, 4);
  const wide = vector(kind, count);
  if (lanes > 1 && kind === "f32" && r.chance(0.5)) {
    if (lanes === 3 && count === 3) return `cross(${of(wide)}, ${of(wide)})`;
    if (r.chance(0.5)) return `(${of(matrix(count, lanes))} * ${of(wide)})`;
    return `(${of(wide)} * ${of(matrix(lanes, count))})`;
  }
  if (lanes === 4 && kind === "u32" && r.chance(0.3)) return `unpack4xU8(${of(U32)})`;
  if (lanes > 1) return `${of(wide)}.${range(lanes, () => "xyzw"[r.int(0, count - 1)]).join("")}`;
  if (kind === "bool" && r.chance(0.6)) return `(${of(BOOL)} ${r.pick(["&&", "||"])} ${of(BOOL)})`;
  if (kind === "bool") return `${r.pick(["any", "all"])}(${of(wide)})`;
  if (kind === "u32" && r.chance(0.5))
    return r.pick([
      () => `${r.pick(["pack4xI8", "pack4xI8Clamp"])}(${of(vector("i32", 4))})`,
      () => `dot4U8Packed(${of(U32)}, ${of(U32)})`,
      () => "arrayLength(&inputs)",
    ])();
  return `dot(${opaque(g, wide, depth - 1)}, ${of(wide)})`;
}

function calculate(g, type, depth) {
  const form = g.r.chance(0.1) ? "select($, $, B)" : g.r.pick(FORMS[type.kind]);
  const text = g.r.chance(0.2) ? reshape(g, type, depth) : fill(g, form, type, depth);
  return type.kind === "f32" ? `clamp(${text}, ${type.text}(-8), ${type.text}(8))` : text;
}

function calculateMatrix(g, type, depth) {
  const { count: columns, rows } = type;
  const of = (operand) => expression(g, operand, depth - 1);
  const inner = g.r.int(2, 4);
  const text = g.r.pick([
    () => `transpose(${of(matrix(rows, columns))})`,
    () => `${of(type)} ${g.r.pick(["+", "-"])} ${of(type)}`,
    () => `${of(type)} * ${of(F32)}`,
    () => `${of(matrix(inner, rows))} * ${of(matrix(columns, inner))}`,
  ])();
  const bound = (sign) => `${type.element.text}(${sign}8)`;
  const clamped = range(columns, (i) => `clamp(m[${i}], ${bound("-")}, ${bound("")})`);
  const body = `(m: ${type.text}) -> ${type.text} { return ${type.text}(${clamped.join(", ")}); }`;
  return `${g.helper("tame", type, body)}(${text})`;
}

export function expression(g, type, depth = 3) {
  const { r } = g;
  const called = depth > 0 && r.chance(0.15) && call(g, type, depth);
  if (called) return called;
  if (depth > 0 && type.lanes && r.chance(0.65)) return calculate(g, type, depth);
  if (depth > 0 && type.rows && r.chance(0.4)) return calculateMatrix(g, type, depth);
  return (r.chance(0.85) && place(g, type, depth)?.text) || construct(g, type, depth);
}

/** A statement that mixes a whole value into the invocation's hash. */
export function observe(g, type, text) {
  if (type.lanes === 1) return `note(u32(${type.kind === "f32" ? `i32(${text})` : text}));`;
  const body = type.members
    ? type.members.map((member) => observe(g, member.type, `x.${member.name}`)).join(" ")
    : `for (var i = 0; i < ${type.count}; i++) { ${observe(g, type.element, "x[i]")} }`;
  return `${g.helper("note", type, `(x: ${type.text}) { ${body} }`)}(${text});`;
}
