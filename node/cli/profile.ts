// `loomc profile`: adds up the facts of files and flags, and then shows or saves them.

import type {
  Compiler,
  Profile,
  ProfileResult,
  SavedProfile,
  Source,
  TargetEnv,
} from "../index.js";
import { CAPABILITIES } from "../index.js";
import { readInput, writeOutputs } from "./files.js";
import { type CommandLine, UsageError } from "./options.js";

const GROUPS = ["features", "limits", "environment"] as const;

/** The compiler checks the names and the values. */
function parseSetting(setting: string): Profile {
  const [, group, name, value] = /^(\w+)\.(\w+)=(.+)$/.exec(setting) ?? [];
  if (!GROUPS.some((known) => known === group)) {
    const form = `GROUP.NAME=VALUE, where GROUP is one of ${GROUPS.join(", ")}`;
    throw new UsageError(`--set takes ${form}, not "${setting}"`);
  }
  return { [group]: { [name]: value === "true" || (value !== "false" && value) } };
}

function show(profile: SavedProfile, env: TargetEnv): string {
  const lines = [profile.identifier];
  const section = (title: string, items: string[]): void => {
    if (items.length > 0) lines.push("", title, ...items.map((item) => `  ${item}`));
  };
  const fact = (name: string, value: unknown, provenance?: string): string =>
    `${name.padEnd(36)} ${String(value).padEnd(11)} ${provenance}`;
  const provenances: Record<string, string | undefined> = profile.provenance;
  for (const group of GROUPS) {
    const facts = Object.entries(profile[group]);
    section(
      group,
      facts.map(([name, value]) => fact(name, value, provenances[name])),
    );
  }
  const rows = [...env.cooperativeMatrixRows, ...env.cooperativeVectorRows];
  section(
    "cooperative rows",
    rows.map((row) => fact(row.name, row.available, row.provenance)),
  );
  const capabilities = Object.entries(CAPABILITIES).filter(([, number]) => env.allows(number));
  section(
    `capabilities in SPIR-V ${env.version}`,
    capabilities.map(([name]) => name),
  );
  section("extensions", env.declared.extensions);
  return lines.join("\n");
}

export async function profile(compiler: Compiler, line: CommandLine): Promise<number> {
  const { target, preset, name, device = "0", set = [], output } = line.values;
  if (!/^\d+$/.test(device)) throw new UsageError(`--device takes a number, not "${device}"`);
  const layers: [facts: Source | Profile, filename: string][] = [];
  if (preset !== undefined) layers.push([{ preset } as Profile, "--preset"]);
  for (const path of line.files)
    layers.push([await readInput(path), path === "-" ? "<stdin>" : path]);
  const settings = set.map((setting): (typeof layers)[0] => [parseSetting(setting), "--set"]);
  let result: ProfileResult | undefined;
  for (const [facts, filename] of [...layers, ...settings]) {
    const isFirstFile = facts === layers[Number(preset !== undefined)]?.[0];
    const options = { filename, target, ...(isFirstFile && { name, device: Number(device) }) };
    result = result?.profile
      ? await compiler.refineProfile(result.profile, facts, options)
      : await compiler.importProfile(facts, options);
    if (!line.report.add(result.diagnostics)) return 1;
  }
  result ??= await compiler.importProfile({ identifier: target }, { target });
  if (!result.ok) return 1;
  const text = `${JSON.stringify(result.profile, null, 2)}\n`;
  if (output === undefined)
    line.report.print(show(result.profile, result.targetEnv), result.profile);
  else if (output === "-") process.stdout.write(text);
  else await writeOutputs([[output, text]]);
  return 0;
}
