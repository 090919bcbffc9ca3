// Buffers hold what was written, copied and mapped, in the order of the calls.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { runInNewContext } from "node:vm";
import { ANY, COPY_DST, COPY_SRC, MAP_READ, MAP_WRITE, READ, WRITE } from "./support.mjs";
import { bufferOf, errorOf, openDevice, read, submit } from "./support.mjs";

const device = await openDevice();
after(() => device.destroy());

test("writeBuffer copies at once, from any kind of memory", async () => {
  const buffer = bufferOf(device, 24);
  const shared = new Uint32Array(new SharedArrayBuffer(16));
  shared.set([1, 2, 3, 4]);
  device.queue.writeBuffer(buffer, 0, shared.subarray(1), 1, 2);
  device.queue.writeBuffer(buffer, 8, shared.buffer, 4, 4);
  device.queue.writeBuffer(buffer, 12, new DataView(shared.buffer, 0, 4));
  device.queue.writeBuffer(buffer, 16, runInNewContext("Uint32Array.of(8).buffer"));
  device.queue.writeBuffer(buffer, 20, Buffer.from([0, 9, 0, 0, 0]), 1);
  shared.fill(0);
  assert.deepEqual(await read(device, buffer), [3, 4, 2, 1, 8, 9]);
  for (const range of [[5], [1, 4]])
    assert.throws(() => device.queue.writeBuffer(buffer, 0, shared, ...range), /has 16 bytes/);
  assert.throws(() => device.queue.writeBuffer(buffer, 0, new Uint8Array(3)), /multiple of 4/);
});

test("commands take effect when they are submitted, not when they are recorded", async () => {
  const [source, target] = [bufferOf(device, 16), bufferOf(device, 16)];
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(source, target);
  encoder.clearBuffer(target, 4, 4);
  encoder.copyBufferToBuffer(source, 0, target, 12, 4);
  device.queue.writeBuffer(source, 0, Uint32Array.of(1, 2, 3, 4));
  device.queue.submit([encoder.finish()]);
  device.queue.writeBuffer(source, 0, Uint32Array.of(5));
  source.destroy();
  assert.deepEqual(await read(device, target), [1, 0, 3, 1]);
});

test("mapped ranges are written back, keep what was not touched, and detach", async () => {
  const buffer = device.createBuffer({
    size: 24,
    usage: MAP_WRITE | COPY_SRC,
    mappedAtCreation: true,
  });
  const whole = buffer.getMappedRange();
  new Uint32Array(whole).set([1, 2, 3, 4, 5, 6]);
  buffer.unmap();
  const mapping = buffer.mapAsync(WRITE, 8);
  assert.equal(buffer.mapState, "pending");
  await mapping;
  const parts = [buffer.getMappedRange(8, 4), buffer.getMappedRange(16)];
  for (const range of [[0, 8], [8, 8], [12]])
    assert.throws(() => buffer.getMappedRange(...range), { name: "OperationError" });
  for (const part of parts) new Uint32Array(part)[0] *= 10;
  buffer.unmap();
  assert.ok([whole, ...parts].every(({ byteLength }) => byteLength === 0));
  assert.throws(() => structuredClone(whole, { transfer: [whole] }), { name: "DataCloneError" });
  assert.deepEqual(await read(device, buffer), [1, 2, 30, 4, 50, 6]);
});

test("writes to a range that is mapped for reading are dropped", async () => {
  const buffer = bufferOf(device, Uint32Array.of(7), MAP_READ | COPY_DST);
  for (let round = 0; round < 2; round++) {
    await buffer.mapAsync(READ);
    assert.equal(new Uint32Array(buffer.getMappedRange())[0]++, 7);
    buffer.unmap();
  }
});

test("a range that the user has transferred away does no harm", async () => {
  const buffer = device.createBuffer({ size: 4, usage: ANY, mappedAtCreation: true });
  const range = buffer.getMappedRange();
  structuredClone(range, { transfer: [range] });
  buffer.unmap();
  assert.deepEqual(await read(device, buffer), [0]);
});

test("unmap aborts a pending map, and a second map fails without disturbing the first", async () => {
  const buffer = bufferOf(device, Uint32Array.of(1), MAP_READ | COPY_DST);
  const first = buffer.mapAsync(READ);
  buffer.unmap();
  device.queue.writeBuffer(buffer, 0, Uint32Array.of(2));
  const second = buffer.mapAsync(READ);
  const third = () => assert.rejects(buffer.mapAsync(READ), { name: "OperationError" });
  const refusal = errorOf(device, third);
  await Promise.all([assert.rejects(first, { name: "AbortError" }), second]);
  assert.match(await refusal, /already mapped/);
  assert.deepEqual([...new Uint32Array(buffer.getMappedRange())], [2]);
});

test("a map resolves before a later onSubmittedWorkDone", async () => {
  const buffer = bufferOf(device, 4, MAP_READ | COPY_DST);
  submit(device, (encoder) => encoder.clearBuffer(buffer));
  void buffer.mapAsync(READ);
  await device.queue.onSubmittedWorkDone();
  assert.equal(buffer.mapState, "mapped");
});

test("a buffer in the place of a destroyed one starts as zeros", async () => {
  bufferOf(device, new Uint32Array(300).fill(-1)).destroy();
  assert.deepEqual(await read(device, bufferOf(device, 1200)), Array(300).fill(0));
});

test("even an invalid buffer can be mapped at creation", async () => {
  const describe = (size) => ({ size, usage: 0, mappedAtCreation: true });
  await errorOf(device, () => {
    const buffer = device.createBuffer(describe(8));
    assert.equal(buffer.getMappedRange().byteLength, 8);
    buffer.unmap();
  });
  for (const size of [6, 2 ** 53 - 4])
    assert.throws(() => device.createBuffer(describe(size)), RangeError);
});
