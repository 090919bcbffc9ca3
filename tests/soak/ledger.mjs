// Keeps account of a soak: what is pending, how much has happened, and what went wrong.

export class Ledger {
  /** By kind of event, and by code of error. */
  counts = {};
  faults = [];
  #pending = new Set();

  count(name) {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }

  fault(message) {
    this.faults.push(message);
  }

  /** Whatever is pending now is lost. */
  close() {
    for (const { label } of this.#pending) this.fault(`${label} never settled`);
    return { counts: this.counts, faults: this.faults };
  }

  /** Never rejects. An error is a fault unless `excuses` then holds its code, or else its name. */
  async watch(label, work, excuses = () => []) {
    const entry = { label };
    this.#pending.add(entry);
    try {
      await work();
    } catch (error) {
      const cause =
        typeof error?.code === "string" ? error.code : (error?.name ?? "a falsy reason");
      if (excuses().includes(cause)) this.count(cause);
      else this.fault(`${label}: ${cause}: ${error?.stack}`);
    }
    this.#pending.delete(entry);
  }
}

function spell(value) {
  return JSON.stringify(value, (_, item) => (ArrayBuffer.isView(item) ? item.join() : item));
}

/** Compares plain data, down to the bytes of its arrays. */
export function expectSame(actual, expected) {
  const [a, b] = [actual, expected].map(spell);
  if (a === b) return;
  const at = Math.max([...a].findIndex((character, i) => character !== b[i]) - 40, 0);
  throw new Error(`wrong result: ${a.slice(at, at + 160)} instead of ${b.slice(at, at + 160)}`);
}
