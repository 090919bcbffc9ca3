// A state as a URL fragment: "#v1=", then its JSON in zlib's format, in base64url.

import { type State, VERSION, parseState } from "./state.js";

/** Of the JSON, so that a short link cannot unpack into all of memory. */
const MAXIMUM_BYTES = 8 << 20;

export async function encodeLink(state: State): Promise<string> {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size > MAXIMUM_BYTES) throw new Error("This source is too large for a link.");
  const packed = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function unpack(base64url: string): Promise<string> {
  const binary = atob(base64url.replaceAll("-", "+").replaceAll("_", "/"));
  const packed = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]);
  const reader = packed.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  for (let size = 0; size <= MAXIMUM_BYTES;) {
    const { done, value } = await reader.read();
    if (done) return new Blob(chunks).text();
    chunks.push(value);
    size += value.length;
  }
  throw new Error("too large");
}

/** Rejects with a message for the user. */
export async function decodeLink(fragment: string): Promise<State> {
  const [, version, payload = ""] = /^#v(\d{1,6})=(.*)$/.exec(fragment) ?? [];
  if (version && Number(version) !== VERSION)
    throw new Error(`This link has version ${version}, but the page reads version ${VERSION}.`);
  try {
    return parseState(await unpack(payload));
  } catch {
    throw new Error("This link is damaged. It may have been cut short when it was copied.");
  }
}
