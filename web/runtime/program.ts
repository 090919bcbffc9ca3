// A loaded artifact: checks the values of each run, queues it, and explains how it failed.

import { checkInteger, checkNames, checkOptions, checkedLanes, dictionary } from "./arguments.js";
import type { Assertion, Entry, Parameter, Reflection, ScalarType } from "./artifact.js";
import type { Dispatch, Executable, Grid, Outcome, WorkgroupRange } from "./backend.js";
import { Buffer, type Device, createBuffer, open } from "./buffer.js";
import { RuntimeError, describe, mismatch, trusting } from "./errors.js";
import type { SanitizerReport } from "./reports.js";
import { type Scalar, decodeScalar } from "./scalars.js";
import { type StopOptions, checkStopOptions, stoppable } from "./stop.js";

export type Argument = Scalar | ArrayLike<Scalar> | Buffer;
export type Arguments = Record<string, Argument>;
export type Result = Scalar | Scalar[];

const OPTIONS = ["workload", "grid", "range", "signal", "timeout"];

/** `timeout` counts from the call, and so includes the work that was queued before. */
export interface LaunchOptions extends StopOptions {
  /** The sizes that give the grid. Each defaults to the argument of the same name. */
  workload?: Arguments;
  /** The workgroup counts themselves, or a buffer that holds three of 32 bits when the launch runs. */
  grid?: Grid | Buffer;
  /** Runs only these workgroups. */
  range?: WorkgroupRange;
}

export interface Launched {
  grid: Grid;
  /** What sanitizers have found, if the kernel was compiled with any. */
  reports?: SanitizerReport[];
}

/** An assertion, where a report could have been. */
type Fault = Assertion & { code?: undefined };

/** @internal A run whose values are checked, which can be queued many times. */
export type Prepared = (stop: StopOptions) => Promise<Extract<Outcome, { status: "done" }>>;

function failureOf(
  entry: Entry,
  values: Arguments,
  outcome: Exclude<Outcome, { status: "done" }>,
): RuntimeError {
  const { status, index, reports } = outcome;
  if (status === "assertion") {
    const { code, location, message } = reports?.[0] ?? (entry.assertions[index] as Fault);
    const text = `${location}: ${code ? "" : `assertion failed in ${entry.name}: `}${message}`;
    return Object.assign(new RuntimeError(code ?? "KERNEL/ASSERTION", text), { reports });
  }
  const given = entry.arguments
    .filter(({ type, lanes }) => type !== "buffer" && !lanes)
    .map(({ name }) => `${name} = ${values[name] as Scalar}`);
  const text = `${entry.name} requires ${entry.where[index]}, but ${given.join(", ")}`;
  return new RuntimeError("ARGUMENT/PREDICATE", text);
}

/** A loaded artifact, whose entries run by name. */
export class Program {
  readonly #device: Device;
  readonly #globals: Record<string, Buffer> = {};
  #executable?: Executable;

  constructor(
    device: Device,
    executable: Executable,
    readonly reflection: Reflection,
  ) {
    this.#device = device;
    this.#executable = executable;
    device.forgotten.register(this, () => executable.destroy(), this);
  }

