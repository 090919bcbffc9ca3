// TensorFlow.js, jax-js and TypeGPU, as published, against plain JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { globals, install } from "loomc/webgpu";
import { times } from "../support/lists.mjs";

// The libraries look for WebGPU as they load.
assert.equal(await install(), true);
const tf = await import("@tensorflow/tfjs-core").then((module) => module.default ?? module);
const layers = await import("@tensorflow/tfjs-layers").then((module) => module.default ?? module);
await import("@tensorflow/tfjs-backend-webgpu");
const jax = await import("@jax-js/jax");
const { default: tgpu } = await import("typegpu");
const d = await import("typegpu/data");

/** Runs a test, which must dispatch something and cause no WebGPU error. */
function testOnDevice(name, run) {
  test(name, async (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    const dispatches = t.mock.method(globals.GPUComputePassEncoder.prototype, "dispatchWorkgroups");
    const failure = await run().catch((error) => error);
    const warnings = warn.mock.calls.map((call) => `${call.arguments[0]}`);
    assert.deepEqual(warnings.filter((text) => text.startsWith("loomc")).slice(0, 1), []);
    if (failure) throw failure;
    assert.ok(dispatches.mock.callCount() > 0);
  });
}

function assertClose(actual, expected, slack = 1e-4) {
  const values = expected.flat(Infinity);
  assert.equal(actual.length, values.length);
  values.forEach((value, i) => {
    const isClose = Math.abs(actual[i] - value) <= slack * Math.max(Math.abs(value), 1);
    assert.ok(isClose, `element ${i} is ${actual[i]}, not ${value}`);
  });
}

const sum = (values) => values.reduce((a, b) => a + b);
const matrix = (rows, columns, seed) =>
  times(rows, (i) =>
    times(columns, (j) => Math.fround(Math.sin(seed + 12.9 * i + 78.2 * j * j) / 2)),
  );
const transpose = (a) => times(a[0].length, (j) => a.map((row) => row[j]));
const multiply = (a, b) => a.map((row) => b[0].map((_, j) => sum(row.map((x, k) => x * b[k][j]))));
const zip = (a, b, join) => a.map((row, i) => row.map((x, j) => join(x, b[i][j])));
const softmax = (row) => row.map((x) => Math.exp(x) / sum(row.map(Math.exp)));

/** A perceptron with one hidden layer, and its training by gradient descent on cross-entropy. */
const NETWORK = {
  inputs: matrix(24, 20, 1),
  labels: times(24, (i) => times(4, (j) => +(i % 4 === j))),
  weights: [matrix(20, 32, 2), matrix(32, 4, 3)],
  rate: 0.5,
  steps: 3,
};

function predict([first, second]) {
  const hidden = multiply(NETWORK.inputs, first).map((row) => row.map(Math.tanh));
  return { hidden, outputs: multiply(hidden, second).map(softmax) };
}

function trainedOutputs() {
  const { inputs, labels, rate, steps } = NETWORK;
  let { weights } = NETWORK;
  for (let step = 0; step < steps; step++) {
    const { hidden, outputs } = predict(weights);
    const late = zip(outputs, labels, (p, y) => (p - y) / inputs.length);
    const early = zip(multiply(late, transpose(weights[1])), hidden, (g, h) => g * (1 - h * h));
    const slopes = [multiply(transpose(inputs), early), multiply(transpose(hidden), late)];
    weights = weights.map((w, i) => zip(w, slopes[i], (x, slope) => x - rate * slope));
  }
  return predict(weights).outputs;
}

async function useTensorFlow() {
  // Small tensors would otherwise never reach the device.
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  assert.ok(await tf.setBackend("webgpu"));
}

testOnDevice("TensorFlow.js multiplies, convolves, pools and sorts", async () => {
  await useTensorFlow();
  const [a, b] = [matrix(70, 36, 1), matrix(36, 52, 2)];
  assertClose(await tf.matMul(a, b).data(), multiply(a, b));
  const [image, filter] = [matrix(10, 10, 3), matrix(3, 3, 4)];
  const tap = (y, x) => sum(times(9, (k) => image[y + ~~(k / 3)][x + (k % 3)] * filter.flat()[k]));
  const pooled = times(4, (y) =>
    times(4, (x) => Math.max(...times(4, (k) => tap(2 * y + (k >> 1), 2 * x + (k & 1))))),
  );
  const input = tf.reshape(image, [1, 10, 10, 1]);
  const convolved = tf.conv2d(input, tf.reshape(filter, [3, 3, 1, 1]), 1, "valid");
  assertClose(await tf.maxPool(convolved, 2, 2, "valid").data(), pooled);
  const largest = a.map((row) => row.toSorted((x, y) => y - x).slice(0, 3));
  assertClose(await tf.topk(tf.tensor(a), 3).values.data(), largest, 0);
  const places = a.map((row) => row.indexOf(Math.max(...row)));
  assertClose(await tf.argMax(a, 1).data(), places, 0);
});

