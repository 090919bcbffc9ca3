// The files that a module's checks may read and write: those in its own folder.

import { mkdir, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { FileError, isStream, readInput, writeOutputs } from "../host/files.js";
import type { CheckFiles } from "../index.js";

/** The path need not exist, nor the folders at its end. */
const resolveLinks = (path: string): Promise<string> =>
  realpath(path).catch(async () => join(await resolveLinks(dirname(path)), basename(path)));

/** Follows links, since one may lead out of the folder. */
async function confine(action: string, folder: string, name: string): Promise<string> {
  const path = join(folder, name);
  try {
    const real = await resolveLinks(resolve(path));
    const route = relative(await realpath(folder), real);
    if (isAbsolute(route) || route.split(sep)[0] === "..")
      throw new Error("it is outside the module's folder");
    if (await isStream(real)) throw new Error("it is not a plain file");
    if (action === "write") await mkdir(dirname(real), { recursive: true });
    return real;
  } catch (error) {
    throw new FileError(action, path, error);
  }
}

export function filesBeside(module: string): CheckFiles {
  const folder = dirname(module);
  return {
    read: async (name) => readInput(await confine("read", folder, name)),
    write: async (name, bytes) => writeOutputs([[await confine("write", folder, name), bytes]]),
  };
}
