// What a worker answers, and how its outputs become the results of calls.

import type { Artifact, Reflection } from "../runtime/artifact.js";
import type { SavedProfile } from "./profile.js";
import type { CompileReport, Stage } from "./report.js";
import { type ProfileSummary, type TargetEnv, targetEnvOf } from "./target-env.js";
import type { CompileOptions, Diagnostic } from "./types.js";

export type Outputs = Uint8Array<ArrayBuffer>[];

/** What one call into loomc.wasm delivered. */
export interface Reply {
  diagnostics: Diagnostic[];
  outputs: Outputs;
}

/** `structuredClone` takes several times as long. */
export function copyReply({ diagnostics, outputs }: Reply): Reply {
  return {
    diagnostics: JSON.parse(JSON.stringify(diagnostics)) as Diagnostic[],
    outputs: outputs.map((output) => output.slice()),
  };
}

/** A name may begin with U+FEFF. */
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function decodeText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function decodeJson<Data>(bytes: Uint8Array): Data {
  return JSON.parse(decodeText(bytes)) as Data;
}

export function readText([text]: Outputs): { text: string } {
  return { text: decodeText(text) };
}

/** The outputs come in pairs: code and reflection, and after those of llvm:host, header and runtime. */
export function readArtifacts(outputs: Outputs): { artifact: Artifact; artifacts: Artifact[] } {
  const artifacts: Artifact[] = [];
  for (let at = 0; at + 1 < outputs.length; at += 2) {
    const reflection = decodeJson<Reflection>(outputs[at + 1]);
    const artifact: Artifact = { target: reflection.target, code: outputs[at], reflection };
    if (reflection.target === "llvm:host")
      [artifact.header, artifact.runtime] = outputs.slice((at += 2), at + 2).map(decodeText);
    artifacts.push(artifact);
  }
  return { artifact: artifacts[0], artifacts };
}

export function readProfile([saved, summary]: Outputs): {
  profile: SavedProfile;
  targetEnv: TargetEnv;
} {
  const profile = decodeJson<SavedProfile>(saved);
  return {
    profile,
    targetEnv: targetEnvOf(profile, decodeJson<ProfileSummary>(summary)),
  };
}

/** The report follows the pairs of code and reflection. */
export function readReport(
  outputs: Outputs,
  options: CompileOptions,
): { stages?: Stage[]; report?: CompileReport } {
  if (outputs.length % 2 === 0) return {};
  const { stages, ...report } = decodeJson<CompileReport & { stages: Stage[] }>(
    outputs[outputs.length - 1],
  );
  return { ...(options.dumpIrAfter && { stages }), ...(options.report && { report }) };
}
