// Profiles and libraries reach each worker once.
// Where memory can be shared, all workers read the same bytes.

import { contentKey } from "./cache.js";
import type { Library } from "./library.js";
import type { Request } from "./request.js";

/** The first byte of a library's image, with which no text starts. */
export const IMAGE_MARK = 0x89;

/** When the frozen profiles have grown past this, the pool and its workers start afresh. */
const MOST_BYTES = 8 << 20;

/** A worker that has been sent more than this starts afresh before it takes another library. */
const MOST_LIBRARY_BYTES = 64 << 20;

/** What each image counts for beyond its length, or many small ones would never be forgotten. */
const IMAGE_BYTES = 16 << 10;

/** A request in which each profile and each library is the number of its image. */
export type Packed = Omit<Request, "libraries"> & { libraries: string[] };

/** What a worker runs. `id` is the same for the same images. */
export type Unpacked = Omit<Request, "libraries"> & { index: { id: string; images: Uint8Array[] } };

/** The images that a worker needs for a request and does not have, by number. */
export interface Parcel {
  images: Map<string, Uint8Array>;
  /** Whether the worker is to forget those that it has. */
  isFirst: boolean;
}

type Profile = NonNullable<Request["profile"]>;

function mapProfiles<Job extends Omit<Request, "libraries">>(
  request: Job,
  change: (profile: Profile) => Profile,
): Job {
  const changed = <Choice extends { profile?: Profile }>(choice: Choice): Choice =>
    choice.profile === undefined ? choice : { ...choice, profile: change(choice.profile) };
  return {
    ...changed(request),
    specializations: request.specializations.map(changed),
    targetBindings: request.targetBindings.map(changed),
  };
}

/** One copy of all the parts, end to end. */
export function freeze(...parts: Profile[]): Uint8Array {
  const all = parts.map((part) =>
    typeof part === "string" ? new TextEncoder().encode(part) : part,
  );
  // Only pages have the flag.
  const Memory = globalThis.crossOriginIsolated === false ? ArrayBuffer : SharedArrayBuffer;
  const frozen = new Uint8Array(new Memory(all.reduce((sum, { length }) => sum + length, 0)));
  all.reduce((offset, bytes) => (frozen.set(bytes, offset), offset + bytes.length), 0);
  return frozen;
}

/** The pool's side. */
export class ImageSender {
  readonly #images = new Map<string, { number: string; bytes: Uint8Array }>();
  #bytes = 0;
  /** The numbers that each worker has, and the size of their images. */
  #sent = new WeakMap<object, { numbers: Set<string>; bytes: number }>();

  pack(request: Request, worker: object): [Packed, Parcel] {
    if (this.#bytes > MOST_BYTES) this.clear();
    const libraries = request.libraries as Library[];
    let sent = this.#sent.get(worker);
    const isFirst =
      !sent ||
      (sent.bytes > MOST_LIBRARY_BYTES && libraries.some(({ id }) => !sent!.numbers.has(id)));
    if (isFirst) this.#sent.set(worker, (sent = { numbers: new Set(), bytes: 0 }));
    const images: Parcel["images"] = new Map();
    const send = (number: string, bytes: Uint8Array): string => {
      if (sent!.numbers.has(number)) return number;
      sent!.numbers.add(number);
      sent!.bytes += IMAGE_BYTES + bytes.length;
      images.set(number, bytes);
      return number;
    };
    const packed = mapProfiles(request, (profile) => {
      const { number, bytes } = this.#imageOf(profile);
      return send(number, bytes);
    });
    return [
      { ...packed, libraries: libraries.map(({ id, image }) => send(id, image)) },
      { images, isFirst },
    ];
  }

  clear(): void {
    this.#images.clear();
    this.#bytes = 0;
    this.#sent = new WeakMap();
  }

  #imageOf(profile: Profile): { number: string; bytes: Uint8Array } {
    const key = contentKey(profile);
    let image = this.#images.get(key);
    if (image) return image;
    image = { number: `${this.#images.size}`, bytes: freeze(profile) };
    this.#images.set(key, image);
    this.#bytes += IMAGE_BYTES + 2 * key.length + image.bytes.length;
    return image;
  }
}

/** A worker's side. */
export class ImageReceiver {
  readonly #images = new Map<Profile, Uint8Array>();

  unpack(request: Packed, { images, isFirst }: Parcel): Unpacked {
    if (isFirst) this.#images.clear();
    for (const [number, bytes] of images) this.#images.set(number, bytes);
    const imageOf = (number: Profile): Uint8Array => this.#images.get(number)!;
    const { libraries } = request;
    const index = { id: libraries.join(), images: libraries.map(imageOf) };
    return Object.assign(mapProfiles(request, imageOf), { index });
  }
}
