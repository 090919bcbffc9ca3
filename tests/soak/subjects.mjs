// The compilers, runtimes and devices of a soak, with the workers that each has started.
// One of each kind is steady and lives throughout, which shows leaks. The other is harmed.

/** How each kind is made and ended, and how its calls may fail once a worker of its has been ended. */
const KINDS = {
  compiler: {
    create: (subject) => subject.host.createCompiler(subject.compilerOptions(2)),
    killed: ["COMPILER/CRASHED", "COMPILER/WORKER"],
    disposed: ["COMPILER/DISPOSED"],
  },
  runtime: {
    create: (subject) =>
      subject.host.createRuntime({ threads: 2, worker: subject.starter("runtime") }),
    killed: ["RUNTIME/LOST", "RUNTIME/WORKER"],
    disposed: ["RUNTIME/DISPOSED"],
  },
  reference: {
    // The compiler has no other use, so it is forgotten once the runtime is disposed.
    create: async (subject) =>
      (await subject.host.createCompiler(subject.compilerOptions(1))).createReferenceRuntime(),
    killed: ["RUNTIME/LOST", "RUNTIME/WORKER", "COMPILER/WORKER"],
    disposed: ["RUNTIME/DISPOSED"],
  },
  device: {
    async create(subject) {
      const options = { threads: subject.isSteady ? 2 : 1, worker: subject.starter("runtime") };
      const compiler = subject.compilerOptions(subject.serial % 2);
      const adapter = await subject.host.createGpu({ ...options, compiler }).requestAdapter();
      const device = await adapter.requestDevice();
      device.onuncapturederror = ({ error }) => {
        if (subject.excuses.size === 0) subject.ledger.fault(`uncaptured: ${error.message}`);
        return false;
      };
      return device;
    },
    killed: [
      "AbortError",
      "OperationError",
      "GPUPipelineError",
      "RUNTIME/LOST",
      "ARTIFACT/INVALID",
      "DEVICE/REFUSED",
    ],
    disposed: ["AbortError", "RUNTIME/LOST"],
  },
};

/** Small enough to be full, and so flat, within a few rounds. */
const CACHE_BYTES = 1 << 17;

export class Subject {
  /** The codes with which its calls may fail, for what has been done to it. */
  excuses = new Set();
  workers = new Set();
  #made;

  constructor({ host, ledger }, kind, isSteady, serial = 1) {
    Object.assign(this, { host, ledger, kind, isSteady, serial });
  }

  /** The compiler, runtime or device itself. */
  get() {
    return (this.#made ??= KINDS[this.kind].create(this).catch((error) => {
      this.#made = undefined;
      throw error;
    }));
  }

  /** The function does not refer to the subject, or its compiler could never be collected. */
  starter(script) {
    const { host, workers, isSteady } = this;
    return () => host.startWorker(script, workers, isSteady);
  }

  compilerOptions(workers) {
    const worker = this.starter("compile");
    return { workers, worker, wasm: this.host.crampedModule, cacheBytes: CACHE_BYTES };
  }

  /** Before anything that may end one of its workers. */
  expectLoss() {
    for (const code of KINDS[this.kind].killed) this.excuses.add(code);
  }

  async dispose() {
    for (const code of KINDS[this.kind].disposed) this.excuses.add(code);
    // Whoever asked for it first has reported why it could not be made.
    const made = await this.#made?.catch(() => {});
    await (made?.dispose ?? made?.destroy)?.call(made);
    await made?.lost;
  }
}

export class Subjects {
  steady = {};
  victims = {};

  constructor(world) {
    for (const kind of Object.keys(KINDS)) {
      this.steady[kind] = new Subject(world, kind, true);
      this.victims[kind] = new Subject(world, kind, false);
    }
  }

  /** Disposes of a victim with whatever it has in flight. Later steps get a new one. */
  replace(victim) {
    const { kind, serial } = victim;
    if (this.victims[kind] === victim)
      this.victims[kind] = new Subject(victim, kind, false, serial + 1);
    return victim.dispose();
  }

  dispose() {
    const all = [...Object.values(this.steady), ...Object.values(this.victims)];
    [this.steady, this.victims] = [{}, {}];
    return Promise.all(all.map((subject) => subject.dispose()));
  }
}