  /** Queues a kernel. Resolves when it has run, with its workgroup counts. */
  launch(name: string, values: Arguments = {}, options: LaunchOptions = {}): Promise<Launched> {
    return trusting(async () => {
      const run = this.prepare(this.#entry(name, "kernel"), values, options);
      const { grid, reports } = await run(options);
      return reports ? { grid, reports } : { grid };
    }, options);
  }

  /** Queues a plain function. Resolves with its results, in order. */
  call(
    name: string,
    values: Arguments = {},
    options: StopOptions = {},
  ): Promise<Result[] & { reports?: SanitizerReport[] }> {
    return trusting(async () => {
      const entry = this.#entry(name, "function");
      const alone: LaunchOptions = { ...options, grid: [1, 1, 1] };
      const { results, reports } = await this.prepare(entry, values, alone)(alone);
      let next = 0;
      const decoded = entry.results.map(({ type, lanes }) => {
        const lane = (): Scalar => decodeScalar(type as ScalarType, results[next++]);
        return lanes === undefined ? lane() : Array.from({ length: lanes }, lane);
      });
      return Object.assign(decoded, reports && { reports });
    }, options);
  }

  /** Frees the code, after the work that is already queued. */
  destroy(): void {
    if (this.#device.forgotten.unregister(this)) this.#executable!.destroy();
    this.#executable = undefined;
    for (const buffer of Object.values(this.#globals)) buffer.destroy();
  }

  /** @internal The caller sees to it that the buffers outlive the last run. */
  prepare(entry: Entry, values: Arguments, options: LaunchOptions): Prepared {
    const { name, workload = [] } = entry;
    this.#open();
    checkOptions(name, options, OPTIONS);
    const { grid, range } = options;
    for (const { name, globalBytes } of entry.arguments)
      if (globalBytes && !values[name])
        values = {
          ...values,
          [name]: (this.#globals[name] ??= createBuffer(this.#device, globalBytes)),
        };
    const parameters = this.#check(`${name}: argument`, entry.arguments, values);
    const dispatch: Dispatch = { entry, parameters, workload: [] };
    if (range) {
      const { first, count } = range;
      checkInteger(`${name}: range.first`, first, 0, 2 ** 53 - 1);
      checkInteger(`${name}: range.count`, count, 0, 2 ** 53 - 1);
      dispatch.range = { first, count };
    }
    if (grid instanceof Buffer) {
      if (range || grid.byteOffset % 4)
        throw mismatch(`${name}: grid`, "aligned, and without a range", grid);
      dispatch.indirect = Buffer.bind(this.#device, `${name}: grid`, grid.slice(0, 12));
      dispatch.grid = [1, 1, 1];
    } else if (grid) {
      checkedLanes(`${name}: option`, { name: "grid", type: "index", lanes: 3 }, grid);
      dispatch.grid = [...grid];
    } else {
      const sizes: Arguments = dictionary();
      for (const { name } of workload) if (Object.hasOwn(values, name)) sizes[name] = values[name];
      Object.assign(sizes, options.workload);
      dispatch.workload = this.#check(`${name}: workload size`, workload, sizes) as bigint[];
      // A launch function has no memory, so a workload with buffers has a function of its own.
      if (workload.some(({ type }) => type === "buffer"))
        return async (stop) => {
          const { signal, timeout } = stop;
          const grid = (await this.call(`${name}.counts`, sizes, { signal, timeout })) as Grid;
          return this.prepare(entry, values, { grid, range })(stop);
        };
    }
    return (stop) => this.#run(dispatch, values, stop);
  }

  #open(): Executable {
    open(this.#device);
    if (this.#executable) return this.#executable;
    throw new RuntimeError("PROGRAM/DESTROYED", "the program is destroyed");
  }

  #entry(name: string, kind: Entry["kind"]): Entry {
    const { entries } = this.reflection;
    const entry = entries.find((candidate) => candidate.name === name);
    if (entry?.kind === kind) return entry;
    const message = entry
      ? `"${name}" is a ${entry.kind}: use ${kind === "kernel" ? "call" : "launch"}()`
      : `no entry is named ${describe(name)} (the program has ${entries.map(({ name }) => name).join(", ") || "none"})`;
    throw new RuntimeError("PROGRAM/ENTRY", message);
  }

  #check(noun: string, parameters: Parameter[], values: Arguments): Dispatch["parameters"] {
    checkNames(noun, parameters, values);
    const checked: Dispatch["parameters"] = [];
    for (const parameter of parameters) {
      const value = values[parameter.name];
      if (parameter.type !== "buffer") checked.push(...checkedLanes(noun, parameter, value));
      else checked.push(Buffer.bind(this.#device, `${noun} "${parameter.name}"`, value));
    }
    return checked;
  }

  async #run(dispatch: Dispatch, values: Arguments, stop: StopOptions): ReturnType<Prepared> {
    const { entry, indirect } = dispatch;
    const backend = open(this.#device);
    checkStopOptions(stop, mismatch);
    const late = (): Error =>
      new RuntimeError("LIMIT/TIME", `${entry.name} took over ${stop.timeout} ms`);
    const stored = indirect && backend.read(indirect);
    // Whatever keeps this from being read also fails the run.
    stored?.catch(() => {});
    const outcome = await stoppable(stop, late, (onStop) => this.#open().run(dispatch, onStop));
    if (outcome.status !== "done") throw failureOf(entry, values, outcome);
    if (stored) {
      // A device runs nothing for counts above its limit, and does not say so.
      const most = backend.device?.limits.maxComputeWorkgroupsPerDimension ?? 2 ** 31 - 1;
      outcome.grid = [...new Uint32Array(await stored)] as Grid;
      checkInteger(`${entry.name}: a stored count`, Math.max(...outcome.grid), 0, most);
    }
    return outcome;
  }
}
