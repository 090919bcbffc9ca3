// The queue. A submission is one message to the worker, and has one reply.

import { nextTask } from "../compiler/task.js";
import { Buffer } from "./buffer.js";
import { CommandBuffer, checkTransfer } from "./command-encoder.js";
import { refuse } from "./errors.js";
import { copyData, refuseGraphics, toList, toUint64 } from "./idl.js";
import { Handle, type State, stateOf, toState } from "./object.js";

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
      // Until the last step has run, the recordings keep their buffers from being collected.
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
    const bytes = copyData("writeBuffer", data, dataOffset, size);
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
