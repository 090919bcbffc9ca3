// WebGPU's errors, and the exception that carries one out of a step of the timeline.

import { toDictionary, toEnum, toText, wrongType } from "./idl.js";

export class DeviceError implements GPUError {
  readonly message: string;

  constructor(message: string) {
    this.message = toText("the message", message);
  }
}

export class ValidationError extends DeviceError implements GPUValidationError {
  declare readonly __brand: "GPUValidationError";
}

export class OutOfMemoryError extends DeviceError implements GPUOutOfMemoryError {
  declare readonly __brand: "GPUOutOfMemoryError";
}

export class InternalError extends DeviceError implements GPUInternalError {
  declare readonly __brand: "GPUInternalError";
}

export const ERROR_CLASSES = {
  validation: ValidationError,
  "out-of-memory": OutOfMemoryError,
  internal: InternalError,
} as const;

export class PipelineError extends DOMException implements GPUPipelineError {
  declare readonly __brand: "GPUPipelineError";
  readonly reason: GPUPipelineErrorReason;

  constructor(message: string | undefined, options: GPUPipelineErrorInit) {
    super(message, "GPUPipelineError");
    const { reason } = toDictionary("the options", options);
    this.reason = toEnum("reason", reason, ["validation", "internal"]);
  }
}

export class UncapturedErrorEvent extends Event implements GPUUncapturedErrorEvent {
  declare readonly __brand: "GPUUncapturedErrorEvent";
  readonly error: GPUError;

  constructor(type: string, options: GPUUncapturedErrorEventInit) {
    super(type, options);
    if (!(options?.error instanceof DeviceError))
      throw wrongType("error", "a GPUError", options?.error);
    this.error = options.error;
  }
}

export class Refusal extends Error {
  constructor(
    message: string,
    readonly filter: GPUErrorFilter = "validation",
  ) {
    super(message);
  }

  /** Whatever else was thrown is not the caller's fault. */
  static from(thrown: unknown): Refusal {
    return thrown instanceof Refusal ? thrown : new Refusal(String(thrown), "internal");
  }
}

export function refuse(message: string): never {
  throw new Refusal(message);
}

export function checkMultiple(subject: string, value: number, unit: number): void {
  if (value % unit) refuse(`${subject} must be a multiple of ${unit}, not ${value}`);
}
