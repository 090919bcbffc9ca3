// A random kernel from a seed: valid, free of races and of undefined behaviour, with its data.

import { ARITHMETIC } from "./arithmetic.mjs";
import { Block, Value, list } from "./block.mjs";
import { CONTROL } from "./control.mjs";
import { INDICES, indexOp } from "./indices.mjs";
import { MEMORY, loadInput, observe } from "./memory.mjs";
import { ATOMICS, BARRIERS, COLLECTIVES } from "./sharing.mjs";
import { STRAYS } from "./strays.mjs";
import {
  FLOATS,
  INTEGERS,
  TAME,
  f32,
  f64,
  i1,
  i32,
  index,
  randomBits,
  writeBits,
} from "./types.mjs";
import { VECTORS } from "./vectors.mjs";

const AXES = ["x", "y", "z"];
const SIZES =
  "1 3 4 7 8 16 20 32 32 33 64 64 83 128 256 16x16 5x3 1x8 8x4 8x8 2x6 32x2 4x2x2 3x3x3 1x1x5";
const GRIDS = "1 1 2 3 3 5 2x2 1x3 2x1x2";
const BUFFERS_PER_ROLE = 4;

/** How often a kernel draws on each family. Leaving some out lets the others go deeper. */
const FAMILIES = [
  [ARITHMETIC, 0.95],
  [INDICES, 1],
  [CONTROL, 0.9],
  [MEMORY, 1],
  [VECTORS, 0.5],
  [BARRIERS, 0.5],
  [COLLECTIVES, 0.4],
  [ATOMICS, 0.3],
  [STRAYS, 0.15],
];

const product = (numbers) => numbers.reduce((x, y) => x * y);

function pickExtents(random, choices) {
  return [...random.pick(choices.split(" ")).split("x").map(Number), 1, 1].slice(0, 3);
}

class Kernel {
  /** The places of the statements written, any of which may be dropped. */
  places = [];
  functions = [];
  /** The buffer arguments, each with the arrays that it holds. */
  buffers = [];
  /** The scalar arguments, each with its `given` value. */
  scalars = [];
  /** Whether it makes accesses outside `%stray`, which has `strayBytes`. */
  strays = false;
  /** The buffer that `%alias` is too, unless buffers are promised not to overlap. */
  aliased = undefined;
  observe = observe;

  constructor(seed, dropped, gpu) {
    Object.assign(this, { seed, dropped, gpu });
    this.body = new Block(this, [], "");
    const { random } = this.body;
    this.subgroupSize = gpu ? (gpu.subgroupSize ?? 32) : random.pick([4, 8, 32, 32, 64]);
    this.extents = pickExtents(random, SIZES);
    this.size = product(this.extents);
    this.grid = pickExtents(random, this.size > 100 ? "1 2" : GRIDS);
    this.workgroups = product(this.grid);
    this.invocations = this.size * this.workgroups;
    this.strayBytes = random.pick([6, 64, 1001, 4096, 4096, 8192]);
    const variety = random.pick([0, 0, 0.2, 0.6]);
    this.types = [
      i32,
      f32,
      ...[...INTEGERS, ...FLOATS].filter((type) => random.chance(variety) && this.has(type)),
    ];
    this.statements = FAMILIES.filter(([, chance]) => random.chance(chance))
      .flatMap(([family]) => family)
      .filter(({ weight }) => weight > 3 || random.chance(0.75));
  }

  has(type) {
    return !this.gpu || type !== f64 || this.gpu.doubles;
  }

  /** Whether a subgroup op may stand where only some invocations get. */
  get hasDivergentSubgroups() {
    const lanes = this.gpu?.deviceLanes ?? this.subgroupSize;
    const isRagged = this.extents[0] < this.size && this.extents[0] % lanes > 0;
    return !this.gpu || (this.gpu.subgroupSize !== undefined && !isRagged);
  }

  pickStatement(b) {
    const allowed = this.statements.filter(({ when }) => !when || when(b));
    let roll = b.random.float() * allowed.reduce((sum, { weight }) => sum + weight, 0);
    return allowed.find(({ weight }) => (roll -= weight) < 0).write;
  }

  /** Appends an array to a buffer of that role, which ends exactly where its last array does. */
  reserve(random, role, element, length, zeroed = false) {
    const buffer = random.pick(this.buffers.filter((candidate) => candidate.role === role));
    const base = Math.ceil(buffer.bytes / element.bytes) * element.bytes;
    buffer.bytes = base + length * element.bytes;
    buffer.arrays.push({ base, element, length, zeroed, seed: random.uint32() });
    return { buffer: buffer.value, base };
  }

