// Memory that commands use, and that must still be there when they are submitted.

import { refuse } from "./errors.js";
import type { Allocation } from "./machine.js";
import { State } from "./object.js";
import type { Wait } from "./timeline.js";

/**
 * The collector of garbage does not see the device's memory, and would let forgotten buffers fill
 * it. So a large buffer holds an ArrayBuffer, which is never touched, to make its weight felt.
 */
const BALLAST = { least: 1 << 16, most: 1 << 26 };

export class Storage extends State {
  allocation?: Allocation;
  ballast?: ArrayBuffer;
  isDestroyed = false;

  /** Meaningless once it is destroyed, when nothing that holds it can be submitted. */
  get address(): number {
    return this.allocation!.address;
  }

  allocate(size: number): Wait {
    return this.core.machine.allocate(size, (allocation) => {
      this.allocation = allocation;
      if (size >= BALLAST.least) this.ballast = new ArrayBuffer(Math.min(size, BALLAST.most));
    });
  }

  checkAvailable(): void {
    if (this.isDestroyed) refuse(`${this.name} is destroyed`);
  }

  destroy(): void {
    this.core.timeline.add(() => {
      this.isDestroyed = true;
      this.ballast = undefined;
      if (this.allocation) this.core.machine.free(this.allocation);
    });
  }
}
