// Binds a command program to a runtime once, and replays it.

import { checkInteger, checkNames, checkOptions, dictionary } from "./arguments.js";
import { checkVersion, mismatch, trusting } from "./errors.js";
import { type Artifact, type Entry, type ScalarType, bytesOf } from "./artifact.js";
import { Buffer, type Device } from "./buffer.js";
import { type Command, type Extent, PRODUCT_VERSION, type Product } from "./product.js";
import type { Arguments, Launched, Prepared, Program } from "./program.js";
import type { Runtime } from "./runtime.js";
import { decodeScalar } from "./scalars.js";
import type { StopOptions } from "./stop.js";

export interface CommandOptions {
  /** The name of the program. The default is the product's first. */
  program?: string;
  /** The data of each parameter, by key. Other keys are ignored. */
  parameters?: Record<string, ArrayBufferView | ArrayBuffer>;
  /** Bindings that are the same in every run. A root that is given here may hold its parameters. */
  buffers?: Record<string, Buffer>;
  /** Loaded programs, whose entries fill the requirements of their names. */
  kernels?: Program[];
}

/** A command program with its kernels, parameters and scratch memory in place. */
export interface Commands<Bindings = Record<string, Buffer>> {
  /** Queues all commands at once. Resolves when they have run, with what each launch gave. */
  run(bindings?: Bindings, options?: StopOptions): Promise<Launched[]>;
  /** Frees what was made for it, after the work that is already queued. */
  destroy(): void;
}

/** Global variables follow a kernel's own arguments, and are among `buffers` under their names. */
function prepare(
  command: Command,
  kernel: Program,
  entry: Entry,
  buffers: Record<string, Buffer>,
): Prepared {
  const slice = ({ buffer, offset, length }: Extent): Buffer =>
    buffers[buffer].slice(offset, length);
  const { counts } = command;
  const values: Arguments = dictionary();
  entry.arguments.forEach(({ name, type }, i) => {
    const value = command.arguments[i];
    if (typeof value === "string") values[name] = decodeScalar(type as ScalarType, BigInt(value));
    else values[name] = value ? slice(value) : buffers[name];
  });
  return kernel.prepare(entry, values, { grid: "buffer" in counts ? slice(counts) : counts });
}

export async function loadCommands(
  runtime: Runtime,
  device: Device,
  products: Product<unknown>[],
  options: CommandOptions,
): Promise<Commands> {
  checkOptions("loadCommands", options, ["program", "parameters", "buffers", "kernels"]);
  const product = products.find((each) => runtime.targets.includes(each?.target)) ?? products[0];
  checkVersion("product", PRODUCT_VERSION, product?.version);
  const programs = product?.programs ?? [];
  const { program: name = programs[0]?.name, kernels = [] } = options;
  if (!Array.isArray(kernels)) throw mismatch("kernels", "an array", kernels);
  const [parameters, buffers] = [dictionary(options.parameters), dictionary(options.buffers)];
  const program = programs.find((each) => each.name === name);
  if (!program) throw mismatch("loadCommands: the program", "in a product", name);

  const owned: { destroy(): void }[] = [];
  const own = <T extends Buffer | Program>(thing: T): T => (owned.push(thing), thing);
  const destroy = (): void => owned.forEach((thing) => thing.destroy());
  const bound = dictionary(buffers);
  const entries: [Program, Entry][] = [];
  /** Every buffer that a launch uses, since none may be destroyed when it is replayed. */
  const roots: { name: string; length: number }[] = [...program.buffers];

  async function loadKernel(requirement: number): Promise<void> {
    const { name: wanted, artifact } = product.requirements[requirement];
    const find = ({ reflection }: Program): Entry | undefined =>
      reflection.entries.find((entry) => entry.name === wanted);
    const kernel =
      kernels.find(find) ??
      (artifact &&
        own(await runtime.load({ ...artifact, code: bytesOf(artifact.code) } as Artifact)));
    if (!kernel) throw mismatch(`${name}: "${wanted}"`, "in the option kernels", kernel);
    const entry = find(kernel)!;
    entries[requirement] = [kernel, entry];
    for (const { name, globalBytes: length } of entry.arguments) {
      if (!length) continue;
      bound[name] ??= own(runtime.createBuffer(length));
      roots.push({ name, length: 0 });
    }
  }

  try {
    for (const { name, role, length } of program.buffers)
      if (role !== "rebindable") bound[name] ??= own(runtime.createBuffer(length));
    for (const { key, buffer, offset, length } of program.parameters) {
      const data = parameters[key];
      if (!data && buffers[buffer]) continue;
      checkInteger(
        `${name}: parameter "${key}": the byte length`,
        data?.byteLength,
        length,
        length,
      );
      bound[buffer].write(data, offset);
    }
    const loads = program.requirements.map(loadKernel);
    // So that nothing is still being made when a failure frees it all.
    await Promise.allSettled(loads);
    await Promise.all(loads);
  } catch (error) {
    destroy();
    throw error;
  }
  const open = program.buffers.filter(({ name }) => !bound[name]);
  let last: Record<string, Buffer> = {};
  let launches: Prepared[] | undefined;

  return {
    destroy,
    run: (bindings = {}, stop = {}) =>
      trusting(async () => {
        checkNames(`${name}: binding`, open, bindings);
        const all = { ...bound, ...bindings };
        for (const root of roots) {
          const subject = `${name}: binding "${root.name}"`;
          const { length } = Buffer.bind(device, subject, all[root.name]);
          checkInteger(`${subject}: the byte length`, length, root.length, 2 ** 31 - 1);
          // The launches are checked and laid out again only when a binding changes.
          if (all[root.name] !== last[root.name]) launches = undefined;
        }
        last = all;
        launches ??= program.commands.map((command) =>
          prepare(command, ...entries[command.requirement], all),
        );
        return Promise.all(launches.map((launch) => launch(stop)));
      }, stop),
  };
}
