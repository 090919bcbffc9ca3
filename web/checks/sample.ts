// Runs the ops of a check.case once, with one value for each parameter.

import type { CheckDef, CheckOp } from "../compiler/checks.js";
import type { Entry, Parameter } from "../runtime/artifact.js";
import type { Argument, Buffer, Program, Runtime } from "../runtime/runtime.js";
import type { Scalar } from "../runtime/scalars.js";
import { elementType, floatAt, hasFloats } from "./attributes.js";
import { CheckFailure, type Element, Elements, byteLength } from "./elements.js";
import { COMPARISONS, compare, showElement, showList } from "./expectations.js";
import { GENERATORS } from "./generators.js";

/** The ops that run an entry. Old files launch kernels with func.call. */
export const CALLS = new Set(["kernel.launch", "func.call", "check.generate"]);

const MAXIMUM_TENSOR_BYTES = 2 ** 31 - 1;

/** A tensor lives on the device, where kernels and views share it. Scalars and vectors stay here. */
interface Value {
  shape: number[];
  data: Buffer | Elements;
}

export interface Subject {
  runtime: Runtime;
  /** Absent when no case calls anything. */
  program?: Program;
}

const product = (shape: number[]): number => shape.reduce((a, b) => a * b, 1);

export class Sample {
  readonly #values = new Map<number, Value>();
  /** The results of parameter ops, by the parameter's name. */
  readonly #parameters = new Map<string, number>();

  constructor(
    private readonly def: CheckDef,
    private readonly subject: Subject,
  ) {}

  static supports({ op }: CheckOp): boolean {
    const others = ["check.tensor.view", "check.expect.shape"];
    return op in GENERATORS || op in COMPARISONS || CALLS.has(op) || others.includes(op);
  }

  /** As in `n = 3, seed = 7`. */
  get label(): string {
    const show = (id: number): string => showElement(this.#values.get(id)!.data as Elements, 0);
    return Array.from(this.#parameters, ([name, id]) => `${name} = ${show(id)}`).join(", ");
  }

  setParameter({ results: [id], attributes }: CheckOp, value: Element): void {
    this.#setHost(id, [value]);
    this.#parameters.set((attributes.name as string | undefined) ?? this.#name(id).slice(1), id);
  }

  async run(op: CheckOp): Promise<void> {
    if (op.op in GENERATORS) this.#generate(op);
    else if (op.op in COMPARISONS) await this.#compare(op);
    else if (CALLS.has(op.op)) await this.#call(op);
    else if (op.op === "check.tensor.view") this.#view(op);
    else if (op.op === "check.expect.shape")
      this.#expectShape(
        op.operands[0],
        op.operands.slice(1).map((id) => Number(this.#integer(id))),
      );
  }

  release(): void {
    for (const { data } of this.#values.values()) if (!(data instanceof Elements)) data.destroy();
  }

  #name(id: number): string {
    return `%${this.def.values[id].name ?? id}`;
  }

  #integer(id: number): bigint {
    const { literal } = this.def.values[id];
    return BigInt(literal ?? (this.#values.get(id)!.data as Elements).get(0));
  }

  #shape(id: number): number[] {
    const { type } = this.def.values[id];
    const shape = (type.shape ?? []).map((size) =>
      typeof size === "number" ? size : Number(this.#integer(size.value)),
    );
    const bytes = byteLength(elementType(type), product(shape));
    if (shape.some((size) => size < 0) || bytes > MAXIMUM_TENSOR_BYTES) {
      const limits = "sizes may not be negative, nor come to 2 GiB";
      throw new CheckFailure(`${this.#name(id)} has shape ${showList(shape)}: ${limits}`);
    }
    return shape;
  }

  #setHost(id: number, values: Element[]): void {
    const data = Elements.of(elementType(this.def.values[id].type), values);
    this.#values.set(id, { shape: this.#shape(id), data });
  }

  #generate(op: CheckOp): void {
    const [id] = op.results;
    const { type } = this.def.values[id];
    const shape = this.#shape(id);
    const elements = new Elements(elementType(type), product(shape));
    GENERATORS[op.op](op, elements, ...op.operands.map((operand) => this.#integer(operand)));
    const isTensor = type.kind === "tensor" || type.kind === "view";
    const data = isTensor ? this.subject.runtime.createBuffer(elements.bytes) : elements;
    this.#values.set(id, { shape, data });
  }

  #view(op: CheckOp): void {
    const [id] = op.results;
    const whole = this.#values.get(op.operands[0])!.data as Buffer;
    const shape = this.#shape(id);
    const length = byteLength(elementType(this.def.values[id].type), product(shape));
    this.#values.set(id, { shape, data: whole.slice(floatAt(op, "offset"), length) });
  }

  #argument(id: number): Argument {
    const { shape, data } = this.#values.get(id)!;
    if (!(data instanceof Elements)) return data;
    return shape.length > 0
      ? Array.from({ length: data.length }, (_, i) => data.get(i))
      : data.get(0);
  }

  #bind(parameters: Parameter[], ids: number[]): Record<string, Argument> {
    if (ids.length !== parameters.length)
      throw new CheckFailure(`expected ${parameters.length} operands, but found ${ids.length}`);
    return Object.fromEntries(parameters.map(({ name }, i) => [name, this.#argument(ids[i])]));
  }

  /** With no workload written, each size is the argument of its name, or else the case's parameter. */
  #workload({ workload = [], arguments: taken }: Entry, ids: number[]): Record<string, Argument> {
    if (ids.length > 0) return this.#bind(workload, ids);
    const rest = workload.filter(
      ({ name }) => this.#parameters.has(name) && !taken.some((other) => other.name === name),
    );
    return this.#bind(
      rest,
      rest.map(({ name }) => this.#parameters.get(name)!),
    );
  }

  async #call({ operands, results, attributes }: CheckOp): Promise<void> {
    const program = this.subject.program!;
    const entry = program.reflection.entries.find(({ symbol }) => symbol === attributes.callee)!;
    const workloadCount = Math.max(operands.length - entry.arguments.length, 0);
    const values = this.#bind(entry.arguments, operands.slice(workloadCount));
    if (entry.kind === "kernel") {
      const workload = this.#workload(entry, operands.slice(0, workloadCount));
      await program.launch(entry.name, values, { workload: workload as Record<string, Scalar> });
      return;
    }
    (await program.call(entry.name, values)).forEach((result, i) => {
      const isInteger = !hasFloats(this.def.values[results[i]].type);
      this.#setHost(
        results[i],
        [result].flat().map((lane) => (isInteger ? BigInt(lane) : Number(lane))),
      );
    });
  }

  async #read(id: number): Promise<Elements> {
    const { data } = this.#values.get(id)!;
    if (data instanceof Elements) return data;
    return new Elements(elementType(this.def.values[id].type), (await data.read()).buffer);
  }

  #expectShape(id: number, expected: number[]): void {
    const [got, wanted] = [this.#values.get(id)!.shape, expected].map(showList);
    if (got !== wanted)
      throw new CheckFailure(`${this.#name(id)} has shape ${got}, expected ${wanted}`);
  }

  async #compare(op: CheckOp): Promise<void> {
    const [actualId, expectedId] = op.operands;
    const { shape } = this.#values.get(expectedId)!;
    this.#expectShape(actualId, shape);
    const [actual, expected] = await Promise.all([this.#read(actualId), this.#read(expectedId)]);
    compare(op, this.#name(actualId), { actual, expected, shape });
  }
}
