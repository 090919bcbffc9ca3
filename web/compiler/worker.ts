// What runs in a worker: it gets the compiled module, then answers one call after another.

import { RuntimeError, damaged } from "../runtime/errors.js";
import type { Port } from "../runtime/thread.js";
import { Binding } from "./binding.js";
import { CompilerError } from "./errors.js";
import { ImageReceiver, type Packed, type Parcel } from "./frozen.js";
import { Interpreter } from "./interpreter.js";
import type { Reply } from "./reply.js";

/** Wasm memory never shrinks, so an instance that has grown past this is replaced. */
const IDLE_MEMORY_BYTES = 128 << 20;
/** About the memory that loading a link index takes, for each byte of its image. */
const INDEX_GROWTH = 4;

/** The methods that a Channel can call. A worker either compiles or interprets. */
export class Service extends Interpreter {
  readonly #images = new ImageReceiver();

  constructor(private readonly module: WebAssembly.Module) {
    super(new Binding(module));
  }

  ready(): void {}

  perform(request: Packed, parcel: Parcel): Reply {
    try {
      return this.binding.perform(this.#images.unpack(request, parcel));
    } finally {
      // Loading the libraries of this job again for each one like it would cost more than it saves.
      const needed = request.libraries.length > 0 ? INDEX_GROWTH * this.binding.indexBytes : 0;
      if (this.binding.memoryBytes > IDLE_MEMORY_BYTES + needed)
        this.binding = new Binding(this.module);
    }
  }
}

export interface Call {
  method: keyof Service;
  values: unknown[];
}

/** `crash` says that the worker is beyond use. */
export type Answer =
  { value: unknown } | { error: { code: string; message: string } } | { crash: string };

function transfers(value: unknown): ArrayBuffer[] {
  if (value instanceof ArrayBuffer) return [value];
  return (value as Partial<Reply> | undefined)?.outputs?.map(({ buffer }) => buffer) ?? [];
}

function answer(service: Service, { method, values }: Call): Answer {
  try {
    return { value: (service[method] as (...values: unknown[]) => unknown)(...values) };
  } catch (thrown) {
    // A run follows the artifact's reflection, and the instance is whole if only that was at fault.
    const error = method === "run" && thrown instanceof TypeError ? damaged(thrown) : thrown;
    if (error instanceof CompilerError || error instanceof RuntimeError)
      return { error: { code: error.code, message: error.message } };
    return { crash: error instanceof Error ? (error.stack ?? error.message) : String(error) };
  }
}

export function serve(port: Port): void {
  port.listen((module: WebAssembly.Module) => {
    const service = new Service(module);
    port.listen((call: Call) => {
      const reply = answer(service, call);
      port.post(reply, "value" in reply ? transfers(reply.value) : []);
    });
  });
}
