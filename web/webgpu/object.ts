// The two halves of every WebGPU object: a handle for the user, and its state on the timeline.

import type { Core } from "./core.js";
import { refuse } from "./errors.js";
import { toText, wrongType } from "./idl.js";
import type { Wait } from "./timeline.js";

export function toLabel({ label }: GPUObjectDescriptorBase): string {
  return label === undefined ? "" : toText("label", label);
}

export class State {
  /** Why the object is invalid, if it is. */
  problem?: string;

  constructor(
    readonly core: Core,
    private readonly noun: string,
    public label: string,
  ) {}

  /** What messages call it. */
  get name(): string {
    return this.label ? `the ${this.noun} "${this.label}"` : `the ${this.noun}`;
  }

  /** Adds the step that makes the object. If that fails, the object is invalid. */
  create(call: string, step: () => Wait): void {
    this.core.perform(call, step, (refusal) => {
      this.problem = refusal.message;
      this.core.report(this.label ? `${call} "${this.label}"` : call, refusal);
    });
  }

  checkUsable(core: Core): void {
    if (this.core !== core) refuse(`${this.name} belongs to another device`);
    if (this.problem !== undefined) refuse(`${this.name} is invalid: ${this.problem}`);
  }
}

type HandleClass<S extends State> = (abstract new (state: S) => Handle<S>) & {
  prototype: Handle<S>;
};

export class Handle<S extends State> implements GPUObjectBase {
  readonly #state: S;

  constructor(state: S) {
    this.#state = state;
  }

  static state<S extends State>(handle: Handle<S>): S {
    return handle.#state;
  }

  get label(): string {
    return this.#state.label;
  }

  set label(label: string) {
    this.#state.label = toText("label", String(label));
  }
}

export function stateOf<S extends State>(handle: Handle<S>): S {
  return Handle.state(handle);
}

/** The state of an argument, which must be a handle of this class. */
export function toState<S extends State>(subject: string, value: unknown, type: HandleClass<S>): S {
  if (value instanceof type) return Handle.state(value);
  const name = (type.prototype as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
  throw wrongType(subject, `a ${name} of loomc/webgpu`, value);
}