testOnDevice("TensorFlow.js trains a neural network", async () => {
  await useTensorFlow();
  const { inputs, labels, weights, rate, steps } = NETWORK;
  const dense = (i, activation) =>
    layers.layers.dense({
      activation,
      inputShape: [weights[i].length],
      units: weights[i][0].length,
      useBias: false,
      weights: [tf.tensor(weights[i])],
      kernelInitializer: "zeros",
    });
  const model = layers.sequential({ layers: [dense(0, "tanh"), dense(1, "softmax")] });
  model.compile({ optimizer: tf.train.sgd(rate), loss: "categoricalCrossentropy" });
  const [x, y] = [tf.tensor(inputs), tf.tensor(labels)];
  for (let step = 0; step < steps; step++) await model.trainOnBatch(x, y);
  assertClose(await model.predict(x).data(), trainedOutputs());
});

async function useJax() {
  assert.ok((await jax.init("webgpu")).includes("webgpu"));
  jax.defaultDevice("webgpu");
  return jax.numpy;
}

testOnDevice("jax-js multiplies, reduces and sorts", async () => {
  const np = await useJax();
  const [a, b] = [matrix(64, 48, 1), matrix(48, 32, 2)];
  assertClose(await np.matmul(np.array(a), np.array(b)).data(), multiply(a, b));
  assertClose(await jax.nn.softmax(np.array(a)).data(), a.map(softmax));
  const chain = jax.jit((x) => np.sin(x.ref).mul(np.exp(x)).sum(1));
  const sums = a.map((row) => sum(row.map((x) => Math.sin(x) * Math.exp(x))));
  assertClose(await chain(np.array(a)).data(), sums);
  const sorted = a.map((row) => row.toSorted((x, y) => x - y));
  assertClose(await np.sort(np.array(a)).data(), sorted, 0);
});

testOnDevice("jax-js trains a neural network", async () => {
  const np = await useJax();
  const { inputs, labels, rate, steps } = NETWORK;
  const logits = ([first, second]) => np.dot(np.tanh(np.dot(np.array(inputs), first)), second);
  const loss = (weights) =>
    jax.nn.logSoftmax(logits(weights)).mul(np.array(labels)).sum().div(-inputs.length);
  let weights = NETWORK.weights.map((w) => np.array(w));
  for (let step = 0; step < steps; step++) {
    const slopes = jax.grad(loss)(weights.map((w) => w.ref));
    weights = weights.map((w, i) => w.sub(slopes[i].mul(rate)));
  }
  assertClose(await jax.nn.softmax(logits(weights)).data(), trainedOutputs());
});

testOnDevice("TypeGPU moves particles that are structs", async () => {
  const root = await tgpu.init();
  const Particle = d.struct({ position: d.vec3f, mass: d.f32, velocity: d.vec2f });
  const rows = matrix(100, 6, 5);
  const particles = root.createMutable(
    d.arrayOf(Particle, rows.length),
    rows.map(([x, y, z, mass, u, v]) => ({
      position: d.vec3f(x, y, z),
      mass,
      velocity: d.vec2f(u, v),
    })),
  );
  const time = root.createUniform(d.f32, 0.25);
  const heavy = root.createMutable(d.atomic(d.u32));
  const compute = tgpu.computeFn({
    in: { id: d.builtin.globalInvocationId },
    workgroupSize: [32],
  })`{
    if (in.id.x >= ${rows.length}) { return; }
    let p = particles[in.id.x];
    particles[in.id.x].position += vec3f(p.velocity, -p.mass) * time;
    if (p.mass > 0) { atomicAdd(&heavy, 1); }
  }`.$uses({ particles, time, heavy });
  root.createComputePipeline({ compute }).dispatchWorkgroups(4);
  const moved = (await particles.read()).flatMap(({ position: { x, y, z } }) => [x, y, z]);
  const expected = rows.map(([x, y, z, mass, u, v]) => [x + u / 4, y + v / 4, z - mass / 4]);
  assertClose(moved, expected);
  assert.equal(await heavy.read(), rows.filter((row) => row[3] > 0).length);
  root.destroy();
});
