// Checks a caller's options, and turns them into the plain request that a worker gets.

import { checkStopOptions } from "../runtime/stop.js";
import { contentKey } from "./cache.js";
import { IMAGE_MARK } from "./frozen.js";
import { Library } from "./library.js";
import { mismatch } from "./mismatch.js";
import { type Pipeline, pipelineOf } from "./pipeline.js";
import type {
  BuildOptions,
  CompileOptions,
  LinkOptions,
  LowerOptions,
  NamedSource,
  ProfileOptions,
  TargetChoice,
} from "./types.js";
import { CompilerError } from "./types.js";

/** In the order of `Action` in wasm_entry.c. */
export const ACTIONS = [
  "check",
  "compile",
  "format",
  "queryChecks",
  "profile",
  "describe",
  "index",
  "link",
  "build",
] as const;

/** In the order of the bits of `loomc_lowering_options_t`. */
const FLAGS = ["retarget", "unchecked", "scalar", "explainTemplates"] as const;
const MODULE_TEXT = 16;

const OPTIONS = new Set([
  "filename",
  "language",
  "subgroupSize",
  "config",
  "configJson",
  "libraries",
  "target",
  "profile",
  "profileFilename",
  "specializations",
  "targetBindings",
  "entry",
  "dumpIrAfter",
  "report",
  "sanitize",
  "sanitizeReporting",
  "passes",
  "llvmRuntime",
  "llvmRuntimeModule",
  ...FLAGS,
  "signal",
  "timeout",
]);

const LOWER_OPTIONS = new Set(
  [...OPTIONS, "stopAt", "controlFlow"].filter((name) => !["dumpIrAfter", "report"].includes(name)),
);
const CHOICE_OPTIONS = new Set(["target", "profile", "profileFilename"]);
const PROFILE_OPTIONS = new Set(["filename", "target", "name", "device", "signal", "timeout"]);

/** In the order of the bits of `loomc_link_flags`. */
const LINK_FLAGS = ["includeExports", "allowUnresolved", "stripChecks", "includeChecks"] as const;
const [STRIP_CHECKS, ALL_INPUTS] = [4, 16];

const LINK_OPTIONS = new Set([
  ..."libraries rootLibraries roots mode requireConfig config configJson target".split(" "),
  ...LINK_FLAGS,
  "signal",
  "timeout",
]);

const BUILD_OPTIONS = new Set([...OPTIONS, "includeExports", "arguments", "kernels"]);
for (const name of ["specializations", "targetBindings", "dumpIrAfter", "report"])
  BUILD_OPTIONS.delete(name);

const DEFAULT_TARGET = "wasm:simd128";

export interface Choice {
  target?: string;
  profile?: string | Uint8Array;
  profileFilename: string;
}

/** Without a profile of its own, it has the request's. */
interface Row extends Choice {
  symbol: string;
}

export interface Request extends Choice {
  action: (typeof ACTIONS)[number];
  flags: number;
  language: "auto" | "loom" | "wgsl";
  /** 0 leaves the target's. */
  subgroupSize: number;
  source: string | Uint8Array;
  filename: string;
  entries: string[];
  dumps: string[];
  report: boolean;
  pipeline: Pipeline;
  specializations: Row[];
  targetBindings: Row[];
  /** Which device of a profile file that is the source. */
  profileName: string;
  deviceIndex: number;
  bindings: [key: string, value: string][];
  configJson: string | Uint8Array;
  requiresConfig?: boolean;
  /** A source is a request to index it, until the job is about to run. */
  libraries: (Library | Request)[];
  /** Whether the source is linked with them first. For `index`, whether it is a library. */
  linkMode: number;
  linkFlags: number;
  /** The positions of the libraries whose exports are roots. */
  rootProviders: number[];
  emitOptions: [key: string, value: string][];
  build?: { arguments: Request["bindings"]; includesExports: boolean; wantsRequests: boolean };
}

function checkedString(subject: string, value: unknown): string {
  if (typeof value === "string" && !value.includes("\0")) return value;
  throw mismatch(subject, "a string without NUL", value);
}

/** The string "false" must not turn the bounds checks off. */
function checkedFlag(subject: string, value: unknown = false): boolean {
  if (typeof value === "boolean") return value;
  throw mismatch(subject, "a boolean", value);
}

/** Bytes are copied, because the request may wait its turn. */
function checkedSource(subject: string, value: unknown): string | Uint8Array {
  if (typeof value === "string") return value;
  if (value instanceof Uint8Array) return new Uint8Array(value);
  if (value instanceof ArrayBuffer) return new Uint8Array(value.slice(0));
  throw mismatch(subject, "a string or bytes", value);
}

function checkedObject(subject: string, value: unknown): [string, unknown][] {
  if (Object.prototype.toString.call(value) !== "[object Object]")
    throw mismatch(subject, "a plain object", value);
  return Object.entries(value as object).filter(([, item]) => item !== undefined);
}

