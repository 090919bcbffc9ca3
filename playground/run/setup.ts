// Reads the //> lines of a source, which say how to run it. docs/playground.md has their grammar.

import type { Parameter } from "loomc";
import { VIEWS, type View } from "../state/state.js";
import { messageOf } from "../ui/format.js";
import { ELEMENT_TYPES, type TypeName } from "./elements.js";
import { type Expression, Parser } from "./expression.js";

export class SetupError extends Error {
  /** `line` is 0 for a default. */
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** A parameter, with what the page shows as its type and takes as its default, if those differ. */
export interface Argument extends Parameter {
  label?: string;
  initial?: string;
}

export interface BufferRule {
  type: TypeName;
  shape: Expression[];
  contents?: Expression | "card";
  view?: View;
}

export interface Definition {
  line: number;
  /** What follows the equals sign. */
  text: string;
  value: { scalar: Expression } | { lanes: Expression[] } | BufferRule;
}

export interface Setup {
  definitions: Map<string, Definition>;
  swaps: { line: number; names: [string, string] }[];
  /** Launches a frame. */
  repeat: number;
  /** For the controls of config symbols. */
  ranges: Map<string, [number, number]>;
  isAnimated: boolean;
  errors: SetupError[];
}

const PREFIX = /^\s*\/\/>/;
/** With the name that it defines, if it defines one. */
const SETUP_LINE = /^[ \t]*\/\/>(?:[ \t]*([^\s=]+)[ \t]*=)?.*\n?/gm;
const MAXIMUM_REPEAT = 1000;

function parseValue(parser: Parser): Definition["value"] {
  if (parser.peek() === "[") return { lanes: parser.list("[", "]") };
  if (parser.peek(1) !== "[") return { scalar: parser.expression() };
  const rule: BufferRule = { type: parser.keyOf(ELEMENT_TYPES), shape: parser.list("[", "]") };
  if (parser.take("of")) rule.contents = parser.take("card") ? "card" : parser.expression();
  if (parser.take("as")) rule.view = parser.keyOf(VIEWS);
  if (rule.contents === "card" && rule.type !== "rgba") throw new Error("the card is rgba");
  return rule;
}

function parseNumber(parser: Parser): number {
  return parser.expression()((name) => {
    throw new Error(`expected a number, found "${name}"`);
  });
}

function parseLine(setup: Setup, text: string, line: number): void {
  const parser = new Parser(text);
  const name = parser.subject();
  if (name.startsWith("@")) {
    parser.expect("in");
    const least = parseNumber(parser);
    parser.expect("to");
    setup.ranges.set(name.slice(1), [least, parseNumber(parser)]);
  } else if (parser.take("=")) {
    if (setup.definitions.has(name)) throw new Error(`${name} already has a value`);
    const value = parseValue(parser);
    setup.definitions.set(name, { line, text: text.slice(text.indexOf("=") + 1).trim(), value });
    setup.isAnimated ||= parser.names.has("time") || parser.names.has("frame");
  } else if (name === "swap") {
    setup.swaps.push({ line, names: [parser.name(), parser.name()] });
    setup.isAnimated = true;
  } else if (name === "repeat") {
    const count = parseNumber(parser);
    if (!Number.isInteger(count) || count < 1 || count > MAXIMUM_REPEAT)
      throw new Error(`repeat takes a whole number from 1 to ${MAXIMUM_REPEAT}`);
    setup.repeat = count;
  } else {
    parser.fail('"="');
  }
  if (parser.peek()) parser.fail("the end of the line");
}

export function parseSetup(source: string): Setup {
  const setup: Setup = {
    definitions: new Map(),
    swaps: [],
    repeat: 1,
    ranges: new Map(),
    isAnimated: false,
    errors: [],
  };
  source.split("\n").forEach((text, at) => {
    const statement = text.replace(PREFIX, "");
    try {
      if (statement !== text && statement.trim()) parseLine(setup, statement, at + 1);
    } catch (error) {
      setup.errors.push(new SetupError(at + 1, messageOf(error)));
    }
  });
  return setup;
}

function defaultText({ type, lanes, initial }: Argument): string {
  if (initial) return initial;
  if (type === "buffer") return "f32[65536] of i";
  const scalar = type === "index" ? "256" : type === "offset" ? "0" : "1";
  return lanes ? `[${Array<string>(lanes).fill(scalar).join(", ")}]` : scalar;
}

/** What the source says of a parameter, or else a default. */
export function definitionOf(setup: Setup, parameter: Argument): Definition {
  const given = setup.definitions.get(parameter.name);
  if (given) return given;
  const text = defaultText(parameter);
  return { line: 0, text, value: parseValue(new Parser(text)) };
}

/** The edit that makes a source define `name` as `text`, or not at all if that is empty. */
export function redefine(
  source: string,
  name: string,
  text: string,
): { from: number; to: number; insert: string } {
  const insert = text.trim() ? `//> ${name} = ${text.trim()}\n` : "";
  let from = 0;
  for (const { 0: line, 1: defined, index } of source.matchAll(SETUP_LINE)) {
    if (defined === name) return { from: index, to: index + line.length, insert };
    if (line.endsWith("\n")) from = index + line.length;
  }
  return { from, to: from, insert };
}
