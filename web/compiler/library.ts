// Libraries: sources that are parsed and verified once, and frozen into an image for all workers.

import type { Reply } from "./binding.js";
import { contentKey } from "./cache.js";
import { freeze } from "./frozen.js";
import type { Request } from "./request.js";
import type { Diagnostic } from "./types.js";

let libraryCount = 0;

/** A frozen link index. Any compiler takes it, and a job pays only for the symbols that it uses. */
export class Library {
  /** @internal Stands for the image in requests and in the keys of the cache. */
  readonly id = `library ${libraryCount++}`;
  /** @internal */
  readonly image: Uint8Array;

  /** @internal For `createLibrary`. */
  constructor(images: Uint8Array[]) {
    this.image = freeze(...images);
  }

  /** The versioned image, which can be given wherever the source of a library can. */
  save(): Uint8Array {
    return new Uint8Array(this.image);
  }

  /** @internal */
  toJSON(): string {
    return this.id;
  }
}

/** Without `library` if a diagnostic is an error. */
interface Indexed {
  diagnostics: Diagnostic[];
  library?: Library;
}

/** @internal Freezes the sources that jobs give as libraries, and keeps the recent ones. */
export class Librarian {
  readonly #known = new Map<string, Indexed>();
  #bytes = 0;

  constructor(private readonly capacity: number) {}

  async resolve(
    given: (Library | Request)[],
    perform: (request: Request) => Promise<Reply>,
  ): Promise<{ diagnostics: Diagnostic[]; libraries?: Library[] }> {
    const all = await Promise.all(
      given.map(async (each): Promise<Indexed> =>
        each instanceof Library ? { diagnostics: [], library: each } : this.#index(each, perform),
      ),
    );
    const libraries = all.flatMap(({ library }) => library ?? []);
    return {
      diagnostics: structuredClone(all.flatMap(({ diagnostics }) => diagnostics)),
      // One that is given twice would define everything twice.
      libraries: libraries.length === all.length ? [...new Set(libraries)] : undefined,
    };
  }

  async #index(request: Request, perform: (request: Request) => Promise<Reply>): Promise<Indexed> {
    const key = contentKey(request);
    let indexed = this.#known.get(key);
    if (indexed) return indexed;
    const { diagnostics, outputs } = await perform(request);
    // Another job may have got there meanwhile, and workers know a library by its identity.
    indexed = this.#known.get(key);
    if (indexed) return indexed;
    indexed = { diagnostics, library: outputs[0] && new Library(outputs) };
    const bytes = 4 * key.length;
    if ((this.#bytes += bytes) > this.capacity) {
      this.#known.clear();
      this.#bytes = bytes;
    }
    if (bytes <= this.capacity) this.#known.set(key, indexed);
    return indexed;
  }
}
