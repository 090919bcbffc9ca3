// Command encoders, and the command buffers that they become.

import { Buffer, type BufferState } from "./buffer.js";
import { ComputePassEncoder } from "./compute-pass.js";
import type { Core } from "./core.js";
import { checkMultiple, refuse } from "./errors.js";
import { refuseGraphics, toDictionary, toOptionalUint64, toUint32, toUint64 } from "./idl.js";
import { Handle, State, stateOf, toLabel, toState } from "./object.js";
import { QUERY_BYTES, QuerySet } from "./query-set.js";
import { Encoder, EncoderState, Recording } from "./recording.js";

const RESOLVE_ALIGNMENT = 256;

export class CommandBufferState extends State {
  /** Absent once it has been submitted. */
  recording?: Recording;
}

export class CommandBuffer extends Handle<CommandBufferState> implements GPUCommandBuffer {
  declare readonly __brand: "GPUCommandBuffer";
}

export function checkTransfer(
  core: Core,
  buffer: BufferState,
  usage: "COPY_SRC" | "COPY_DST",
  offset: number,
  size: number,
): void {
  buffer.checkUse(core, usage, offset, size);
  checkMultiple("the offset", offset, 4);
  checkMultiple("the size", size, 4);
}

export class CommandEncoder extends Encoder<EncoderState> implements GPUCommandEncoder {
  declare readonly __brand: "GPUCommandEncoder";

  static create(core: Core, descriptor?: GPUCommandEncoderDescriptor): CommandEncoder {
    const label = toLabel(toDictionary("createCommandEncoder: the descriptor", descriptor));
    return new CommandEncoder(new EncoderState(core, "command encoder", label, new Recording()));
  }

  beginComputePass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder {
    return ComputePassEncoder.begin(stateOf(this), descriptor);
  }

  copyBufferToBuffer(...values: unknown[]): undefined {
    const call = "copyBufferToBuffer";
    const encoder = stateOf(this);
    const full = values.length > 3 ? values : [values[0], 0, values[1], 0, values[2]];
    const source = toState(`${call}: the source`, full[0], Buffer);
    const from = toUint64(`${call}: the source's offset`, full[1]);
    const target = toState(`${call}: the destination`, full[2], Buffer);
    const to = toUint64(`${call}: the destination's offset`, full[3]);
    const length = toOptionalUint64(`${call}: the size`, full[4]) ?? source.sizeFrom(from);
    encoder.record(call, ({ steps, storages }) => {
      checkTransfer(encoder.core, source, "COPY_SRC", from, length);
      checkTransfer(encoder.core, target, "COPY_DST", to, length);
      if (source === target) refuse(`${source.name} is both the source and the destination`);
      steps.push({ op: "copy", from: source.address + from, address: target.address + to, length });
      storages.add(source).add(target);
    });
  }

  clearBuffer(buffer: GPUBuffer, offset: number = 0, size?: number): undefined {
    const encoder = stateOf(this);
    const target = toState("clearBuffer: the buffer", buffer, Buffer);
    const start = toUint64("clearBuffer: the offset", offset);
    const length = toOptionalUint64("clearBuffer: the size", size) ?? target.sizeFrom(start);
    encoder.record("clearBuffer", ({ steps, storages }) => {
      checkTransfer(encoder.core, target, "COPY_DST", start, length);
      steps.push({ op: "zero", address: target.address + start, length });
      storages.add(target);
    });
  }

  resolveQuerySet(
    querySet: GPUQuerySet,
    firstQuery: number,
    queryCount: number,
    destination: GPUBuffer,
    destinationOffset: number,
  ): undefined {
    const call = "resolveQuerySet";
    const encoder = stateOf(this);
    const source = toState(`${call}: the query set`, querySet, QuerySet);
    const first = toUint32(`${call}: the first query`, firstQuery);
    const count = toUint32(`${call}: the count`, queryCount);
    const target = toState(`${call}: the destination`, destination, Buffer);
    const offset = toUint64(`${call}: the offset`, destinationOffset);
    encoder.record(call, ({ steps, storages }) => {
      const length = QUERY_BYTES * count;
      source.checkUsable(encoder.core);
      target.checkUse(encoder.core, "QUERY_RESOLVE", offset, length);
      checkMultiple("the offset", offset, RESOLVE_ALIGNMENT);
      const from = source.addressOf(first);
      if (count > 0) source.addressOf(first + count - 1);
      steps.push({ op: "copy", from, address: target.address + offset, length });
      storages.add(source).add(target);
    });
  }

  finish(descriptor?: GPUCommandBufferDescriptor): CommandBuffer {
    const encoder = stateOf(this);
    const { core, phase, recording } = encoder;
    const label = toLabel(toDictionary("finish: the descriptor", descriptor));
    const state = new CommandBufferState(core, "command buffer", label);
    encoder.end();
    state.create("finish", () => {
      if (phase === "ended") refuse(`${encoder.name} has ended`);
      if (recording.problem !== undefined) refuse(`in ${encoder.name}, ${recording.problem}`);
      if (phase === "locked") refuse(`${encoder.name} has an open pass`);
      encoder.checkDebugGroups();
      state.recording = recording;
    });
    return new CommandBuffer(state);
  }

  beginRenderPass(): never {
    refuseGraphics("beginRenderPass");
  }

  copyBufferToTexture(): never {
    refuseGraphics("copyBufferToTexture");
  }

  copyTextureToBuffer(): never {
    refuseGraphics("copyTextureToBuffer");
  }

  copyTextureToTexture(): never {
    refuseGraphics("copyTextureToTexture");
  }
}
