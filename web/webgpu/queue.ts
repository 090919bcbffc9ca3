// The queue. A submission is one message to the worker, and has one reply.

import { nextTask } from "../compiler/task.js";
import { Buffer } from "./buffer.js";
import { CommandBuffer, checkTransfer } from "./command-encoder.js";
import { refuse } from "./errors.js";
import { operationError, refuseGraphics, toBytes, toList } from "./idl.js";
import { toOptionalUint64, toUint64 } from "./idl.js";
import { Handle, type State, stateOf, toState } from "./object.js";

/** The offset and size count elements of a typed array, and otherwise bytes. */
function copyData(data: unknown, offset: unknown, size: unknown): Uint8Array<ArrayBuffer> {
  const bytes = toBytes("writeBuffer: the data", data);
  const unit = (data as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const start = unit * toUint64("writeBuffer: the data's offset", offset);
  const count = toOptionalUint64("writeBuffer: the size", size);
  const end = count === undefined ? bytes.length : start + unit * count;
  if (start > end || end > bytes.length)
    throw operationError(`writeBuffer: the data has ${bytes.length} bytes, not ${start} to ${end}`);
  if ((end - start) % 4)
    throw operationError(`writeBuffer: ${end - start} bytes are not a multiple of 4`);
  return bytes.slice(start, end);
}

export class Queue extends Handle<State> implements GPUQueue {
  declare readonly __brand: "GPUQueue";

  submit(commandBuffers: Iterable<GPUCommandBuffer>): undefined {
    const { core } = stateOf(this);
    const states = toList("submit: the command buffers", commandBuffers).map((item) =>
      toState("submit: a command buffer", item, CommandBuffer),
    );
    core.perform("submit", () => {
      // A submission uses up all its command buffers, even if it is refused.
      const recordings = states.map((state) => {
        const { recording } = state;
        state.recording = undefined;
        return recording;
      });
      const steps = recordings.flatMap((recording, i) => {
        states[i].checkUsable(core);
        if (!recording) refuse(`${states[i].name} was submitted before`);
        for (const storage of recording.storages) storage.checkAvailable();
        return recording.steps;
      });
      const { inspector, machine } = core.equipment;
      if (inspector) return inspector.run(core, steps).then(() => recordings);
      return void (steps.length > 0 && machine.run(steps).catch(core.crash));
    });
  }

  onSubmittedWorkDone(): Promise<undefined> {
    const { core } = stateOf(this);
    return new Promise((resolve) => {
      const done = (): void => resolve(undefined);
      core.timeline.add(() => void (core.machine.pending ?? nextTask()).then(done, done));
    });
  }

  writeBuffer(
    buffer: GPUBuffer,
    bufferOffset: number,
    data: GPUAllowSharedBufferSource,
    dataOffset: number = 0,
    size?: number,
  ): undefined {
    const { core } = stateOf(this);
    const target = toState("writeBuffer: the buffer", buffer, Buffer);
    const offset = toUint64("writeBuffer: the offset", bufferOffset);
    const bytes = copyData(data, dataOffset, size);
    core.perform("writeBuffer", () => {
      checkTransfer(core, target, "COPY_DST", offset, bytes.length);
      target.checkAvailable();
      if (bytes.length > 0) core.machine.write(target.address + offset, bytes);
    });
  }

  writeTexture(): never {
    refuseGraphics("writeTexture");
  }

  copyExternalImageToTexture(): never {
    refuseGraphics("copyExternalImageToTexture");
  }
}
