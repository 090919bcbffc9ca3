// What invocations know of their place, and what they compute together.
import { times } from "../support/lists.mjs";
import {
  between,
  oneOf,
  op,
  SUBGROUP_SIZE,
  testCases,
  withChance,
  WORKGROUP_SIZE,
  WORKGROUPS,
} from "./harness.mjs";
import * as n from "./numbers.mjs";
import { COMBINERS } from "./numbers.mjs";

const itemOf = (row) => row % WORKGROUP_SIZE;
const laneOf = (row) => itemOf(row) % SUBGROUP_SIZE;
const subgroupOf = (row) => Math.floor(itemOf(row) / SUBGROUP_SIZE);

// The rows that take part together with `row`.
const workgroup = (row) => times(WORKGROUP_SIZE, (i) => row - itemOf(row) + i);
const subgroup = (row) => workgroup(row).filter((peer) => subgroupOf(peer) === subgroupOf(row));
const cluster = (size, stride) => (row) => {
  const key = (peer) => laneOf(peer) & ~((size - 1) * stride);
  return subgroup(row).filter((peer) => key(peer) === key(row));
};

const query = (name, expect) =>
  op(`%r = kernel.${name} : index`, [], ["index"], ({ row }) => expect(row));

testCases("ids and sizes", [
  query("workitem.id<x>", itemOf),
  query("workitem.id<y>", () => 0),
  query("workitem.dispatch.id<x>", (row) => row),
  query("workgroup.id<x>", (row) => Math.floor(row / WORKGROUP_SIZE)),
  query("workgroup.size<x>", () => WORKGROUP_SIZE),
  query("workgroup.count<x>", () => WORKGROUPS),
  query("workgroup.count<z>", () => 1),
  query("subgroup.id", subgroupOf),
  query("subgroup.lane.id", laneOf),
  query("subgroup.size", () => SUBGROUP_SIZE),
  query("subgroup.count", () => Math.ceil(WORKGROUP_SIZE / SUBGROUP_SIZE)),
]);

// Float sums and products have no fixed order, so they get values that are exact in any.
const DOMAINS = {
  addf: between(-4, 4),
  mulf: oneOf([1, 1, 1, 1, -1, -1, 2, 0.5]),
  muli: (random) => 2 * random.int(-9, 9) + 1,
};

function folding(name, kind, T, attributes, peers) {
  const expect = (_, { row, rows }) => {
    const values = peers(row).map((peer) => rows[peer][0]);
    return values.length ? values.reduce(n.combine(kind, T)) : COMBINERS[kind][1](T);
  };
  const code = `%r = kernel.${name}<${kind}> %a ${attributes} : ${T}`;
  const tolerance = /^(add|m..num)f$/.test(kind) ? 0 : undefined;
  const gpuDomains = kind.endsWith("numf") ? [between(-99, 99)] : undefined; // no NaN
  return op(code, [T], [T], expect, { domains: [DOMAINS[kind]], gpuDomains, tolerance });
}

function scan(scope, members, kind, T, mode, direction, more = "") {
  const precedes = (peer, row) =>
    peer === row ? mode === "inclusive" : peer < row === (direction === "forward");
  const attributes = `{${more}mode = ${mode}, direction = ${direction}}`;
  return folding(`${scope}.scan`, kind, T, attributes, (row) =>
    members(row).filter((peer) => precedes(peer, row)),
  );
}

for (const [scope, members] of Object.entries({ workgroup, subgroup })) {
  testCases(`${scope} reductions and scans`, [
    Object.keys(COMBINERS).map((kind) => [
      n.typesOf(kind).map((T) => folding(`${scope}.reduce`, kind, T, "", members)),
      scan(scope, members, kind, kind.endsWith("f") ? "f32" : "i32", "exclusive", "forward"),
    ]),
    { ...folding(`${scope}.reduce`, "maxnumf", "f32", "", members), domains: [() => NaN] },
    op(
      `%r = kernel.${scope}.reduce<addf> %a : bf16`,
      ["bf16"],
      ["bf16"],
      (_, { row, rows }) => members(row).reduce((sum, peer) => sum + rows[peer][0], 0),
      { domains: [between(100, 255)] },
    ),
    scan(scope, members, "addi", "i8", "inclusive", "forward"),
    scan(scope, members, "addi", "i64", "inclusive", "reverse"),
    scan(scope, members, "addf", "f16", "exclusive", "reverse"),
    op(
      `%r = kernel.${scope}.reduce<addi> %a : vector<2xi32>`,
      ["vector<2xi32>"],
      ["vector<2xi32>"],
      (a, { row, rows }) =>
        a.map((_, lane) => members(row).reduce((sum, peer) => sum + rows[peer][0][lane], 0n)),
    ),
  ]);
}