  #scalar(name, type, given) {
    const value = new Value(`%${name}`, type, { uniform: true, max: given, given });
    this.scalars.push(value);
    return value;
  }

  /** The index `number`, as a constant or as an argument that the compiler cannot see through. */
  opaque(b, number) {
    if (b.random.chance(0.4) || b.inFunction) return b.index(number);
    const known = this.scalars.find(({ name }) => name === `%n${number}`);
    return known ?? this.#scalar(`n${number}`, index, number);
  }

  #declareArguments(b) {
    const { random } = b;
    b.add(
      this.#scalar("few", index, random.int(0, 6)),
      this.#scalar("many", index, random.int(this.size >> 1, this.invocations + 1)),
      this.#scalar("k", i32, Number(randomBits(random, i32))),
      this.#scalar("f", f32, this.gpu ? random.int(-TAME, TAME) : random.float(-4, 4)),
      this.#scalar("flag", i1, random.chance(0.5)),
    );
    for (const role of ["input", "output"]) {
      for (let i = random.int(1, BUFFERS_PER_ROLE); i > 0; i--) {
        const name = `${role}${i}`;
        const value = new Value(`%${name}`, "buffer", { uniform: true });
        this.buffers.push({ name, role, value, bytes: 0, arrays: [] });
      }
    }
    if (random.chance(0.5)) {
      const given = list(this.buffers.map(({ value }) => value));
      for (const { value } of this.buffers) value.name += "_alone";
      const results = list(this.buffers.map(({ value }) => value));
      const types = list(this.buffers.map(() => "buffer"));
      b.line(`${results} = buffer.assume.noalias ${given} : ${types}`);
    } else {
      this.aliased = this.buffers.at(-1);
    }
  }

  /** Flattens the ids of `query` along the axes that have more than one. */
  #flatId(b, query, extents, uniform) {
    let flat;
    for (const axis of [2, 1, 0].filter((a) => a === 0 || extents[a] > 1)) {
      const facts = { uniform, max: extents[axis] - 1 };
      const id = b.op(index, facts)`kernel.${query}.id<${AXES[axis]}> : index`;
      flat = flat ? indexOp(b, "add", indexOp(b, "mul", flat, extents[axis]), id) : id;
      if (!uniform) this.ids.push(id);
      b.add(id);
    }
    return flat;
  }

  #declareIds(b) {
    /** The indices that most accesses start from. */
    this.ids = [];
    this.localId = this.#flatId(b, "workitem", this.extents, false);
    this.workgroupId = this.#flatId(b, "workgroup", this.grid, true);
    this.globalId = indexOp(b, "add", indexOp(b, "mul", this.workgroupId, this.size), this.localId);
    this.ids.push(this.localId, this.globalId, this.globalId);
    const max = this.grid[0] * this.extents[0] - 1;
    this.column = b.op(index, { uniform: false, max })`kernel.workitem.dispatch.id<x> : index`;
    b.add(
      this.globalId,
      this.column,
      b.op(index, { max: this.grid[0] })`kernel.workgroup.count<x> : index`,
    );
  }

  write() {
    const b = this.body;
    this.#declareArguments(b);
    this.#declareIds(b);
    for (const label of ["a", "b"].slice(b.random.int(0, 1))) b.at(label, loadInput);
    if (b.random.chance(0.15)) {
      // With little else to check, a wrong proof that all is in bounds is not masked by a right one.
      b.at("stray", b.random.pick(STRAYS).write);
      return this;
    }
    const leaves = b.random.pick([0, 0, 0.4, 1]);
    const count = b.random.pick([1, 2, 2, 4, 4, 8, 12, 20]);
    b.fill(Math.round(count * (1 - leaves)));
    Object.assign(b, { convergent: false, mayLeave: true });
    b.fill(Math.round(count * leaves));
    return this;
  }

  /** The source, with its values renamed in order. */
  get source() {
    const scalars = this.scalars.map(({ name, type }) => `${name}: ${type}`);
    const names = [...this.buffers.map(({ name }) => name), "alias", "stray"];
    const buffers = names.map((name) => `%${name}: buffer`);
    const sized = !this.gpu || this.gpu.subgroupSize !== undefined;
    const lines = [
      ...this.functions,
      ...(sized ? [`target.generic<reference> @lanes {subgroup_size = ${this.subgroupSize}}`] : []),
      `kernel.def ${sized ? "target(@lanes) " : ""}@main(%gx: index, %gy: index, %gz: index) {`,
      ...this.extents.map((extent, i) => `  %${AXES[i]} = index.constant ${extent} : index`),
      "  kernel.launch.config workgroups(%gx, %gy, %gz) workgroup_size(%x, %y, %z) : index",
      `} launch(${list([...scalars, ...buffers])}) {`,
      ...this.body.lines,
      "  kernel.return",
      "}\n",
    ];
    const numbers = new Map();
    return lines.join("\n").replace(/([%@][vf])_\w+/g, (name, prefix) => {
      if (!numbers.has(name)) numbers.set(name, numbers.size);
      return prefix + numbers.get(name);
    });
  }

  get workload() {
    const [gx, gy, gz] = this.grid;
    return { gx, gy, gz };
  }

  /** The launch arguments by name, with a Uint8Array for each of `buffers`. */
  makeArguments() {
    const values = Object.fromEntries(
      this.scalars.map(({ name, given }) => [name.slice(1), given]),
    );
    for (const { name, bytes, arrays } of this.buffers) {
      const data = (values[name] = new Uint8Array(bytes));
      for (const { base, element, length, seed } of arrays.filter(({ zeroed }) => !zeroed)) {
        const random = this.body.randomAt(seed);
        for (let i = 0; i < length; i++) {
          writeBits(data, base + i * element.bytes, element, randomBits(random, element, this.gpu));
        }
      }
    }
    return values;
  }
}

/**
 * The kernel of a seed, without the statements at the `dropped` places. With `gpu` it keeps to what
 * WebGPU has, but for f64 if `gpu.doubles`, and native subgroups if `gpu.subgroupSize` is given.
 * The device's own have `gpu.deviceLanes`, if that differs.
 */
export function generate(seed, { dropped = new Set(), gpu } = {}) {
  return new Kernel(seed, dropped, gpu).write();
}
