// From the outputs of a build to a product, whose requests are compiled side by side.

import type { Command, CommandBuffer, CommandProgram, Extent } from "../runtime/product.js";
import { type KernelRequirement, PRODUCT_VERSION, type Product } from "../runtime/product.js";
import { decodeText } from "./binding.js";
import type { CompileResult, Diagnostic, Message } from "./types.js";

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

/** What the compiler is to call each request, so that `takeArtifact` can tell its places. */
export const REQUEST_FILE = "<request>";

/** Replaces the request by its artifact. Places in the request become those that its lines cite. */
export function takeArtifact(requirement: KernelRequirement, result: CompileResult): Diagnostic[] {
  const lines = requirement.request!.split("\n");
  const origin = (line = 0): Omit<Message, "message"> | undefined => {
    const [, file, ...place] =
      /\/\/ from\s("(?:[^"\\]|\\.)*"):(\d+):(\d+)$/.exec(lines[line - 1]) ?? [];
    const [row, column] = place.map(Number);
    const range = { line: row, column, endLine: row, endColumn: column };
    return file ? { file: JSON.parse(file) as string, ...range } : undefined;
  };
  const cite = (text: string): string =>
    text.replace(/<request>:(\d+):\d+/g, (all, at: string) => {
      const place = origin(+at);
      return place ? `${place.file}:${place.line}:${place.column}` : all;
    });
  const move = <Place extends Message>(place: Place): Place =>
    place.file === REQUEST_FILE ? { ...place, ...origin(place.line) } : place;
  delete requirement.request;
  if (result.ok) {
    const { reflection } = result.artifact;
    for (const entry of reflection.entries)
      for (const site of [...entry.assertions, ...(entry.checks ?? [])])
        site.location = cite(site.location);
    const { target, code } = result.artifact;
    // vm:core has its places in its code, each with the request's line to quote.
    const site = /column = \d+, file = "<request>", line = (\d+), text = "(?:[^"\\]|\\.)*"/g;
    const moveSite = (all: string, at: string): string => {
      const { file, line, column } = origin(+at) ?? {};
      return file
        ? `column = ${column}, file = ${JSON.stringify(file)}, line = ${line}, text = ""`
        : all;
    };
    requirement.artifact = {
      ...result.artifact,
      ...(target === "vm:core" && {
        code: new TextEncoder().encode(decodeText(code).replace(site, moveSite)),
      }),
    };
  }
  return result.diagnostics.map((diagnostic) => ({
    ...move(diagnostic),
    rendered: cite(diagnostic.rendered),
    related: diagnostic.related.map(move),
  }));
}

/** As JSON, with its bytes in base64. A runtime takes what `JSON.parse` makes of that. */
export function stringifyProduct(product: Product): string {
  return JSON.stringify(product, (_, value: unknown) =>
    value instanceof Uint8Array
      ? btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(""))
      : value,
  );
}
