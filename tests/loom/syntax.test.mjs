// The parser and the printer, through loom-opt. UPDATE_GOLDEN=1 refreshes the expected files.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";

import {
  assertGolden,
  corpus,
  filesUnder,
  loomOpt,
  needsCorpus,
  readText,
  root,
  temporaryFolder,
} from "../support/files.mjs";

const scratch = join(temporaryFolder(), "input.loom");
const inputs = (folder) => filesUnder(`tests/loom/${folder}`).map((path) => relative(root, path));
const parse = (path) => loomOpt([path, "--stop-after", "parse"]);

function parseText(contents) {
  writeFileSync(scratch, contents);
  return parse(scratch);
}

function printed(result) {
  assert.equal(result.stderr, "");
  return result.stdout;
}

const comments = (text) => (text.match(/\/\/.*/g) ?? []).map((line) => line.trimEnd()).sort();

/** Gives the canonical text, which must print as itself and have all of the file's comments. */
function format(path) {
  const text = printed(parse(path));
  assert.equal(printed(parseText(text)), text, path);
  assert.deepEqual(comments(text), comments(readText(path)), path);
  return text;
}

for (const path of inputs("canonical")) {
  test(`${path} prints as it is written`, () => assert.equal(printed(parse(path)), readText(path)));
}

for (const path of inputs("rewritten")) {
  test(`${path} becomes canonical`, () => assertGolden(`${path}.expected`, format(path)));
}

for (const path of inputs("errors")) {
  test(`${path} is refused`, () => {
    const { status, stderr } = parse(path);
    assert.equal(status, 1);
    assertGolden(`${path}.expected`, stderr);
  });
}

test("the canonical files use every form", () => {
  const text = inputs("canonical").map(readText).join("");
  const words = new Set(text.match(/^#|(?<=\.)target(?=<)|[a-z]\w*(\.(?!target<)\w+)*/gm));
  const tables = ["core", "composed", "source"]
    .map((part) => readText(`src/ir/${part}_ops.def`))
    .join("");
  const unused = new Set(readText("src/loom/forms.def").match(/(?<=^FORM\()\w+/gm));
  for (const [, spelling, form] of tables.matchAll(/^(?:OP|COMPOSED)\(\w+,\s*"(.*?)",\s*(\w+)/gm)) {
    const names = ["scalar", "vector"].map((dialect) => spelling.replace("*", dialect));
    if (names.some((name) => words.has(name))) unused.delete(form);
  }
  assert.deepEqual([...unused], []);
});

test("the corpus prints to a fixed point", needsCorpus, () => {
  const paths = filesUnder(corpus);
  assert.ok(paths.length > 0);
  paths.forEach(format);
});

test("a file means the same however it was saved", () => {
  const text = readText("tests/loom/canonical/comments.loom");
  const utf16 = (string) => Buffer.from(string, "utf16le");
  const variants = {
    "byte order mark": `\ufeff${text}`,
    CRLF: text.replaceAll("\n", "\r\n"),
    CR: text.replaceAll("\n", "\r"),
    tabs: text.replace(/^ +/gm, "\t"),
    "trailing space": text.replaceAll("\n", " \t\n"),
    "no final newline": text.trimEnd(),
    "UTF-16LE": utf16(`\ufeff${text}`),
    "UTF-16BE": utf16(`\ufeff${text}`).swap16(),
    "unmarked UTF-16LE": utf16(text),
    "unmarked UTF-16BE": utf16(text).swap16(),
  };
  for (const [name, bytes] of Object.entries(variants)) {
    assert.equal(printed(parseText(bytes)), text, name);
  }
  assert.equal(printed(parseText(utf16("// 😀\n"))), "// 😀\n");
  assert.equal(printed(parseText("")), "");
});

test("what is not text is refused with its cause and place", () => {
  const cases = [
    [Buffer.from("// ok\n// caf\xe9\n", "latin1"), /:2:7: .*SOURCE\/ENCODING/],
    [Buffer.from("// \ud800 \n", "utf16le"), /:1:4: .*SOURCE\/ENCODING/],
    [Buffer.from("// \xc0\xaf", "latin1"), /:1:4: .*SOURCE\/ENCODING/],
    ["// a\0b", /:1:5: .*NUL.*SOURCE\/ENCODING/],
    ["LOOM\x01\0\0\0", /bytecode.*SOURCE\/BYTECODE/],
  ];
  for (const [bytes, message] of cases) assert.match(parseText(bytes).stderr, message);
});

test("columns count characters, and carets follow tabs", () => {
  const { stderr } = parseText('func.def @f(%c: i1) {\r\n\tkernel.assert %c "é" ? i1\r\n}\r\n');
  assert.match(stderr, /:2:23: .*\n {2}\tkernel.assert %c "é" \? i1\n {2}\t {21}\^\n/);
});

test("nesting is accepted up to its limits and refused beyond", () => {
  const regions = (depth) =>
    `func.def @f(%c: i1) {\n${"scf.if %c {\n".repeat(depth)}${"}\n".repeat(depth + 1)}`;
  assert.equal(parseText(regions(256)).status, 0);
  const doubling = Array.from({ length: 64 }, (_, i) => `#a${i + 1} = #f.g<l=#a${i}, r=#a${i}>`);
  const cases = [
    [regions(257), /LIMIT\/NESTING/],
    [regions(100_000), /LIMIT\/NESTING/],
    [`config.def @a = ${"[".repeat(100_000)}`, /LIMIT\/NESTING/],
    [`config.decl @a : ${"(".repeat(100_000)}`, /LIMIT\/NESTING/],
    [doubling.join("\n"), /LIMIT\/ALIAS_SIZE/],
  ];
  for (const [text, message] of cases) assert.match(parseText(text).stderr, message);
});

test("a flood of errors is cut short", () => {
  const { stderr } = parseText(`func.def @f() {\n${"scalar.addf ?\n".repeat(10_000)}}\n`);
  assert.equal(stderr.match(/: error: /g).length, 50);
});
