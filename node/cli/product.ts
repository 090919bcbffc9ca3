// `loomc product`: command programs, as a product that a runtime loads.

import { type Compiler, stringifyProduct } from "../index.js";
import { writeOutputs } from "../host/files.js";
import { eachFile, refuseOverwrite } from "./inputs.js";
import { type CommandLine, UsageError, parseBindings } from "./options.js";

export async function product(compiler: Compiler, line: CommandLine): Promise<number> {
  const { output = "-", kernels, "include-input-exports": includeExports } = line.values;
  const values = parseBindings("argument", line.values.argument);
  const isImage = output.endsWith(".loomcmd");
  const outputs = isImage ? [`${output}.json`, output] : [output];
  await refuseOverwrite(line, outputs);
  return eachFile(compiler, line, async (source, options) => {
    const { diagnostics, product: built } = await compiler.buildCommands(source, {
      ...options,
      includeExports,
      arguments: values,
      kernels: kernels as "compiled",
    });
    if (!line.report.add(diagnostics) || !built) return false;
    if (isImage && built.programs.length > 1)
      throw new UsageError(`${output} can hold one program, so choose it with --entry`);
    const contents = [`${stringifyProduct(built)}\n`, built.programs[0].image!];
    if (output === "-") process.stdout.write(contents[0]);
    else await writeOutputs(outputs.map((path, i) => [path, contents[i]]));
    return true;
  });
}