export function checkOptionNames(options: object, names: Set<string>): void {
  for (const [key] of checkedObject("the options", options)) {
    if (names.has(key)) continue;
    const message = `unknown option "${key}"; the options are ${[...names].join(", ")}`;
    throw new CompilerError("COMPILER/OPTION", message);
  }
}

function spellNumber(value: number): string {
  if (Number.isNaN(value)) return "nan";
  return Object.is(value, -0) ? "-0" : `${value}`.replace("Infinity", "inf");
}

function bindingsOf(config: unknown, prefix = ""): Request["bindings"] {
  return checkedObject(`config${prefix && ` "${prefix}"`}`, config).flatMap(([name, value]) => {
    const key = checkedString("a config key", prefix ? `${prefix}.${name}` : name);
    if (value && typeof value === "object") return bindingsOf(value, key);
    if (typeof value === "number") return [[key, spellNumber(value)]];
    if (typeof value === "bigint" || typeof value === "boolean") return [[key, `${value}`]];
    if (typeof value === "string") return [[key, checkedString(`config "${key}"`, value)]];
    throw mismatch(`config "${key}"`, "a number, a boolean or a string", value);
  });
}

function checkedProfile(subject: string, value: unknown): string | Uint8Array {
  if (typeof value === "string" || value instanceof Uint8Array || value instanceof ArrayBuffer)
    return checkedSource(subject, value);
  checkedObject(subject, value);
  // JSON would turn what is not a finite number into null, which reads as unknown.
  const spell = (_: string, item: unknown): unknown =>
    typeof item === "bigint" || (typeof item === "number" && !Number.isFinite(item))
      ? `${item}`
      : item;
  return JSON.stringify(value, spell, 2);
}

function choiceOf({ target, profile, profileFilename = "<profile>" }: TargetChoice): Choice {
  return {
    target: target === undefined ? undefined : checkedString("target", target),
    profile: profile === undefined ? undefined : checkedProfile("profile", profile),
    profileFilename: checkedString("profileFilename", profileFilename),
  };
}

function rowsOf(subject: string, rows: unknown, target = DEFAULT_TARGET): Row[] {
  return checkedObject(subject, rows).map(([symbol, value]) => {
    const given = (typeof value === "string" ? { target: value } : value) as TargetChoice;
    checkedObject(`"${symbol}" in ${subject}`, given);
    checkOptionNames(given, CHOICE_OPTIONS);
    const choice = choiceOf({ ...given, target: given.target ?? target });
    return { ...choice, symbol: checkedString(`a key of ${subject}`, symbol) };
  });
}

function stagesOf(stages: unknown): string[] {
  if (typeof stages === "boolean") return stages ? ["all"] : [];
  return [stages].flat().map((name) => checkedString("dumpIrAfter", name));
}

function bitsOf<Name extends string>(
  names: readonly Name[],
  options: Partial<Record<Name, unknown>>,
): number {
  return names.reduce((bits, name, bit) => bits | (+checkedFlag(name, options[name]) << bit), 0);
}

/** Takes one source or a list of them. */
export function librariesOf(subject: string, given: unknown = []): Request["libraries"] {
  return [given].flat().map((each, position) => {
    if (each instanceof Library) return each;
    const isNamed = (each as NamedSource | null)?.source !== undefined;
    const { source, filename = `<${subject} ${position + 1}>` } = (
      isNamed ? each : { source: each }
    ) as NamedSource;
    const checked = checkedSource(`${subject} ${position + 1}`, source);
    return makeRequest("index", checked, { filename });
  });
}

/** Files of text, each once, so that each becomes exactly one provider. */
function providersOf(subject: string, given: unknown, linkMode: number): Request[] {
  const entries = librariesOf(subject, given).map((each): [string, Request] => {
    if (each instanceof Library || each.source[0] === IMAGE_MARK)
      throw new CompilerError("COMPILER/OPTION", `each ${subject} must be text, not an index`);
    return [contentKey(each), { ...each, linkMode }];
  });
  return [...new Map(entries).values()];
}

const EMIT_KEYS = [
  ["llvmRuntime", "emit.llvm.runtime"],
  ["llvmRuntimeModule", "emit.llvm.runtime_module"],
] as const;

function emitOptionsOf(options: CompileOptions): Request["emitOptions"] {
  const given = EMIT_KEYS.filter(([name]) => options[name] !== undefined);
  return given.map(([name, key]) => [key, checkedString(name, options[name])]);
}

function languageOf({ language, filename = "" }: CompileOptions): Request["language"] {
  if (language === undefined)
    return checkedString("filename", filename).endsWith(".wgsl") ? "wgsl" : "auto";
  if (["loom", "wgsl"].includes(language)) return language;
  throw mismatch("language", '"loom" or "wgsl"', language);
}

function subgroupSizeOf(size: number | undefined): number {
  if (size === undefined || [4, 8, 16, 32, 64].includes(size)) return size ?? 0;
  throw mismatch("subgroupSize", "4, 8, 16, 32 or 64", size);
}

