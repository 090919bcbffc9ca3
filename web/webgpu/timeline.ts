// WebGPU's device timeline: steps that run in the order of the calls that made them.
// A step runs at once, within its call, unless an earlier one still waits for a worker.

/** A step that gives a promise holds up all later ones until it settles. */
export type Wait = Promise<unknown> | void;

export class Timeline {
  #steps: (() => Wait)[] = [];
  #next = 0;
  #isWaiting = false;

  /** The step must not throw or reject. */
  add(step: () => Wait): void {
    if (this.#isWaiting) this.#steps.push(step);
    else this.#take(step);
  }

  #take(step: () => Wait): void {
    const wait = step();
    if (!wait) return;
    this.#isWaiting = true;
    void wait.then(() => this.#resume());
  }

  #resume(): void {
    this.#isWaiting = false;
    while (!this.#isWaiting && this.#next < this.#steps.length)
      this.#take(this.#steps[this.#next++]);
    if (2 * this.#next < this.#steps.length) return;
    this.#steps = this.#steps.slice(this.#next);
    this.#next = 0;
  }
}
