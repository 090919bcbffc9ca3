// What `loomc/runtime` exports on every host.

export { type ErrorCode, RuntimeError } from "./errors.js";
export type { Artifact, Assertion, Entry, Parameter, Reflection, ScalarType } from "./artifact.js";
export type { BufferLayout, CompiledEntry, Layout } from "./artifact.js";
export type { Grid, WorkgroupRange } from "./backend.js";
export type { Buffer } from "./buffer.js";
export type { CommandOptions, Commands } from "./commands.js";
export type * from "./product.js";
export type { Argument, Arguments, LaunchOptions, Launched, Program, Result } from "./program.js";
export type { Runtime } from "./runtime.js";
export { type HalfType, type Scalar, decodeHalf, encodeHalf } from "./scalars.js";
export type { StopOptions } from "./stop.js";
export type { SanitizerReport } from "./reports.js";
