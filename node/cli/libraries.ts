// Reading the files of --library.

import type { Compiler, Library, NamedSource } from "../index.js";
import { readInput } from "./files.js";
import type { CommandLine } from "./options.js";

export function readSources(paths: string[] = []): Promise<NamedSource[]> {
  return Promise.all(
    [...new Set(paths)].map(async (path) => ({
      source: await readInput(path),
      filename: path === "-" ? "<stdin>" : path,
    })),
  );
}

/** For the option `libraries`. Undefined if one is faulty, which has then been reported. */
export async function readLibraries(
  compiler: Compiler,
  { values, report }: CommandLine,
): Promise<Library[] | undefined> {
  if (!values.library) return [];
  const { diagnostics, library } = await compiler.createLibrary(await readSources(values.library));
  report.add(diagnostics);
  return library && [library];
}