const SOURCE_LANES = {
  index: (lane, b, block) => block + b,
  xor: (lane, b) => lane ^ b,
  up: (lane, b) => lane - b,
  down: (lane, b) => lane + b,
};

// The row that a shuffle reads, if there is one.
function shuffledRow(mode, row, distance, width) {
  const block = laneOf(row) - (laneOf(row) % width);
  const source = SOURCE_LANES[mode](laneOf(row), distance, block);
  const fits = distance < width && width <= SUBGROUP_SIZE;
  return fits && source >= block && source < block + width ? subgroup(row)[source] : undefined;
}

function shuffle(mode, T, width) {
  const code = `%width = scalar.constant ${width} : i32
    %r, %s = kernel.subgroup.shuffle<${mode}> %a, %b, %width : ${T}, i32, i32`;
  const expect = (_, b, { row, rows }) => {
    const peer = shuffledRow(mode, row, Number(b), width);
    return [rows[peer]?.[0], peer !== undefined];
  };
  return op(code, [T, "i32"], [T, "i1"], expect, { domains: [undefined, between(0, width - 1)] });
}

// Only lanes with an odd value take part, and the width is known only at run time.
function sparseShuffle(mode, width) {
  const code = `%odd = scalar.trunci %a : i32 to i1
    %r, %s = scf.if %odd -> (i32, i1) {
      %read, %valid = kernel.subgroup.shuffle<${mode}> %a, %b, %c : i32, i32, i32
      %known = scf.select %valid, %read, %a : i32
      scf.yield %known, %valid : i32, i1
    } else {
      scf.yield %a, %odd : i32, i1
    }`;
  const expect = (a, b, _, { row, rows }) => {
    const read = rows[shuffledRow(mode, row, Number(b), width)]?.[0] ?? 0n;
    return a & read & 1n ? [read, true] : [a, false];
  };
  const domains = [undefined, between(0, 4), oneOf([width])];
  return op(code, ["i32", "i32", "i32"], ["i32", "i1"], expect, { domains, cpuOnly: true });
}

testCases("clusters and shuffles", [
  folding("subgroup.reduce", "addi", "i32", "{cluster_size = 8}", cluster(8, 1)),
  folding(
    "subgroup.reduce",
    "maxnumf",
    "f32",
    "{cluster_size = 4, cluster_stride = 2}",
    cluster(4, 2),
  ),
  scan("subgroup", cluster(8, 1), "addi", "i32", "inclusive", "forward", "cluster_size = 8, "),
  Object.keys(SOURCE_LANES).map((mode) => [3, 16, 64].map((width) => sparseShuffle(mode, width))),
  [
    ["i32", 32],
    ["f16", 8],
    ["i64", 16],
    ["vector<2xf32>", 4],
    ["i8", 5],
  ].map(([T, width]) => [
    Object.keys(SOURCE_LANES).map((mode) => shuffle(mode, T, width)),
    op(
      `%lane = scalar.constant 5 : i32
        %r = kernel.subgroup.broadcast %a from %lane : ${T}, i32`,
      [T],
      [T],
      (_, { row, rows }) => rows[subgroup(row)[5]][0],
    ),
  ]),
]);

