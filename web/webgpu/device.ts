// The device, which makes every other object.

import { BindGroup } from "./bind-group.js";
import { Buffer } from "./buffer.js";
import { CommandEncoder } from "./command-encoder.js";
import { Core, type Equipment } from "./core.js";
import { ERROR_CLASSES, UncapturedErrorEvent } from "./errors.js";
import { refuseGraphics, toEnum, toText } from "./idl.js";
import { BindGroupLayout, PipelineLayout } from "./layouts.js";
import { SupportedLimits } from "./limits.js";
import { State } from "./object.js";
import { ComputePipeline } from "./pipeline.js";
import { QuerySet } from "./query-set.js";
import { Queue } from "./queue.js";
import { ShaderModule } from "./shader-module.js";

const FILTERS = Object.keys(ERROR_CLASSES) as GPUErrorFilter[];

/** A fault in a loop would otherwise flood the console. */
const MOST_WARNINGS = 100;

/** Ends the workers of a device that nothing refers to any more. */
const abandoned = new FinalizationRegistry<Equipment>(({ machine, inspector }) => {
  machine.close();
  inspector?.close();
});

export class Device extends EventTarget implements Omit<GPUDevice, keyof EventTarget> {
  declare readonly __brand: "GPUDevice";
  readonly #limits: SupportedLimits;
  readonly #info: GPUAdapterInfo;
  readonly #queue: Queue;
  readonly #core: Core;
  #label: string;
  #handler: GPUDevice["onuncapturederror"] = null;
  #warningCount = 0;

  constructor(equipment: Equipment, info: GPUAdapterInfo, label: string, queueLabel: string) {
    super();
    this.#core = new Core(equipment, (error) => this.#announce(error));
    this.#label = label;
    this.#info = info;
    this.#limits = new SupportedLimits(equipment.limits);
    this.#queue = new Queue(new State(this.#core, "queue", queueLabel));
    abandoned.register(this, equipment, this);
    // The closed machine keeps an error, whose stack would keep this device for good.
    void this.#core.lost.then(() => abandoned.unregister(this));
  }

  get label(): string {
    return this.#label;
  }

  set label(label: string) {
    this.#label = toText("label", String(label));
  }

  get features(): GPUSupportedFeatures {
    return this.#core.equipment.features;
  }

  get limits(): GPUSupportedLimits {
    return this.#limits as object as GPUSupportedLimits;
  }

  get adapterInfo(): GPUAdapterInfo {
    return this.#info;
  }

  get queue(): GPUQueue {
    return this.#queue;
  }

  get lost(): Promise<GPUDeviceLostInfo> {
    return this.#core.lost;
  }

  get onuncapturederror(): GPUDevice["onuncapturederror"] {
    return this.#handler;
  }

  set onuncapturederror(handler: GPUDevice["onuncapturederror"]) {
    this.#handler = typeof handler === "function" ? handler : null;
    if (this.#handler) this.addEventListener("uncapturederror", this.#callHandler);
    else this.removeEventListener("uncapturederror", this.#callHandler);
  }

  /** Does not wait for submitted work, whose results nobody could read any more. */
  destroy(): undefined {
    for (const buffer of this.#core.mapped) buffer.deref()?.unmap();
    this.#core.lose("destroyed", "the device was destroyed");
  }

  pushErrorScope(filter: GPUErrorFilter): undefined {
    this.#core.pushScope(toEnum("pushErrorScope: the filter", filter, FILTERS));
  }

  popErrorScope(): Promise<GPUError | null> {
    return this.#core.popScope();
  }

  createBuffer(descriptor: GPUBufferDescriptor): GPUBuffer {
    return Buffer.create(this.#core, descriptor);
  }

  createBindGroupLayout(descriptor: GPUBindGroupLayoutDescriptor): GPUBindGroupLayout {
    return BindGroupLayout.create(this.#core, descriptor);
  }

  createPipelineLayout(descriptor: GPUPipelineLayoutDescriptor): GPUPipelineLayout {
    return PipelineLayout.create(this.#core, descriptor);
  }

  createBindGroup(descriptor: GPUBindGroupDescriptor): GPUBindGroup {
    return BindGroup.create(this.#core, descriptor);
  }

  createShaderModule(descriptor: GPUShaderModuleDescriptor): GPUShaderModule {
    return ShaderModule.create(this.#core, descriptor);
  }

  createComputePipeline(descriptor: GPUComputePipelineDescriptor): GPUComputePipeline {
    return ComputePipeline.create(this.#core, descriptor);
  }

  createComputePipelineAsync(
    descriptor: GPUComputePipelineDescriptor,
  ): Promise<GPUComputePipeline> {
    return ComputePipeline.createAsync(this.#core, descriptor);
  }

  createCommandEncoder(descriptor?: GPUCommandEncoderDescriptor): GPUCommandEncoder {
    return CommandEncoder.create(this.#core, descriptor);
  }

  createQuerySet(descriptor: GPUQuerySetDescriptor): GPUQuerySet {
    return QuerySet.create(this.#core, descriptor);
  }

  createTexture(): never {
    refuseGraphics("createTexture");
  }

  createSampler(): never {
    refuseGraphics("createSampler");
  }

  importExternalTexture(): never {
    refuseGraphics("importExternalTexture");
  }

  createRenderPipeline(): never {
    refuseGraphics("createRenderPipeline");
  }

  async createRenderPipelineAsync(): Promise<never> {
    refuseGraphics("createRenderPipelineAsync");
  }

  createRenderBundleEncoder(): never {
    refuseGraphics("createRenderBundleEncoder");
  }

  readonly #callHandler = (event: Event): void => {
    if (this.#handler?.call(this as GPUDevice, event as UncapturedErrorEvent) === false)
      event.preventDefault();
  };

  #announce(error: GPUError): void {
    const event = new UncapturedErrorEvent("uncapturederror", { error, cancelable: true });
    if (this.dispatchEvent(event) && this.#warningCount++ < MOST_WARNINGS)
      console.warn(`loomc/webgpu: ${error.message}`);
  }
}
