// A runtime's buffers, which check every use before it reaches the back end.

import { checkInteger } from "./arguments.js";
import type { Backend, Binding, Storage } from "./backend.js";
import { RuntimeError, disposed, mismatch } from "./errors.js";
import type { GpuBuffer } from "./gpu/types.js";

export interface ArrayType<T> {
  new (bytes: ArrayBuffer): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** What a runtime shares with its programs and buffers. */
export interface Device {
  backend: Backend;
  /** Frees the storage or the code that nothing refers to any more. */
  forgotten: FinalizationRegistry<() => void>;
  disposal?: Promise<void>;
}

export function open({ backend, disposal }: Device): Backend {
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
  readonly #storage: Storage & { isDestroyed?: boolean };
  readonly #binding: Binding;

  constructor(device: Device, storage: Storage, offset = 0, length = storage.length) {
    this.#device = device;
    this.#storage = storage;
    this.#binding = { buffer: storage.buffer, offset, length };
  }

  /** The bytes that `value` names, if it is a buffer that `device` can use. */
  static bind(device: Device, subject: string, value: unknown): Binding {
    if (!(value instanceof Buffer))
      throw mismatch(subject, "a buffer from createBuffer or importBuffer", value);
    if (value.#device !== device)
      throw new RuntimeError("BUFFER/FOREIGN", `${subject} belongs to another runtime`);
    if (value.#storage.isDestroyed)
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

  /** On a GPU, the storage of the whole buffer, which from then on outlives this object. */
  get gpuBuffer(): GpuBuffer | undefined {
    const { buffer } = Buffer.bind(this.#device, "the buffer", this);
    if (!open(this.#device).device) return undefined;
    this.#device.forgotten.unregister(this.#storage);
    return buffer as GpuBuffer;
  }

  #part(method: string, offset: number, length?: number): Buffer {
    const whole = Buffer.bind(this.#device, `${method}: the buffer`, this);
    checkInteger(`${method}: the byte offset`, offset, 0, whole.length);
    length ??= whole.length - offset;
    checkInteger(`${method}: the byte length`, length, 0, whole.length - offset);
    return new Buffer(this.#device, this.#storage, whole.offset + offset, length);
  }

  /** A view of `length` bytes from `offset`. A kernel that is given it can change no others. */
  slice(offset: number, length?: number): Buffer {
    return this.#part("slice", offset, length);
  }

  /** Copies `data` at once, so the caller may reuse it. */
  write(data: ArrayBufferView | ArrayBuffer, offset = 0): void {
    const bytes = copyBytes("write: the data", data);
    open(this.#device).write(this.#part("write", offset, bytes.length).#binding, bytes);
  }

  /** A copy of the contents, after everything that was queued before. */
  read(): Promise<Uint8Array<ArrayBuffer>>;
  read<T>(type: ArrayType<T>): Promise<T>;
  async read(type: ArrayType<unknown> = Uint8Array): Promise<unknown> {
    const size = type?.BYTES_PER_ELEMENT;
    if (!size) throw mismatch("read: the type", "a typed array class such as Float32Array", type);
    if (this.byteLength % size)
      throw mismatch("read: the byte length", `a multiple of ${size}`, this.byteLength);
    return new type(await open(this.#device).read(this.#part("read", 0).#binding));
  }

  /** Frees the storage, and so every slice of it, after the work that is already queued. */
  destroy(): void {
    this.#device.forgotten.unregister(this.#storage);
    if (!this.#storage.isDestroyed) this.#storage.destroy();
    this.#storage.isDestroyed = true;
  }
}

export function createBuffer(device: Device, contents: unknown): Buffer {
  const backend = open(device);
  const bytes =
    typeof contents === "number" ? undefined : copyBytes("createBuffer: the data", contents);
  const length = bytes?.length ?? contents;
  checkInteger("createBuffer: the byte length", length, 0, 2 ** 31 - 1);
  const storage = backend.createBuffer(length);
  if (bytes) backend.write({ buffer: storage.buffer, offset: 0, length }, bytes);
  device.forgotten.register(storage, storage.destroy, storage);
  return new Buffer(device, storage);
}
