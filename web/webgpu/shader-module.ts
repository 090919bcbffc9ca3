// Shader modules. A worker checks the code while the timeline goes on.

import type { ShaderDescription } from "../compiler/shader.js";
import type { Diagnostic } from "../compiler/types.js";
import type { Core } from "./core.js";
import { ValidationError, refuse } from "./errors.js";
import { toDictionary, toText } from "./idl.js";
import { Handle, State, stateOf, toLabel } from "./object.js";

export class CompilationMessage implements GPUCompilationMessage {
  declare readonly __brand: "GPUCompilationMessage";
  readonly message: string;
  readonly type: GPUCompilationMessageType;
  readonly lineNum: number;
  readonly linePos: number;
  readonly offset: number;
  readonly length: number;

  constructor({ message, severity, line = 0, linePos = 0, offset = 0, length = 0 }: Diagnostic) {
    this.message = message;
    this.type = severity === "note" ? "info" : severity;
    this.lineNum = line;
    this.linePos = linePos;
    this.offset = offset;
    this.length = length;
  }
}

export class CompilationInfo implements GPUCompilationInfo {
  declare readonly __brand: "GPUCompilationInfo";

  constructor(readonly messages: readonly CompilationMessage[]) {}
}

/** There is a description exactly when no diagnostic is an error. */
interface Verdict {
  diagnostics: Diagnostic[];
  shader?: ShaderDescription;
}

export function renderErrors(diagnostics: Diagnostic[]): string {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  return errors
    .map(({ rendered }) => rendered)
    .join("")
    .trimEnd();
}

function failure(code: string, message: string): Diagnostic {
  return { severity: "error", code, message, rendered: `${message}\n`, related: [] };
}

/** The compiler knows every extension, but a device has only the features that it asked for. */
function missingFeature(core: Core, code: string, extension: string): Diagnostic[] {
  const feature = extension === "f16" ? "shader-f16" : extension.replaceAll("_", "-");
  if (core.equipment.features.has(feature)) return [];
  const message = `enable ${extension} needs a device with "${feature}" among its requiredFeatures`;
  const blanked = code.replace(/\/\/.*|\/\*[^]*?\*\//g, (comment) => " ".repeat(comment.length));
  const offset = Math.max(blanked.search(new RegExp(`\\b${extension}\\b`)), 0);
  const lines = code.slice(0, offset).split(/\r\n|[\n-\r\x85\u2028\u2029]/);
  const place = { line: lines.length, linePos: lines.at(-1)!.length + 1, offset };
  return [{ ...failure("TARGET/FEATURE", message), ...place, length: extension.length }];
}

export class ShaderModuleState extends State {
  readonly verdict: Promise<Verdict>;

  constructor(
    core: Core,
    label: string,
    readonly code: string,
  ) {
    super(core, "shader module", label);
    this.verdict = this.#check().catch((error: Error) => ({
      diagnostics: core.isLost ? [] : [failure("COMPILER/CRASHED", error.message)],
    }));
  }

  /** What every call to the compiler says about the code. */
  get options(): { language: "wgsl"; filename: string; signal: AbortSignal } {
    const filename = this.label.replaceAll("\0", "") || "shader";
    return { language: "wgsl", filename, signal: this.core.signal };
  }

  /** Refuses a module that is invalid. */
  async describe(): Promise<ShaderDescription> {
    const { shader, diagnostics } = await this.verdict;
    return shader ?? refuse(`${this.name} is invalid:\n${renderErrors(diagnostics)}`);
  }

  async #check(): Promise<Verdict> {
    const { core, code } = this;
    // The compiler takes a byte order mark as part of a file, but it is no part of WGSL.
    if (code.startsWith("\ufeff")) {
      const mark = failure("SOURCE/ENCODING", "the code starts with a byte order mark");
      return { diagnostics: [{ ...mark, line: 1, linePos: 1, length: 1 }] };
    }
    const { diagnostics, shader } = await core.equipment.compiler.describe(code, this.options);
    const missing = shader?.enables.flatMap((name) => missingFeature(core, code, name)) ?? [];
    return missing.length > 0 ? { diagnostics: missing } : { diagnostics, shader };
  }
}

export class ShaderModule extends Handle<ShaderModuleState> implements GPUShaderModule {
  declare readonly __brand: "GPUShaderModule";

  static create(core: Core, descriptor: GPUShaderModuleDescriptor): ShaderModule {
    const given = toDictionary("createShaderModule: the descriptor", descriptor);
    const code = toText("createShaderModule: code", given.code);
    const state = new ShaderModuleState(core, toLabel(given), code);
    const finding = state.verdict.then(({ shader, diagnostics }) =>
      shader || core.isLost
        ? undefined
        : new ValidationError(`createShaderModule: ${renderErrors(diagnostics)}`),
    );
    core.timeline.add(() => core.capture("validation", finding));
    return new ShaderModule(state);
  }

  async getCompilationInfo(): Promise<CompilationInfo> {
    const { diagnostics } = await stateOf(this).verdict;
    return new CompilationInfo(Object.freeze(diagnostics.map((d) => new CompilationMessage(d))));
  }
}
