// Loads, stores and atomics, and the instructions that they fuse into.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Random } from "../../support/numbers.mjs";
import { instantiate } from "./native.mjs";

// Without checks, the emitter gets the accesses as they are written here.
const unchecked = (signature, body) =>
  instantiate(signature, `${body}\nscf.yield`, ["--unchecked"]);
const randomBytes = () => new Random(3).bytes(64);
const readAs = (Type, bytes, offset, count) =>
  new Type(bytes.slice(offset, offset + count * Type.BYTES_PER_ELEMENT).buffer);

const NARROW = [
  [8, "", Uint8Array],
  [8, "<signed>", Int8Array],
  [16, "", Uint16Array],
  [16, "<signed>", Int16Array],
];

for (const [width, flag, Type] of NARROW) {
  test(`a vector is loaded from a ${Type.name}, whole and lane by lane`, () => {
    const load = (offset, type) =>
      `core.load${flag} %x, #${offset} {immediate = ${width}} -> (${type})`;
    const instance = unchecked(
      "(%x: buffer, %n: i32, %out: buffer)",
      `%whole = ${load(5, "vector<4xi32>")}
      %a = ${load(21, "i32")}
      %b = ${load(2, "i32")}
      %c = ${load(40, "i32")}
      %gathered = vector.from_elements %n, %a, %b, %c : vector<4xi32>
      core.store %out, #16, %gathered
      core.store %out, #0, %whole
      %d = ${load(9, "i32")}
      %splat = vector.splat %d : vector<4xi32>
      core.store %out, #32, %splat`,
    );
    const [x, out] = [
      randomBytes().map((byte, i) => (i % 3 ? byte | 0x80 : byte)),
      new Int32Array(12),
    ];
    instance.call("f", [x, -1, out]);
    const others = [21, 2, 40, 9, 9, 9, 9].map((offset) => readAs(Type, x, offset, 1)[0]);
    assert.deepEqual([...out], [...readAs(Type, x, 5, 4), -1, ...others]);
  });
}

for (const [width, Type] of [
  [8, Uint8Array],
  [16, Uint16Array],
  [0, Uint32Array],
]) {
  test(`stores to a ${Type.name} write exactly their bytes`, () => {
    const narrow = width ? `{immediate = ${width}}` : "";
    const instance = unchecked(
      "(%x: buffer, %out: buffer)",
      `%v = core.load %x, #0 -> (vector<4xi32>)
      %lane = core.lane %v {immediate = 3} -> (i32)
      %scalar = core.load %x, #16 -> (i32)
      core.store %out, #3, %v ${narrow}
      core.store %out, #25, %lane ${narrow}
      core.store %out, #34, %scalar ${narrow}`,
    );
    const x = new Uint32Array(randomBytes().buffer);
    const out = new Uint8Array(48).fill(0xaa);
    const want = out.slice();
    const put = (offset, words) => want.set(new Uint8Array(Type.from(words).buffer), offset);
    put(3, x.subarray(0, 4));
    put(25, [x[3]]);
    put(34, [x[4]]);
    instance.call("f", [x, out]);
    assert.deepEqual(out, want);
    assert.match(instance.text, new RegExp(`v128.store${width || 32}_lane`));
  });
}

for (const [type, Type] of [
  ["i32", Int32Array],
  ["f32", Float32Array],
  ["f64", Float64Array],
]) {
  test(`single loads of ${type} go straight into lanes, and lanes into stores`, () => {
    const size = Type.BYTES_PER_ELEMENT;
    const at = (index) => `#${index * size}`;
    const loads = (...indices) =>
      indices.map((i) => `%x${i} = core.load %x, ${at(i)} -> (${type})`).join("\n");
    const instance = unchecked(
      "(%x: buffer, %out: buffer)",
      `${loads(7, 1, 4, 2)}
      %gathered = vector.from_elements %x7, %x1, %x4, %x2 : vector<4x${type}>
      core.store %out, ${at(0)}, %gathered
      ${loads(5)}
      %splat = vector.splat %x5 : vector<4x${type}>
      core.store %out, ${at(4)}, %splat
      ${loads(3, 6)}
      %seven = scalar.constant ${type === "i32" ? "7" : "7.0"} : ${type}
      %mixed = vector.from_elements %x3, %seven, %seven, %x6 : vector<4x${type}>
      core.store %out, ${at(8)}, %mixed
      %whole = core.load %x, ${at(0)} -> (vector<4x${type}>)
      %last = core.lane %whole {immediate = 3} -> (${type})
      core.store %out, ${at(12)}, %last`,
    );
    const out = new Type(13);
    instance.call("f", [Type.from({ length: 8 }, (_, i) => 100 + i), out]);
    assert.deepEqual([...out], [107, 101, 104, 102, 105, 105, 105, 105, 103, 7, 7, 106, 103]);
    for (const form of ["load%_zero", "load%_lane", "load%_splat", "store%_lane"]) {
      assert.ok(instance.text.includes(form.replace("%", 8 * size)), form);
    }
    assert.doesNotMatch(instance.text, /replace_lane|extract_lane/);
  });
}

