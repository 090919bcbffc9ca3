// What a soak does. Many steps run at once, each with random numbers of its own.

import { expectSame } from "./ledger.mjs";
import { DECLARATION, ENDLESS_SHADER, KERNEL, SHADER, WIDTH } from "./sources.mjs";
import { commandsOver, formula, hog, randomJob } from "./sources.mjs";
import { Random } from "../support/numbers.mjs";

/** More than the soak's workers let a memory grow to. */
const TOO_MANY_BYTES = 1 << 27;

/** GPUBufferUsage, which is no global in Node. */
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** One step's view of the soak. */
export class Step {
  #used = [];
  #excuses = [];

  constructor(world, seed) {
    Object.assign(this, world, { random: new Random(seed) });
  }

  get excuses() {
    return [...this.#excuses, ...this.#used.flatMap(({ excuses }) => [...excuses])];
  }

  excuse(...codes) {
    this.#excuses.push(...codes);
  }

  victim(kind) {
    this.#used.push(this.subjects.victims[kind]);
    return this.#used.at(-1);
  }

  any(kind) {
    return (this.random.chance(0.5) ? this.subjects.steady[kind] : this.victim(kind)).get();
  }

  /** Options that stop a call soon. Any reason must do, also one that is falsy. */
  stopSoon() {
    const milliseconds = this.random.float(0.1, 15);
    this.excuse("LIMIT/TIME", "AbortError", "a falsy reason");
    if (this.random.chance(0.3)) return { timeout: milliseconds, signal: this.lifelong };
    const [controller, reason] = [new AbortController(), this.random.pick([undefined, null, 0])];
    setTimeout(() => controller.abort(reason), milliseconds);
    return { signal: controller.signal };
  }

  /** Options that never stop a call, but leave something to clean up. */
  stopNever() {
    return this.random.pick([{}, { signal: this.lifelong }, { timeout: 1e9 }]);
  }

  /** Compares what a call gives with what it gives on a compiler to which nothing else happens. */
  async compare(compiler, call, stop = this.stopNever()) {
    const result = await call(compiler, stop);
    expectSame(result, await call(this.quiet, {}));
    this.ledger.count(result.ok === false ? "refused sources" : "compared results");
    return result;
  }

  async artifact(source, options) {
    const call = (compiler, stop) => compiler.compile(source, { ...options, ...stop });
    return (await this.compare(await this.any("compiler"), call)).artifact;
  }

  data() {
    return Int32Array.from({ length: WIDTH * this.random.int(1, 64) }, () => this.random.uint32());
  }

  check(actual, expected) {
    expectSame(actual, expected);
    this.ledger.count("checked launches");
  }
}

/** Some jobs come again and again, and so from the cache. */
function compileCall({ random }) {
  const { source, ...options } = randomJob(
    random.chance(0.2) ? new Random(random.int(1, 9)) : random,
  );
  return (compiler, stop) => compiler.compile(source, { ...options, ...stop });
}

async function compile(step) {
  await step.compare(await step.any("compiler"), compileCall(step));
}

async function abort(step) {
  await step.compare(await step.victim("compiler").get(), compileCall(step), step.stopSoon());
}

async function batch(step) {
  const jobs = Array.from({ length: 5 }, () => randomJob(step.random));
  const compiler = await step.victim("compiler").get();
  const stop = step.random.chance(0.2) ? step.stopSoon() : step.stopNever();
  const results = await compiler.compileBatch(jobs, stop);
  for (const [i, { source, ...options }] of jobs.entries()) {
    if (!results[i].error) expectSame(results[i], await step.quiet.compile(source, options));
    else if (step.excuses.includes(results[i].error.code)) step.ledger.count(results[i].error.code);
    else throw results[i].error;
  }
}

async function exhaustCompiler(step) {
  const [source, compiler] = [hog(step.random), await step.any("compiler")];
  step.excuse("LIMIT/MEMORY");
  await step.compare(compiler, (each) => each.compile(source));
}

/** Most things are destroyed with their work still queued. The rest are left to the collector. */
async function launchOn(step, runtime) {
  const { random } = step;
  const [{ loom, apply }, data] = [formula(random), step.data()];
  const sanitize = runtime.kind === "cpu" && random.chance(0.2);
  const artifact = await step.artifact(loom + KERNEL, { target: runtime.targets[0], sanitize });
  const program = await runtime.load(artifact);
  const buffer = runtime.createBuffer(data);
  const launch = () => program.launch("main", { n: data.length, data: buffer }, step.stopNever());
  const work = [launch(), buffer.read(Int32Array), launch(), buffer.read(Int32Array)];
  if (random.chance(0.8)) [program, buffer].forEach((each) => each.destroy());
  const [, once, , twice] = await Promise.allSettled(work);
  // Each read that gave anything must be right, whatever became of the others.
  if (once.value) step.check(once.value, data.map(apply));
  if (twice.value) step.check(twice.value, data.map(apply).map(apply));
  await Promise.all(work);
}

async function launch(step) {
  await launchOn(step, await step.any(step.random.pick(["runtime", "runtime", "reference"])));
}

async function launchOnGpu(step) {
  const runtime = await step.host.createRuntime({ device: await step.any("device") });
  await launchOn(step, runtime).finally(() => runtime.dispose());
}

async function commands(step) {
  const [{ loom, apply }, data] = [formula(step.random), step.data()];
  const runtime = await step.any(step.random.pick(["runtime", "reference"]));
  const source = DECLARATION + KERNEL + commandsOver(data.length);
  const { product } = await step.compare(await step.any("compiler"), async (compiler, stop) => {
    const { library } = await compiler.createLibrary(loom, stop);
    return compiler.buildCommands(source, {
      libraries: [library],
      target: runtime.targets[0],
      ...stop,
    });
  });
  const twice = await runtime.loadCommands(product);
  const buffer = runtime.createBuffer(data);
  await twice.run({ data: buffer }, step.stopNever());
  twice.destroy();
  step.check(await buffer.read(Int32Array), data.map(apply).map(apply));
  buffer.destroy();
}

/** Where memory is shared, even the steady runtime must survive it. */
async function stopEndlessKernel(step) {
  const kind = step.random.pick(["runtime", "runtime", "runtime", "reference"]);
  const victim = kind === "runtime" && step.host.sharesMemory ? undefined : step.victim(kind);
  const runtime = await (victim?.get() ?? step.any(kind));
  const program = await runtime.load(
    await step.artifact(step.host.spin, { target: runtime.targets[0] }),
  );
  const out = runtime.createBuffer(16);
  victim?.expectLoss();
  try {
    await program.launch("spin", { n: 4, step: 0, out }, step.stopSoon());
    throw new Error("an endless kernel ended");
  } finally {
    [program, out].forEach((each) => each.destroy());
    if (victim) await step.subjects.replace(victim);
  }
}

/** The interpreter refuses the one buffer. A CPU runtime has promised the room, and so is lost. */
async function exhaustRuntime(step) {
  const victim = step.random.chance(0.5) && step.victim("runtime");
  const runtime = await (victim ? victim.get() : step.any("reference"));
  if (victim) victim.expectLoss();
  else step.excuse("LIMIT/MEMORY");
  const data = step.data();
  const [before, huge] = [data, TOO_MANY_BYTES].map((each) => runtime.createBuffer(each));
  const end = huge.slice(TOO_MANY_BYTES - 4);
  end.write(Int32Array.of(1));
  const [refused, ...reads] = await Promise.allSettled(
    [end, before, before.slice(4)].map((each) => each.read(Int32Array)),
  );
  [before, huge].forEach((each) => each.destroy());
  if (victim) await step.subjects.replace(victim);
  reads.forEach(({ value }, i) => value && step.check(value, data.slice(i)));
  step.ledger.count("buffers too large");
  throw refused.reason ?? new Error("there was room for a buffer that is too large");
}

/** Gives the buffer that the shader's results will be copied to. */
async function submit(device, code, data) {
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const [buffer, staging] = [STORAGE | COPY_SRC, MAP_READ].map((usage) =>
    device.createBuffer({ size: data.byteLength, usage: usage | COPY_DST }),
  );
  device.queue.writeBuffer(buffer, 0, data);
  const layout = pipeline.getBindGroupLayout(0);
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(
    0,
    device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] }),
  );
  pass.dispatchWorkgroups(data.length / WIDTH);
  pass.end();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, data.byteLength);
  device.queue.submit([encoder.finish()]);
  return staging;
}

