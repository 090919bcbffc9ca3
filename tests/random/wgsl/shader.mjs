// A random WGSL module from a seed, with the buffers to run it on.

import { Random } from "../../support/numbers.mjs";
import { expression, randomInteger } from "./expressions.mjs";
import { SHARED_ATOMICS, block } from "./statements.mjs";
import { U32, array, randomType, range, scalarsOf, struct } from "./types.mjs";

// prettier-ignore
const SHAPES = [[1, 1], [3, 1], [8, 1], [13, 1], [32, 1], [4, 4], [6, 3]];
const GROUPS = 3;

/** Padding holds a mark, which no store may change. */
function contentsOf(r, type) {
  const words = new Uint32Array(type.size / 4).fill(0xdead);
  const floats = new Float32Array(words.buffer);
  for (const { kind, offset } of scalarsOf(type))
    if (kind === "f32") floats[offset / 4] = r.int(-8, 8);
    else words[offset / 4] = randomInteger(r);
  return words;
}

function defineFunction(g, name) {
  const { r, structs } = g;
  const result = randomType(r, structs, { depth: 1 });
  const parameters = range(r.int(0, 3), (i) => ({
    type: randomType(r, structs, { depth: 1 }),
    isPointer: i === 0 && r.chance(0.5),
  }));
  const inner = { ...g, budget: 4, calls: 2, depth: 1, names: [...g.names] };
  const list = parameters.map(({ type, isPointer }, i) => {
    inner.names.push(
      isPointer ? { text: `(*a${i})`, type, space: "function" } : { text: `a${i}`, type },
    );
    return `a${i}: ${isPointer ? `ptr<function, ${type.text}>` : type.text}`;
  });
  inner.leave = () => `return ${expression(inner, result, 2)};`;
  const body = [...block(inner), `  ${inner.leave()}`];
  g.functions.push({ name, parameters, result });
  return [`fn ${name}(${list.join(", ")}) -> ${result.text} {`, ...body, "}"];
}

function defineMain(g, [width, height]) {
  const finish = "hashes[id] = hash;";
  const together = block(g, { isUniform: true, budget: 8 }, g.r.int(3, 7));
  const apart = block(g, { leave: () => `${finish} return;`, budget: 4 });
  return [
    `@compute @workgroup_size(${width}, ${height})`,
    "fn main(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) group: vec3u,",
    "        @builtin(num_workgroups) groups: vec3u) {",
    "  _ = &settings; _ = &inputs; _ = &records; _ = &owned; _ = &totals;",
    `  lane = local; id = group.x * ${g.invocations} + local; hash = groups.x;`,
    ...together,
    ...apart,
    `  ${finish}`,
    "}",
  ];
}

export function generateShader(seed) {
  const r = new Random(seed);
  const structs = [];
  const shared = () => randomType(r, structs, { shared: true });
  for (let i = r.int(1, 3); i > 0; i--)
    structs.push(struct(r, `S${i}`, range(r.int(1, 4), shared)));
  const [settings, input, record, tile, kept] = range(5, shared);
  const shape = r.pick(SHAPES);
  const invocations = shape[0] * shape[1];
  const helpers = new Map();
  const helper = (verb, type, rest) => {
    const name = `${verb}_${type.text.replace(/\W+/g, "_")}`;
    helpers.set(name, `fn ${name}${rest}`);
    return name;
  };
  const g = { r, structs, helper, tile, invocations, functions: [], names: [] };
  Object.assign(g, { count: 0, depth: 0, calls: 5 });
  const table = array(shared(), r.int(1, 6));
  const constant = `const table = ${expression(g, table, 0)};`;
  g.names.push(
    ...["id", "lane", "rounds"].map((text) => ({ text, type: U32 })),
    { text: "table", type: table },
    { text: "settings", type: settings },
    { text: "inputs[id]", type: input },
    { text: "inputs[(id * 3 + 1) % arrayLength(&inputs)]", type: input },
    { text: "records[id]", type: record, space: "storage" },
    { text: "kept", type: kept, space: "private" },
  );
  const functions = range(r.int(0, 3), (i) => defineFunction(g, `f${i}`)).flat();
  const main = defineMain(g, shape);
  const atomics = SHARED_ATOMICS.length;
  const lines = [
    ...structs.map(({ declaration }) => declaration),
    `@group(1) @binding(4) var<uniform> settings: ${settings.text};`,
    `@group(1) @binding(0) var<storage> inputs: array<${input.text}>;`,
    `@group(0) @binding(1) var<storage, read_write> records: array<${record.text}>;`,
    "@group(0) @binding(0) var<storage, read_write> hashes: array<u32>;",
    "@group(0) @binding(7) var<storage, read_write> owned: array<atomic<i32>>;",
    `@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>, ${atomics}>;`,
    `var<workgroup> tile: ${array(tile, invocations).text};`,
    `var<workgroup> tallies: array<atomic<i32>, ${atomics}>;`,
    `var<private> kept: ${kept.text};`,
    "var<private> id: u32; var<private> lane: u32; var<private> hash: u32;",
    `override rounds = ${r.int(0, 5)}u;`,
    constant,
    "fn note(x: u32) { hash = hash * 31 + x; }",
    ...helpers.values(),
    ...functions,
    ...main,
  ];
  const each = (type) => array(type, GROUPS * invocations);
  const types = { settings, inputs: each(input), records: each(record) };
  Object.assign(types, { hashes: each(U32), owned: each(U32), totals: array(U32, atomics) });
  const values = Object.entries(types).map(([name, type]) => [name, contentsOf(r, type)]);
  const source = `${lines.join("\n")}\n`;
  return { source, types, values: Object.fromEntries(values), workload: { x: GROUPS, y: 1, z: 1 } };
}
