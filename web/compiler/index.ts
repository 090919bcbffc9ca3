// What `loomc` exports on every host.

export * from "../checks/index.js";
export { type ErrorCode, RuntimeError } from "../runtime/errors.js";
export type { Artifact, Entry, Parameter, Reflection } from "../runtime/artifact.js";
export type { SanitizerReport } from "../runtime/reports.js";
export type { CommandProgram, KernelRequirement, Product } from "../runtime/product.js";
export type { Runtime } from "../runtime/runtime.js";
export type * from "./checks.js";
export type { Compiler } from "./compiler.js";
export { CompilerError, type CompilerErrorCode } from "./errors.js";
export type { Library } from "./library.js";
export { stringifyProduct } from "./product.js";
export * from "./profile.js";
export * from "./profile-webgpu.js";
export type * from "./report.js";
export type {
  ShaderDescription,
  ShaderEntry,
  ShaderOverride,
  ShaderResource,
  ShaderStruct,
} from "./shader.js";
export { CAPABILITIES } from "./target-env.js";
export type { Grants, ProfileSummary, Requirement, TargetEnv } from "./target-env.js";
export type * from "./types.js";
