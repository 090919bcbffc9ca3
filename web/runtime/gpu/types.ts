// WebGPU's types for the public interface: the real ones if the user's project has them.

type Declared<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : object;

export type Gpu = Declared<"GPU">;
export type GpuDevice = Declared<"GPUDevice">;
export type GpuBuffer = Declared<"GPUBuffer">;
