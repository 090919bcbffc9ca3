// `loomc profile`: adds up the facts of files and flags, and then shows or saves them.

import { findGpu } from "../host/gpu.js";
import type {
  Compiler,
  Profile,
  ProfileOptions,
  SavedProfile,
  Source,
  TargetEnv,
  WebGpuSource,
} from "../index.js";
import { CAPABILITIES, profileFromWebGpu } from "../index.js";
import { FileError, nameOfInput, readInput, writeOutput } from "../host/files.js";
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

type Layer = [facts: Source | Profile, options: ProfileOptions];

/** Node has no types for WebGPU. */
interface AdapterSource {
  requestAdapter(options: object): Promise<WebGpuSource | null>;
}

async function adapterProfile(): Promise<Profile> {
  try {
    const gpu = (await findGpu()) as AdapterSource;
    const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) throw new Error("WebGPU finds none");
    return profileFromWebGpu(adapter);
  } catch (error) {
    throw new FileError("read", "the adapter", error);
  }
}

async function layersOf({ files, values }: CommandLine): Promise<Layer[]> {
  const { preset, adapter, name, device = "0", set = [] } = values;
  if (!/^\d+$/.test(device)) throw new UsageError(`--device takes a number, not "${device}"`);
  const settings = set.map((setting): Layer => [parseSetting(setting), { filename: "--set" }]);
  const layers: Layer[] = [];
  if (preset !== undefined) layers.push([{ preset } as Profile, { filename: "--preset" }]);
  if (adapter) layers.push([await adapterProfile(), { filename: "--adapter" }]);
  for (const [index, path] of files.entries()) {
    const filename = nameOfInput(path);
    layers.push([
      await readInput(path),
      index ? { filename } : { filename, name, device: Number(device) },
    ]);
  }
  return [...layers, ...settings];
}

export async function profile(compiler: Compiler, line: CommandLine): Promise<number> {
  const { target, output } = line.values;
  const layers = await layersOf(line);
  const [[facts, options] = [{ identifier: target }, {}], ...rest] = layers;
  let result = await compiler.importProfile(facts, { ...options, target });
  for (const [facts, options] of rest)
    if (result.ok)
      result = await compiler.refineProfile(result.profile, facts, { ...options, target });
  if (!line.report.add(result.diagnostics) || !result.ok) return 1;
  if (output === undefined)
    line.report.print(show(result.profile, result.targetEnv), result.profile);
  else await writeOutput(output, `${JSON.stringify(result.profile, null, 2)}\n`);
  return 0;
}
