// Reads a product from the outputs of a build, and writes one as JSON.

import type { Command, CommandBuffer, CommandProgram, Extent } from "../runtime/product.js";
import { PRODUCT_VERSION, type Product } from "../runtime/product.js";
import { decodeText } from "./reply.js";

// As src/command/image.h numbers them.
const ROLES = ["fixed", "rebindable", "scratch"] as const;
const KINDS = ["direct", "static", "dynamic"] as const;
const FIRST_KIND = 3;
const BUFFER_ARGUMENT = 1n;
const MAGIC_BYTES = 4;

/** How the name of a request starts, and an image does not. */
const REQUEST = "<request ";

/** Trusts the image, which the compiler has just written. `requirementOf` numbers its entries. */
function readImage(image: Uint8Array, requirementOf: (name: string) => number): CommandProgram {
  let at = MAGIC_BYTES;
  const bits = (): bigint => {
    const byte = image[at++];
    return byte < 128 ? BigInt(byte) : BigInt(byte - 128) | (bits() << 7n);
  };
  const number = (): number => Number(bits());
  const rows = <Row>(row: (_: unknown, index: number) => Row): Row[] =>
    Array.from({ length: number() }, row);

  number(); // The version.
  const length = number();
  const strings = image.subarray(at, (at += length));
  const string = (start = number()): string =>
    decodeText(strings.subarray(start, strings.indexOf(0, start)));
  const buffers = rows((_, index): CommandBuffer => {
    const [name, role] = [string(), ROLES[number() - 1]];
    const [offset, length, alignment] = [number(), number(), number()];
    return { name: role === "scratch" ? `#${index}` : name, role, offset, length, alignment };
  });
  const extent = (): Extent => {
    const [buffer, offset, length] = [buffers[number()].name, number(), number()];
    return length < 2 ** 32 ? { buffer, offset, length } : { buffer, offset };
  };
  const parameters = rows(() => ({ key: string(), ...(extent() as Required<Extent>) }));
  const requirements = rows(() => requirementOf(string()));
  const values = rows(() =>
    bits() === BUFFER_ARGUMENT ? extent() : `${[bits(), bits(), bits()][0]}`,
  );
  const commands = rows((): Command => {
    const [kind, wave] = [KINDS[number() - FIRST_KIND], number()];
    const [requirement, first, count] = [requirements[number()], number(), number()];
    const counts: Command["counts"] = kind === "direct" ? [number(), number(), number()] : extent();
    return { kind, wave, requirement, counts, arguments: values.slice(first, first + count) };
  });
  return { name: string(0), buffers, parameters, commands, requirements, image };
}

/** The outputs are the name and the text of each request, and then the images. */
export function readProduct(outputs: Uint8Array[], target: string): Product {
  const requests = new Map<string, string>();
  let next = 0;
  for (let name; (name = decodeText(outputs[next])).startsWith(REQUEST); next += 2)
    requests.set(name.slice(REQUEST.length, -1), decodeText(outputs[next + 1]));
  const names = new Map<string, number>();
  const requirementOf = (name: string): number =>
    names.get(name) ?? names.set(name, names.size).size - 1;
  const programs = outputs.slice(next).map((image) => readImage(image, requirementOf));
  const requirements = Array.from(names.keys(), (name) =>
    requests.has(name) ? { name, request: requests.get(name) } : { name },
  );
  return { version: PRODUCT_VERSION, target, programs, requirements };
}

/** As JSON, with its bytes in base64. A runtime takes what `JSON.parse` makes of that. */
export function stringifyProduct(product: Product): string {
  return JSON.stringify(product, (_, value: unknown) =>
    value instanceof Uint8Array
      ? btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(""))
      : value,
  );
}
