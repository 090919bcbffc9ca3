// Hands out ranges of the shared memory: the lowest that fits, merging those that come back.

import { HEAP_ADDRESS, MAXIMUM_PAGES, PADDING, PAGE_BYTES, type Span } from "./protocol.js";

/**
 * A range takes its padding in front, and whole multiples of the padding. So what follows it is
 * either free or the next one's padding.
 */
function footprint(length: number): number {
  return PADDING + Math.ceil(length / PADDING) * PADDING;
}

export class Heap {
  /** In order of address, and never touching. */
  readonly #holes: Span[] = [
    { address: HEAP_ADDRESS, length: MAXIMUM_PAGES * PAGE_BYTES - PADDING - HEAP_ADDRESS },
  ];

  /** The address of `length` bytes, if there is room. */
  allocate(length: number): number | undefined {
    const size = footprint(length);
    const index = this.#holes.findIndex((hole) => hole.length >= size);
    if (index < 0) return undefined;
    const hole = this.#holes[index];
    const address = hole.address + PADDING;
    hole.address += size;
    hole.length -= size;
    if (hole.length === 0 && index + 1 < this.#holes.length) this.#holes.splice(index, 1);
    return address;
  }

  free({ address, length }: Span): void {
    const holes = this.#holes;
    // The last hole is never taken away, so there is always a next one.
    const index = holes.findIndex((hole) => hole.address >= address);
    holes.splice(index, 0, { address: address - PADDING, length: footprint(length) });
    for (const at of [index, index - 1]) {
      const hole = holes[at];
      if (hole && hole.address + hole.length === holes[at + 1].address)
        hole.length += holes.splice(at + 1, 1)[0].length;
    }
  }
}
