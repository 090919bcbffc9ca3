// Random WGSL statements. Each gives a list of lines. Loops end, and invocations never race.

import { call, expression, observe, opaque, place } from "./expressions.mjs";
import { BOOL, I32, U32, randomType, range } from "./types.mjs";

const indent = (lines) => lines.map((line) => `  ${line}`);
const isWritable = ({ space }) => space !== undefined;

/** Atomics that many invocations share give one result in any order, if each has one operation. */
export const SHARED_ATOMICS = ["Add", "Max", "Min", "Or", "Xor"];

export function declare(g, keyword, type, value, fields) {
  const text = `v${g.count++}`;
  g.names.push({ text, type, ...fields });
  return `${keyword} ${text}${value ? ` = ${value}` : `: ${type.text}`};`;
}

function variable(g) {
  const type = randomType(g.r, g.structs);
  const value = g.r.chance(0.8) && expression(g, type);
  if (value && g.r.chance(0.35)) return [declare(g, "let", type, value)];
  return [declare(g, "var", type, value, { space: "function" })];
}

function pointer(g) {
  const target = place(g, undefined, 2, isWritable);
  if (target.isLane) return [];
  const name = `p${g.count++}`;
  g.names.push({ ...target, text: `(*${name})` });
  return [`let ${name} = &${target.text};`];
}

function assignment(g) {
  const { text, type } = place(g, undefined, 2, isWritable);
  const isInteger = type.kind === "i32" || type.kind === "u32";
  if (!isInteger || g.r.chance(0.4)) return [`${text} = ${expression(g, type)};`];
  if (type.lanes === 1 && g.r.chance(0.2)) return [`${text}${g.r.pick(["++", "--"])};`];
  return [`${text} ${g.r.pick([..."+-*/%&|^"])}= ${opaque(g, type, 2)};`];
}

function effect(g) {
  const text = call(g, undefined, 3);
  return [text ? `${g.r.pick(["", "_ = "])}${text};` : observe(g, U32, expression(g, U32))];
}

function atomic(g) {
  const { r } = g;
  if (r.chance(0.4)) {
    const operation = r.pick([...SHARED_ATOMICS, "Sub", "And", "Exchange"]);
    return [observe(g, I32, `atomic${operation}(&owned[id], ${expression(g, I32)})`)];
  }
  const at = r.int(0, SHARED_ATOMICS.length - 1);
  const [name, type] = r.chance(0.5) ? ["totals", U32] : ["tallies", I32];
  return [`atomic${SHARED_ATOMICS[at]}(&${name}[${at}], ${expression(g, type)});`];
}

function exit(g) {
  const exits = [
    ...(g.mayBreak ? ["break;"] : []),
    ...(g.mayContinue ? ["continue;"] : []),
    ...(g.leave ? [g.leave()] : []),
  ];
  return exits.length > 0 ? [`if ${expression(g, BOOL)} { ${g.r.pick(exits)} }`] : [];
}

/** The lines of a scope, which ends by observing some of what it declared. */
export function block(g, changes = {}, length = g.r.int(1, 4)) {
  const outer = { ...g };
  Object.assign(g, { depth: g.depth + 1, names: [...g.names] }, changes);
  const lines = range(length, () => statement(g)).flat();
  const observed = g.names.slice(outer.names.length).filter(() => g.r.chance(0.7));
  lines.push(...observed.map(({ type, text }) => observe(g, type, text)));
  for (const key of ["depth", "names", ...Object.keys(changes)]) g[key] = outer[key];
  return indent(lines);
}

const DIVERGENT = { isUniform: false };
const IN_LOOP = { ...DIVERGENT, mayBreak: true, mayContinue: true };
const NO_EXITS = { mayBreak: false, mayContinue: false, leave: undefined };

function branch(g) {
  const arm = (head) => [`${head} ${expression(g, BOOL)} {`, ...block(g, DIVERGENT)];
  const lines = [...arm("if"), ...(g.r.chance(0.2) ? arm("} else if") : [])];
  return [...lines, ...(g.r.chance(0.5) ? ["} else {", ...block(g, DIVERGENT)] : []), "}"];
}

function choice(g) {
  const head = `switch ${expression(g, I32)} % 5 {`;
  const labels = g.r.pick([
    ["0", "1, -1", "default"],
    ["2, default", "0, 3"],
    ["default", "1"],
  ]);
  const arms = labels.flatMap((label) => [
    `case ${label} {`,
    ...block(g, { ...DIVERGENT, mayBreak: true }, g.r.int(0, 2)),
    "}",
  ]);
  return [head, ...indent(arms), "}"];
}

function loop(g) {
  const { r } = g;
  const i = `i${g.count++}`;
  const type = r.pick([I32, U32]);
  const end = r.chance(0.4) ? r.int(0, 5) : `${expression(g, type, 2)} % 5`;
  const inside = (changes) => block(g, { ...changes, names: [...g.names, { text: i, type }] });
  const start = `var ${i} = ${type.text}(${r.int(0, 2)})`;
  const form = r.int(0, 4);
  if (form === 0)
    return [`${start};`, `while ${i} < ${end} {`, `  ${i}++;`, ...inside(IN_LOOP), "}"];
  if (form === 1) {
    const rest = inside({ ...DIVERGENT, ...NO_EXITS });
    const continuing = ["continuing {", ...rest, `  ${i}++;`, `  break if ${i} >= ${end};`, "}"];
    return [`${start};`, "loop {", ...inside(IN_LOOP), ...indent(continuing), "}"];
  }
  const head =
    form === 2
      ? `var ${i}: ${type.text} = ${end}; ${i} > 0; ${i}--`
      : `${start}; ${i} ${r.pick(["<", "<="])} ${end}; ${i} += ${r.int(1, 2)}`;
  return [`for (${head}) {`, ...inside(IN_LOOP), "}"];
}

/** Between its barriers, nothing writes what it reads. */
function exchange(g) {
  const { r, tile, invocations } = g;
  const [own, other] = [expression(g, tile), `w${g.count++}`];
  const lines = [`tile[lane] = ${own};`, `let ${other} = ${expression(g, U32)} % ${invocations};`];
  const reads = r.pick([
    () => declare(g, "let", tile, `tile[${other}]`),
    () => declare(g, "let", tile, `workgroupUniformLoad(&tile[${r.int(0, invocations - 1)}])`),
    () => declare(g, "let", I32, `atomicLoad(&tallies[${other} % ${SHARED_ATOMICS.length}])`),
  ])();
  return [...lines, "workgroupBarrier();", reads, "workgroupBarrier();"];
}

function uniformConstruct(g) {
  const i = `i${g.count++}`;
  const head = g.r.pick([
    `for (var ${i} = 0u; ${i} < (group.x + rounds) % 3; ${i}++) {`,
    `for (var ${i} = 4u; ${i} > 0; ${i} >>= 1) {`,
    "if (group.x + rounds) % 2 == 0 {",
  ]);
  return [head, ...block(g), "}"];
}

const SIMPLE = [variable, variable, assignment, assignment, pointer, effect, atomic, exit];
const NESTED = [branch, branch, choice, loop, loop];
const MOST_DEPTH = 4;

function statement(g) {
  const mayNest = g.depth < MOST_DEPTH && g.budget-- > 0;
  const uniform = g.isUniform ? [exchange, exchange, ...(mayNest ? [uniformConstruct] : [])] : [];
  return g.r.pick([...SIMPLE, ...(mayNest ? NESTED : []), ...uniform])(g);
}
