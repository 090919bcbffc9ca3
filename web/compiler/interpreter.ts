// The reference runtime's side in the worker: its buffers, its programs, and their runs.

import { RuntimeError } from "../runtime/errors.js";
import { type Entry, laneTypes } from "../runtime/artifact.js";
import type { Binding as Part, Dispatch, Grid, Outcome } from "../runtime/backend.js";
import { selectWorkgroups } from "../runtime/grid.js";
import type { Binding, Invocation, Slot } from "./binding.js";
import { place, reportsIn } from "./findings.js";
import type { Diagnostic } from "./types.js";

/** A failed assertion is an outcome, as on every back end. Any other fault is thrown. */
function outcomeOfFault(entry: Entry, fault: Diagnostic): Outcome {
  const index = entry.assertions.findIndex(
    ({ location, message }) => location === place(fault) && fault.message.endsWith(message),
  );
  if (fault.code === "KERNEL/ASSERTION" && index >= 0) return { status: "assertion", index };
  const code = fault.code === "KERNEL/ASSERTION" ? fault.code : "KERNEL/TRAP";
  throw new RuntimeError(code, fault.rendered.trimEnd());
}

export class Interpreter {
  /** The address of each buffer for which there was room. */
  readonly #buffers = new Map<number, number>();

  constructor(protected binding: Binding) {}

  createBuffer(buffer: number, length: number): void {
    this.#buffers.set(buffer, this.binding.allocate(length));
  }

  destroyBuffer(buffer: number): void {
    this.binding.release(this.#buffers.get(buffer) ?? 0);
    this.#buffers.delete(buffer);
  }

  write(to: Part<number>, bytes: Uint8Array): void {
    this.binding.bytes(this.#address(to), to.length).set(bytes);
  }

  read(from: Part<number>): ArrayBuffer {
    return this.binding.bytes(this.#address(from), from.length).slice().buffer;
  }

  load(code: Uint8Array): number {
    const { program, diagnostics } = this.binding.load(code);
    if (program) return program;
    throw new RuntimeError("ARTIFACT/INVALID", `the code is damaged: ${diagnostics[0].message}`);
  }

  unload(program: number): void {
    this.binding.unload(program);
  }

  /** Interprets the launch functions too, so that nothing here rests on another target. */
  run(program: number, dispatch: Dispatch<number>): Outcome {
    const { entry, parameters, workload } = dispatch;
    const ask = (suffix: string, slots: Slot[], resultCount: number): number[] => {
      const invocation = { entry: entry.name + suffix, slots, resultCount };
      const { results, diagnostics } = this.binding.invoke(program, invocation);
      if (diagnostics.length > 0) throw new RuntimeError("KERNEL/TRAP", diagnostics[0].rendered);
      return results.map((bits) => Number(BigInt.asIntN(32, bits)));
    };
    const scalars = parameters.filter((value) => typeof value === "bigint");
    const [failed] = entry.where.length > 0 ? ask(".where", scalars, 1) : [0];
    if (failed) return { status: "predicate", index: failed - 1 };

    const stored = dispatch.indirect && [...new Int32Array(this.read(dispatch.indirect))];
    const grid = (stored?.map((count) => Math.max(count, 0)) ??
      dispatch.grid ??
      ask(".grid", workload, 3)) as Grid;
    const { results, diagnostics } = this.binding.invoke(program, this.#invocation(dispatch, grid));
    const fault = diagnostics.find(({ severity }) => severity === "error");
    const reports = entry.sanitizers ? reportsIn(diagnostics) : undefined;
    if (!fault) return { status: "done", results, grid, reports };
    if (reports?.at(-1)?.code !== fault.code) return outcomeOfFault(entry, fault);
    return { status: "assertion", index: -1, reports: reports.reverse() };
  }

  #invocation(dispatch: Dispatch<number>, grid: Grid): Invocation {
    const { entry, parameters } = dispatch;
    return {
      entry: entry.name,
      slots: parameters.map((value) =>
        typeof value === "bigint" ? value : { address: this.#address(value), length: value.length },
      ),
      resultCount: laneTypes(entry.results).length,
      grid,
      range: selectWorkgroups(dispatch, grid),
    };
  }

  #address({ buffer, offset }: Part<number>): number {
    const address = this.#buffers.get(buffer);
    if (address) return address + offset;
    throw new RuntimeError("LIMIT/MEMORY", "there was no room for the buffer");
  }
}
