// What the commands share: going through the files with their options, and guarding them.

import type { CompileOptions, Compiler } from "../index.js";
import { FileError, isSameFile, nameOfInput, readInput } from "../host/files.js";
import { readLibraries } from "./libraries.js";
import { type CommandLine, UsageError, inputsOf } from "./options.js";

/** The options that need no file to be read. The compiler checks the words. */
function optionsOf({ values, config }: CommandLine): CompileOptions {
  const { language, target, entry, retarget, unchecked, scalar, sanitize, passes } = values;
  const { "subgroup-size": subgroupSize } = values;
  return {
    ...{ language, target, entry, retarget, unchecked, scalar, passes, config },
    sanitize: sanitize === "" || sanitize?.split(/[,|]/),
    sanitizeReporting: values["sanitize-reporting"],
    subgroupSize: subgroupSize === undefined ? undefined : +subgroupSize,
    explainTemplates: values["explain-templates"],
    profileFilename: values.profile,
  } as CompileOptions;
}

/** Goes on after a faulty file, and gives the number of those for which `work` did not succeed. */
export async function eachFile(
  compiler: Compiler,
  line: CommandLine,
  work: (source: Uint8Array, options: CompileOptions, path: string) => Promise<boolean>,
): Promise<number> {
  const { files, values, report } = line;
  const fail = (error: unknown): false => {
    if (!(error instanceof FileError)) throw error;
    report.fail(error);
    return false;
  };
  const [configJson, profile] = await Promise.all(
    [values["config-file"], values.profile].map(async (path) =>
      path === undefined ? undefined : readInput(path).catch(fail),
    ),
  );
  const librariesFor = await readLibraries(compiler, line).catch(fail);
  if (configJson === false || profile === false || !librariesFor) return files.length;
  const options = { ...optionsOf(line), configJson, profile };
  let faults = 0;
  for (const path of files) {
    const filename = nameOfInput(path);
    const run = async (source: Uint8Array): Promise<boolean> =>
      work(source, { ...options, filename, libraries: await librariesFor(path) }, path);
    if (!(await readInput(path).then(run).catch(fail))) faults++;
  }
  return faults;
}

export async function refuseOverwrite(line: CommandLine, outputs: string[]): Promise<void> {
  for (const input of inputsOf(line))
    for (const output of outputs)
      if (await isSameFile(input, output))
        throw new UsageError(`-o ${line.values.output} would overwrite ${input}`);
}
