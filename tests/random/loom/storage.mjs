// Views, and the arrays that keep writes free of races: each element has one owner.

import { stride } from "./constructs.mjs";
import { below, indexOp, someIndex } from "./indices.mjs";
import { operand } from "./operands.mjs";
import { offset } from "./types.mjs";

export function view(b, buffer, base, element, length, uniform = false) {
  const type = `view<${length}x${element}>`;
  const result = b.op(type, { element, length, uniform, buffer, base });
  return result`buffer.view ${buffer}[${b.constant(offset, base)}] : buffer -> ${type}`;
}

/** A new part of a buffer argument, which holds random data unless it is `zeroed`. */
export function globalView(b, role, element, length, zeroed) {
  const { buffer, base } = b.kernel.reserve(b.random, role, element, length, zeroed);
  return view(b, buffer, base, element, length, role === "input");
}

export function allocatedView(b, space, element, length) {
  const base = b.random.pick([0, 0, 0, element.bytes]);
  const bytes = b.constant(offset, base + length * element.bytes);
  const buffer = b.op("buffer")`buffer.alloca<${space}> align(16) ${bytes} : buffer`;
  return view(b, buffer, base, element, length, space === "workgroup");
}

export function load(b, view, at) {
  return b.op(view.element)`view.load ${view}[${at}] : ${view.type} -> ${view.element}`;
}

export function store(b, value, view, at) {
  b.line(`view.store ${value}, ${view}[${at}] : ${value.type}, ${view.type}`);
}

export function barrier(b, space = "workgroup", scope = "workgroup") {
  b.line(`kernel.barrier<${space}> scope(${scope}) ordering(acq_rel)`);
}

/** A one-to-one map of the numbers below `count`, as a function that writes it. */
export function somePermutation(random, count) {
  const turn = random.int(1, 5);
  const maps = [
    (b, id) => indexOp(b, "sub", count - 1, id),
    (b, id) => indexOp(b, "rem", indexOp(b, "add", id, turn), count),
    count % 2 === 0 && ((b, id) => indexOp(b, "xori", id, 1)),
    count % 7 !== 0 && ((b, id) => indexOp(b, "rem", indexOp(b, "mul", id, 7), count)),
  ];
  const map = random.chance(0.6) ? (b, id) => id : random.pick(maps.filter(Boolean));
  return (b, id) => Object.assign(map(b, id), { max: count - 1 });
}

/** Gives `fields` elements to each invocation that can see the space. */
export class OwnedArray {
  constructor(b, space, element, fields) {
    const { kernel, random } = b;
    const owners = { global: kernel.invocations, workgroup: kernel.size, private: 1 }[space];
    Object.assign(this, { space, element, fields, owners, name: b.place });
    this.id = space === "global" ? kernel.globalId : kernel.localId;
    this.permute = somePermutation(random, owners);
    /** Whether an invocation's fields lie side by side. */
    this.packed = owners === 1 || random.chance(0.6);
    this.view = this.newView(b);
  }

  newView(b) {
    const length = this.owners * this.fields;
    if (this.space === "global") return globalView(b, "output", this.element, length);
    const view = allocatedView(b, this.space, this.element, length);
    const start = (inner, field) => store(inner, operand(inner, this.element), view, field);
    if (this.fields > 4 || b.random.chance(0.2)) {
      stride(b, b.index(0), this.fields, 1, (body, field) => start(body, this.at(body, field)));
    } else {
      for (let field = 0; field < this.fields; field++) start(b, this.at(b, b.index(field)));
    }
    return Object.assign(view, { uniform: false });
  }

  /** The same layout over another view. */
  over(view) {
    return Object.assign(Object.create(this), { view, name: view.name });
  }

  /** The position of this invocation's `field`. */
  at(b, field) {
    if (this.space === "private") return field;
    const owner = this.permute(b, this.id);
    if (this.fields === 1) return owner;
    return this.packed
      ? indexOp(b, "add", indexOp(b, "mul", owner, this.fields), field)
      : indexOp(b, "add", indexOp(b, "mul", field, this.owners), owner);
  }

  /** The position of a constant field, or of one chosen at run time. */
  somewhere(b) {
    const constant = this.fields === 1 || b.random.chance(0.6);
    const field = constant ? b.index(b.random.int(0, this.fields - 1)) : someIndex(b);
    return this.at(b, below(b, field, this.fields));
  }
}

export function newArray(b) {
  const spaces = ["global", "global", "private", "private", b.convergent ? "workgroup" : "global"];
  const array = new OwnedArray(
    b,
    b.random.pick(spaces),
    b.pickType(),
    b.random.pick([1, 2, 3, 4, 6]),
  );
  b.arrays.push(array);
  return array;
}

export function someArray(b) {
  const array = b.choose(b.arrays);
  return array && b.random.chance(0.85) ? array : newArray(b);
}
