// What the objects of one device share: its timeline, its error scopes and its loss.

import type { Compiler } from "../compiler/compiler.js";
import { RuntimeError } from "../runtime/errors.js";
import { ERROR_CLASSES, Refusal, refuse } from "./errors.js";
import { operationError } from "./idl.js";
import type { Inspector } from "./inspector.js";
import type { LimitName, Limits } from "./limits.js";
import type { Machine } from "./machine.js";
import type { Settings } from "./options.js";
import { Timeline, type Wait } from "./timeline.js";

/** An error, or a check that may still find one. */
type Finding = GPUError | Promise<GPUError | undefined>;

interface Scope {
  filter: GPUErrorFilter;
  findings: Finding[];
  /** Whether it surely has an error, after which no other matters. */
  isSettled: boolean;
}

export class DeviceLostInfo implements GPUDeviceLostInfo {
  declare readonly __brand: "GPUDeviceLostInfo";

  constructor(
    readonly reason: GPUDeviceLostReason,
    readonly message: string,
  ) {}
}

export interface Equipment {
  compiler: Compiler;
  machine: Machine;
  /** Runs the dispatches instead of the machine, if there are sanitizers. */
  inspector?: Inspector;
  settings: Settings;
  features: ReadonlySet<string>;
  limits: Limits;
  /** Called with each mapped range once it is detached. */
  onDetached?: (range: ArrayBuffer) => void;
}

export class Core {
  readonly timeline = new Timeline();
  readonly lost: Promise<DeviceLostInfo>;
  /** The buffers that are mapped or about to be. */
  readonly mapped = new Set<WeakRef<{ unmap(): void }>>();
  /** Takes those out of `mapped` that the app drops without unmapping. */
  readonly dropped = new FinalizationRegistry<WeakRef<{ unmap(): void }>>((each) =>
    this.mapped.delete(each),
  );
  isLost = false;
  readonly #scopes: Scope[] = [];
  readonly #loss = new AbortController();
  #resolveLost!: (info: DeviceLostInfo) => void;

  constructor(
    readonly equipment: Equipment,
    private readonly onUncaptured: (error: GPUError) => void,
  ) {
    this.lost = new Promise((resolve) => (this.#resolveLost = resolve));
  }

  get machine(): Machine {
    return this.equipment.machine;
  }

  get limits(): Limits {
    return this.equipment.limits;
  }

  /** Aborts when the device is lost. */
  get signal(): AbortSignal {
    return this.#loss.signal;
  }

  /** Adds a step. What it throws becomes an error of `call`, or else goes to `onRefusal`. */
  perform(call: string, step: () => Wait, onRefusal?: (refusal: Refusal) => void): void {
    const fail = (thrown: unknown): void => {
      if (thrown instanceof RuntimeError && thrown.code === "RUNTIME/LOST") this.crash(thrown);
      const refusal = Refusal.from(thrown);
      if (onRefusal) onRefusal(refusal);
      else this.report(call, refusal);
    };
    this.timeline.add(() => {
      try {
        if (this.isLost) refuse("the device is lost");
        return step()?.catch(fail);
      } catch (thrown) {
        return fail(thrown);
      }
    });
  }

  report(call: string, { filter, message }: Refusal): void {
    this.capture(filter, new ERROR_CLASSES[filter](`${call}: ${message}`));
  }

  /** Gives a finding to the innermost scope of its kind. A promise does not hold up the timeline. */
  capture(filter: GPUErrorFilter, finding: Finding): void {
    if (this.isLost) return;
    const scope = this.#scopes.findLast((candidate) => candidate.filter === filter);
    if (!scope) {
      void Promise.resolve(finding).then((error) => error && this.onUncaptured(error));
    } else if (!scope.isSettled) {
      scope.findings.push(finding);
      scope.isSettled = !(finding instanceof Promise);
    }
  }

  pushScope(filter: GPUErrorFilter): void {
    this.timeline.add(() => void this.#scopes.push({ filter, findings: [], isSettled: false }));
  }

  async popScope(): Promise<GPUError | null> {
    const scope = await new Promise<Scope | undefined>((resolve) =>
      this.timeline.add(() => resolve(this.#scopes.pop())),
    );
    if (this.isLost) return null;
    if (!scope) throw operationError("popErrorScope: there is no error scope");
    for (const finding of scope.findings) {
      const error = await finding;
      if (error) return error;
    }
    return null;
  }

  checkLimit(subject: string, value: number, name: LimitName): void {
    const limit = this.limits[name];
    if (value > limit) refuse(`${subject} is ${value}, but the device's ${name} is ${limit}`);
  }

  /** For a failure of the machine, after which the contents of buffers are unknown. */
  readonly crash = (error: Error): void => this.lose("unknown", error.message);

  lose(reason: GPUDeviceLostReason, message: string): void {
    if (this.isLost) return;
    this.isLost = true;
    this.#resolveLost(new DeviceLostInfo(reason, message));
    this.#loss.abort();
    this.machine.close();
    this.equipment.inspector?.close();
  }
}
