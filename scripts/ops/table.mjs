// Reads the op tables of src/ir/ and the text forms of src/loom/forms.def.

import { readText } from "../steps.mjs";

/** @typedef {{ id: string, spelling: string, format: string }} Op */

// What only the compiler writes, and the two rows that are no op of their own.
const INTERNAL = /^(core\.|scf\.scope|scf\.break|\*\.mulhui|#$)/;

function readForms() {
  const text = readText("src/loom/forms.def").replace(/\\\n/g, "");
  const macros = Object.fromEntries(
    Array.from(text.matchAll(/^#define (\w+) +(.*)/gm), (match) => match.slice(1)),
  );
  const rows = text.matchAll(/^FORM\((\w+),((?:\s*(?:"[^"]*"|[A-Z]+))+)\)/gm);
  /** @param {string} pieces @returns {string} */
  const expand = (pieces) =>
    (pieces.match(/"[^"]*"|[A-Z]+/g) ?? [])
      .map((piece) => (macros[piece] ? expand(macros[piece]) : piece.slice(1, -1)))
      .join("");
  return Object.fromEntries(Array.from(rows, ([, id, pieces]) => [id, expand(pieces)]));
}

/** The rows of composed_ops.def. */
export function readComposed() {
  const row = /^COMPOSED\(\w+,\s*"([^"]+)",\s*\w+,\s*\w+,\s*"([^"]+)"/gm;
  const rows = readText("src/ir/composed_ops.def").matchAll(row);
  return Array.from(rows, ([, spelling, meaning]) => ({ spelling, meaning }));
}

/**
 * The ops of Loom source. A `*` stands for `scalar` and `vector`.
 * @returns {Op[]}
 */
export function readOps() {
  const forms = readForms();
  const text = ["core", "composed", "source"]
    .map((part) => readText(`src/ir/${part}_ops.def`))
    .join("");
  return Array.from(text.matchAll(/^(?:OP|COMPOSED)\((\w+),\s*"([^"]+)",\s*(\w+)/gm))
    .map(([, id, spelling, form]) => ({ id, spelling, format: forms[form] }))
    .filter(({ id, spelling }) => !INTERNAL.test(spelling) && id !== "ENCODING_CATEGORY");
}

/** @param {Op} op */
export const namesOf = ({ spelling }) =>
  spelling.startsWith("*")
    ? ["scalar", "vector"].map((dialect) => dialect + spelling.slice(1))
    : [spelling];
