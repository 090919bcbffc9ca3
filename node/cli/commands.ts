// The commands. Each goes on to the next file after a faulty one, and counts its failures.

import { runChecks } from "../../web/checks/index.js";
import type { CompileOptions, Compiler, Diagnostic } from "../index.js";
import { createRuntime } from "../runtime.js";
import { FileError, isSameFile, isStream, readInput, writeOutputs } from "./files.js";
import { type Command, type CommandLine, UsageError } from "./options.js";

/** True if none is an error. */
function report(diagnostics: Diagnostic[]): boolean {
  for (const { rendered } of diagnostics) process.stderr.write(rendered);
  return diagnostics.every(({ severity }) => severity !== "error");
}

/** Gives the number of files for which `work` did not succeed. */
async function eachFile(
  { files, values, config }: CommandLine,
  work: (source: Uint8Array, options: CompileOptions, path: string) => Promise<boolean>,
): Promise<number> {
  const { target, entry, retarget, unchecked, scalar, "config-file": configFile } = values;
  const configJson = configFile === undefined ? undefined : await readInput(configFile);
  const options = { target, entry, retarget, unchecked, scalar, config, configJson };
  let faults = 0;
  for (const path of files) {
    try {
      const filename = path === "-" ? "<stdin>" : path;
      if (!(await work(await readInput(path), { ...options, filename }, path))) faults++;
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      console.error(`loomc: ${error.message}`);
      faults++;
    }
  }
  return faults;
}

function check(compiler: Compiler, line: CommandLine): Promise<number> {
  return eachFile(line, async (source, options) =>
    report((await compiler.check(source, options)).diagnostics),
  );
}

async function compile(compiler: Compiler, line: CommandLine): Promise<number> {
  const output = line.values.output!;
  for (const input of [line.files[0], line.values["config-file"] ?? ""]) {
    if ((await isSameFile(input, output)) || (await isSameFile(input, `${output}.json`)))
      throw new UsageError(`-o ${output} would overwrite ${input}`);
  }
  return eachFile(line, async (source, options) => {
    const { diagnostics, artifact } = await compiler.compile(source, options);
    if (!report(diagnostics) || !artifact) return false;
    const reflection = `${JSON.stringify(artifact.reflection, null, 2)}\n`;
    if (output === "-") process.stdout.write(artifact.code);
    else if (await isStream(output)) await writeOutputs([[output, artifact.code]]);
    else
      await writeOutputs([
        [`${output}.json`, reflection],
        [output, artifact.code],
      ]);
    return true;
  });
}

function format(compiler: Compiler, line: CommandLine): Promise<number> {
  const { output = "-", write, check: onlyCheck } = line.values;
  return eachFile(line, async (source, { filename }, path) => {
    const { diagnostics, text } = await compiler.format(source, { filename });
    if (!report(diagnostics) || text === undefined) return false;
    const isCanonical = Buffer.from(text).equals(source);
    if (onlyCheck) {
      if (!isCanonical) console.error(`${filename} is not formatted`);
      return isCanonical;
    }
    if (write) await writeOutputs(isCanonical ? [] : [[path, text]]);
    else if (output === "-") process.stdout.write(text);
    else await writeOutputs([[output, text]]);
    return true;
  });
}

async function test(compiler: Compiler, line: CommandLine): Promise<number> {
  const { target = "wasm:simd128" } = line.values;
  // An unknown target is wrong usage, even when there is nothing to compile for it.
  await compiler.compile("", { target });
  const runtime =
    target === "vm:core"
      ? compiler.createReferenceRuntime()
      : await createRuntime({ device: target.startsWith("wgsl:") ? "gpu" : "cpu" });
  const counts = { passed: 0, failed: 0, skipped: 0, "not run": 0 };
  try {
    const faultyFiles = await eachFile(line, async (source, options) => {
      const { diagnostics, results } = await runChecks(compiler, runtime, source, {
        ...options,
        target,
        onResult({ status, name, sample, message }) {
          counts[status]++;
          console.log(
            `${status.padEnd(7)} ${options.filename} @${name}${sample && ` (${sample})`}`,
          );
          if (message) console.log(message.trimEnd().replace(/^/gm, "        "));
        },
      });
      const isSound = report(diagnostics);
      if (isSound && results.length === 0) console.error(`${options.filename} has no check cases`);
      return isSound;
    });
    counts.failed += faultyFiles;
    for (const status of ["skipped", "not run"] as const)
      if (counts[status]) console.log(`${counts[status]} ${status}`);
    console.log(`${counts.passed} passed, ${counts.failed} failed`);
    return counts.failed;
  } finally {
    await runtime.dispose();
  }
}

export const COMMANDS: Record<Command, typeof check> = { check, compile, format, test };
