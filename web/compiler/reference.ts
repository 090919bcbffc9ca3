// The back end of the reference runtime, which passes each command to an interpreter in a worker.

import { type ErrorCode, RuntimeError, disposed, lostByStopping } from "../runtime/errors.js";
import type { Artifact } from "../runtime/artifact.js";
import type { Backend, Binding, Executable, Storage } from "../runtime/backend.js";
import { Channel, type Errors, type Host } from "./channel.js";

const ERRORS: Errors = {
  // The C API refuses a call only when the reflection does not describe the code.
  refused: (code, message) =>
    new RuntimeError(
      code === "COMPILER/OPTION" ? "ARTIFACT/INVALID" : (code as ErrorCode),
      message,
    ),
  lost: (cause) => new RuntimeError("RUNTIME/LOST", `the interpreter's worker ended: ${cause}`),
  blocked: (message) => new RuntimeError("RUNTIME/WORKER", message),
};

/** Nobody waits for some commands. Their failure shows in the next command that depends on them. */
function ignore(): void {}

export class ReferenceBackend implements Backend<number> {
  readonly targets = ["vm:core"];
  readonly threads = 1;
  readonly #channel: Channel;
  #bufferCount = 0;

  /** `onClose` is called once the worker has ended, for whatever reason. */
  constructor(host: Host, onClose: () => void) {
    this.#channel = new Channel(host, ERRORS, onClose);
  }

  async load({ code }: Artifact): Promise<Executable<number>> {
    const program = await this.#channel.call("load", code);
    return {
      run: (dispatch, onStop) => {
        onStop?.(() => void this.#channel.close(lostByStopping()));
        return this.#channel.call("run", program, dispatch);
      },
      destroy: () => void this.#channel.call("unload", program).catch(ignore),
    };
  }

  createBuffer(length: number): Storage<number> {
    const buffer = this.#bufferCount++;
    this.#channel.call("createBuffer", buffer, length).catch(ignore);
    const destroy = (): void => void this.#channel.call("destroyBuffer", buffer).catch(ignore);
    return { buffer, length, destroy };
  }

  write(to: Binding<number>, bytes: Uint8Array<ArrayBuffer>): void {
    this.#channel.call("write", to, bytes).catch(ignore);
  }

  read(from: Binding<number>): Promise<ArrayBuffer> {
    return this.#channel.call("read", from);
  }

  dispose(): Promise<void> {
    return this.#channel.close(disposed());
  }
}
