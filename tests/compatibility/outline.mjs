// An API as an outline: a Map from each line to the Map of the lines that are indented under it.

/** Adds a line unless it is there, and gives what is under it. */
export function add(outline, line, under = new Map()) {
  if (!outline.has(line)) outline.set(line, new Map());
  for (const [inner, rest] of under) add(outline.get(line), inner, rest);
  return outline.get(line);
}

export function printOutline(outline, indent = "") {
  const print = ([line, under]) => `${indent}${line}\n${printOutline(under, `${indent}  `)}`;
  return Array.from(outline, print).join("");
}

export function parseOutline(text) {
  const open = [new Map()];
  for (const [, indent, line] of text.matchAll(/^( *)(\S.*)$/gm))
    open[indent.length / 2 + 1] = add(open[indent.length / 2], line);
  return open[0];
}

/** A signature that gains an optional last parameter still serves its callers. */
function serves(line, wanted) {
  const shorter = line.replace(/(, )?[^,()]+\?\)/, ")");
  return line === wanted || (shorter !== line && serves(shorter, wanted));
}

/** The lines of `wanted` that `outline` lacks, each after the lines that it stands under. */
export function missingFrom(outline, wanted) {
  return [...wanted].flatMap(([line, under]) => {
    const found = outline.get(line) ?? [...outline].find(([other]) => serves(other, line))?.[1];
    return found ? missingFrom(found, under).map((inner) => `${line} > ${inner}`) : [line];
  });
}
