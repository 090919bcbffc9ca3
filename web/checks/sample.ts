// Holds the values of one run of a check, and runs its ops.

import type { CheckDef, CheckOp } from "../compiler/checks.js";
import type { Entry, Parameter } from "../runtime/artifact.js";
import { RuntimeError } from "../runtime/errors.js";
import type { SanitizerReport } from "../runtime/reports.js";
import type { Argument, Buffer, Program, Result, Runtime } from "../runtime/index.js";
import type { Scalar } from "../runtime/scalars.js";
import { elementType, floatAt, hasFloats, opsIn } from "./attributes.js";
import type { CommandSubjects } from "./commands.js";
import {
  CheckFailure,
  type Element,
  Elements,
  type Tensor,
  byteLength,
  product,
} from "./elements.js";
import { EVENT, expectEvents, refuseUnexpected } from "./events.js";
import { COMPARISONS, compare, showElement, showList } from "./expectations.js";
import { GENERATORS } from "./generators.js";
import { type CheckFiles, readNpy, writeNpy } from "./npy.js";
import { ORACLES } from "./oracles.js";
import type { Entropy } from "./random.js";
import type { Timing } from "./timing.js";
import { type Verdict, failure } from "./verdict.js";

/** The ops that run an entry. Old files launch kernels with func.call. */
export const CALLS = new Set(["kernel.launch", "command.launch", "func.call", "check.generate"]);

/** The ops that end a trial. */
export const ACTIONS = new Set(["check.compare", "check.invoke"]);

export const WRITE = "check.file.write.npy";

const OTHERS = new Set([
  WRITE,
  EVENT,
  "check.file.read.npy",
  "check.tensor.view",
  "check.expect.shape",
  "check.oracle.call",
  "check.entropy.fork",
  "check.entropy.read",
]);

const MAXIMUM_TENSOR_BYTES = 2 ** 31 - 1;

/** A tensor lives on the device, where kernels and views share it. Scalars and vectors stay here. */
interface Value {
  shape: number[];
  data: Buffer | Elements;
  /** The check.tensor.view that made it. */
  view?: CheckOp;
}

export interface Subject {
  runtime: Runtime;
  /** Absent when no case calls anything. */
  program?: Program;
  commands?: CommandSubjects;
  files?: CheckFiles;
  /** Set on the target of a benchmark. */
  measure?: (run: () => Promise<void>) => Promise<Timing>;
}

export class Sample {
  readonly #values = new Map<number, Value>();
  readonly #streams = new Map<number, Entropy>();
  /** For each write that has run, what a failure is still to save. */
  readonly #drafts = new Map<CheckOp, Tensor | undefined>();
  /** The results of parameter ops, by the parameter's name. */
  readonly #parameters = new Map<string, number>();
  readonly #reports: SanitizerReport[] = [];

  constructor(
    private readonly def: CheckDef,
    private subject: Subject,
  ) {}

