// Turns each kind of call, with its options, into the plain request that a worker gets.

import { checkStopOptions } from "../runtime/stop.js";
import { contentKey } from "./cache.js";
import { CompilerError, mismatch } from "./errors.js";
import { IMAGE_MARK } from "./frozen.js";
import { Library } from "./library.js";
import {
  type Choice,
  DEFAULT_TARGET,
  type Pair,
  type Row,
  bindingsOf,
  bitsOf,
  checkOptionNames,
  checkedFlag,
  checkedProfile,
  checkedSource,
  checkedString,
  choiceOf,
  rowsOf,
} from "./options.js";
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

const STOP_OPTIONS = ["signal", "timeout"];

/** What `compile`, `lower` and `buildCommands` all take. */
const COMMON_OPTIONS = [
  ..."filename language subgroupSize config configJson libraries target profile".split(" "),
  ..."profileFilename entry sanitize sanitizeReporting passes".split(" "),
  "llvmRuntime",
  "llvmRuntimeModule",
  ...FLAGS,
  ...STOP_OPTIONS,
];
const ROW_OPTIONS = [...COMMON_OPTIONS, "specializations", "targetBindings"];
const OPTIONS = [...ROW_OPTIONS, "dumpIrAfter", "report"];
const LOWER_OPTIONS = [...ROW_OPTIONS, "stopAt", "controlFlow"];
const BUILD_OPTIONS = [...COMMON_OPTIONS, "includeExports", "arguments", "kernels"];
const PROFILE_OPTIONS = ["filename", "target", "name", "device", ...STOP_OPTIONS];

/** In the order of the bits of `loomc_link_flags`. */
const LINK_FLAGS = ["includeExports", "allowUnresolved", "stripChecks", "includeChecks"] as const;
const [STRIP_CHECKS, ALL_INPUTS] = [4, 16];

const LINK_OPTIONS = [
  ..."libraries rootLibraries roots mode requireConfig config configJson target".split(" "),
  ...LINK_FLAGS,
  ...STOP_OPTIONS,
];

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
  bindings: Pair[];
  configJson: string | Uint8Array;
  requiresConfig?: boolean;
  /** A source is a request to index it, until the job is about to run. */
  libraries: (Library | Request)[];
  /** Whether the source is linked with them first. For `index`, whether it is a library. */
  linkMode: number;
  linkFlags: number;
  /** The positions of the libraries whose exports are roots. */
  rootProviders: number[];
  emitOptions: Pair[];
  build?: { arguments: Pair[]; includesExports: boolean; wantsRequests: boolean };
}

function stagesOf(stages: unknown): string[] {
  if (typeof stages === "boolean") return stages ? ["all"] : [];
  return [stages].flat().map((name) => checkedString("dumpIrAfter", name));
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

function emitOptionsOf(options: CompileOptions): Pair[] {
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
  const language = languageOf(options);
  const choice = choiceOf(isAimed ? options : {});
  return {
    action,
    flags: bitsOf(FLAGS, options),
    language,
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
    libraries: language === "wgsl" ? [] : librariesOf("library", options.libraries),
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
