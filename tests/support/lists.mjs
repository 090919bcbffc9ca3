// Makes lists and texts of many like parts, and finds a place in them.

import assert from "node:assert/strict";

/** What `make` gives for 0, 1, and so on. By default those numbers. */
export const times = (count, make = (i) => i) => Array.from({ length: count }, (_, i) => make(i));

/** The same, as the lines of a text. */
export const linesOf = (count, make) => times(count, make).join("\n");

export const pairsOf = (list) => list.flatMap((x) => list.map((y) => [x, y]));

/** The number, from 1, of the first line that holds `text`. */
export function lineOf(source, text) {
  const line = source.split("\n").findIndex((each) => each.includes(text)) + 1;
  assert.ok(line > 0, `no line holds ${text}`);
  return line;
}
