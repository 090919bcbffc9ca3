// Reading inputs, and writing outputs so that none is ever seen half written.

import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { chmod, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { getSystemErrorMap } from "node:util";

/** Only ends an endless stream. The compiler has a lower limit, with a diagnostic. */
const MAXIMUM_INPUT_BYTES = 256 << 20;

export class FileError extends Error {
  constructor(
    action: string,
    readonly path: string,
    cause: unknown,
  ) {
    const { errno = 0, message } = cause as NodeJS.ErrnoException;
    super(`cannot ${action} ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
  }
}

/** The path `-` is standard input. */
export async function readInput(path: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      chunks.push(chunk as Buffer);
      length += (chunk as Buffer).length;
      if (length > MAXIMUM_INPUT_BYTES) throw new Error("it is too large");
    }
  } catch (error) {
    throw new FileError("read", path, error);
  }
  return Buffer.concat(chunks);
}

/** What messages call an input. */
export const nameOfInput = (path: string): string => (path === "-" ? "<stdin>" : path);

/** The same for every spelling of a path that exists. */
export const identify = (path: string): Promise<string> => realpath(path).catch(() => path);

/** Whether writing to `output` would replace `input`. */
export async function isSameFile(input: string, output: string): Promise<boolean> {
  const paths = await Promise.all([input, output].map((path) => realpath(path).catch(() => "")));
  return paths[0] !== "" && paths[0] === paths[1];
}

/** As the compiler reads a file: UTF-8 or UTF-16, with or without a mark, and any line ends. */
export function decodeFile(bytes: Uint8Array): string {
  const isBigEndian = bytes[0] === 0xfe || bytes[0] === 0;
  const isLittleEndian = bytes[0] === 0xff || bytes[1] === 0;
  const encoding = isBigEndian ? "utf-16be" : isLittleEndian ? "utf-16le" : "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}

/** Whether the path names something like a device or a pipe, which must not be replaced. */
export async function isStream(path: string): Promise<boolean> {
  const status = await stat(path).catch(() => undefined);
  return status !== undefined && !status.isFile() && !status.isDirectory();
}

interface Draft {
  path: string;
  destination: string;
  temporary: string;
}

async function writeDraft(path: string, data: string | Uint8Array, drafts: Draft[]): Promise<void> {
  if (await isStream(path)) return writeFile(path, data);
  const destination = await identify(path);
  const old = await stat(destination).catch(() => undefined);
  if (old?.isDirectory()) throw new Error("it is a directory");
  // Builds in one process may write the same file at once.
  const temporary = join(dirname(destination), `.loomc-${randomUUID()}.tmp`);
  drafts.push({ path, destination, temporary });
  await writeFile(temporary, data);
  if (old) await chmod(temporary, old.mode);
}

/** Writes all files beside their places first, and only then moves them in. */
export async function writeOutputs(
  files: [path: string, data: string | Uint8Array][],
): Promise<void> {
  const drafts: Draft[] = [];
  const failure = (path: string) => (error: unknown) => {
    throw new FileError("write", path, error);
  };
  try {
    for (const [path, data] of files) await writeDraft(path, data, drafts).catch(failure(path));
    for (const { path, destination, temporary } of drafts)
      await rename(temporary, destination).catch(failure(path));
  } finally {
    await Promise.allSettled(drafts.map(({ temporary }) => rm(temporary, { force: true })));
  }
}

/** The path `-` is standard output. */
export async function writeOutput(path: string, data: string | Uint8Array): Promise<void> {
  if (path === "-") process.stdout.write(data);
  else await writeOutputs([[path, data]]);
}