async function dispatch(step) {
  const [{ wgsl, apply }, data] = [formula(step.random), step.data()];
  const device = await step.any("device");
  const staging = await submit(device, wgsl + SHADER, data);
  await Promise.all([staging.mapAsync(MAP_READ), device.queue.onSubmittedWorkDone()]);
  step.check(new Int32Array(staging.getMappedRange()), data.map(apply));
}

async function exhaustDevice(step) {
  const device = await step.any("device");
  device.pushErrorScope("out-of-memory");
  device.createBuffer({ size: TOO_MANY_BYTES, usage: STORAGE });
  if (await device.popErrorScope()) step.ledger.count("buffers too large");
  else if (step.excuses.length === 0)
    throw new Error("there was room for a buffer that is too large");
}

async function destroyEndlessShader(step) {
  const victim = step.victim("device");
  const staging = await submit(await victim.get(), ENDLESS_SHADER, new Int32Array(WIDTH));
  const destruction = sleep(step.random.float(0, 15)).then(() => step.subjects.replace(victim));
  await Promise.all([staging.mapAsync(MAP_READ), destruction]);
  throw new Error("an endless shader ended");
}

/** A compiler goes on with new workers. Anything else is replaced once its callers have met the loss. */
async function kill(step) {
  const victim = step.victim(
    step.random.pick(["compiler", "compiler", "compiler", "runtime", "reference", "device"]),
  );
  const worker = step.random.pick([...victim.workers]);
  if (!worker) return;
  // Most often, as it is given its next job.
  if (step.random.chance(0.8)) await Promise.race([worker.nextPost(), sleep(200)]);
  victim.expectLoss();
  step.ledger.count(`killed ${worker.script} workers`);
  await worker.kill();
  if (victim.kind !== "compiler") await sleep(10).then(() => step.subjects.replace(victim));
}

async function dispose(step) {
  await step.subjects.replace(step.victim(step.random.pick(Object.keys(step.subjects.victims))));
}

/** Each step, and how often it is in a round. */
export const STEPS = new Map([
  [compile, 30],
  [launch, 12],
  [dispatch, 6],
  [commands, 4],
  [launchOnGpu, 2],
  [batch, 2],
  [abort, 3],
  [exhaustCompiler, 1],
  [stopEndlessKernel, 1],
  [kill, 2],
  [exhaustRuntime, 0.5],
  [exhaustDevice, 0.5],
  [destroyEndlessShader, 0.25],
  [dispose, 0.5],
]);
