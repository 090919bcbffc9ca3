// What the page learns from one state of the source: its config, its setup and its wasm.

import type { CompileOptions, CompileResult, Compiler, Product, Profile } from "loomc";
import type { ShaderDescription } from "loomc";
import { type Setting, domainOf, firstValue } from "./config.js";
import { languageOf } from "./language.js";
import { type Setup, parseSetup } from "./run/setup.js";
import { overrideSymbols } from "./run/shader.js";
import { exampleOf } from "./state/examples.js";
import type { State } from "./state/state.js";

export interface Build {
  source: string;
  /** For files, without an extension. */
  name: string;
  profile: Profile;
  setup: Setup;
  /** Missing if the source is too faulty to tell. */
  settings?: Setting[];
  /** By symbol, with its @. */
  configNumbers: Map<string, number>;
  options: CompileOptions;
  /** Check cases expect the source's own config, so these bind only what has no value. */
  checkOptions: CompileOptions;
  wasm: CompileResult;
  /** The public command programs, for wasm, if the source has any. */
  product?: Product;
  /** Of a source in WGSL. */
  shader?: ShaderDescription;
}

export async function build(compiler: Compiler, state: State, signal: AbortSignal): Promise<Build> {
  const { source, profile, retarget } = state;
  const name = exampleOf(source)?.name ?? "kernel";
  const filename = `${name}.${languageOf(source)}`;
  const setup = parseSetup(source);
  const chosen = new Map(Object.entries(state.config));
  const { config, shader } = await compiler.describe(source, { filename, signal });
  const symbols = shader ? overrideSymbols(shader, source) : config;
  const settings = symbols?.map((symbol) => {
    const domain = domainOf(symbol, setup.ranges.get(symbol.name));
    const value = chosen.get(symbol.name) ?? symbol.value ?? firstValue(symbol, domain);
    return { symbol, domain, value };
  });
  const binding = (isBound: (setting: Setting) => boolean): CompileOptions => {
    const bound = settings?.filter(isBound).map(({ symbol, value }) => [symbol.name, value]);
    return { filename, retarget, config: Object.fromEntries(bound ?? []) as State["config"] };
  };
  const options = binding(({ symbol, value }) => value !== symbol.value);
  const numberOf = (text: string): number => Number({ true: 1, false: 0 }[text] ?? text);
  const compiled = await compiler.compile(source, { ...options, report: true, signal });
  const built =
    compiled.ok && !shader && source.includes("command.")
      ? await compiler.buildCommands(source, { ...options, signal })
      : undefined;
  const isFaulty = built && !built.ok && built.diagnostics[0].code !== "COMMAND/NO_ROOTS";
  return {
    source,
    name,
    profile,
    setup,
    settings,
    configNumbers: new Map(settings?.map((each) => [`@${each.symbol.name}`, numberOf(each.value)])),
    options,
    checkOptions: binding(({ symbol }) => symbol.value === undefined),
    wasm: isFaulty ? { ok: false, diagnostics: built.diagnostics } : compiled,
    product: built?.product,
    shader,
  };
}
