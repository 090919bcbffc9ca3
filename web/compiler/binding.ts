// One instance of loomc.wasm, and the layout of what its exports in wasm_entry.c take.

import type { Grid, WorkgroupRange } from "../runtime/backend.js";
import { CompilerError } from "./errors.js";
import { IMAGE_MARK, type Unpacked, freeze } from "./frozen.js";
import type { Choice } from "./options.js";
import { type Reply, decodeJson, decodeText } from "./reply.js";
import { ACTIONS } from "./request.js";
import { locateUnits } from "./units.js";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  allocate(size: number): number;
  release(address: number): void;
  perform(request: number): number;
  load(code: number, length: number, outProgram: number): number;
  invoke(program: number, invocation: number): number;
  unload(program: number): void;
  load_index(image: number, length: number, outIndex: number): number;
  unload_index(index: number): void;
}

/** A scalar's bits, or some bytes of this instance's memory. */
export type Slot = bigint | { address: number; length: number };

export interface Invocation {
  entry: string;
  slots: Slot[];
  resultCount: number;
  grid?: Grid;
  range?: WorkgroupRange;
}

const DELIVERY = { diagnostic: 0, output: 1, statusMessage: 2 };
const RESOURCE_EXHAUSTED = 8;
const SOURCE_FORMATS = { auto: 0, loom: 1, wgsl: 3 };
const DETAILED_REPORT = 2;
/** An address that is not null, for no bytes. */
const NOTHING = 8;
const MOST_INDEXES = 8;
const NO_BUILD = { arguments: [], includesExports: false, wantsRequests: false };

const encoder = new TextEncoder();

function outOfMemory(): CompilerError {
  return new CompilerError("LIMIT/MEMORY", "the compiler has run out of memory");
}

function halves(value: bigint | number): number[] {
  return [Number(BigInt(value) & 0xffffffffn), Number(BigInt(value) >> 32n)];
}

export class Binding {
  readonly #exports: Exports;
  readonly #temporaries: number[] = [];
  #reply: Reply = { diagnostics: [], outputs: [] };
  #statusMessage = "";
  /** The link indexes in this instance, from the least recently used. */
  readonly #indexes = new Map<string, { address: number; bytes: number }>();

