// Works out an entry's arguments from the //> lines: buffers once, and scalars for each frame.

import type { Entry, Parameter } from "loomc";
import type { View } from "../state/state.js";
import { messageOf } from "../ui/format.js";
import { drawCard } from "./card.js";
import { ELEMENT_TYPES, type TypeName } from "./elements.js";
import type { Scope } from "./expression.js";
import type { Argument, BufferRule, Definition, Setup } from "./setup.js";
import { SetupError, definitionOf } from "./setup.js";

export interface BufferInput {
  name: string;
  type: TypeName;
  shape: number[];
  view?: View;
  /** Or a length in bytes, for zeros. */
  contents: ArrayBufferView | number;
}

export type Scalars = Record<string, number | number[]>;
export type Clock = { time: number; frame: number };

/** In all of an entry's buffers. The page fills and compares them on its own thread. */
const MAXIMUM_ELEMENTS = 1 << 24;
/** Filling them pauses this often, so that the page answers and Stop works. */
const SLICE_MILLISECONDS = 30;
const SLICE_ELEMENTS = 4096;

/** The arguments, and the sizes of the workload that are not among them. */
export function parametersOf({ arguments: given, workload = [] }: Entry): Argument[] {
  return [...workload.filter(({ name }) => !given.some((other) => other.name === name)), ...given];
}

function blame({ line }: Definition, error: unknown): never {
  throw error instanceof SetupError ? error : new SetupError(line, messageOf(error));
}

function atLine<Result>(definition: Definition, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    return blame(definition, error);
  }
}

export class Inputs {
  readonly buffers: BufferInput[] = [];
  readonly #parameters: Parameter[];
  readonly #definitions: Map<string, Definition>;
  readonly #config: Map<string, number>;
  readonly #swaps: Setup["swaps"];
  #elements = 0;
  #seed = 1;

  constructor(entry: Entry, setup: Setup, config: Map<string, number>) {
    this.#swaps = setup.swaps;
    this.#parameters = parametersOf(entry);
    this.#config = config;
    this.#definitions = new Map(setup.definitions);
    for (const each of this.#parameters)
      this.#definitions.set(each.name, definitionOf(setup, each));
  }

  async makeBuffers(signal: AbortSignal): Promise<void> {
    const scope = this.#scope({ time: 0, frame: 0 });
    for (const { name } of this.#parameters.filter(({ type }) => type === "buffer")) {
      const definition = this.#definitions.get(name)!;
      const made = this.#makeBuffer(name, definition.value, scope, signal);
      this.buffers.push(await made.catch((error: unknown) => blame(definition, error)));
    }
    for (const { line, names } of this.#swaps) this.#checkSwap(line, names);
  }

  scalars(clock: Clock): Scalars {
    const scope = this.#scope(clock);
    const evaluate = (name: string): number | number[] => {
      const definition = this.#definitions.get(name)!;
      const { value } = definition;
      return atLine(definition, () =>
        "lanes" in value ? value.lanes.map((lane) => lane(scope)) : scope(name),
      );
    };
    const wanted = this.#parameters.filter(({ type }) => type !== "buffer");
    return Object.fromEntries(wanted.map(({ name }) => [name, evaluate(name)]));
  }

  #checkSwap(line: number, names: string[]): void {
    const [first, second] = names.map((name) => {
      const buffer = this.buffers.find((each) => each.name === name);
      if (!buffer) throw new SetupError(line, `the entry has no buffer named ${name}`);
      return `${buffer.type}[${buffer.shape.join(", ")}]`;
    });
    if (first !== second) throw new SetupError(line, `cannot swap ${first} with ${second}`);
  }

  /** The same series in every run. */
  #random(): number {
    let bits = (this.#seed = (this.#seed + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  #scope(clock: Clock): Scope {
    const builtIn = new Map(Object.entries({ ...clock, pi: Math.PI, true: 1, false: 0 }));
    const known = new Map(this.#config);
    const started = new Set<string>();
    const evaluate = (name: string): number => {
      const definition = this.#definitions.get(name);
      // In `time = time`, the second is the clock's.
      if (!definition || started.has(name)) {
        if (builtIn.has(name)) return builtIn.get(name)!;
        throw new Error(definition ? `${name} depends on itself` : `${name} has no value`);
      }
      const { value } = definition;
      if (!("scalar" in value)) throw new Error(`${name} must be one number`);
      started.add(name);
      const result = atLine(definition, () => value.scalar(scope));
      known.set(name, result);
      return result;
    };
    const scope: Scope = (name) =>
      name === "random()" ? this.#random() : (known.get(name) ?? evaluate(name));
    return scope;
  }

  async #makeBuffer(
    name: string,
    rule: Definition["value"],
    scope: Scope,
    signal: AbortSignal,
  ): Promise<BufferInput> {
    if (!("shape" in rule)) throw new Error(`${name} is a buffer: give it a shape, as in f32[256]`);
    const shape = rule.shape.map((extent) => extent(scope));
    if (!shape.every((extent) => Number.isInteger(extent) && extent > 0))
      throw new Error(`the extents of ${name} must be whole and positive, not ${shape.join(", ")}`);
    const count = shape.reduce((product, extent) => product * extent);
    if ((this.#elements += count) > MAXIMUM_ELEMENTS)
      throw new Error(`the buffers may hold ${MAXIMUM_ELEMENTS} elements in all`);
    const contents = await fillBuffer(rule, count, shape.at(-1)!, scope, signal);
    return { name, type: rule.type, shape, view: rule.view, contents };
  }
}

async function fillBuffer(
  { type, contents }: BufferRule,
  count: number,
  width: number,
  outer: Scope,
  signal: AbortSignal,
): Promise<BufferInput["contents"]> {
  if (!contents) return count * ELEMENT_TYPES[type].bytes;
  if (contents === "card") return drawCard(width, count / width);
  const values = new Float64Array(count);
  let i = 0;
  const scope: Scope = (name) => {
    if (name === "row") return Math.floor(i / width);
    return name === "i" ? i : name === "column" ? i % width : outer(name);
  };
  for (let pausedAt = performance.now(); i < count;) {
    for (const end = Math.min(i + SLICE_ELEMENTS, count); i < end; i++) values[i] = contents(scope);
    if (performance.now() - pausedAt < SLICE_MILLISECONDS) continue;
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    pausedAt = performance.now();
  }
  return ELEMENT_TYPES[type].encode(values);
}
