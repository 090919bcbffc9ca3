// Links in the manual lead somewhere, and so do the paths that it and the code mention.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { listFiles } from "../../scripts/steps.mjs";
import { readText, root } from "../support/files.mjs";
import { PAGES, anchorsOf, linksOf } from "./markdown.mjs";

const TEXTS = [...PAGES, "CONTRIBUTING.md"];

const exists = (path) => existsSync(join(root, path));
const mentions = (files, pattern) =>
  files.flatMap((file) => (readText(file).match(pattern) ?? []).map((path) => ({ file, path })));

test("each link leads to a file, and to a heading of it", () => {
  const isBroken = (page, link) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !exists(target) || (anchor !== undefined && !anchorsOf(target).has(anchor));
  };
  const broken = TEXTS.flatMap((page) =>
    linksOf(page)
      .filter((link) => !link.startsWith("https://") && isBroken(page, link))
      .map((link) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("the README links to every page", () => {
  const linked = new Set(["README.md", ...linksOf("README.md").map((link) => link.split("#")[0])]);
  assert.deepEqual(
    PAGES.filter((page) => !linked.has(page)),
    [],
  );
});

test("the paths that the manual and the code give for each other exist", () => {
  const folders = "src targets web node playground scripts bench examples tests tools".split(" ");
  const path = new RegExp(`(?<=\`)(${folders.join("|")})/[\\w./-]+(?=\`)`, "g");
  const code = listFiles(folders, /\.(c|h|def|ts|mjs)$/);
  const all = [...mentions(TEXTS, path), ...mentions(code, /\bdocs\/[\w-]+\.md/g)];
  assert.deepEqual(
    all.filter(({ path }) => !path.includes("NAME") && !exists(path)),
    [],
  );
});
