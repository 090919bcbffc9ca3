// Turns one imported file into a JavaScript module, for any bundler.

import { readFile } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { FileError, decodeFile, readInput, writeOutputs } from "../host/files.js";
import { type Imported, compileImport, isWgsl } from "../import/compile.js";
import { declarationsPath, generateDeclarations } from "../import/declarations.js";
import { generateModule } from "../import/module.js";
import type { Compiler, Diagnostic, Message, NamedSource, TargetChoice } from "../index.js";
import { CompilerError, createCompiler } from "../index.js";
import type { Options } from "./options.js";

const DEFAULT_TARGETS = ["wgsl:webgpu", "wasm:simd128"];

export interface Compiled {
  /** Absent if there are errors. */
  code?: string;
  errors: Diagnostic[];
  warnings: Diagnostic[];
  lines: string[];
  /** The paths of the libraries, whose change calls for a new build. */
  watched: string[];
}

/** Serves all builds of the process, which it does not keep running. */
let compiler: Promise<Compiler> | undefined;

function checkedTargets(options: Options): TargetChoice[] {
  const { targets = DEFAULT_TARGETS } = options;
  if (!(targets instanceof Array) || targets.length === 0 || "target" in options) {
    const message = `the plugin takes a list of targets, as in { targets: ["wasm:simd128"] }`;
    throw new CompilerError("COMPILER/OPTION", message);
  }
  return targets.map((target) => (typeof target === "string" ? { target } : target));
}

function libraryPaths({ libraries = [] }: Options, root: string, importedPath: string): string[] {
  if (!(libraries instanceof Array) || libraries.some((path) => typeof path !== "string")) {
    const message = `the plugin takes a list of paths, as in { libraries: ["src/math.loom"] }`;
    throw new CompilerError("COMPILER/OPTION", message);
  }
  const paths = new Set(libraries.map((path) => resolve(root, path)));
  // A library may be imported too.
  paths.delete(importedPath);
  return [...paths];
}

function complaint(severity: Diagnostic["severity"], code: string, error: unknown): Diagnostic {
  if (!(error instanceof FileError)) throw error;
  return { severity, code, message: error.message, rendered: `${error.message}\n`, related: [] };
}

/** Bundlers take a line to be in the imported file, so any other moves into the text. */
function placeIn<Place extends Message>(filename: string, place: Place): Place {
  const { file, line, column, message } = place;
  if (!line || file === filename) return place;
  return { ...place, line: undefined, message: `${file}:${line}:${column}: ${message}` };
}

/** Each diagnostic once. One that only some targets give says which. */
function mergeDiagnostics(lists: Diagnostic[][], targets: readonly string[]): Diagnostic[] {
  const found = new Map<string, { diagnostic: Diagnostic; from: Set<string> }>();
  lists.forEach((list, index) => {
    for (const diagnostic of list) {
      if (!found.has(diagnostic.rendered))
        found.set(diagnostic.rendered, { diagnostic, from: new Set() });
      found.get(diagnostic.rendered)!.from.add(targets[index]);
    }
  });
  return [...found.values()].map(({ diagnostic, from }) => {
    if (from.size === new Set(targets).size) return diagnostic;
    const message = `only for ${[...from].join(" and ")}, which the plugin's option "targets" can leave out`;
    const rendered = `${diagnostic.rendered}note: ${message}\n`;
    return { ...diagnostic, rendered, related: [...diagnostic.related, { message }] };
  });
}

/** Writes only a change, so as not to wake watchers. A folder that is read-only fails no build. */
async function updateDeclarations(path: string, imported: Imported): Promise<Diagnostic[]> {
  const output = declarationsPath(path);
  const text = generateDeclarations(imported);
  try {
    if (text !== (await readFile(output, "utf8").catch(() => "")))
      await writeOutputs([[output, text]]);
    return [];
  } catch (error) {
    return [complaint("warning", "PLUGIN/DECLARATIONS", error)];
  }
}

/** Messages, those in the artifacts too, name the file relative to `root`. */
export async function compileFile(path: string, root: string, options: Options): Promise<Compiled> {
  const targets = checkedTargets(options);
  const { declarations = !path.split(/[\\/]/).includes("node_modules"), ...shared } = options;
  delete shared.targets;
  delete shared.wgsl;
  const nameOf = (file: string): string => relative(root, file).replaceAll(sep, "/");
  const filename = nameOf(path);
  const watched = isWgsl({ filename }) ? [] : libraryPaths(options, root, path);
  let libraries: NamedSource[];
  try {
    libraries = await Promise.all(
      watched.map(async (file) => ({ source: await readInput(file), filename: nameOf(file) })),
    );
  } catch (error) {
    return { errors: [complaint("error", "FILE/ACCESS", error)], warnings: [], lines: [], watched };
  }
  const [source, ready] = await Promise.all([readFile(path), (compiler ??= createCompiler())]);
  const results = await Promise.all(
    targets.map((target) =>
      compileImport(ready, source, { ...shared, ...target, filename, libraries }),
    ),
  );
  const diagnostics = mergeDiagnostics(
    results.map((result) => result.diagnostics),
    targets.map(({ target = "wasm:simd128" }) => target),
  ).map((diagnostic) => ({
    ...placeIn(filename, diagnostic),
    related: diagnostic.related.map((note) => placeIn(filename, note)),
  }));
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const warnings = diagnostics.filter(({ severity }) => severity !== "error");
  const lines = decodeFile(source).split("\n");
  if (errors.length > 0) return { errors, warnings, lines, watched };
  if (declarations) warnings.push(...(await updateDeclarations(path, results[0])));
  return { code: generateModule(results), errors, warnings, lines, watched };
}