  constructor(module: WebAssembly.Module) {
    const host = { deliver: this.#deliver.bind(this), milliseconds: () => performance.now() };
    this.#exports = new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
    this.#exports._initialize();
  }

  get memoryBytes(): number {
    return this.#exports.memory.buffer.byteLength;
  }

  /** The size of the images that its link indexes were loaded from. */
  get indexBytes(): number {
    return [...this.#indexes.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** Zeros. */
  allocate(length: number): number {
    const address = this.#exports.allocate(length) >>> 0;
    if (!address) throw outOfMemory();
    return address;
  }

  release(address: number): void {
    this.#exports.release(address);
  }

  /** A view that lasts until the next call. */
  bytes(address: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#exports.memory.buffer, address, length);
  }

  perform(request: Unpacked): Reply {
    this.#begin();
    const { source, build = NO_BUILD } = request;
    if (request.action === "index" && source[0] === IMAGE_MARK)
      return this.#checkImage(source as Uint8Array, request.filename);
    const views = (strings: string[]): number =>
      this.#struct(strings.flatMap((string) => this.#view(string)));
    const address = this.#struct([
      ACTIONS.indexOf(request.action),
      request.flags,
      request.subgroupSize,
      SOURCE_FORMATS[request.language],
      ...this.#view(request.source),
      ...this.#view(request.filename),
      views(request.entries),
      request.entries.length,
      ...this.#choices(request),
      ...this.#view(request.profileName),
      request.deviceIndex,
      request.report ? DETAILED_REPORT : 0,
      views(request.dumps),
      request.dumps.length,
      ...request.pipeline.words,
      ...this.#view(request.pipeline.passes),
      views(request.emitOptions.flat()),
      request.emitOptions.length,
      views(request.bindings.flat()),
      request.bindings.length,
      ...this.#view(request.configJson),
      +!!request.requiresConfig,
      this.#indexOf(request.index),
      request.linkMode,
      request.linkFlags,
      this.#struct(request.rootProviders),
      request.rootProviders.length,
      views(build.arguments.flat()),
      build.arguments.length,
      +build.includesExports,
      +build.wantsRequests,
    ]);
    const reply = this.#finish(this.#exports.perform(address));
    if (request.language === "wgsl" && typeof request.source === "string")
      reply.diagnostics = locateUnits(reply.diagnostics, request.source);
    return reply;
  }

  /** The program is 0 if the code is not a `vm:core` artifact. */
  load(code: Uint8Array): Reply & { program: number } {
    this.#begin();
    const out = this.#struct([0]);
    const reply = this.#finish(this.#exports.load(...this.#view(code), out));
    return { ...reply, program: new Uint32Array(this.#exports.memory.buffer, out, 1)[0] };
  }

  invoke(program: number, invocation: Invocation): Reply & { results: bigint[] } {
    const {
      entry,
      slots,
      resultCount,
      grid = [1, 1, 1],
      range = { first: 0, count: 1 },
    } = invocation;
    const slotWords = (slot: Slot): number[] =>
      typeof slot === "bigint" ? [...halves(slot), 0, 0] : [slot.length, 0, slot.address, 0];
    this.#begin();
    const [out] = this.#view(new Uint8Array(8 * resultCount));
    const address = this.#struct([
      ...this.#view(entry),
      this.#struct(slots.flatMap(slotWords)),
      slots.length,
      out,
      resultCount,
      ...grid,
      0,
      ...halves(range.first),
      ...halves(range.count),
    ]);
    const reply = this.#finish(this.#exports.invoke(program, address));
    return {
      ...reply,
      results: [...new BigUint64Array(this.#exports.memory.buffer, out, resultCount)],
    };
  }

  unload(program: number): void {
    this.#exports.unload(program);
  }

  /** Frees what `#view` and `#struct` made for the previous call, however that ended. */
  #begin(): void {
    this.#temporaries.splice(0).forEach((address) => this.release(address));
    this.#reply = { diagnostics: [], outputs: [] };
    this.#statusMessage = "";
  }

  #view(data?: string | Uint8Array): [address: number, length: number] {
    if (data === undefined) return [0, 0];
    if (data.length === 0) return [NOTHING, 0];
    const bytes = typeof data === "string" ? encoder.encode(data) : data;
    const address = this.allocate(bytes.length);
    this.#temporaries.push(address);
    this.bytes(address, bytes.length).set(bytes);
    return [address, bytes.length];
  }

  /** 0 if an image is damaged. */
  #loadIndex(images: Uint8Array[]): number {
    const out = this.#struct([0]);
    const image = images.length > 1 ? freeze(...images) : images[0];
    this.#finish(this.#exports.load_index(...this.#view(image), out));
    return new Uint32Array(this.#exports.memory.buffer, out, 1)[0];
  }

  /** Indexing what is an image already gives it back, if it loads. */
  #checkImage(image: Uint8Array, file: string): Reply {
    const index = this.#loadIndex([image]);
    this.#exports.unload_index(index);
    const diagnostics = this.#reply.diagnostics.map((each) => ({
      ...each,
      file,
      rendered: `${file}: ${each.rendered}`,
    }));
    return { diagnostics, outputs: index ? [new Uint8Array(image)] : [] };
  }

  #indexOf({ id, images }: Unpacked["index"]): number {
    if (!id) return 0;
    const index = this.#indexes.get(id) ?? {
      address: this.#loadIndex(images),
      bytes: images.reduce((sum, { length }) => sum + length, 0),
    };
    this.#indexes.delete(id);
    this.#indexes.set(id, index);
    if (this.#indexes.size > MOST_INDEXES) {
      const [[oldest, { address }]] = this.#indexes;
      this.#indexes.delete(oldest);
      this.#exports.unload_index(address);
    }
    return index.address;
  }

  /** Rows with the same target and profile share a choice, and so an artifact. */
  #choices(request: Unpacked): number[] {
    const { target, profile, profileFilename, specializations, targetBindings } = request;
    const choices: Choice[] = [{ target, profile, profileFilename }];
    const rows = [...specializations, ...targetBindings].flatMap((row) => {
      const choice = { ...row, ...(row.profile === undefined && { profile, profileFilename }) };
      const known = choices.findIndex(
        (other) => other.target === choice.target && other.profile === choice.profile,
      );
      return [...this.#view(row.symbol), known < 0 ? choices.push(choice) - 1 : known];
    });
    const words = choices.flatMap((choice) => [
      ...this.#view(choice.target),
      ...this.#view(choice.profileFilename),
      ...this.#view(
        choice.target === undefined && request.action === "compile" ? undefined : choice.profile,
      ),
      0,
    ]);
    const counts = [specializations.length, targetBindings.length];
    return [this.#struct(words), choices.length, this.#struct(rows), ...counts];
  }

  #struct(words: number[]): number {
    return this.#view(new Uint8Array(new Uint32Array(words).buffer))[0];
  }

  #deliver(kind: number, address: number, length: number): void {
    const bytes = this.bytes(address >>> 0, length >>> 0);
    if (kind === DELIVERY.output) this.#reply.outputs.push(bytes.slice());
    else if (kind === DELIVERY.statusMessage) this.#statusMessage = decodeText(bytes);
    else this.#reply.diagnostics.push(decodeJson(bytes));
  }

  #finish(status: number): Reply {
    if (status === RESOURCE_EXHAUSTED) throw outOfMemory();
    if (status) throw new CompilerError("COMPILER/OPTION", this.#statusMessage);
    return this.#reply;
  }
}
