// Recent results, by the whole content of their requests, up to a number of bytes.

import type { Reply } from "./reply.js";

/** Gives each byte a character of its own. */
const latin1 = new TextDecoder("latin1");

/** About what an entry costs beyond its key and contents. */
const ENTRY_BYTES = 512;

/**
 * A string that two pieces of plain data share only if they are equal: their shape, then their
 * texts. Escaping the texts would take time, and could pass the engine's longest string.
 */
export function contentKey(data: unknown): string {
  let texts = "";
  const shape = JSON.stringify(data, (_, value: unknown) => {
    const isText = typeof value === "string";
    if (!isText && !(value instanceof Uint8Array)) return value;
    texts += isText ? value : latin1.decode(value);
    return `${isText ? "text" : "bytes"} ${value.length}`;
  });
  return shape + texts;
}

export class Cache<Value> {
  /** From the least recently used. */
  readonly #entries = new Map<string, [value: Value, bytes: number]>();
  #bytes = 0;

  constructor(readonly capacity: number) {}

  find(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (this.#entries.delete(key)) this.#entries.set(key, entry!);
    return entry?.[0];
  }

  /** `value` is made of `reply`, and takes about as much room. */
  add(key: string, value: Value, { diagnostics, outputs }: Reply): void {
    const textBytes = 2 * (key.length + JSON.stringify(diagnostics).length);
    const bytes = outputs.reduce((sum, { length }) => sum + length, ENTRY_BYTES + textBytes);
    if (bytes > this.capacity || this.#entries.has(key)) return;
    this.#entries.set(key, [value, bytes]);
    this.#bytes += bytes;
    for (const [oldKey, [, oldBytes]] of this.#entries) {
      if (this.#bytes <= this.capacity) break;
      this.#entries.delete(oldKey);
      this.#bytes -= oldBytes;
    }
  }

  clear(): void {
    this.#entries.clear();
    this.#bytes = 0;
  }
}
