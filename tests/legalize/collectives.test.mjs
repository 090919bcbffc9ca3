// Reductions, scans and shuffles, in workgroups of any shape and under divergent control.

import assert from "node:assert/strict";
import { test } from "node:test";

import { times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import { compiler, run } from "../support/run.mjs";
import { target } from "./lanewise.mjs";

const SUBGROUP = 32;
const GROUPS = 2;
const SHAPES = [[1], [2], [3], [32], [48], [83], [256], [1024], [5, 3], [8, 4, 3]];

// `body` has the input %x, the flat %id, and small constants as i32 %k0.. and index %i0... It defines %r.
function kernel([width, height = 1, depth = 1], body) {
  const size = width * height * depth;
  const view = `view<${GROUPS}x${size}xi32>`;
  return `kernel.def @k() {
  %one = index.constant 1 : index
  %groups = index.constant ${GROUPS} : index
  %w = index.constant ${width} : index
  %h = index.constant ${height} : index
  %d = index.constant ${depth} : index
  kernel.launch.config workgroups(%groups, %one, %one) workgroup_size(%w, %h, %d) : index
} launch(%in: buffer, %out: buffer) {
  %base = index.constant 0 : offset
  ${times(10, (k) => `%k${k} = scalar.constant ${k} : i32\n%i${k} = index.constant ${k} : index`).join("\n")}
  %w = kernel.workgroup.size<x> : index
  %h = kernel.workgroup.size<y> : index
  %ix = kernel.workitem.id<x> : index
  %iy = kernel.workitem.id<y> : index
  %iz = kernel.workitem.id<z> : index
  %row = index.madd %iz, %h, %iy : index
  %id = index.madd %row, %w, %ix : index
  %group = kernel.workgroup.id<x> : index
  %ins = buffer.view %in[%base] : buffer -> ${view}
  %outs = buffer.view %out[%base] : buffer -> ${view}
  %x = view.load %ins[%group, %id] : ${view} -> i32
  %low = scalar.andi %x, %k1 : i32
  %odd = scalar.cmpi ne, %low, %k0 : i32
  %few = scalar.andi %x, %k3 : i32
  ${body.replaceAll("VIEW", view)}
  view.store %r, %outs[%group, %id] : i32, ${view}
  kernel.return
}`;
}

/** `reference` maps the values of one workgroup to its results. */
function check(name, body, reference, shapes = SHAPES) {
  test(name, async () => {
    for (const shape of shapes) {
      const size = shape.reduce((product, side) => product * side);
      const random = new Random(size);
      const groups = times(GROUPS, () => times(size, () => random.int(-999, 999)));
      const buffers = { in: Int32Array.from(groups.flat()), out: new Int32Array(GROUPS * size) };
      const { out } = await run(kernel(shape, body), "k", buffers, { target });
      assert.deepEqual(out, Int32Array.from(groups.flatMap(reference)), `shape ${shape.join("x")}`);
    }
  });
}

const sum = (list) => list.reduce((total, x) => (total + x) | 0, 0);
const sameSubgroup = (i, j) => Math.floor(i / SUBGROUP) === Math.floor(j / SUBGROUP);
/** For each i, combines the values j that `joins`. */
const over = (xs, joins, combine = sum) =>
  xs.map((_, i) => combine(xs.filter((_, j) => joins(i, j))));
const subgroupSums = (xs, active) => over(xs, (i, j) => sameSubgroup(i, j) && active[j]);
const fromLane = (xs, i, lane) => xs[i - (i % SUBGROUP) + lane] ?? 0;

check(
  "workgroup reductions follow one another",
  `%a = kernel.workgroup.reduce<maxsi> %x : i32
  %b = scalar.subi %a, %x : i32
  %c = kernel.workgroup.reduce<addi> %b : i32
  %e = scalar.xori %c, %x : i32
  %r = kernel.workgroup.reduce<minsi> %e : i32`,
  (xs) => {
    const top = Math.max(...xs);
    const total = sum(xs.map((x) => top - x));
    return xs.map(() => Math.min(...xs.map((x) => x ^ total)));
  },
);

for (const type of ["f32", "f64", "i64", "i16"]) {
  const [into, back] = { i64: ["extsi", "trunci"], i16: ["trunci", "extsi"] }[type] ?? [
    "sitofp",
    "fptosi",
  ];
  check(
    `collectives carry ${type}`,
    `%a = scalar.${into} %x : i32 to ${type}
    %b = kernel.subgroup.reduce<${type[0] === "f" ? "maxnumf" : "maxsi"}> %a : ${type}
    %c = kernel.workgroup.scan<add${type[0]}> %b {mode = inclusive, direction = forward} : ${type}
    %r = scalar.${back} %c : ${type} to i32`,
    (xs) => {
      const sums = over(
        over(xs, sameSubgroup, (list) => Math.max(...list)),
        (i, j) => j <= i,
      );
      return type === "i16" ? [...Int16Array.from(sums)] : sums;
    },
    [[83], [64]],
  );
}

for (const [size, stride] of [
  [1, 1],
  [2, 1],
  [8, 1],
  [32, 1],
  [4, 2],
  [8, 4],
  [16, 2],
]) {
  const keys = `cluster_size = ${size}, cluster_stride = ${stride}`;
  const together = (i, j) => ((i ^ j) & ~((size - 1) * stride)) === 0;
  const shapes = [[3], [83], [8, 4, 3]];
  check(
    `clusters of ${size}, ${stride} apart, reduce`,
    `%r = kernel.subgroup.reduce<addi> %x {${keys}} : i32`,
    (xs) => over(xs, together),
    shapes,
  );
  check(
    `clusters of ${size}, ${stride} apart, scan`,
    `%r = kernel.subgroup.scan<addi> %x {mode = exclusive, direction = reverse, ${keys}} : i32`,
    (xs) => over(xs, (i, j) => together(i, j) && j > i),
    shapes,
  );
}

check(
  "an exclusive scan starts from the identity",
  `%r = kernel.workgroup.scan<minsi> %x {mode = exclusive, direction = forward} : i32`,
  (xs) =>
    over(
      xs,
      (i, j) => j < i,
      (list) => Math.min(2 ** 31 - 1, ...list),
    ),
);

check(
  "collectives repeat in a loop, and in a branch that is sometimes skipped",
  `%r = scf.for %n = [%i0 to %i5 step %i1](%v = %x : i32) -> (i32) {
    %s = kernel.subgroup.reduce<addi> %v : i32
    %t = scalar.xori %s, %x : i32
    %parity = index.rem %n, %i2 : index
    %even = index.cmp eq, %parity, %i0 : index
    %u = scf.if %even -> (i32) {
      %all = kernel.workgroup.reduce<addi> %t : i32
      scf.yield %all : i32
    } else {
      scf.yield %t : i32
    }
    %next = scalar.addi %u, %v : i32
    scf.yield %next : i32
  }`,
  (xs) => {
    let vs = xs;
    for (let n = 0; n < 5; n++) {
      const ts = over(vs, sameSubgroup).map((s, i) => s ^ xs[i]);
      vs = vs.map((v, i) => (v + (n % 2 ? ts[i] : sum(ts))) | 0);
    }
    return vs;
  },
);

check(
  "each arm of a divergent branch sees only its own lanes",
  `%r = scf.if %odd -> (i32) {
    %a = kernel.subgroup.reduce<addi> %x : i32
    %positive = scalar.cmpi sgt, %x, %k0 : i32
    %b = scf.if %positive -> (i32) {
      %c = kernel.subgroup.scan<addi> %a {mode = inclusive, direction = forward} : i32
      scf.yield %c : i32
    } else {
      scf.yield %a : i32
    }
    scf.yield %b : i32
  } else {
    %first = kernel.subgroup.broadcast.first %x : i32
    %third = kernel.subgroup.broadcast %x from %k2 : i32, i32
    %e = scalar.addi %first, %third : i32
    scf.yield %e : i32
  }`,
  (xs) => {
    const as = subgroupSums(
      xs,
      xs.map((x) => x & 1),
    );
    const cs = over(as, (i, j) => sameSubgroup(i, j) && j <= i && xs[j] & 1 && xs[j] > 0);
    const evens = xs.map((x) => (x & 1 ? 0 : x));
    const firsts = over(
      xs,
      (i, j) => sameSubgroup(i, j) && !(xs[j] & 1),
      (list) => list[0],
    );
    return xs.map((x, i) => (x & 1 ? (x > 0 ? cs : as)[i] : firsts[i] + fromLane(evens, i, 2)));
  },
);

/** Each lane adds the sum of the running lanes to its value, `trips(x)` times. */
const repeatedSums = (trips) => (xs) => {
  let vs = xs;
  for (let n = 0; xs.some((x) => n < trips(x)); n++) {
    const active = xs.map((x) => n < trips(x));
    vs = subgroupSums(vs, active).map((s, i) => (active[i] ? (vs[i] + s) | 0 : vs[i]));
  }
  return vs;
};
const addSum = `%s = kernel.subgroup.reduce<addi> %v : i32\n%next = scalar.addi %v, %s : i32`;

check(
  "lanes leave a counted loop at different times",
  `%from = index.cast %few : i32 to index
  %r = scf.for %n = [%from to %i3 step %i1](%v = %x : i32) -> (i32) {
    ${addSum}
    scf.yield %next : i32
  }`,
  repeatedSums((x) => 3 - (x & 3)),
);

check(
  "lanes keep the results with which they left a while loop",
  `%r, %left = scf.while(%w0 = %x : i32, %n0 = %few : i32) -> (i32, i32) {
    %more = scalar.cmpi sgt, %n0, %k0 : i32
    %less = scalar.subi %n0, %k1 : i32
    scf.condition %more, %w0, %less : i1, i32, i32
  } do(%v: i32, %n: i32) {
    ${addSum}
    scf.yield %next, %n : i32, i32
  }`,
  repeatedSums((x) => x & 3),
);

for (const [kind, bound, trips] of [
  ["constant", "%bound = index.constant 3 : index", 3],
  [
    "computed",
    "%count = kernel.workgroup.count<x> : index\n%bound = index.add %count, %i1 : index",
    GROUPS + 1,
  ],
  [
    "loaded",
    `%word = view.load %ins[%group, %i0] : VIEW -> i32\n%zero = scalar.shrui %word, %k9 : i32\n%some = scalar.ori %zero, %k3 : i32\n%three = scalar.andi %some, %k3 : i32\n%bound = index.cast %three : i32 to index`,
    3,
  ],
]) {
  check(
    `a loop with a ${kind} bound runs under a divergent branch, and stores only for active lanes`,
    `scf.if %odd {
      ${bound}
      %last = scf.for %n = [%i0 to %bound step %i1](%v = %x : i32) -> (i32) {
        ${addSum}
        view.store %next, %ins[%group, %id] : i32, VIEW
        scf.yield %next : i32
      }
    }
    %r = view.load %ins[%group, %id] : VIEW -> i32`,
    repeatedSums((x) => (x & 1) * trips),
    [[3], [83], [8, 4, 3]],
  );
}

check(
  "a subgroup barrier orders memory in the subgroups that reach it",
  `%subgroup = kernel.subgroup.id : index
  %chosen = index.cmp eq, %subgroup, %i1 : index
  %r = scf.if %chosen -> (i32) {
    view.store %x, %outs[%group, %id] : i32, VIEW
    kernel.barrier<global> scope(subgroup) ordering(acq_rel)
    %peer = index.xori %id, %i9 : index
    %theirs = view.load %outs[%group, %peer] : VIEW -> i32
    kernel.barrier<global> scope(subgroup) ordering(acq_rel)
    scf.yield %theirs : i32
  } else {
    scf.yield %x : i32
  }`,
  (xs) => xs.map((x, i) => (sameSubgroup(i, SUBGROUP) ? xs[i ^ 9] : x)),
  [[83], [8, 4, 3]],
);

check(
  "votes count only the lanes that have not left",
  `%gone = scalar.cmpi eq, %few, %k3 : i32
  kernel.exit %gone : i1
  %any = kernel.subgroup.vote.any %odd : i1
  %all = kernel.subgroup.vote.all %odd : i1
  %ballot = kernel.subgroup.vote.ballot %odd : i1 -> i32
  %a = scf.select %any, %ballot, %k7 : i32
  %r = scf.select %all, %k9, %a : i32`,
  (xs) => {
    const stays = (j) => (xs[j] & 3) !== 3;
    const ballots = over(
      xs.map((x, i) => (x & 1) << (i % SUBGROUP)),
      (i, j) => sameSubgroup(i, j) && stays(j),
    );
    const alls = over(
      xs,
      (i, j) => sameSubgroup(i, j) && stays(j),
      (list) => list.every((x) => x & 1),
    );
    return xs.map((_, i) => (stays(i) ? (alls[i] ? 9 : ballots[i] || 7) : 0));
  },
);

check(
  "missing and idle lanes change neither a sum of -0 nor a maximum of NaN",
  `%minus = scalar.constant -0.0 : f32
  %nan = scalar.constant nan : f32
  %r = scf.if %odd -> (i32) {
    %sum = kernel.subgroup.reduce<addf> %minus : f32
    %top = kernel.subgroup.reduce<maxnumf> %nan : f32
    %bits = scalar.bitcast %sum : f32 to i32
    %lost = scalar.isnanf %top : f32
    %both = scf.select %lost, %bits, %k1 : i32
    scf.yield %both : i32
  } else {
    scf.yield %k2 : i32
  }`,
  (xs) => xs.map((x) => (x & 1 ? -(2 ** 31) : 2)),
  [[83]],
);

for (const [direction, precedes] of [
  ["forward", (i, j) => j < i],
  ["reverse", (i, j) => j > i],
]) {
  for (const [name, condition, isActive] of [
    ["all", "%always", () => true],
    ["some", "%odd", (x) => x & 1],
  ]) {
    check(
      `a ${direction} exclusive scan of NaNs in ${name} lanes gives the identity to the first only`,
      `%nan = scalar.constant nan : f32
      %always = scalar.cmpi eq, %k1, %k1 : i32
      %r = scf.if ${condition} -> (i32) {
        %s = kernel.subgroup.scan<minnumf> %nan {mode = exclusive, direction = ${direction}} : f32
        %first = scalar.isinff %s : f32
        %mark = scf.select %first, %k1, %k2 : i32
        scf.yield %mark : i32
      } else {
        scf.yield %k0 : i32
      }`,
      (xs) => {
        const before = (i, j) => sameSubgroup(i, j) && precedes(i, j) && isActive(xs[j]);
        return over(xs, before, (list) => (list.length ? 2 : 1)).map((mark, i) =>
          isActive(xs[i]) ? mark : 0,
        );
      },
      [[1], [83]],
    );
  }
}

const BARRIER = "kernel.barrier<workgroup> scope(workgroup) ordering(acq_rel)";
const diagnose = async (shape, body) => {
  const source = kernel(shape, `${body}\n%r = scalar.addi %x, %k1 : i32`);
  const { diagnostics } = await compiler.compile(source, { target });
  return diagnostics.map(({ code, rendered }) => `${code} ${rendered}`).join("\n");
};

test("a workgroup barrier under divergent control is refused, with the cause", async () => {
  const branch = await diagnose([8], `scf.if %odd {\n${BARRIER}\n}`);
  assert.match(branch, /^KERNEL\/DIVERGENT_BARRIER.*under a branch.*the invocation's id/);
  assert.match(branch, /kernel\.barrier[^]*part ways[^]*scf\.if %odd[^]*kernel\.workitem\.id<x>/);
  const loop = await diagnose([8], `scf.for %n = [%id to %i9 step %i1] {\n${BARRIER}\n}`);
  assert.match(loop, /^KERNEL\/DIVERGENT_BARRIER.*under a loop/);
  const exit = await diagnose([8], `kernel.exit %odd : i1\n${BARRIER}`);
  assert.match(exit, /^KERNEL\/DIVERGENT_BARRIER/);
});

test("a barrier may depend on what the whole workgroup agrees on", async () => {
  const guarded = (value) =>
    `%go = scalar.cmpi sgt, ${value}, %k0 : i32\nscf.if %go {\n${BARRIER}\n}`;
  assert.equal(
    await diagnose([8], `%s = kernel.workgroup.reduce<addi> %x : i32\n${guarded("%s")}`),
    "",
  );
  assert.equal(
    await diagnose([8], `%s = view.load %ins[%group, %iy] : VIEW -> i32\n${guarded("%s")}`),
    "",
  );
  assert.equal(await diagnose([1], guarded("%x")), "");
});
