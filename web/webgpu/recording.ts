// What an encoder and its passes have recorded: steps for the machine, and what those depend on.

import type { Launch, Move } from "../runtime/cpu/protocol.js";
import type { Core } from "./core.js";
import { refuse } from "./errors.js";
import { toText } from "./idl.js";
import { Handle, State, stateOf } from "./object.js";
import type { PipelineState } from "./pipeline.js";
import type { Storage } from "./storage.js";

export class Recording {
  readonly steps: (Launch | Move)[] = [];
  readonly storages = new Set<Storage>();
  /** Held so that their code stays loaded. */
  readonly pipelines = new Set<PipelineState>();
  /** The first fault of any command, which `finish` reports. */
  problem?: string;
}

/** Of a command encoder or a pass. It is locked while a pass that it began is open. */
export class EncoderState extends State {
  phase: "open" | "locked" | "ended" = "open";
  debugDepth = 0;

  constructor(
    core: Core,
    noun: string,
    label: string,
    public recording: Recording,
  ) {
    super(core, noun, label);
  }

  /** A command that is refused spoils the recording. Only one that comes too late is an error now. */
  record(call: string, command: (recording: Recording) => void): void {
    const { core, phase, recording } = this;
    if (phase === "ended") return core.perform(call, () => refuse(`${this.name} has ended`));
    const step = (): void => {
      if (phase === "locked") refuse(`${this.name} has an open pass`);
      if (recording.problem === undefined) command(recording);
    };
    core.perform(call, step, ({ message }) => (recording.problem ??= `${call}: ${message}`));
  }

  checkDebugGroups(): void {
    if (this.debugDepth > 0) refuse(`${this.name} has a debug group that was not popped`);
  }

  /** Lets go of the recording, so that an encoder which is kept does not keep buffers. */
  end(): void {
    this.phase = "ended";
    this.recording = new Recording();
  }
}

export class Encoder<S extends EncoderState> extends Handle<S> implements GPUDebugCommandsMixin {
  pushDebugGroup(groupLabel: string): undefined {
    const state = stateOf(this);
    toText("pushDebugGroup: the label", groupLabel);
    state.record("pushDebugGroup", () => state.debugDepth++);
  }

  popDebugGroup(): undefined {
    const state = stateOf(this);
    state.record("popDebugGroup", () => {
      if (state.debugDepth-- === 0) refuse(`${state.name} has no debug group`);
    });
  }

  insertDebugMarker(markerLabel: string): undefined {
    toText("insertDebugMarker: the label", markerLabel);
    stateOf(this).record("insertDebugMarker", () => {});
  }
}
