// Compiles what an import of a source file gives: its entries, or its public command programs.

import type { Artifact, CompileOptions, Compiler, Diagnostic, Product, Source } from "../index.js";
import type { ShaderStruct } from "../index.js";

export interface Imported {
  diagnostics: Diagnostic[];
  /** Absent if it gives only command programs. */
  artifact?: Artifact;
  product?: Product;
  /** Of a WGSL file. */
  structs?: ShaderStruct[];
}

export function isWgsl({ language, filename }: CompileOptions): boolean {
  return language ? language === "wgsl" : Boolean(filename?.endsWith(".wgsl"));
}

/** A file without compute entry points still has its structs to give. */
async function compileShader(
  compiler: Compiler,
  source: Source,
  options: CompileOptions,
): Promise<Imported> {
  const { filename, language, entry } = options;
  const { diagnostics, shader } = await compiler.describe(source, { filename, language });
  const hasWork = shader && (entry ?? shader.entries.some(({ stage }) => stage === "compute"));
  const compiled = hasWork ? await compiler.compile(source, options) : { diagnostics };
  return { ...compiled, structs: shader?.structs };
}

const ONLY_FOR_ENTRIES = {
  entry: undefined,
  specializations: undefined,
  targetBindings: undefined,
  dumpIrAfter: undefined,
  report: undefined,
};

/**
 * A file with public programs gives those, unless the option `entry` chooses among them and its
 * entries. The result counts only if no diagnostic is an error.
 */
export async function compileImport(
  compiler: Compiler,
  source: Source,
  options: CompileOptions,
): Promise<Imported> {
  if (isWgsl(options)) return compileShader(compiler, source, options);
  const { entry } = options;
  const built = await compiler.buildCommands(source, { ...options, ...ONLY_FOR_ENTRIES });
  if (built.diagnostics.some(({ code }) => code === "COMMAND/NO_ROOTS"))
    return compiler.compile(source, options);
  if (!built.ok || entry === undefined) return built;

  const { product } = built;
  const chosen = [entry].flat().map((name) => name.replace(/^@/, ""));
  product.programs = product.programs.filter(({ name }) => chosen.includes(name));
  const others = chosen.filter((name) => !product.programs.some((each) => each.name === name));
  if (others.length === 0) return built;
  const { diagnostics, artifact } = await compiler.compile(source, { ...options, entry: others });
  return { diagnostics: [...built.diagnostics, ...diagnostics], artifact, product };
}
