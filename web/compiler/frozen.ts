// Profiles reach each worker once. Where memory can be shared, all workers read the same bytes.

import { contentKey } from "./cache.js";
import type { Request } from "./request.js";

/** When the frozen profiles have grown past this, the pool and its workers start afresh. */
const MOST_BYTES = 8 << 20;

/** A request in which each profile is the number of its image. */
export type Packed = Request;

/** The images that a worker needs for a request and does not have, by number. */
export interface Parcel {
  images: Map<string, Uint8Array>;
  /** Whether the worker is to forget those that it has. */
  isFirst: boolean;
}

type Profile = NonNullable<Request["profile"]>;

function mapProfiles(request: Request, change: (profile: Profile) => Profile): Request {
  const changed = <Choice extends { profile?: Profile }>(choice: Choice): Choice =>
    choice.profile === undefined ? choice : { ...choice, profile: change(choice.profile) };
  return {
    ...changed(request),
    specializations: request.specializations.map(changed),
    targetBindings: request.targetBindings.map(changed),
  };
}

function freeze(profile: Profile): Uint8Array {
  const bytes = typeof profile === "string" ? new TextEncoder().encode(profile) : profile;
  // Only pages have the flag.
  if (globalThis.crossOriginIsolated === false) return bytes;
  const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
  shared.set(bytes);
  return shared;
}

/** The pool's side. */
export class ProfileSender {
  readonly #images = new Map<string, { number: string; bytes: Uint8Array }>();
  #bytes = 0;
  /** The numbers that each worker has. */
  #sent = new WeakMap<object, Set<string>>();

  pack(request: Request, worker: object): [Packed, Parcel] {
    if (this.#bytes > MOST_BYTES) this.clear();
    const parcel: Parcel = { images: new Map(), isFirst: !this.#sent.has(worker) };
    const sent = this.#sent.get(worker) ?? new Set();
    this.#sent.set(worker, sent);
    const packed = mapProfiles(request, (profile) => {
      const { number, bytes } = this.#imageOf(profile);
      if (!sent.has(number)) parcel.images.set(number, bytes);
      sent.add(number);
      return number;
    });
    return [packed, parcel];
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
    this.#bytes += 2 * key.length + image.bytes.length;
    return image;
  }
}

/** A worker's side. */
export class ProfileReceiver {
  readonly #images = new Map<Profile, Uint8Array>();

  unpack(request: Packed, { images, isFirst }: Parcel): Request {
    if (isFirst) this.#images.clear();
    for (const [number, bytes] of images) this.#images.set(number, bytes);
    return mapProfiles(request, (number) => this.#images.get(number)!);
  }
}
