// The grammar of the command line.

import { parseArgs } from "node:util";
import { Report } from "./report.js";

const OPTIONS = {
  target: { type: "string" },
  profile: { type: "string" },
  adapter: { type: "boolean" },
  preset: { type: "string" },
  name: { type: "string" },
  device: { type: "string" },
  set: { type: "string", multiple: true },
  config: { type: "string", multiple: true },
  "config-file": { type: "string" },
  library: { type: "string", multiple: true },
  argument: { type: "string", multiple: true },
  kernels: { type: "string" },
  benchmark: { type: "string", multiple: true },
  time: { type: "string" },
  root: { type: "string", multiple: true },
  "root-library": { type: "string", multiple: true },
  mode: { type: "string" },
  "include-input-exports": { type: "boolean" },
  "include-input-checks": { type: "boolean" },
  "strip-check": { type: "boolean" },
  "allow-unresolved": { type: "boolean" },
  "require-resolved-config": { type: "boolean" },
  "print-plan": { type: "boolean" },
  index: { type: "boolean" },
  "explain-templates": { type: "boolean" },
  entry: { type: "string", multiple: true },
  language: { type: "string" },
  retarget: { type: "boolean" },
  unchecked: { type: "boolean" },
  scalar: { type: "boolean" },
  sanitize: { type: "string" },
  "sanitize-reporting": { type: "string" },
  passes: { type: "string" },
  "stop-at": { type: "string" },
  "control-flow": { type: "string" },
  runtime: { type: "string" },
  "runtime-module": { type: "string" },
  "subgroup-size": { type: "string" },
  "dump-ir-after": { type: "string", multiple: true },
  report: { type: "boolean" },
  output: { type: "string", short: "o" },
  write: { type: "boolean", short: "w" },
  check: { type: "boolean" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;

const CONFIG = ["config", "config-file", "library"];
const LOWERING = [
  ...CONFIG,
  "target",
  "profile",
  "retarget",
  "unchecked",
  "scalar",
  "subgroup-size",
  "explain-templates",
  "sanitize",
  "sanitize-reporting",
  "passes",
];

const ROOTS = ["root", "root-library", "include-input-exports", "include-input-checks"];
const LINKING = ["mode", "strip-check", "allow-unresolved", "require-resolved-config"];

/** The options of each command, besides --json. */
const ACCEPTED = {
  check: [...CONFIG, "language"],
  compile: [
    ...LOWERING,
    "language",
    "entry",
    "dump-ir-after",
    "report",
    "output",
    "runtime",
    "runtime-module",
  ],
  product: [...LOWERING, "entry", "include-input-exports", "argument", "kernels", "output"],
  lower: [...LOWERING, "language", "entry", "stop-at", "control-flow", "output"],
  test: LOWERING,
  bench: [...LOWERING, "benchmark", "time"],
  link: [...CONFIG, ...ROOTS, ...LINKING, "target", "print-plan", "index", "output"],
  format: ["output", "write", "check"],
  types: [...CONFIG, "language", "target", "profile", "retarget", "entry", "output"],
  profile: ["target", "adapter", "preset", "name", "device", "set", "output"],
};

export type Command = keyof typeof ACCEPTED;

type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

export interface CommandLine {
  command: Command;
  files: string[];
  values: Values;
  config: Record<string, string>;
  report: Report;
}

export class UsageError extends Error {}

/** The list of --sanitize may be left out, so the next word is one only if it reads as one. */
function withSanitizers(words: string[]): string[] {
  const list = /^((access|value|operation|race|asan|ubsan|tsan|all)([,|]|$))+$/;
  return words.map((word, at) =>
    word === "--sanitize" && !list.test(words[at + 1] ?? "") ? "--sanitize=" : word,
  );
}

function split(args: string[]): { values: Values; positionals: string[] } {
  const { tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const seen = new Set<string>();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    if (!Object.hasOwn(OPTIONS, token.name))
      throw new UsageError(`unknown option ${token.rawName}`);
    if (seen.has(token.name)) throw new UsageError(`${token.rawName} is given twice`);
    const option = OPTIONS[token.name as keyof Values];
    if (option.type === "string" && !("multiple" in option)) seen.add(token.name);
  }
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

export function parseBindings(option: string, bindings: string[] = []): Record<string, string> {
  const config = new Map<string, string>();
  for (const binding of bindings) {
    const equals = binding.indexOf("=");
    if (equals < 1) throw new UsageError(`--${option} takes NAME=VALUE, not "${binding}"`);
    const name = binding.slice(0, equals);
    if (config.has(name)) throw new UsageError(`--${option} ${name} is given twice`);
    config.set(name, binding.slice(equals + 1));
  }
  return Object.fromEntries(config);
}

/** The files that the command reads. */
export function inputsOf({ files, values }: CommandLine): string[] {
  const { profile, library, "root-library": roots } = values;
  const others = [values["config-file"], profile, library, roots, values["runtime-module"]];
  return [files, ...others].flat().filter((path) => path !== undefined);
}

function checkOptions({ command, values }: CommandLine): void {
  const given = Object.keys(values).filter((name) => name !== "json");
  const stray = given.find((name) => !ACCEPTED[command].includes(name));
  if (stray) throw new UsageError(`${command} does not take --${stray}`);
  const idle = values.index && given.find((name) => name !== "index" && name !== "output");
  if (idle) throw new UsageError(`link --index does not take --${idle}`);
}

function checkInputs(line: CommandLine): void {
  const { command, files, values } = line;
  const { target, adapter, preset, set } = values;
  const hasFacts = command === "profile" && (target ?? adapter ?? preset ?? set) !== undefined;
  if (files.length === 0 && !hasFacts) throw new UsageError(`${command} needs a file`);
  if (command === "product" && files.length > 1)
    throw new UsageError(
      `product takes one file, not ${files.length}; give the others as --library`,
    );
  if (inputsOf(line).filter((path) => path === "-").length > 1)
    throw new UsageError("standard input can be read only once");
}

function checkTarget({ command, values }: CommandLine): void {
  const { target } = values;
  if (["compile", "product", "lower"].includes(command) && !target)
    throw new UsageError(`${command} needs --target`);
  if (values["sanitize-reporting"] && values.sanitize === undefined)
    throw new UsageError("--sanitize-reporting needs --sanitize");
  if ((values.runtime ?? values["runtime-module"]) !== undefined && target !== "llvm:host")
    throw new UsageError("only llvm:host has a runtime");
}

function checkOutputs({ command, files, values }: CommandLine): void {
  const { output, write, check } = values;
  if (command === "compile" && !output) throw new UsageError("compile needs -o OUT");
  if (values.index && !output) throw new UsageError("link --index needs -o OUT");
  if (output && files.length > 1 && command !== "profile" && command !== "link")
    throw new UsageError(`${command} -o takes one file, not ${files.length}`);
  if ([output, write, check].filter(Boolean).length > 1)
    throw new UsageError("format takes only one of -o, --write and --check");
  if (write && files.includes("-")) throw new UsageError("--write cannot rewrite standard input");
  const printsByDefault =
    ["product", "link", "lower"].includes(command) ||
    (command === "format" && !write && !check) ||
    (command === "types" && files.includes("-"));
  if (values.json && (output ? output === "-" : printsByDefault))
    throw new UsageError(`--json needs standard output for itself, so give ${command} -o FILE`);
}

export function parseCommandLine(words: string[]): CommandLine | "help" | "version" {
  const { values, positionals } = split(withSanitizers(words));
  const [command, ...files] = positionals;
  if (values.help || command === "help") return "help";
  if (values.version) return "version";
  if (!Object.hasOwn(ACCEPTED, command)) {
    const problem = command === undefined ? "no command" : `unknown command "${command}"`;
    throw new UsageError(`${problem}; the commands are ${Object.keys(ACCEPTED).join(", ")}`);
  }
  const line = {
    command: command as Command,
    files,
    values,
    config: parseBindings("config", values.config),
    report: new Report(values.json),
  };
  for (const check of [checkOptions, checkInputs, checkTarget, checkOutputs]) check(line);
  return line;
}
