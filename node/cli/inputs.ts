// What the commands share: going through the files with their options, and guarding them.

import type { CompileOptions, Compiler } from "../index.js";
import { FileError, isSameFile, readInput } from "./files.js";
import { readLibraries } from "./libraries.js";
import { type CommandLine, UsageError } from "./options.js";

/** The compiler checks the words. */
function pipelineOptions(values: CommandLine["values"]): CompileOptions {
  const { sanitize, "sanitize-reporting": sanitizeReporting, passes } = values;
  const list = sanitize === "" || sanitize?.split(/[,|]/);
  return { sanitize: list, sanitizeReporting, passes } as CompileOptions;
}

/** Gives the number of files for which `work` did not succeed. */
export async function eachFile(
  compiler: Compiler,
  line: CommandLine,
  work: (source: Uint8Array, options: CompileOptions, path: string) => Promise<boolean>,
): Promise<number> {
  const { files, values, config, report } = line;
  const { target, entry, retarget, unchecked, scalar, "config-file": configFile } = values;
  const fail = (error: unknown): false => {
    if (!(error instanceof FileError)) throw error;
    report.fail(error);
    return false;
  };
  const [configJson, device] = await Promise.all(
    [configFile, values.profile].map(async (path) =>
      path === undefined ? undefined : readInput(path).catch(fail),
    ),
  );
  const librariesFor = await readLibraries(compiler, line).catch(fail);
  if (configJson === false || device === false || !librariesFor) return files.length;
  const options = {
    language: values.language as CompileOptions["language"],
    target,
    entry,
    retarget,
    unchecked,
    scalar,
    ...pipelineOptions(values),
    subgroupSize: values["subgroup-size"] === undefined ? undefined : +values["subgroup-size"],
    config,
    configJson,
    explainTemplates: values["explain-templates"],
    profile: device,
    profileFilename: values.profile,
  };
  let faults = 0;
  for (const path of files) {
    const filename = path === "-" ? "<stdin>" : path;
    const run = async (source: Uint8Array): Promise<boolean> =>
      work(source, { ...options, filename, libraries: await librariesFor(path) }, path);
    if (!(await readInput(path).then(run).catch(fail))) faults++;
  }
  return faults;
}

export async function refuseOverwrite(
  { files, values }: CommandLine,
  outputs: string[],
): Promise<void> {
  for (const input of [
    ...files,
    ...(values.library ?? []),
    ...(values["root-library"] ?? []),
    values["config-file"] ?? "",
    values.profile ?? "",
    values["runtime-module"] ?? "",
  ])
    for (const output of outputs)
      if (await isSameFile(input, output))
        throw new UsageError(`-o ${values.output} would overwrite ${input}`);
}
