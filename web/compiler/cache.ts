// Recent replies, by the whole content of their requests, up to a number of bytes.

import type { Reply } from "./binding.js";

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

interface Entry {
  outputs: Reply["outputs"];
  /** As JSON, which no caller can change. */
  diagnostics: string;
  bytes: number;
}

export class Cache {
  /** From the least recently used. */
  readonly #entries = new Map<string, Entry>();
  #bytes = 0;

  constructor(readonly capacity: number) {}

  /** A copy, which is the caller's own. */
  find(key: string): Reply | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    const diagnostics = JSON.parse(entry.diagnostics) as Reply["diagnostics"];
    return { diagnostics, outputs: entry.outputs.map((output) => output.slice()) };
  }

  /** Keeps a copy. */
  add(key: string, reply: Reply): void {
    const diagnostics = JSON.stringify(reply.diagnostics);
    const textBytes = 2 * (key.length + diagnostics.length);
    const bytes = reply.outputs.reduce((sum, { length }) => sum + length, ENTRY_BYTES + textBytes);
    if (bytes > this.capacity || this.#entries.has(key)) return;
    const outputs = reply.outputs.map((output) => output.slice());
    this.#entries.set(key, { outputs, diagnostics, bytes });
    this.#bytes += bytes;
    for (const [oldKey, old] of this.#entries) {
      if (this.#bytes <= this.capacity) break;
      this.#entries.delete(oldKey);
      this.#bytes -= old.bytes;
    }
  }

  clear(): void {
    this.#entries.clear();
    this.#bytes = 0;
  }
}