  static supports({ op }: CheckOp): boolean {
    return (
      op in GENERATORS || op in COMPARISONS || CALLS.has(op) || ACTIONS.has(op) || OTHERS.has(op)
    );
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

  /** Gives a scenario's or a trial's region its parameters. */
  enter({ regions: [{ params }] }: CheckOp, ordinal: number, entropy: Entropy): void {
    this.#setHost(params[0], [BigInt(ordinal)]);
    this.#streams.set(params[1], entropy);
  }

  /** Takes the tensors to another runtime, where views share storage as they did here. */
  async moveTo(subject: Subject): Promise<void> {
    const isHere = subject.runtime === this.subject.runtime;
    this.subject = subject;
    if (isHere) return;
    for (const value of this.#values.values()) {
      const { data, view } = value;
      if (view) this.#view(view);
      else if (!(data instanceof Elements)) {
        value.data = subject.runtime.createBuffer(await data.read());
        data.destroy();
      }
    }
  }

  async run(op: CheckOp): Promise<void> {
    if (op.op in GENERATORS) this.#generate(op);
    else if (op.op in COMPARISONS) await this.compare(op, this);
    else if (CALLS.has(op.op) || op.op === "check.invoke")
      this.setResults(op.results, await this.call(op));
    else if (op.op.startsWith("check.entropy.")) this.#draw(op);
    else if (op.op === "check.oracle.call") await this.#consult(op);
    else if (op.op === "check.file.read.npy") await this.#load(op);
    else if (op.op === EVENT) expectEvents(op, this.#reports);
    else if (op.op === WRITE) await this.#draft(op);
    else if (op.op === "check.tensor.view") this.#view(op);
    else if (op.op === "check.expect.shape")
      this.#expectShape(
        op.operands[0],
        op.operands.slice(1).map((id) => Number(this.#integer(id))),
      );
  }

  /** Ends a run in which all held. A benchmark then makes its `calls` again, many times. */
  async pass(target: Subject, calls: CheckOp[]): Promise<Verdict> {
    if (!target.measure || calls.length === 0) return { status: "passed" };
    await this.moveTo(target);
    const timing = await target.measure(async () => {
      for (const op of calls) await this.call(op);
    });
    return { status: "passed", timing };
  }

  /** Ends the run at `op`, and writes the files whose values exist by now. */
  async fail(op: CheckOp, error: unknown): Promise<Verdict> {
    const verdict = failure(op, error);
    for (const write of opsIn(this.def).filter((each) => each.op === WRITE)) {
      try {
        if (!this.#drafts.has(write) && this.#values.has(write.operands[0]))
          await this.#draft(write);
        const draft = this.#drafts.get(write);
        if (draft) await writeNpy(this.subject.files!, write.attributes.path as string, draft);
      } catch (another) {
        verdict.message += `\n${failure(write, another).message}`;
      }
    }
    return verdict;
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

  #set(id: number, { shape, elements }: Tensor): void {
    const { kind } = this.def.values[id].type;
    const isTensor = kind === "tensor" || kind === "view";
    const data = isTensor ? this.subject.runtime.createBuffer(elements.bytes) : elements;
    this.#values.set(id, { shape, data });
  }

  #generate(op: CheckOp): void {
    const [id] = op.results;
    const shape = this.#shape(id);
    const elements = new Elements(elementType(this.def.values[id].type), product(shape));
    GENERATORS[op.op](op, elements, ...op.operands.map((operand) => this.#integer(operand)));
    this.#set(id, { shape, elements });
  }

  #draw({ op, operands, results: [id], attributes }: CheckOp): void {
    const stream = this.#streams.get(operands[0])!;
    if (op === "check.entropy.fork") this.#streams.set(id, stream.fork(attributes.name as string));
    else this.#setHost(id, [stream.read(this.#integer(operands[1]))]);
  }

  async #consult(op: CheckOp): Promise<void> {
    if (op.results.length !== 1) throw new CheckFailure("the oracle gives one result");
    const [id] = op.results;
    const inputs = await Promise.all(op.operands.map((operand) => this.#read(operand)));
    const oracle = ORACLES.get(op.attributes.provider as string)!;
    this.#set(id, oracle(op, inputs, elementType(this.def.values[id].type)));
    this.#expectShape(id, this.#shape(id));
  }

  async #load({ results: [id], attributes }: CheckOp): Promise<void> {
    const type = elementType(this.def.values[id].type);
    this.#set(id, await readNpy(this.subject.files!, attributes.path as string, type));
    this.#expectShape(id, this.#shape(id));
  }

  async #draft(op: CheckOp): Promise<void> {
    this.#drafts.set(op, undefined);
    const tensor = await this.#read(op.operands[0]);
    if (op.attributes.mode !== "always") this.#drafts.set(op, tensor);
    else await writeNpy(this.subject.files!, op.attributes.path as string, tensor);
  }

  #view(op: CheckOp): void {
    const [id] = op.results;
    const whole = this.#values.get(op.operands[0])!.data as Buffer;
    const shape = this.#shape(id);
    const length = byteLength(elementType(this.def.values[id].type), product(shape));
    this.#values.set(id, { shape, data: whole.slice(floatAt(op, "offset"), length), view: op });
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

  #note(reports: SanitizerReport[] = []): void {
    refuseUnexpected(opsIn(this.def), reports);
    this.#reports.push(...reports);
  }

  async call({ operands, attributes }: CheckOp, callee = attributes.callee): Promise<Result[]> {
    const { commands } = this.subject;
    if (commands?.callees.has(callee as string)) {
      const values = operands.map((id) => this.#argument(id));
      const launches = await commands.run(callee as string, values).catch((error: unknown) => {
        if (error instanceof RuntimeError && error.reports?.length) return [error];
        throw error;
      });
      for (const { reports } of launches) this.#note(reports);
      return [];
    }
    const program = this.subject.program!;
    const entry = program.reflection.entries.find(({ symbol }) => symbol === callee)!;
    const written = entry.arguments.filter(({ globalBytes }) => globalBytes === undefined);
    const workloadCount = Math.max(operands.length - written.length, 0);
    const values = this.#bind(written, operands.slice(workloadCount));
    try {
      if (entry.kind === "function") {
        const results = await program.call(entry.name, values);
        this.#note(results.reports);
        return results;
      }
      const workload = this.#workload(entry, operands.slice(0, workloadCount));
      const options = { workload: workload as Record<string, Scalar> };
      this.#note((await program.launch(entry.name, values, options)).reports);
    } catch (error) {
      if (!(error instanceof RuntimeError && error.reports?.length)) throw error;
      this.#note(error.reports);
      // A function that was stopped has no results to go on with.
      if (entry.results.length > 0) throw error;
    }
    return [];
  }

  setResults(ids: number[], results: Result[]): void {
    ids.forEach((id, i) => {
      const isInteger = !hasFloats(this.def.values[id].type);
      this.#setHost(
        id,
        [results[i]].flat().map((lane) => (isInteger ? BigInt(lane) : Number(lane))),
      );
    });
  }

  async #read(id: number): Promise<Tensor> {
    const { shape, data } = this.#values.get(id)!;
    if (data instanceof Elements) return { shape, elements: data };
    const { buffer } = await data.read();
    return { shape, elements: new Elements(elementType(this.def.values[id].type), buffer) };
  }

  #expectShape(id: number, expected: number[]): void {
    const [got, wanted] = [this.#values.get(id)!.shape, expected].map(showList);
    if (got !== wanted)
      throw new CheckFailure(`${this.#name(id)} has shape ${got}, expected ${wanted}`);
  }

  /** Holds the op's actual value, from here, to its expected one, from `other`. */
  async compare(op: CheckOp, other: Sample): Promise<void> {
    const [actualId, expectedId] = op.operands;
    const [{ elements: actual }, { elements: expected, shape }] = await Promise.all([
      this.#read(actualId),
      other.#read(expectedId),
    ]);
    this.#expectShape(actualId, shape);
    compare(op, this.#name(actualId), { actual, expected, shape });
  }
}
