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
    if (hole.length === 0) this.#holes.splice(index, 1);
    return address;
  }

  free({ address, length }: Span): void {
    const holes = this.#holes;
    const freed = { address: address - PADDING, length: footprint(length) };
    let index = 0;
    for (let end = holes.length; index < end;) {
      const middle = (index + end) >> 1;
      if (holes[middle].address < address) index = middle + 1;
      else end = middle;
    }
    holes.splice(index, 0, freed);
    this.#mergeWithNext(index);
    if (index > 0) this.#mergeWithNext(index - 1);
  }

  #mergeWithNext(index: number): void {
    const hole = this.#holes[index];
    if (hole.address + hole.length === this.#holes[index + 1]?.address)
      hole.length += this.#holes.splice(index + 1, 1)[0].length;
  }
}