export function makeRequest(
  action: Request["action"],
  source: unknown,
  options: CompileOptions,
): Request {
  checkOptionNames(options, OPTIONS);
  checkStopOptions(options, mismatch);
  const { filename = "<source>", target, entry = [], config = {}, configJson = "" } = options;
  const specializations = rowsOf("specializations", options.specializations ?? {}, target);
  const targetBindings = rowsOf("targetBindings", options.targetBindings ?? {}, target);
  const hasRows = specializations.length + targetBindings.length > 0;
  const fallback = action === "compile" && !hasRows ? DEFAULT_TARGET : undefined;
  const isAimed = action === "compile" || action === "profile";
  const choice = choiceOf(isAimed ? options : {});
  return {
    action,
    flags: bitsOf(FLAGS, options),
    language: languageOf(options),
    subgroupSize: subgroupSizeOf(options.subgroupSize),
    source: checkedSource("the source", source),
    filename: checkedString("filename", filename),
    // A spread here would make the engine add each later field slowly.
    target: choice.target ?? fallback,
    profile: choice.profile,
    profileFilename: choice.profileFilename,
    specializations: isAimed ? specializations : [],
    targetBindings: isAimed ? targetBindings : [],
    profileName: "",
    deviceIndex: 0,
    entries: [entry].flat().map((name) => checkedString("entry", name)),
    dumps: stagesOf(options.dumpIrAfter ?? false),
    report: checkedFlag("report", options.report),
    pipeline: pipelineOf(options),
    bindings: bindingsOf(config),
    emitOptions: emitOptionsOf(options),
    configJson: checkedSource("configJson", configJson),
    libraries: languageOf(options) === "wgsl" ? [] : librariesOf("library", options.libraries),
    linkMode: 1,
    linkFlags: action === "compile" ? ALL_INPUTS | STRIP_CHECKS : ALL_INPUTS,
    rootProviders: [],
  };
}

/** Inputs and root libraries are indexed like any library. */
export function makeLinkRequest(sources: unknown, options: LinkOptions): Request {
  checkOptionNames(options, LINK_OPTIONS);
  const { config, configJson, libraries, target, roots, signal, timeout } = options;
  const request = makeRequest("link", "", { config, configJson, libraries, signal, timeout });
  const entries = [roots ?? []].flat().map((name) => checkedString("a root", name));
  const inputs = providersOf("input", sources, 0);
  if (inputs.length === 0) throw mismatch("the inputs", "at least one source", sources);
  const rooted = providersOf("root library", options.rootLibraries, 1);
  const { includeExports, includeChecks } = options;
  const hasRoots = entries.length + rooted.length > 0 || includeExports || includeChecks;
  const { mode = hasRoots || request.libraries.length > 0 ? "link" : "merge" } = options;
  if (mode !== "link" && mode !== "merge") throw mismatch("mode", '"link" or "merge"', mode);
  const defaults = mode === "link" && !hasRoots && { includeExports: true, includeChecks: true };
  return {
    ...request,
    ...choiceOf({ target }),
    entries,
    requiresConfig: checkedFlag("requireConfig", options.requireConfig),
    libraries: [...inputs, ...rooted, ...request.libraries],
    linkMode: +(mode === "link"),
    linkFlags: bitsOf(LINK_FLAGS, { ...options, ...defaults }),
    rootProviders: rooted.map((_, position) => inputs.length + position),
  };
}

export function makeLowerRequest(source: unknown, options: LowerOptions): Request {
  checkOptionNames(options, LOWER_OPTIONS);
  const rest = { ...options, stopAt: undefined, controlFlow: undefined };
  const request = makeRequest("compile", source, rest);
  return { ...request, flags: request.flags | MODULE_TEXT, pipeline: pipelineOf(options) };
}

export function makeBuildRequest(source: unknown, options: BuildOptions): Request {
  checkOptionNames(options, BUILD_OPTIONS);
  const { includeExports, arguments: values = {}, kernels = "compiled", ...rest } = options;
  if (!["compiled", "requests", "none"].includes(kernels))
    throw mismatch("kernels", '"compiled", "requests" or "none"', kernels);
  const request = makeRequest("compile", source, rest);
  const build = {
    arguments: bindingsOf(values),
    includesExports: checkedFlag("includeExports", includeExports ?? request.entries.length === 0),
    wantsRequests: kernels !== "none",
  };
  return { ...request, action: "build", build };
}

export function makeProfileRequest(
  base: TargetChoice["profile"],
  facts: unknown,
  options: ProfileOptions,
): Request {
  checkOptionNames(options, PROFILE_OPTIONS);
  const { name = "", device = 0, filename = "<profile>", ...rest } = options;
  if (device >>> 0 !== device) throw mismatch("device", "a whole number", device);
  const source = checkedProfile("the profile", facts);
  return {
    ...makeRequest("profile", source, {
      ...rest,
      filename,
      profile: base,
      profileFilename: "<base>",
    }),
    profileName: checkedString("name", name),
    deviceIndex: device,
  };
}
