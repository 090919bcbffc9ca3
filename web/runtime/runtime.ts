// Runtime, Program and Buffer: the checked, public face of any back end.

import {
  RuntimeError,
  checkInteger,
  checkNames,
  checkOptions,
  checkedLanes,
  describe,
  disposed,
  listNames,
  mismatch,
} from "./arguments.js";
import type {
  Artifact,
  Assertion,
  CompiledEntry,
  Entry,
  Parameter,
  Reflection,
  ScalarType,
} from "./artifact.js";
import { REFLECTION_VERSION } from "./artifact.js";
import type {
  Backend,
  Binding,
  Dispatch,
  Executable,
  Grid,
  Outcome,
  WorkgroupRange,
} from "./backend.js";
import { type CommandOptions, type Commands, loadCommands } from "./commands.js";
import type { GpuBuffer, GpuDevice } from "./gpu/types.js";
import type { Product } from "./product.js";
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

export interface ArrayType<T> {
  new (bytes: ArrayBuffer): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** What a runtime shares with its programs and buffers. */
interface Device {
  backend: Backend;
  /** Those that are not destroyed. */
  buffers: Set<number>;
  disposal?: Promise<void>;
}

function open({ backend, disposal }: Device): Backend {
  if (disposal) throw disposed();
  return backend;
}

function copyBytes(subject: string, data: unknown): Uint8Array<ArrayBuffer> {
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  if (data instanceof ArrayBuffer) return new Uint8Array(data.slice(0));
  throw mismatch(subject, "a typed array or an ArrayBuffer", data);
}

/** Bytes on the device: a whole buffer, or a slice that shares its storage. */
export class Buffer {
  readonly #device: Device;
  readonly #binding: Binding;

  constructor(device: Device, binding: Binding) {
    this.#device = device;
    this.#binding = binding;
  }

