// The CPU and WebGPU runtimes, each made when it is first needed.

import { type Runtime, createRuntime } from "loomc/runtime";

export type DeviceKind = "cpu" | "gpu";

export async function findAdapter(): Promise<GPUAdapter | undefined> {
  const request = navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  return (await request?.catch(() => null)) ?? undefined;
}

export class Devices {
  readonly #runtimes = new Map<DeviceKind, Promise<Runtime>>();

  get(device: DeviceKind): Promise<Runtime> {
    if (!this.#runtimes.has(device)) this.#runtimes.set(device, createRuntime({ device }));
    return this.#runtimes.get(device)!;
  }

  /** Ends whatever is running. The next `get` starts anew. */
  discard(): void {
    for (const runtime of this.#runtimes.values())
      runtime.then((started) => started.dispose()).catch(() => undefined);
    this.#runtimes.clear();
  }
}
