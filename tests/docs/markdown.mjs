// The pages of the manual, with their fenced blocks, links and anchors.

import { relative } from "node:path";
import { filesUnder, readText, root } from "../support/files.mjs";

export const PAGES = [
  "README.md",
  ...filesUnder("docs", ".md").map((path) => relative(root, path)),
];

const FENCE = /^( *)(```+|~~~+)(.*)\n([^]*?)^\1\2$/gm;

/**
 * Each is `{ line, language, marks, name, text }`. The marks follow the language, as `word` or
 * `word=value`. The name is that of a file, from the mark `file` or a first line of comment.
 */
export function blocksOf(page) {
  const markdown = readText(page);
  return Array.from(markdown.matchAll(FENCE), ({ 3: info, 4: text, index }) => {
    const [language, ...words] = info.split(" ");
    const marks = Object.fromEntries(words.map((word) => [...word.split("="), true]));
    const name = marks.file ?? /^(?:\/\/|<!--) ([\w.-]+\.\w+)(?: -->|:.*)?\n/.exec(text)?.[1];
    return { line: markdown.slice(0, index).split("\n").length, language, marks, name, text };
  });
}

const proseOf = (page) => readText(page).replace(FENCE, "");

export function linksOf(page) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  return Array.from(prose.matchAll(/\]\(([^)\s]+)\)/g), ([, target]) => target);
}

/** As GitHub makes them from the headings. */
export function anchorsOf(page) {
  const anchors = new Set();
  for (const [, heading] of proseOf(page).matchAll(/^#+ (.*)/gm)) {
    const stem = heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-");
    let anchor = stem;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${stem}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}
