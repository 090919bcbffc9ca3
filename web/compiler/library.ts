// Libraries: sources that are parsed and verified once, and frozen into an image for all workers.

import { type Cache, contentKey } from "./cache.js";
import { freeze } from "./frozen.js";
import type { Reply } from "./reply.js";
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

/** @internal Without `library` if a diagnostic is an error. */
export interface Indexed {
  diagnostics: Diagnostic[];
  library?: Library;
}

/** @internal Freezes the sources among a job's libraries, unless they are among the recent ones. */
export async function resolveLibraries(
  given: (Library | Request)[],
  recent: Cache<Indexed>,
  perform: (request: Request) => Promise<Reply>,
): Promise<{ diagnostics: Diagnostic[]; libraries?: Library[] }> {
  async function index([key, each]: [string, Library | Request]): Promise<Indexed> {
    if (each instanceof Library) return { diagnostics: [], library: each };
    const known = recent.find(key);
    if (known) return known;
    const reply = await perform(each);
    const { diagnostics, outputs } = reply;
    const indexed = { diagnostics, library: outputs[0] && new Library(outputs) };
    recent.add(key, indexed, reply);
    // Another job may have got there meanwhile, and workers know a library by its identity.
    return recent.find(key) ?? indexed;
  }

  // One that is given twice would define everything twice.
  const all = await Promise.all(
    Array.from(new Map(given.map((each) => [contentKey(each), each])), index),
  );
  const libraries = all.flatMap(({ library }) => library ?? []);
  return {
    diagnostics: structuredClone(all.flatMap(({ diagnostics }) => diagnostics)),
    libraries: libraries.length === all.length ? libraries : undefined,
  };
}
