// Reading the files of --library.

import type { Compiler, Library, NamedSource } from "../index.js";
import { identify, nameOfInput, readInput } from "../host/files.js";
import type { CommandLine } from "./options.js";

/** Each file once, by its real path, and none that is among `taken`. */
async function distinct(paths: string[] = [], taken: string[] = []): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const path of paths) files.set(await identify(path), path);
  for (const path of taken) files.delete(await identify(path));
  return files;
}

async function readSource(path: string): Promise<NamedSource> {
  return { source: await readInput(path), filename: nameOfInput(path) };
}

/** One at a time, because there may be more of them than a process can have open. */
export async function readSources(paths?: string[], taken?: string[]): Promise<NamedSource[]> {
  const sources = [];
  for (const path of (await distinct(paths, taken)).values()) sources.push(await readSource(path));
  return sources;
}

/**
 * Gives the option `libraries` for each file, which is never its own library, as a pattern of the
 * shell may make it. Undefined if a library is faulty, which has then been reported.
 */
export async function readLibraries(
  compiler: Compiler,
  { values, report }: CommandLine,
): Promise<((path: string) => Promise<Library[]>) | undefined> {
  const libraries: [string, Library | undefined][] = [];
  for (const [real, path] of await distinct(values.library)) {
    const { diagnostics, library } = await compiler.createLibrary(await readSource(path));
    report.add(diagnostics);
    libraries.push([real, library]);
  }
  if (libraries.some(([, library]) => !library)) return undefined;
  return async (path) => {
    const own = await identify(path);
    return libraries.filter(([real]) => real !== own).map(([, library]) => library!);
  };
}
