// Makes what one output tab shows.

import type { CompileResult, Compiler, Diagnostic } from "loomc";
import type { Build } from "../build.js";
import type { Listing } from "../editor/viewer.js";
import type { State, Target } from "../state/state.js";
import { errorText, messageOf } from "../ui/format.js";
import { spirvText, wasmText } from "./disassemble.js";

export interface Output {
  listing: Listing;
  diagnostics: Diagnostic[];
  /** Missing if the source does not compile. */
  file?: { name: string; contents: Uint8Array | string; target: string; milliseconds: number };
  /** On the IR tab: a label for each stage, by a key that survives edits. */
  stages?: { all: [key: string, label: string][]; shown: string };
}

const EXTENSIONS = { wasm: "wasm", wgsl: "wgsl", spirv: "spv", llvm: "ll", nvptx: "ll" };
const NAMES = { wasm: "wasm:simd128", wgsl: "wgsl:webgpu", llvm: "llvm:host", nvptx: "llvm:nvptx" };

function targetName(target: Target, { profile }: Build): string {
  if (target !== "spirv") return NAMES[target];
  const hasAddresses =
    profile.features?.physicalStorageBuffer ?? profile.preset === "vulkan1.3+bda";
  return hasAddresses ? "spirv:vulkan1.3+bda" : "spirv:webgpu";
}

async function listCode(target: Target, { artifact, report }: CompileResult): Promise<Listing> {
  const { code } = artifact!;
  if (target !== "wasm" && target !== "spirv") {
    const text = new TextDecoder().decode(code);
    return {
      text,
      language: target === "wgsl" ? target : "llvm",
      sourceLines: report?.sourceLines,
    };
  }
  try {
    return { text: await (target === "wasm" ? wasmText : spirvText)(code), language: target };
  } catch (error) {
    // The download still works.
    return { text: `The disassembler failed: ${messageOf(error)}`, language: "plain" };
  }
}

/** A pass that runs again is `simplify:2`. */
function numbered(names: string[]): string[] {
  const counts = new Map<string, number>();
  return names.map((name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count > 1 ? `${name}:${count}` : name;
  });
}

export async function produce(
  compiler: Compiler,
  build: Build,
  state: State,
  signal: AbortSignal,
): Promise<Output> {
  const { tab } = state;
  const target =
    tab === "ir" || tab === "reflection" ? state.target : tab === "header" ? "llvm" : tab;
  const profile = target === "wgsl" || target === "spirv" ? build.profile : undefined;
  const options = { ...build.options, target: targetName(target, build), profile, signal };
  const result =
    target !== "wasm"
      ? await compiler.compile(build.source, { ...options, report: true })
      : build.wasm;
  const { artifact, report } = result;
  // Lines of the profile are not lines of the source.
  const diagnostics = result.diagnostics.map((each) =>
    each.file === build.options.filename ? each : { ...each, line: undefined },
  );
  const passes = report?.passes ?? [];
  // The page's own clock would also count the time that it spends drawing.
  const milliseconds = passes.reduce((sum, pass) => sum + pass.milliseconds, 0);
  if (!artifact)
    return { listing: { text: errorText(diagnostics), language: "plain" }, diagnostics };
  const output = (listing: Listing, extension: string, code?: Uint8Array): Output => {
    const name = `${build.name}.${extension}`;
    const file = { name, contents: code ?? listing.text, target: artifact.target, milliseconds };
    return { listing, diagnostics, file };
  };
  if (tab === "reflection")
    return output({ text: JSON.stringify(artifact.reflection, null, 2), language: "json" }, "json");
  if (tab === "header") return output({ text: artifact.header!, language: "c" }, "h");
  if (tab !== "ir") return output(await listCode(tab, result), EXTENSIONS[tab], artifact.code);

  // Printing every stage takes time of its own, and so has a compile of its own.
  const { stages = [] } = await compiler.compile(build.source, { ...options, dumpIrAfter: true });
  const keys = numbered(stages.map(({ name }) => name));
  const passKeys = numbered(passes.map(({ name }) => name));
  const all = keys.map((key): [string, string] => {
    const time = passes[passKeys.indexOf(key)]?.milliseconds;
    return [key, time === undefined ? key : `${key} · ${time.toFixed(2)} ms`];
  });
  const shown = [state.stage, "vectorize"].find((key) => keys.includes(key)) ?? keys.at(-1)!;
  const listing: Listing = { ...stages[keys.indexOf(shown)], language: "loom" };
  return { ...output(listing, `${shown.replace(":", "-")}.loom`), stages: { all, shown } };
}
