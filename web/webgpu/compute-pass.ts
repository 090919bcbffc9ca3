// Compute passes.

import { BindGroup } from "./bind-group.js";
import { Buffer } from "./buffer.js";
import { type Placed, dispatchSteps } from "./dispatch.js";
import { checkMultiple, refuse } from "./errors.js";
import { copyData, toDictionary, toList, toUint32, toUint64, wrongType } from "./idl.js";
import { Immediates } from "./immediates.js";
import { stateOf, toLabel, toState } from "./object.js";
import { ComputePipeline, type PipelineState } from "./pipeline.js";
import { QuerySet, type QuerySetState } from "./query-set.js";
import { Encoder, EncoderState, Recording } from "./recording.js";

const INDIRECT_BYTES = 12;

class PassState extends EncoderState {
  pipeline?: PipelineState;
  readonly placed: (Placed | undefined)[] = [];
  readonly immediates = new Immediates();
  /** The address of the timestamp that `end` writes. */
  endClock?: number;
  /** The encoder that it has locked. A pass that could not lock it cannot end either. */
  parent?: EncoderState;
}

interface Timestamps {
  querySet: QuerySetState;
  first?: number;
  last?: number;
}

function toTimestamps(writes: GPUComputePassTimestampWrites): Timestamps {
  const given = toDictionary("beginComputePass: timestampWrites", writes);
  const [first, last] = [given.beginningOfPassWriteIndex, given.endOfPassWriteIndex].map((index) =>
    index === undefined ? undefined : toUint32("beginComputePass: a query's index", index),
  );
  return { querySet: toState("beginComputePass: querySet", given.querySet, QuerySet), first, last };
}

function beginTiming(pass: PassState, recording: Recording, timestamps: Timestamps): void {
  const { querySet, first, last } = timestamps;
  querySet.checkUsable(pass.core);
  if (querySet.type !== "timestamp") refuse(`${querySet.name} is not for timestamps`);
  if (first === last) refuse("timestampWrites needs one index, or two that differ");
  recording.storages.add(querySet);
  if (first !== undefined)
    recording.steps.push({ op: "clock", address: querySet.addressOf(first) });
  if (last !== undefined) pass.endClock = querySet.addressOf(last);
}

function toOffsets(offsets: Iterable<number> = [], start?: number, length?: number): number[] {
  const subject = "setBindGroup: the dynamic offsets";
  if (start === undefined && length === undefined)
    return toList(subject, offsets).map((offset) => toUint32(subject, offset));
  if (!ArrayBuffer.isView(offsets)) throw wrongType(subject, "a Uint32Array", offsets);
  const all = offsets as Uint32Array;
  const first = toUint64("setBindGroup: the start", start);
  const end = first + toUint32("setBindGroup: the length", length);
  if (end > all.length) throw new RangeError(`${subject} end at ${all.length}, before ${end}`);
  return [...all.subarray(first, end)];
}

export class ComputePassEncoder extends Encoder<PassState> implements GPUComputePassEncoder {
  declare readonly __brand: "GPUComputePassEncoder";

  static begin(parent: EncoderState, descriptor?: GPUComputePassDescriptor): ComputePassEncoder {
    const given = toDictionary("beginComputePass: the descriptor", descriptor);
    const { timestampWrites: writes } = given;
    const timestamps = writes === undefined ? undefined : toTimestamps(writes);
    const pass = new PassState(parent.core, "compute pass", toLabel(given), parent.recording);
    parent.record("beginComputePass", (recording) => {
      if (timestamps) beginTiming(pass, recording, timestamps);
    });
    if (parent.phase === "open") [parent.phase, pass.parent] = ["locked", parent];
    else pass.recording = new Recording();
    return new ComputePassEncoder(pass);
  }

  setPipeline(pipeline: GPUComputePipeline): undefined {
    const pass = stateOf(this);
    const state = toState("setPipeline: the pipeline", pipeline, ComputePipeline);
    pass.record("setPipeline", (recording) => {
      state.checkUsable(pass.core);
      recording.pipelines.add((pass.pipeline = state));
    });
  }

  setBindGroup(
    index: number,
    bindGroup: GPUBindGroup | null | undefined,
    dynamicOffsets?: Iterable<number>,
    start?: number,
    length?: number,
  ): undefined {
    const pass = stateOf(this);
    const position = toUint32("setBindGroup: the index", index);
    const isUnset = bindGroup === null || bindGroup === undefined;
    const group = isUnset ? undefined : toState("setBindGroup: the group", bindGroup, BindGroup);
    const offsets = toOffsets(dynamicOffsets, start, length);
    pass.record("setBindGroup", (recording) => {
      pass.core.checkLimit("the number of groups", position + 1, "maxBindGroups");
      if (!group && offsets.length > 0) refuse("there are dynamic offsets but no bind group");
      group?.checkUsable(pass.core);
      pass.placed[position] = group && { group, bounds: group.shifted(offsets) };
      for (const { buffer } of group?.bounds ?? []) recording.storages.add(buffer);
    });
  }

  setImmediates(
    rangeOffset: number,
    data: GPUAllowSharedBufferSource,
    dataOffset: number = 0,
    dataSize?: number,
  ): undefined {
    const pass = stateOf(this);
    const offset = toUint32("setImmediates: the offset", rangeOffset);
    const bytes = copyData("setImmediates", data, dataOffset, dataSize);
    pass.record("setImmediates", () => pass.immediates.set(offset, bytes));
  }

  dispatchWorkgroups(x: number, y: number = 1, z: number = 1): undefined {
    const pass = stateOf(this);
    const grid = [x, y, z].map((count) => toUint32("dispatchWorkgroups: a count", count));
    pass.record("dispatchWorkgroups", ({ steps }) => {
      pass.core.checkLimit("a count", Math.max(...grid), "maxComputeWorkgroupsPerDimension");
      steps.push(...dispatchSteps(pass, grid));
    });
  }

  dispatchWorkgroupsIndirect(indirectBuffer: GPUBuffer, indirectOffset: number): undefined {
    const call = "dispatchWorkgroupsIndirect";
    const pass = stateOf(this);
    const buffer = toState(`${call}: the buffer`, indirectBuffer, Buffer);
    const offset = toUint64(`${call}: the offset`, indirectOffset);
    pass.record(call, ({ steps, storages }) => {
      buffer.checkUse(pass.core, "INDIRECT", offset, INDIRECT_BYTES);
      checkMultiple("the offset", offset, 4);
      steps.push(...dispatchSteps(pass, { buffer, offset }));
      storages.add(buffer);
    });
  }

  end(): undefined {
    const pass = stateOf(this);
    const { core, parent } = pass;
    if (pass.phase === "ended")
      return void core.perform("end", () => refuse(`${pass.name} has ended`));
    if (parent?.phase === "locked") parent.phase = "open";
    else core.perform("end", () => refuse(`the encoder of ${pass.name} was not open for it`));
    pass.record("end", ({ steps }) => {
      pass.checkDebugGroups();
      if (pass.endClock) steps.push({ op: "clock", address: pass.endClock });
    });
    pass.end();
  }
}
