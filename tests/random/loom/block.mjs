// A region being written: what is in scope there, and what its statements may do.
//
// Every statement draws from a generator seeded by its place in the tree, and picks among values
// by a hash of their names. So leaving one statement out hardly changes the others, and a kernel
// can be reduced by dropping places, while it stays valid by construction.

import { Random } from "../../support/numbers.mjs";
import { index, randomLiteral } from "./types.mjs";

const MAX_DEPTH = 4;

function hash(text) {
  let bits = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) bits = Math.imul(bits ^ text.charCodeAt(i), 0x01000193);
  return bits;
}

/**
 * `uniform` values are provably the same across the workgroup. An `index` lies from 0 to `max`.
 * A view has an `element` type and a `length`.
 */
export class Value {
  used = false;

  constructor(name, type, facts) {
    Object.assign(this, { name, type, uniform: false }, facts);
  }

  toString() {
    this.used = true;
    return this.name;
  }
}

export const list = (items) => items.join(", ");
export const typesOf = (values) => list(values.map(({ type }) => type));

export const inKernel = (b) => !b.inFunction;

export class Block {
  values = [];
  /** Arrays of which each invocation owns a part, and views that nobody writes any more. */
  arrays = [];
  tables = [];
  /** Whether the whole workgroup gets here together, so that barriers may stand here. */
  convergent = true;
  /** Whether no barrier follows, so that single invocations may leave. */
  mayLeave = false;
  /** Whether this is in a plain function, which knows nothing of the grid or its buffers. */
  inFunction = false;
  depth = 0;
  /** How often one invocation may run this block. */
  trips = 1;

  constructor(kernel, lines, place) {
    Object.assign(this, { kernel, lines });
    this.#moveTo(place);
  }

  #moveTo(place) {
    this.place = place;
    this.random = this.randomAt(place);
    this.serial = 0;
  }

  randomAt(place) {
    return new Random(hash(`${this.kernel.seed} ${place}`));
  }

  get mayNest() {
    return this.depth < MAX_DEPTH;
  }

  // ---- Writing ----

  line(text) {
    this.lines.push("  ".repeat(this.depth + 1) + text);
  }

  /** A new value, for a construct to define. */
  declare(type, facts) {
    return new Value(`%v${this.place}_${this.serial++}`, type, facts);
  }

  /** A template tag that writes an op with one result, which is uniform if its operands are. */
  op(type, facts) {
    return (strings, ...parts) => {
      const uniform = parts.flat().every((part) => !(part instanceof Value) || part.uniform);
      const result = this.declare(type, { uniform, ...facts });
      const texts = parts.map((part) => (Array.isArray(part) ? list(part) : part));
      this.line(`${result.name} = ${String.raw(strings, ...texts)}`);
      return result;
    };
  }

  constant(type, literal = randomLiteral(this.random, type, this.kernel.gpu)) {
    const dialect = ["index", "offset"].includes(type.name) ? "index" : "scalar";
    return this.op(type, { max: Number(literal) })`${dialect}.constant ${literal} : ${type}`;
  }

  index(number) {
    return this.constant(index, number);
  }

  /** Offers values to later statements. */
  add(...values) {
    this.values.push(...values);
  }

  // ---- Choosing ----

  /** One of some named things, more likely one that is still unused; undefined if none. */
  choose(candidates) {
    const draw = this.random.uint32();
    const score = ({ name, used }) => new Random(hash(name) ^ draw).float() ** (used ? 4 : 1);
    const scores = candidates.map(score);
    return candidates[scores.indexOf(Math.max(...scores))];
  }

  /** A value in scope whose type is `wanted` or passes it as a test. */
  find(wanted, uniform = false) {
    const fits = typeof wanted === "function" ? wanted : (type) => type === wanted;
    return this.choose(this.values.filter((v) => fits(v.type) && (v.uniform || !uniform)));
  }

  /** One of the kernel's own number types that passes `test`. */
  pickType(test = () => true) {
    return this.random.pick(this.kernel.types.filter(test));
  }

  // ---- Nesting ----

  /** Runs `write` at a place of its own, unless that place is dropped. */
  at(label, write) {
    const place = `${this.place}_${label}`;
    if (this.kernel.dropped.has(place)) return;
    this.kernel.places.push(place);
    const saved = { place: this.place, random: this.random, serial: this.serial };
    this.#moveTo(place);
    write(this);
    Object.assign(this, saved);
  }

  /** A region inside this block. `uniform` is whether all who get here enter it together. */
  nested({ uniform = true, trips = 1 } = {}) {
    return Object.assign(new Block(this.kernel, this.lines, `${this.place}_r${this.serial++}`), {
      values: [...this.values],
      arrays: [...this.arrays],
      tables: [...this.tables],
      convergent: this.convergent && uniform,
      mayLeave: this.mayLeave,
      inFunction: this.inFunction,
      depth: this.depth + 1,
      trips: this.trips * Math.max(trips, 1),
    });
  }

  /** Writes up to `most` random statements, then stores what they left unused. */
  fill(most = 6 - this.depth) {
    const start = this.values.length;
    const run = `s${this.serial++}`;
    for (let i = this.random.int(Math.ceil(most / 2), most); i > 0; i--) {
      this.at(`${run}n${i}`, () => this.kernel.pickStatement(this)(this));
    }
    for (const value of this.inFunction ? [] : this.values.slice(start)) {
      if (!value.used)
        this.at(`o${hash(value.name) >>> 0}`, () => this.kernel.observe(this, value));
    }
  }
}
