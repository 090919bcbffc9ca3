// Buffers, slices and the allocator behind them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRuntime } from "loomc/runtime";
import { Random } from "../support/numbers.mjs";
import { artifact, over } from "./handwritten.mjs";

const runtime = await createRuntime({ threads: 2 });
const program = await runtime.load(artifact);

test("commands take effect in order, and data is copied at the call", async () => {
  const data = Int32Array.of(9, 1, 2, 3);
  const buffer = runtime.createBuffer(data.subarray(1));
  data.fill(7);
  const before = buffer.read(Int32Array);
  const launch = program.launch("visit", { counts: buffer }, over(2));
  buffer.write(Int32Array.of(-5).buffer, 4);
  const after = buffer.read(Int32Array);
  buffer.destroy();
  runtime.createBuffer(data);
  assert.deepEqual([...(await before), ...(await after)], [1, 2, 3, 2, -5, 3]);
  await launch;
});

test("slices share their buffer's bytes", async () => {
  const whole = runtime.createBuffer(Buffer.from("abcdefgh"));
  const part = whole.slice(1).slice(2, 3);
  part.write(Buffer.from("XY"), 1);
  assert.equal(part.byteLength, 3);
  assert.equal(Buffer.from(await whole.read()).toString(), "abcdXYgh");
  assert.equal((await whole.slice(8).read()).length, 0);
  part.destroy();
  await assert.rejects(whole.read(), { code: "BUFFER/DESTROYED" });
});

test("wrong uses of a buffer are named", async () => {
  const buffer = runtime.createBuffer(6);
  assert.throws(() => buffer.slice(7), /slice: the byte offset must be from 0 to 6, not 7/);
  assert.throws(() => buffer.slice(2, 5), /slice: the byte length must be from 0 to 4, not 5/);
  assert.throws(
    () => buffer.write(new Int16Array(2), 4),
    /write: the byte length must be from 0 to 2/,
  );
  assert.throws(() => buffer.write([1]), /a typed array or an ArrayBuffer, not an array of /);
  assert.throws(() => runtime.createBuffer(1.5), /must be an integer, not 1.5/);
  assert.throws(() => runtime.createBuffer(-1), { code: "ARGUMENT/RANGE" });
  assert.throws(() => runtime.createBuffer(), { code: "ARGUMENT/TYPE" });
  await assert.rejects(buffer.read(Float32Array), /a multiple of 4, not 6/);
  await assert.rejects(buffer.read("f32"), /a typed array class/);
  assert.deepEqual(await buffer.read(), new Uint8Array(6));
});

test("under random use, buffers start as zeros, stay apart and give all their space back", async (t) => {
  // In the shared runtime, what other tests have dropped may be freed at any time.
  const runtime = await createRuntime({ threads: 1 });
  t.after(() => runtime.dispose());
  const program = await runtime.load(artifact);
  const addressOf = async (of) => (await program.call("address", { of }))[0];
  const random = new Random(1);
  const probe = async () => {
    const buffer = runtime.createBuffer(1 << 22);
    return addressOf(buffer).finally(() => buffer.destroy());
  };
  const firstFree = await probe();
  const live = [];
  const retire = async (index) => {
    const [{ buffer, bytes }] = live.splice(index, 1);
    assert.deepEqual(await buffer.read(), bytes);
    buffer.destroy();
  };
  for (let step = 0; step < 400; step++) {
    if (live.length > 0 && random.chance(0.45)) {
      await retire(random.int(0, live.length - 1));
      continue;
    }
    const bytes = random.bytes(random.pick([0, 1, 256, random.int(0, 5000)]));
    const buffer = runtime.createBuffer(bytes.length);
    const [zeros, start] = await Promise.all([buffer.read(), addressOf(buffer)]);
    assert.deepEqual(zeros, new Uint8Array(bytes.length));
    const end = start + bytes.length;
    for (const other of live) assert.ok(other.end + 256 <= start || end + 256 <= other.start);
    buffer.write(bytes);
    live.push({ buffer, bytes, start, end });
  }
  while (live.length > 0) await retire(0);
  assert.equal(await probe(), firstFree);
});

test("memory above 2 GiB works, and running out is an error that the next call survives", async (t) => {
  const large = await createRuntime({ threads: 2 });
  t.after(() => large.dispose());
  const loaded = await large.load(artifact);
  large.createBuffer(2 ** 31 - 1);
  assert.throws(() => large.createBuffer(2 ** 31 - 1), { code: "LIMIT/MEMORY" });
  const counts = large.createBuffer(4);
  await loaded.launch("visit", { counts }, over(1000));
  assert.ok((await loaded.call("address", { of: counts }))[0] > 2 ** 31);
  assert.deepEqual([...(await counts.read(Int32Array))], [1000]);
});

test("a wrong artifact is refused with its cause", async () => {
  const changed = (reflection) => ({
    ...artifact,
    reflection: { ...artifact.reflection, ...reflection },
  });
  const extra = { ...artifact.reflection.entries[0], name: "extra" };
  const cases = [
    [undefined, "ARTIFACT/INVALID", /takes an artifact .* not undefined/],
    [changed({ version: 2 }), "ARTIFACT/VERSION", /version 2, but this runtime reads 1/],
    [changed({ target: "vm:core" }), "ARTIFACT/TARGET", /for vm:core, but .* wasm:simd128/],
    [changed({ launcher: "AAAA" }), "ARTIFACT/INVALID", /artifact is damaged: CompileError/],
    [changed({ entries: [extra] }), "ARTIFACT/INVALID", /does not export extra/],
    [{ ...artifact, code: artifact.code.slice(0, -3) }, "ARTIFACT/INVALID", /does not load/],
  ];
  for (const [wrong, code, message] of cases)
    await assert.rejects(runtime.load(wrong), { code, message });
  await runtime.load(structuredClone(artifact));
});
