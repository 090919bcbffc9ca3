// Runs rounds of steps on any host, and at the end lets go of everything.
//
// A host has the package's `createCompiler`, `createRuntime` and `createGpu`; `crampedModule`; `spin`,
// the text of an endless kernel; `sharesMemory`; `collect`, which collects garbage; and
// `startWorker(script, workers, isSteady)`, which keeps `{ script, kill, nextPost }` in `workers` and
// in its own `workers` for as long as the worker lives.

import { Random } from "../support/numbers.mjs";
import { Ledger } from "./ledger.mjs";
import { STEPS, Step, sleep } from "./steps.mjs";
import { Subject, Subjects } from "./subjects.mjs";

/** How many steps are under way at once. */
const LANES = 8;

/** A round that takes this long has lost a promise. */
export const PATIENCE_MS = 240_000;

/** Of those between collections, while forgotten compilers end their workers. */
const LONGEST_PAUSE_MS = 30_000;

export class Soak {
  ledger = new Ledger();
  #world;
  #random;
  /** What is left of each step's share, which may be less than one a round. */
  #dues = new Map();

  constructor(host, seed) {
    this.#random = new Random(seed);
    this.#world = { host, ledger: this.ledger, lifelong: new AbortController().signal };
    this.#world.subjects = new Subjects(this.#world);
  }

  async round() {
    const { host } = this.#world;
    const worker = new Subject(this.#world, "compiler", true).starter("compile");
    this.#world.quiet ??= await host.createCompiler({ workers: 1, cacheBytes: 0, worker });
    const queue = this.#shuffledSteps();
    const lane = async () => {
      for (let next; (next = queue.pop());) await this.#take(next);
    };
    await Promise.all(Array.from({ length: LANES }, lane));
  }

  async finish() {
    const { host, subjects, quiet } = this.#world;
    const { counts } = this.ledger;
    if (counts["COMPILER/CRASHED"] > counts["killed compile workers"])
      this.ledger.fault("the end of a compile worker failed more than one job");
    await this.ledger.watch("dispose", () => Promise.all([subjects.dispose(), quiet.dispose()]));
    await this.ledger.watch("the end of all workers", async () => {
      for (let pause = 20; host.workers.size > 0; pause *= 2) {
        if (pause > LONGEST_PAUSE_MS) throw new Error(`${host.workers.size} live on`);
        await host.collect().then(() => sleep(pause));
      }
    });
  }

  #shuffledSteps() {
    const queue = [];
    for (const [action, share] of STEPS) {
      let due = (this.#dues.get(action) ?? 0.99) + share;
      for (; due >= 1; due--) queue.push({ action, seed: this.#random.uint32() });
      this.#dues.set(action, due);
    }
    return queue.sort((a, b) => a.seed - b.seed);
  }

  #take({ action, seed }) {
    const step = new Step(this.#world, seed);
    this.ledger.count("steps");
    return this.ledger.watch(
      `${action.name} ${seed}`,
      () => action(step),
      () => step.excuses,
    );
  }
}