// The op runs on all lanes, and again on only those with %b. `expect` is given the %a of each
// active lane, in a sparse array, and its own.
function onActiveLanes(form, from, to, expect, domain) {
  const over =
    (isActive) =>
    (a, b, c, { row, rows }) => {
      const lanes = [];
      for (const peer of subgroup(row)) {
        if (isActive(rows[peer][1])) lanes[laneOf(peer)] = rows[peer][0];
      }
      return isActive(b) ? expect(lanes, a) : c;
    };
  const branch = `%r = scf.if %b -> (${to}) {
      ${form.replace("%r", "%inner")}
      scf.yield %inner : ${to}
    } else {
      scf.yield %c : ${to}
    }`;
  const options = { domains: [domain, oneOf([0, 0, 1])] };
  return [
    op(
      form,
      [from, "i1", to],
      [to],
      over(() => true),
      options,
    ),
    op(branch, [from, "i1", to], [to], over(Boolean), { ...options, cpuOnly: true }),
  ];
}

const maskOf = (lanes, holds) =>
  lanes.reduce((mask, x, lane) => mask | (BigInt(holds(x)) << BigInt(lane)), 0n);
const rarely = withChance(0.03);
const mostly = withChance(0.97);
const workgroupVote = (form, to, domain, expect) =>
  op(
    `%r = kernel.workgroup.vote.${form}`,
    ["i1"],
    [to],
    (_, { row, rows }) => expect(workgroup(row).map((peer) => rows[peer][0])),
    { domains: [domain] },
  );

testCases("votes and divergent subgroups", [
  onActiveLanes("%r = kernel.subgroup.reduce<addi> %a : i32", "i32", "i32", (lanes) =>
    lanes.reduce((a, b) => a + b),
  ),
  onActiveLanes(
    "%r = kernel.subgroup.broadcast.first %a : f64",
    "f64",
    "f64",
    (lanes) => lanes.flat()[0],
  ),
  onActiveLanes(
    "%r = kernel.subgroup.vote.any %a : i1",
    "i1",
    "i1",
    (lanes) => lanes.some(Boolean),
    rarely,
  ),
  onActiveLanes(
    "%r = kernel.subgroup.vote.all %a : i1",
    "i1",
    "i1",
    (lanes) => lanes.every(Boolean),
    mostly,
  ),
  ["i32", "i64"].map((T) => [
    onActiveLanes(`%r = kernel.subgroup.vote.ballot %a : i1 -> ${T}`, "i1", T, (lanes) =>
      maskOf(lanes, Boolean),
    ),
    onActiveLanes(`%r = kernel.subgroup.active.mask : ${T}`, "i1", T, (lanes) =>
      maskOf(lanes, () => true),
    ),
    onActiveLanes(
      `%r = kernel.subgroup.match.any %a : i16 -> ${T}`,
      "i16",
      T,
      (lanes, a) => maskOf(lanes, (x) => x === a),
      between(0, 3),
    ),
    onActiveLanes(
      `%r, %same = kernel.subgroup.match.all %a : i32 -> ${T}, i1`,
      "i32",
      T,
      (lanes, a) => maskOf(lanes, () => lanes.every((x) => x === a)),
      rarely,
    ),
  ]),
  workgroupVote("any %a : i1", "i1", withChance(0.01), (all) => all.some(Boolean)),
  workgroupVote("all %a : i1", "i1", withChance(0.99), (all) => all.every(Boolean)),
  workgroupVote("count %a : i1 -> i32", "i32", undefined, (all) => all.filter(Boolean).length),
]);

testCases(
  "exchange through workgroup memory",
  ["i8", "f32", "i64"].map((T) => {
    const X = `view<${WORKGROUP_SIZE}x${T}>`;
    const code = `%size = index.constant ${8 * WORKGROUP_SIZE} : offset
      %zero = index.constant 0 : offset
      %shared = buffer.alloca<workgroup> align(8) %size : buffer
      %x = buffer.view %shared[%zero] : buffer -> ${X}
      %item = kernel.workitem.id<x> : index
      view.store %a, %x[%item] : ${T}, ${X}
      kernel.barrier<workgroup> scope(workgroup) ordering(acq_rel)
      %r = view.load %x[%b] : ${X} -> ${T}`;
    const expect = (_, b, { row, rows }) => rows[workgroup(row)[b]][0];
    return op(code, [T, "index"], [T], expect, {
      domains: [undefined, between(0, WORKGROUP_SIZE - 1)],
    });
  }),
);