  /** The bytes that `value` names, if it is a buffer that `device` can use. */
  static bind(device: Device, subject: string, value: unknown): Binding {
    if (!(value instanceof Buffer))
      throw mismatch(subject, "a buffer from createBuffer or importBuffer", value);
    if (value.#device !== device)
      throw new RuntimeError("BUFFER/FOREIGN", `${subject} belongs to another runtime`);
    if (!device.buffers.has(value.#binding.buffer))
      throw new RuntimeError("BUFFER/DESTROYED", `${subject} is destroyed`);
    return value.#binding;
  }

  get byteLength(): number {
    return this.#binding.length;
  }

  /** Where a slice starts in its whole buffer. */
  get byteOffset(): number {
    return this.#binding.offset;
  }

  /** On a GPU, the storage of the whole buffer. */
  get gpuBuffer(): GpuBuffer | undefined {
    const { buffer } = Buffer.bind(this.#device, "the buffer", this);
    return open(this.#device).sharing?.find(buffer);
  }

  #part(method: string, offset: number, length?: number): Binding {
    const whole = Buffer.bind(this.#device, `${method}: the buffer`, this);
    checkInteger(`${method}: the byte offset`, offset, 0, whole.length);
    length ??= whole.length - offset;
    checkInteger(`${method}: the byte length`, length, 0, whole.length - offset);
    return { buffer: whole.buffer, offset: whole.offset + offset, length };
  }

  /** A view of `length` bytes from `offset`. A kernel that is given it can change no others. */
  slice(offset: number, length?: number): Buffer {
    return new Buffer(this.#device, this.#part("slice", offset, length));
  }

  /** Copies `data` at once, so the caller may reuse it. */
  write(data: ArrayBufferView | ArrayBuffer, offset = 0): void {
    const bytes = copyBytes("write: the data", data);
    open(this.#device).write(this.#part("write", offset, bytes.length), bytes);
  }

  /** A copy of the contents, after everything that was queued before. */
  read(): Promise<Uint8Array<ArrayBuffer>>;
  read<T>(type: ArrayType<T>): Promise<T>;
  async read(type: ArrayType<unknown> = Uint8Array): Promise<unknown> {
    const size = type?.BYTES_PER_ELEMENT;
    if (!size) throw mismatch("read: the type", "a typed array class such as Float32Array", type);
    if (this.byteLength % size)
      throw mismatch("read: the byte length", `a multiple of ${size}`, this.byteLength);
    return new type(await open(this.#device).read(this.#part("read", 0)));
  }

  /** Frees the storage, and so every slice of it, after the work that is already queued. */
  destroy(): void {
    const { buffers, disposal, backend } = this.#device;
    const { buffer } = this.#binding;
    if (buffers.delete(buffer) && !disposal) backend.destroyBuffer(buffer);
  }
}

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
  readonly #runtime: Runtime;
  readonly #globals: Record<string, Buffer> = {};
  #executable?: Executable;

  constructor(
    runtime: Runtime,
    device: Device,
    executable: Executable,
    readonly reflection: Reflection,
  ) {
    this.#runtime = runtime;
    this.#device = device;
    this.#executable = executable;
  }

  /** Queues a kernel. Resolves when it has run, with its workgroup counts. */
  async launch(
    name: string,
    values: Arguments = {},
    options: LaunchOptions = {},
  ): Promise<Launched> {
    const { grid, reports } = await this.prepare(
      this.#entry(name, "kernel"),
      values,
      options,
    )(options);
    return Object.assign({ grid }, reports && { reports });
  }

  /** Queues a plain function. Resolves with its results, in order. */
  async call(
    name: string,
    values: Arguments = {},
    options: StopOptions = {},
  ): Promise<Result[] & { reports?: SanitizerReport[] }> {
    const entry = this.#entry(name, "function");
    const { results, reports } = await this.prepare(entry, values, { ...options, grid: [1, 1, 1] })(
      options,
    );
    let next = 0;
    const decoded = entry.results.map(({ type, lanes }) => {
      const lane = (): Scalar => decodeScalar(type as ScalarType, results[next++]);
      return lanes === undefined ? lane() : Array.from({ length: lanes }, lane);
    });
    return Object.assign(decoded, reports && { reports });
  }

  /** Frees the code, after the work that is already queued. */
  destroy(): void {
    if (!this.#device.disposal) this.#executable?.destroy();
    this.#executable = undefined;
    for (const buffer of Object.values(this.#globals)) buffer.destroy();
  }

  /** @internal The caller sees to it that the buffers outlive the last run. */
  prepare(entry: Entry, values: Arguments, options: LaunchOptions): Prepared {
    const { name, workload = [] } = entry;
    const { grid, range } = options;
    this.#open();
    checkOptions(name, options, OPTIONS);
    for (const { name, globalBytes } of entry.arguments)
      if (globalBytes && !values[name])
        values = {
          ...values,
          [name]: (this.#globals[name] ??= this.#runtime.createBuffer(globalBytes)),
        };
    const parameters = this.#check(`${name}: argument`, entry.arguments, values);
    const dispatch: Dispatch = {
      entry,
      parameters,
      workload: [],
      range: range && { first: range.first, count: range.count },
    };
    for (const [key, value] of Object.entries(dispatch.range ?? {}))
      checkInteger(`${name}: range.${key}`, value, 0, 2 ** 53 - 1);
    if (grid instanceof Buffer) {
      if (range || grid.byteOffset % 4)
        throw mismatch(`${name}: grid`, "aligned, and without a range", grid);
      dispatch.indirect = Buffer.bind(this.#device, `${name}: grid`, grid.slice(0, 12));
      dispatch.grid = [1, 1, 1];
    } else if (grid) {
      checkedLanes(`${name}: option`, { name: "grid", type: "index", lanes: 3 }, grid);
      dispatch.grid = [...grid];
    } else {
      const sizes: Arguments = {};
      for (const { name } of workload) if (Object.hasOwn(values, name)) sizes[name] = values[name];
      Object.assign(sizes, options.workload);
      dispatch.workload = this.#check(`${name}: workload size`, workload, sizes) as bigint[];
      // A launch function has no memory, so a workload with buffers has a function of its own.
      if (workload.some(({ type }) => type === "buffer"))
        return async (stop) => {
          const grid = (await this.call(`${name}.counts`, sizes, {
            ...stop,
            range: undefined,
          } as StopOptions)) as Grid;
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
      : `no entry is named ${describe(name)} (the program has ${listNames(entries)})`;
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
    const outcome = await stoppable(stop, late, (signal) => this.#open().run(dispatch, signal));
    if (outcome.status !== "done") throw failureOf(entry, values, outcome);
    if (stored) {
      // A device runs nothing for counts above its limit, and does not say so.
      const most = backend.sharing?.device.limits.maxComputeWorkgroupsPerDimension ?? 2 ** 31 - 1;
      outcome.grid = [...new Uint32Array(await stored)] as Grid;
      checkInteger(`${entry.name}: a stored count`, Math.max(...outcome.grid), 0, most);
    }
    return outcome;
  }
}

function checkArtifact(artifact: Artifact | undefined): void {
  const { version = REFLECTION_VERSION, entries } = artifact?.reflection ?? {};
  if (version !== REFLECTION_VERSION)
    throw new RuntimeError(
      "ARTIFACT/VERSION",
      `the artifact has version ${version}, but this runtime reads ${REFLECTION_VERSION}: compile it again`,
    );
  if (!ArrayBuffer.isView(artifact?.code) || !Array.isArray(entries))
    throw new RuntimeError(
      "ARTIFACT/INVALID",
      `load takes an artifact or several, not ${describe(artifact)}`,
    );
}

function narrow({ reflection, ...rest }: Artifact, name: string): Artifact {
  const entries = reflection.entries.filter((entry) =>
    [name, `${name}.counts`].includes(entry.name),
  );
  return { ...rest, reflection: { ...reflection, entries } };
}

/** A device with its buffers and programs. Work runs in the order in which it was asked for. */
export class Runtime {
  readonly #device: Device;
  #bufferCount = 0;
  /** Why it runs on this kind of device. */
  readonly reason: string = "the caller chose it";

  constructor(backend: Backend) {
    this.#device = { backend, buffers: new Set() };
  }

  /** The targets whose artifacts it runs. */
  get targets(): readonly string[] {
    return this.#device.backend.targets;
  }

  get kind(): "cpu" | "gpu" {
    return this.device ? "gpu" : "cpu";
  }

  get device(): GpuDevice | undefined {
    return this.#device.backend.sharing?.device;
  }

  /** Of several artifacts of one program, loads the first that the device can run. */
  load(artifacts: Artifact | readonly Artifact[]): Promise<Program>;
  /** Loads an import of the bundler plugin, and gives a function that launches or calls it. */
  load<Run>(entry: CompiledEntry<Run>): Promise<Run & { program: Program }>;
  async load(code: Artifact | readonly Artifact[] | CompiledEntry): Promise<unknown> {
    const { name, artifacts } = (code ?? {}) as CompiledEntry;
    if (!artifacts) return this.#loadFirst([code as Artifact].flat());
    // The file's other entries then cost no pipelines, and ask nothing of the device.
    const program = await this.#loadFirst(artifacts.map((artifact) => narrow(artifact, name)));
    const method = program.reflection.entries[0]?.kind === "kernel" ? "launch" : "call";
    const run = (values?: Arguments, options?: LaunchOptions): unknown =>
      program[method](name, values, options);
    return Object.assign(run, { program });
  }

  /** Of products of one program for several targets, takes the first that the device can run. */
  loadCommands<Bindings = Record<string, Buffer>>(
    product: Product<Bindings> | readonly Product<Bindings>[],
    options: CommandOptions = {},
  ): Promise<Commands<Bindings>> {
    const check = (subject: string, value: unknown): Binding =>
      Buffer.bind(this.#device, subject, value);
    return loadCommands(this, check, [product].flat(), options) as Promise<Commands<Bindings>>;
  }

  async #loadFirst(all: Artifact[]): Promise<Program> {
    all.forEach(checkArtifact);
    const given = all.map(({ reflection }) => reflection.target).join(", ") || "no target";
    const runs = `this runtime runs ${this.targets.join(", ")} (${this.reason})`;
    let failure = new RuntimeError("ARTIFACT/TARGET", `the artifact is for ${given}, but ${runs}`);
    for (const artifact of all) {
      if (!this.targets.includes(artifact.reflection.target)) continue;
      try {
        const executable = await open(this.#device).load(artifact);
        return new Program(this, this.#device, executable, artifact.reflection);
      } catch (error) {
        if (!(error instanceof RuntimeError && error.code.startsWith("DEVICE/"))) throw error;
        failure = error;
      }
    }
    throw failure;
  }

  /** How many threads run kernels: 0 on a GPU, and 1 in a page that is not cross-origin isolated. */
  get threads(): number {
    return this.#device.backend.threads ?? 0;
  }

  /** A buffer with a copy of some data, or of so many zero bytes. */
  createBuffer(contents: ArrayBufferView | ArrayBuffer | number): Buffer {
    const backend = open(this.#device);
    const bytes =
      typeof contents === "number" ? undefined : copyBytes("createBuffer: the data", contents);
    const length = bytes?.length ?? contents;
    checkInteger("createBuffer: the byte length", length, 0, 2 ** 31 - 1);
    const binding = { buffer: ++this.#bufferCount, offset: 0, length };
    backend.createBuffer(binding.buffer, length);
    if (bytes) backend.write(binding, bytes);
    this.#device.buffers.add(binding.buffer);
    return new Buffer(this.#device, binding);
  }

  /** A buffer over one of the app's on the same GPUDevice, which the runtime never destroys. */
  importBuffer(gpuBuffer: GpuBuffer): Buffer {
    const backend = open(this.#device);
    if (!backend.sharing)
      throw new RuntimeError("BUFFER/FOREIGN", `importBuffer needs a GPU (${this.reason})`);
    const buffer = ++this.#bufferCount;
    const length = backend.sharing.adopt(buffer, gpuBuffer);
    this.#device.buffers.add(buffer);
    return new Buffer(this.#device, { buffer, offset: 0, length });
  }

  /** On a GPU, submits what is queued now, so that it precedes the app's own next submission. */
  flush(): void {
    open(this.#device).sharing?.flush();
  }

  /** Stops any running kernel, rejects pending work and frees everything. */
  dispose(): Promise<void> {
    return (this.#device.disposal ??= this.#device.backend.dispose());
  }
}