test("a shuffle takes lanes from both vectors", () => {
  const instance = unchecked(
    "(%x: buffer)",
    `%a = core.load %x, #0 -> (vector<4xi32>)
    %b = core.load %x, #16 -> (vector<4xi32>)
    %mixed = core.shuffle %a, %b {immediate = ${0x04030701}} -> (vector<4xi32>)
    core.store %x, #0, %mixed`,
  );
  const x = Int32Array.of(10, 11, 12, 13, 14, 15, 16, 17);
  instance.call("f", [x]);
  assert.deepEqual([...x.subarray(0, 4)], [11, 17, 13, 14]);
});

test("a load stays ahead of a write, also of one in a branch or an atomic one", () => {
  const instance = unchecked(
    "(%x: buffer, %c: i1)",
    `%a = core.load %x, #0 -> (i32)
    core.store %x, #0, #9
    %splat = vector.splat %a : vector<4xi32>
    core.store %x, #16, %splat
    %b = core.load %x, #4 -> (i32)
    scf.if %c {
      core.store %x, #4, #8
    }
    core.store %x, #32, %b
    %d = core.load %x, #8 -> (i32)
    core.atomic.store %x, #8, #7
    core.store %x, #36, %d`,
  );
  const x = Int32Array.of(1, 2, 3, 0, 0, 0, 0, 0, 0, 0);
  instance.call("f", [x, 1]);
  assert.deepEqual([...x], [9, 8, 7, 0, 1, 1, 1, 1, 2, 3]);
});

test("a displacement goes in the offset field only while the rest cannot be negative", () => {
  for (const [displacement, folds] of [
    [4, true],
    [65280, true],
    [65540, false],
    [-4, false],
  ]) {
    const instance = instantiate(
      "(%x: buffer, %i: i32) -> (i32)",
      `%at = scalar.addi %i, #${displacement} : i32
      %value = core.load %x, %at -> (i32)
      scf.yield %value : i32`,
      ["--unchecked"],
    );
    assert.deepEqual(instance.call("f", [Int32Array.of(42), -displacement]), [42]);
    assert.equal(instance.text.includes(`i32.load offset=${displacement >>> 0} `), folds);
  }
});

const ATOMICS = {
  addi: "add",
  subi: "sub",
  andi: "and",
  ori: "or",
  xori: "xor",
  xchgi: "exchange",
};

for (const [type, width, Type] of [
  ["i32", 8, Uint8Array],
  ["i32", 16, Uint16Array],
  ["i32", 0, Uint32Array],
  ["i64", 0, BigUint64Array],
]) {
  test(`atomics on a ${Type.name} do as JavaScript's do`, () => {
    const narrow = width ? `{immediate = ${width}}` : "";
    const number = type === "i64" ? BigInt : Number;
    const x = new Type(new Random(5).bytes(16 * Type.BYTES_PER_ELEMENT).buffer);
    const steps = [
      ...Object.entries(ATOMICS).map(([kind, name]) => [`rmw<${kind}>`, name, ["%v"]]),
      ["cmpxchg", "compareExchange", ["%expected", "%v"]],
      ["cmpxchg", "compareExchange", ["%expected", "%v"]],
      ["load", "load", []],
    ];
    const lines = steps.map(([op, , operands], i) => {
      const list = ["%x", `#${i * Type.BYTES_PER_ELEMENT}`, ...operands].join(", ");
      return `%r${i} = core.atomic.${op} ${list} ${narrow} -> (${type})
        core.store %out, #${i * (type === "i64" ? 8 : 4)}, %r${i}`;
    });
    const instance = unchecked(
      `(%x: buffer, %out: buffer, %v: ${type}, %expected: ${type})`,
      `${lines.join("\n")}
      core.fence
      core.atomic.store %x, #${10 * Type.BYTES_PER_ELEMENT}, %v ${narrow}`,
    );
    const values = { "%v": number(0x12345678), "%expected": x[6] };
    const want = x.slice();
    const olds = steps.map(([, name, operands], i) =>
      Atomics[name](want, i, ...operands.map((operand) => values[operand])),
    );
    Atomics.store(want, 10, values["%v"]);
    const out = new (type === "i64" ? BigUint64Array : Uint32Array)(steps.length);
    instance.call("f", [x, out, ...Object.values(values)]);
    assert.deepEqual([[...out], x], [olds, want]);
  });
}
