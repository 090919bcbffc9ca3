// The outline of C headers, without comments, layout, the names of parameters or inline bodies.

import assert from "node:assert/strict";
import { add } from "./outline.mjs";

function tidy(code) {
  const tokens = code.match(/"[^"]*"|\w+|<<|>>|\S/g) ?? [];
  const spaced = tokens.join(" ").replace(/ (?=[,;.)[\]])|(?<=[(.[*&]) /g, "");
  return spaced.replace(/(?<=[\w)]) \((?!\*)/g, "(");
}

function withoutParameterNames(signature) {
  const dropName = (parameter) => parameter.replace(/(?: |(?<=\*))\w+(?=(\[\w*\])?$)/, "");
  const dropNames = (_, list) => `(${list.split(", ").map(dropName).join(", ")})`;
  return signature.replace(/\(([^()]*)\)$/, dropNames);
}

/** Each is [head, body, tail], where the body is what stands in braces. */
function* declarations(code) {
  let [start, depth, open, close] = [0, 0];
  for (const { 0: mark, index } of code.matchAll(/[{};]/g)) {
    if (mark === "{" && depth++ === 0) open = index;
    if (mark === "}" && --depth === 0) close = index;
    const isFunction = mark === "}" && code.slice(start, open).includes("(");
    if (depth > 0 || !(mark === ";" || isFunction)) continue;
    if (open === undefined || isFunction) yield [tidy(code.slice(start, open ?? index))];
    else {
      const [head, tail] = [code.slice(start, open), code.slice(close + 1, index)].map(tidy);
      yield [head, code.slice(open + 1, close), tail];
    }
    [start, open] = [index + 1, undefined];
  }
  assert.equal(code.slice(start).trim(), "", "a header ends in the middle of a declaration");
}

function addEnumerators(outline, body) {
  let next = "0";
  for (const item of body.split(/,(?![^()]*\))/).map(tidy)) {
    if (!item) continue;
    const [name, value = next] = item.split(" = ");
    add(outline, `${name} = ${value}`);
    next = /^\d+$/.test(value) ? `${Number(value) + 1}` : `${name} + 1`;
  }
}

/** Fields are numbered, so that only one at the end is an addition. */
function addFields(outline, body) {
  for (const [head, inner, tail] of declarations(body)) {
    if (inner) addFields(add(outline, `${outline.size} ${head} ${tail}`.trim()), inner);
    else if (head.includes("(")) add(outline, `${outline.size} ${withoutParameterNames(head)}`);
    else {
      const [, type, names] = /^([^,]*?) (\**\w+(?:\[.*?\])?(?:,.*)?)$/.exec(
        head.replace(/\*const /, "* const "),
      );
      for (const name of names.split(", ")) add(outline, `${outline.size} ${type} ${name}`);
    }
  }
}

export function outlineHeader(text) {
  const outline = new Map();
  const code = text
    .replace(/\\\n/g, " ")
    .replace(/("[^"\n]*")|\/\/.*|\/\*[^]*?\*\//g, "$1")
    .replace(/#ifdef __cplusplus[^#]*#endif|#ifndef (\w+)\n#define \1\n/g, "");
  for (const [, file] of code.matchAll(/^#include (".*")/gm)) add(outline, `#include ${file}`);
  for (const [, macro] of code.matchAll(/^#define (.*)/gm)) add(outline, `#define ${tidy(macro)}`);
  for (const [head, body, tail] of declarations(code.replace(/^#.*/gm, ""))) {
    if (!body) add(outline, withoutParameterNames(head));
    else if (head === "enum") addEnumerators(outline, body);
    else {
      const title = head.endsWith(` ${tail}`) ? head : `${head} ${tail}`.trim();
      (/\benum\b/.test(head) ? addEnumerators : addFields)(add(outline, title), body);
    }
  }
  return outline;
}
