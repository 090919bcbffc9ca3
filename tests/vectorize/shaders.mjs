// Seeded shaders, each family aimed at one transformation that general random kernels seldom reach.
// A family gives the body of `main`, which reads `a` and `p` and writes `out`. All are free of races.

import { times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";

/** An index from `x` that is affine except at edges. `n` is a run-time or constant width. */
function edged(r, x, depth = r.int(1, 3)) {
  if (depth === 0) return x;
  const n = r.pick(["p.x", "p.y", "p.z", "32", "40", "64", "100"]);
  const v = `(${edged(r, x, depth - 1)} + ${r.pick(["0", "-1", "1", "-2", "3", "p.w", n])})`;
  const [u, un] = [`u32(${v})`, `u32(${n})`];
  return r.pick([
    `clamp(${v}, 0, ${n} - 1)`,
    `min(${v}, ${n})`,
    `max(${v}, p.w)`,
    `i32(min(${u}, ${un}))`,
    `i32(max(${u}, ${un}))`,
    `(${v} % ${n})`,
    `i32(${u} % ${un})`,
    `(${v} / ${n})`,
    `(${v} * (${n} & 1))`,
    `(i32(${u} / ${un}) * 7 + ${v} % ${n})`,
    `(${v} & (${n} - 1))`,
    `(${v} ^ ${n})`,
    `(${v} | ${n})`,
    `(${v} >> (${un} & 7))`,
    `select(${v}, ${n} - 1, (${v} < 0))`,
    `select(${v} - ${n}, ${v}, ${u} < ${un})`,
    `select(${v}, 0, ${v} == ${n})`,
  ]);
}

function stencil(r) {
  const tap = (x) => {
    const load = `a[${edged(r, x)} + ${r.pick(["0", "y * 5", "y % p.y"])}]`;
    const limit = r.pick(["p.x", "50", "p.w"]);
    const guard = r.pick([`${x} - 1 >= 0 && ${x} < ${limit}`, `u32(${x} + p.w) <= u32(${limit})`]);
    return r.chance(0.3) ? `if (${guard}) { sum += ${load}; }` : `sum = sum * 3 + ${load};`;
  };
  const loop = () =>
    `for (var d = -1; d < ${r.pick(["5", "(p.z & 3)"])}; d++) { ${tap("(x + d)")} }`;
  const place = r.pick(["i", "(i + 5) % total", "i ^ (p.x & 12)"]);
  return `var sum = 0;
    ${times(r.int(1, 3), () => (r.chance(0.3) ? loop() : tap("x"))).join("\n")}
    out[${place}] = sum;`;
}

const row = (array, at) => `vec4i(${times(4, (k) => `${array}[${at} + ${k}]`)})`;

function rowValue(r, names, depth = r.int(1, 3)) {
  if (depth === 0)
    return r.pick([...names, row("a", r.pick(["i * 4", "i * 4 - 2", "(i * 7) % p.y", "x * 8"]))]);
  const [x, y] = times(2, () => rowValue(r, names, depth - 1));
  return r.pick([
    `(${x} + ${y})`,
    `(${x} * ${y})`,
    `(${x} * a[y])`,
    `min(${x}, ${y})`,
    `(${x} + vec4i(1, 2, 3, 4))`,
    `select(${x}, ${y}, ${x} < vec4i(9))`,
    `vec4i(vec4f(${x} & vec4i(255)) * 0.5)`,
    `(${x} - ${y}.${r.pick(["xyzw", "xyzw", "wzyx", "xxyy"])})`,
  ]);
}

function rows(r) {
  const names = times(r.int(1, 4), (k) => `v${k}`);
  const update = () => names.map((name) => `${name} += ${rowValue(r, names)};`).join("\n");
  const statement = () =>
    r.pick([
      () => update(),
      () => `if (${r.pick(["a[i] > 40", "p.x > 30"])}) { ${update()} }`,
      () => `for (var k = 0; k < (p.x & 3) + 1; k++) { ${update()} }`,
      () => `for (var k = 1; k < (a[i] & 15); k *= 2) { ${update()} }`,
      () => `for (var k = 0; k < (p.y & 3); k++) { ${update()} workgroupBarrier(); }`,
    ])();
  const store = (k, word) => `out[i * ${4 * names.length} + ${4 * k + word}] = v${k}[${word}];`;
  const count = names.length;
  const byColumn = r.chance(0.3);
  const stores = times(4 * count, (n) =>
    byColumn ? store(n % count, Math.floor(n / count)) : store(n >> 2, n & 3),
  );
  return `${names.map((name) => `var ${name} = ${rowValue(r, [], 0)};`).join(" ")}
    ${times(r.int(1, 2), statement).join("\n")}
    ${stores.join("\n")}`;
}

/** The fields are unlike, so that vectors go across invocations. */
function records(r) {
  const size = r.pick([2, 4, 6, 8, 9]);
  const from = r.pick([`i * ${size}`, `a[i] * ${size}`, "i * p.z", `${edged(r, "x")} * 4`]);
  const op = (k) => ["+", "*", "^", "-", "|"][k % 5];
  const field = (k) => `let f${k} = a[at + ${r.int(0, size - 1)}] ${op(k)} a[at + ${k}];`;
  return `let at = ${from}; ${times(size, field).join(" ")}
    ${times(size, (k) => `out[i * ${size} + ${k}] = f${k};`).join(" ")}`;
}

function walks(r) {
  const [first, end] = [r.pick(["0", "1", "p.w"]), r.pick(["p.x", "p.z", "13", "2"])];
  const start = r.pick(["i * (p.z & 7)", "i * 5", "x * 16", "(i * i) % 37"]);
  const sparse = r.chance(0.3);
  return `var sum = 0;
    for (var k = ${sparse ? "i" : first}; k < ${sparse ? "i + (a[i] & 7)" : end}; k++) {
      sum = sum * 3 + ${sparse ? "a[k] * a[a[k + 1]]" : `a[${start} + k + 8] * a[k + 8]`};
    }
    out[i] = sum;`;
}

/** A loop whose step and limit may make its counter wrap. */
function strides(r) {
  const type = r.pick(["u32", "i32"]);
  const step = r.pick(["(p.x & 3) * 128 + 128", "total", "p.y + 3", "3", "(p.y | 1) << 29"]);
  const limit = r.pick(["p.x * 9", "p.w", "p.z + 0x3fffffe0", "700"]);
  const first = limit.includes("0x") ? "i + 0x3fffff00" : r.pick(["i", "l", "l - 3", "0"]);
  return `var sum = 0;
    let limit = ${type}(${limit});
    let step = ${type}(${step});
    for (var k = ${type}(${first}); k ${r.pick(["<", "<="])} limit; k += step) {
      sum = sum * 3 + a[k & 0xffff];
      ${(type === "u32" && limit === "p.w") || step.includes("<<") ? "if (sum > 9999) { return; } sum += 99;" : ""}
    }
    out[i] = sum;`;
}

function exchanges(r, size) {
  const other = r.pick([
    `(l ^ (1 << u32(k))) % ${size}`,
    `(l + k + p.y) % ${size}`,
    `${size - 1} - l`,
  ]);
  const test = r.pick(["theirs > own", "l >= k * 3", "(theirs & 1) == 0"]);
  const place = r.pick(["l", "l", `${size - 1} - l`, `(l * 7) % ${size}`]);
  return `${r.pick(["shared_[l] = a[i];", "if (l > 2) { shared_[l] = a[i]; }", "shared_[l] += 1;"])}
    var own = a[i + 1];
    var before = 0;
    for (var k = 0; k < (p.x & 3) + 1; k++) {
      workgroupBarrier();
      let theirs = shared_[${other}];
      ${r.pick(["before = own;", "before += theirs;"])}
      own = own * 3 + theirs;
      workgroupBarrier();
      if (${test}) { shared_[${place}] = own - before; }
    }
    out[i] = own + before;`;
}

export const FAMILIES = { stencil, rows, records, walks, strides, exchanges };

const WORKGROUPS = [2, 2, 1];

/** The source, and the values to launch it with. Some loads fall outside `a`, and must give 0. */
export function generateShader(family, seed) {
  const r = new Random(seed);
  const [width, height] = r.pick([
    [64, 1],
    [16, 4],
    [8, 2],
    [32, 1],
    [4, 1],
    [1, 1],
    [24, 2],
  ]);
  const size = width * height;
  const total = size * WORKGROUPS[0] * WORKGROUPS[1];
  const source = `
    @group(0) @binding(0) var<storage> p: vec4i;
    @group(0) @binding(1) var<storage> a: array<i32>;
    @group(0) @binding(2) var<storage, read_write> out: array<i32>;
    var<workgroup> shared_: array<i32, ${size}>;
    const total = ${total};
    @compute @workgroup_size(${width}, ${height})
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
      _ = p;
      let x = i32(id.x);
      let y = i32(id.y);
      let l = i32(local);
      let i = y * ${width * WORKGROUPS[0]} + x;
      ${FAMILIES[family](r, size)}
    }`;
  const extreme = () => r.pick([0, 1, -1, -7, 2 ** 31 - 1, -(2 ** 31), 2 ** 31 - 20]);
  const number = () => (family === "stencil" && r.chance(0.15) ? extreme() : r.int(3, 70));
  const values = {
    p: Int32Array.of(
      number(),
      number(),
      number(),
      family === "walks" ? r.int(-3, 9) : number() - 20,
    ),
    a: Int32Array.from({ length: r.pick([4096, 4096, total * 4 - 1, 90]) }, () => r.int(0, 99)),
    out: new Int32Array(total * 16),
  };
  const [x, y, z] = WORKGROUPS;
  return { source, values, workload: { x, y, z } };
}
