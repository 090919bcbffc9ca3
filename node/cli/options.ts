// The grammar of the command line.

import { parseArgs } from "node:util";
import { Report } from "./report.js";

export const HELP = `Usage:
  loomc check   FILE...                   parse and verify
  loomc compile FILE --target T -o OUT    write the code to OUT and its reflection to OUT.json
  loomc product FILE --target T [-o OUT]  write command programs and their kernels as JSON
  loomc lower   FILE --target T [-o OUT]  print low IR, which compile takes as a FILE
  loomc test    FILE... [--target T]      run cases and scenarios, by default on wasm:simd128
  loomc bench   FILE... [--target T]      check and then time each check.benchmark
  loomc link    FILE... [-o OUT]          make one module of the files and what they use of libraries
  loomc format  FILE...                   print in the canonical layout
  loomc types   FILE...                   write TypeScript declarations to FILE.d.ts
  loomc profile [FILE...] [-o OUT]        show or save a device profile; each FILE refines the last

Options:
  --target T           wasm:simd128, wasm:relaxed-simd, wgsl:webgpu, spirv:webgpu,
                       spirv:vulkan1.3+bda, llvm:host, llvm:nvptx, or vm:core, the interpreter
  --profile FILE       compile for this device: a saved profile, or vulkaninfo --json output
  --config NAME=VALUE  give a config symbol its value; may repeat
  --config-file FILE   take config values from a JSON object; --config wins
  --library FILE       find definitions and template providers here; may repeat
  --entry NAME         take this kernel, function or program, not the default ones; may repeat
  --language L         loom or wgsl, whatever FILE ends in
  --retarget           set aside the targets that the source names
  --unchecked          leave out bounds checks
  --scalar             run one invocation at a time instead of one in each SIMD lane
  --explain-templates  say at each use of a template why each provider won or lost
  --sanitize[=LIST]    check at run time: access, value, operation, race, or all that T can
  --sanitize-reporting M   default stops at the first report; or trap, or report-only
  --passes LIST        run these passes; compile then runs the rest of the pipeline
  --stop-at STAGE      lower: source-low, or by default prepared-low
  --control-flow FORM  lower: cfg, or by default structured
  --runtime embed|ext  llvm:host: hold the runtime in OUT.ll, or write it to OUT.rt.ll
  --runtime-module F   llvm:host: take the runtime from this LLVM module
  --subgroup-size N    for kernels that require none: 4, 8, 16, 32 or 64
  --dump-ir-after S    compile: print the IR after expand, a pass or all; may repeat
  --report             compile: print the time of each pass and how each line is vectorized
  -o, --output OUT     where compile, product, link, format, types or profile writes
  -w, --write          format: rewrite the files in place
  --check              format: only name the files that would change
  --argument N=V       product: give a program's specialization its value; may repeat
  --kernels K          product: compiled by default, or only their requests, or none
  --benchmark NAME     bench: run only this one; may repeat
  --time MS            bench: time each sample for this long, by default 200
  --root NAME          link: keep this symbol and what it reaches; may repeat
  --root-library FILE  link: a library whose exports are all roots; may repeat
  --mode merge|link    link: keep all of the files, or only what the roots reach
  --include-input-exports, --include-input-checks
                       link: make these roots; with no root at all, both are
  --strip-check        link: leave out the checks
  --allow-unresolved   link: leave a declaration open if nothing defines it
  --require-resolved-config
                       link: fail if a config symbol is left without a value
  --print-plan         link: print where each symbol is from
  --index              link: write the files as a link index, which --library reads faster
  --preset P           profile: start from webgpu or vulkan1.3+bda
  --adapter            profile: start from this machine's WebGPU adapter
  --name NAME          profile: take this one of the first file's Vulkan profiles
  --device N           profile: take this one of the first file's devices
  --set GROUP.NAME=V   profile: add a fact, as in limits.subgroupSize=32; may repeat
  --json               print diagnostics and test results as JSON on standard output
  -h, --help           show this text
  -v, --version        show the version

check, compile, lower and types read a FILE that ends in .wgsl as WGSL;
--config sets its overrides.
A FILE of - is standard input, and an OUT of - is standard output.
Exit status: 0, 1 for faulty input or a failed check, 2 for wrong usage.`;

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

function checkUsage({ command, files, values }: CommandLine): void {
  const { target, output, write, check } = values;
  const stray = Object.keys(values).find(
    (name) => name !== "json" && !ACCEPTED[command].includes(name),
  );
  if (stray) throw new UsageError(`${command} does not take --${stray}`);
  const hasFacts =
    command === "profile" &&
    (target ?? values.adapter ?? values.preset ?? values.set) !== undefined;
  if (files.length === 0 && !hasFacts) throw new UsageError(`${command} needs a file`);
  if (["compile", "product", "lower"].includes(command) && !target)
    throw new UsageError(`${command} needs --target`);
  if (values["sanitize-reporting"] && values.sanitize === undefined)
    throw new UsageError("--sanitize-reporting needs --sanitize");
  if (command === "product" && files.length > 1)
    throw new UsageError(
      `product takes one file, not ${files.length}; give the others as --library`,
    );
  if (command === "compile" && !output) throw new UsageError("compile needs -o OUT");
  if ((values.runtime ?? values["runtime-module"]) !== undefined && target !== "llvm:host")
    throw new UsageError("only llvm:host has a runtime");
  if (output && files.length > 1 && command !== "profile" && command !== "link")
    throw new UsageError(`${command} -o takes one file, not ${files.length}`);
  const idle = Object.keys(values).find((name) => !["index", "output", "json"].includes(name));
  if (values.index && idle) throw new UsageError(`link --index does not take --${idle}`);
  if (values.index && !output) throw new UsageError("link --index needs -o OUT");
  if ([output, write, check].filter(Boolean).length > 1)
    throw new UsageError("format takes only one of -o, --write and --check");
  const inputs = [
    files,
    values["config-file"],
    values.profile,
    values.library,
    values["root-library"],
  ];
  if (inputs.flat().filter((path) => path === "-").length > 1)
    throw new UsageError("standard input can be read only once");
  if (write && files.includes("-")) throw new UsageError("--write cannot rewrite standard input");
  const printsByDefault =
    command === "format"
      ? !write && !check
      : ["product", "link", "lower"].includes(command) ||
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
  checkUsage(line);
  return line;
}
