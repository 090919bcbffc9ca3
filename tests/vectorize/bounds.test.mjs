// Hoisted bounds checks are sound. Random address arithmetic, with loops and guards, runs on a
// slice that is just long enough or just too short, and must write exactly what vm:core writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Random, seeds } from "../support/numbers.mjs";
import { TARGETS, compile, runtimeFor } from "../support/run.mjs";

const SEEDS = seeds(120);
const MARGIN = 256;
const ROOM = 8192;
const OPS = "addi addi addi subi muli minsi maxsi minui maxui andi divui remui shrui shrsi shli";
const PREDICATES = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const EDGES = [-1, -70, 2 ** 31 - 1, 2 ** 31 - 40, -(2 ** 31), 2 ** 30, 2 ** 30 - 9, 65536];

function generate(random) {
  const lines = [];
  const define = (text) => `%v${lines.push(`%v${lines.length + 1} = ${text}`)}`;
  const constant = (value) => define(`scalar.constant ${value} : i32`);
  const binary = (op, x, y) => define(`scalar.${op} ${x}, ${y} : i32`);
  const index = (value) => define(`index.cast ${value} : i32 to index`);

  function derive(values) {
    const op = random.pick(OPS.split(" "));
    const x = random.pick(values);
    if (op.startsWith("sh")) return binary(op, x, constant(random.int(1, 4)));
    if (op.endsWith("ui") && !op.startsWith("m")) return binary(op, x, constant(random.int(1, 9)));
    return binary(op, x, random.chance(0.6) ? random.pick(values) : constant(random.int(-3, 12)));
  }

  // The address often follows closely from `focus`, so that its guard or loop decides the extremes.
  function block(outer, depth, focus) {
    const values = [...outer];
    for (let i = random.int(1, 3); i > 0; i--) values.push(derive(values.slice(-6)));
    const recent = () => random.pick(values.slice(-4));
    if (depth === 0) {
      const at = index(focus ? random.pick([focus, focus, derive([focus]), recent()]) : recent());
      lines.push(`view.store %mark, %words[${at}] : i32, view<1073741824xi32>`);
      return;
    }
    if (random.chance(0.5)) {
      focus = random.pick([recent(), "%global", focus ?? "%item"]);
      const side = binary("addi", focus, constant(random.pick([0, 0, 2, -3])));
      const sides = [side, random.pick(["%p", "%q", recent()])];
      if (random.chance(0.5)) sides.reverse();
      const test = define(`scalar.cmpi ${random.pick(PREDICATES)}, ${sides.join(", ")} : i32`);
      lines.push(`scf.if ${test} {`);
      if (random.chance(0.3)) lines.push("} else {");
    } else {
      const first = random.pick([recent(), constant(0), "%item"]);
      const length = binary("andi", random.pick(values), constant(random.pick([15, 255])));
      const end = random.chance(0.5) ? binary("addi", first, length) : length;
      const floor = binary(
        "maxsi",
        first,
        binary("subi", binary("maxsi", end, constant(0)), constant(300)),
      );
      const bounds = [index(random.chance(0.5) && end !== length ? first : floor), index(end)];
      const step = index(constant(random.pick([1, 3, 16, 128])));
      lines.push(`scf.for %k${depth} = [${bounds.join(" to ")} step ${step}] {`);
      focus = define(`index.cast %k${depth} : index to i32`);
      values.push(focus);
    }
    block(values, depth - 1, focus);
    lines.push("}");
  }

  block(["%p", "%group", "%q", "%item", "%global"], random.pick([0, 1, 1, 1, 2, 2]));
  return `kernel.def @k() {
      %one = index.constant 1 : index
      %groups = index.constant 3 : index
      %width = index.constant ${random.pick([128, 130, 16])} : index
      kernel.launch.config workgroups(%groups, %one, %one) workgroup_size(%width, %one, %one) : index
    } launch(%p: i32, %q: i32, %out: buffer) {
      %base = index.constant 0 : offset
      %words = buffer.view %out[%base] : buffer -> view<1073741824xi32>
      %mark = scalar.constant 1 : i32
      %g = kernel.workgroup.id<x> : index
      %i = kernel.workitem.id<x> : index
      %d = kernel.workitem.dispatch.id<x> : index
      %group = index.cast %g : index to i32
      %item = index.cast %i : index to i32
      %global = index.cast %d : index to i32
      ${lines.join("\n")}
      kernel.return
    }`;
}

/** Gives a function that runs on a slice of `length` words, and gives those with their margins. */
async function prepare(source, target) {
  const runtime = await runtimeFor(target);
  const program = await runtime.load(await compile(source, { target }));
  return async (scalars, length) => {
    const whole = runtime.createBuffer(4 * (length + 2 * MARGIN));
    await program.launch("k", { ...scalars, out: whole.slice(4 * MARGIN, 4 * length) });
    const words = await whole.read(Int32Array);
    whole.destroy();
    return words;
  };
}

test("stores land inside their slice, and nowhere else", async () => {
  let tight = 0;
  for (const seed of SEEDS) {
    const random = new Random(seed);
    const source = generate(random);
    const [reference, vectorized] = await Promise.all(TARGETS.map((t) => prepare(source, t)));
    for (let trial = 0; trial < 4; trial++) {
      const scalar = () =>
        trial > 1 && random.chance(0.6) ? random.pick(EDGES) : random.int(0, 300);
      const scalars = { p: scalar(), q: scalar() };
      const needed = (await reference(scalars, ROOM)).lastIndexOf(1) + 1 - MARGIN;
      if (needed > 0) tight++;
      for (const length of needed > 0 ? [ROOM, needed, needed - 1] : [ROOM]) {
        const message = `seed ${seed}, ${JSON.stringify(scalars)}, ${length} words:\n${source}`;
        assert.deepEqual(
          await vectorized(scalars, length),
          await reference(scalars, length),
          message,
        );
      }
    }
  }
  assert.ok(tight > SEEDS.length, "too few of the kernels store anything");
});
