// `loomc link`: one module, or a link index, from several files.

import type { Compiler } from "../index.js";
import { readInput, writeOutput } from "../host/files.js";
import { refuseOverwrite } from "./inputs.js";
import { readSources } from "./libraries.js";
import type { CommandLine } from "./options.js";

/** Undefined after errors. */
async function produce(
  compiler: Compiler,
  { files, values, config, report }: CommandLine,
): Promise<string | Uint8Array | undefined> {
  if (values.index) {
    const { diagnostics, library } = await compiler.createLibrary(await readSources(files));
    report.add(diagnostics);
    return library?.save();
  }
  const configFile = values["config-file"];
  const { diagnostics, text, plan } = await compiler.link(await readSources(files), {
    libraries: await readSources(values.library, [...files, ...(values["root-library"] ?? [])]),
    rootLibraries: await readSources(values["root-library"], files),
    mode: values.mode as "merge" | "link" | undefined,
    roots: values.root,
    includeExports: values["include-input-exports"],
    includeChecks: values["include-input-checks"],
    allowUnresolved: values["allow-unresolved"],
    stripChecks: values["strip-check"],
    requireConfig: values["require-resolved-config"],
    target: values.target,
    config,
    configJson: configFile === undefined ? undefined : await readInput(configFile),
  });
  report.add(diagnostics);
  if (plan && values["print-plan"]) process.stderr.write(plan);
  return text;
}

export async function link(compiler: Compiler, line: CommandLine): Promise<number> {
  const { output = "-" } = line.values;
  await refuseOverwrite(line, [output]);
  const linked = await produce(compiler, line);
  if (linked === undefined) return 1;
  await writeOutput(output, linked);
  return 0;
}
