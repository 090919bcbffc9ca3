// The names that WebGPU adds to the global scope.

import { Adapter, AdapterInfo, Gpu, LanguageFeatures, SupportedFeatures } from "./adapter.js";
import { BindGroup } from "./bind-group.js";
import { Buffer } from "./buffer.js";
import { CommandBuffer, CommandEncoder } from "./command-encoder.js";
import { ComputePassEncoder } from "./compute-pass.js";
import { BufferUsage, ColorWrite, MapMode, ShaderStage, TextureUsage } from "./constants.js";
import { DeviceLostInfo } from "./core.js";
import { Device } from "./device.js";
import { DeviceError, InternalError, OutOfMemoryError, ValidationError } from "./errors.js";
import { PipelineError, UncapturedErrorEvent } from "./errors.js";
import { BindGroupLayout, PipelineLayout } from "./layouts.js";
import { NameSet, SupportedLimits } from "./limits.js";
import { Handle } from "./object.js";
import { ComputePipeline } from "./pipeline.js";
import { QuerySet } from "./query-set.js";
import { Queue } from "./queue.js";
import { Encoder } from "./recording.js";
import { CompilationInfo, CompilationMessage, ShaderModule } from "./shader-module.js";

/** These never have an instance, but libraries ask `instanceof` of them. */
const GRAPHICS = [
  ...["GPUTexture", "GPUTextureView", "GPUExternalTexture", "GPUSampler", "GPUCanvasContext"],
  ...["GPURenderPipeline", "GPURenderPassEncoder", "GPURenderBundle", "GPURenderBundleEncoder"],
];

const CLASSES = {
  GPU: Gpu,
  GPUAdapter: Adapter,
  GPUAdapterInfo: AdapterInfo,
  GPUBindGroup: BindGroup,
  GPUBindGroupLayout: BindGroupLayout,
  GPUBuffer: Buffer,
  GPUCommandBuffer: CommandBuffer,
  GPUCommandEncoder: CommandEncoder,
  GPUCompilationInfo: CompilationInfo,
  GPUCompilationMessage: CompilationMessage,
  GPUComputePassEncoder: ComputePassEncoder,
  GPUComputePipeline: ComputePipeline,
  GPUDevice: Device,
  GPUDeviceLostInfo: DeviceLostInfo,
  GPUError: DeviceError,
  GPUInternalError: InternalError,
  GPUOutOfMemoryError: OutOfMemoryError,
  GPUPipelineError: PipelineError,
  GPUPipelineLayout: PipelineLayout,
  GPUQuerySet: QuerySet,
  GPUQueue: Queue,
  GPUShaderModule: ShaderModule,
  GPUSupportedFeatures: SupportedFeatures,
  GPUSupportedLimits: SupportedLimits,
  GPUUncapturedErrorEvent: UncapturedErrorEvent,
  GPUValidationError: ValidationError,
  WGSLLanguageFeatures: LanguageFeatures,
  ...Object.fromEntries(GRAPHICS.map((name) => [name, class {}])),
};

/** Web IDL's members are enumerable, and programs list the limits that way. */
function showMembers({ prototype }: { prototype: object }): void {
  for (const name of Object.getOwnPropertyNames(prototype))
    Object.defineProperty(prototype, name, { enumerable: name !== "constructor" });
}

[Handle, Encoder, NameSet, ...Object.values(CLASSES)].forEach(showMembers);
for (const [value, type] of Object.entries(CLASSES)) {
  Object.defineProperty(type, "name", { value });
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value, configurable: true });
}

/** WebGPU's classes and flags, for `Object.assign(globalThis, globals)`. */
export const globals: Readonly<Record<string, object>> & {
  readonly GPUBufferUsage: GPUBufferUsage;
  readonly GPUMapMode: GPUMapMode;
  readonly GPUShaderStage: GPUShaderStage;
} = {
  ...CLASSES,
  GPUBufferUsage: BufferUsage,
  GPUColorWrite: ColorWrite,
  GPUMapMode: MapMode,
  GPUShaderStage: ShaderStage,
  GPUTextureUsage: TextureUsage,
};
