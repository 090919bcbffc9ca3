// Loops, locals and the calling convention.

import assert from "node:assert/strict";
import { test } from "node:test";
import { linesOf } from "../../support/lists.mjs";
import { Instance, coreKernel, instantiate } from "./native.mjs";

const [MIN, MAX] = [-(2 ** 31), 2 ** 31 - 1];

// Each puts what its name says in the facts, and changes no value that the test passes to it.
const BOUNDS = {
  unknown: {
    accepts: () => true,
    lower: ["maxsi", MIN],
    upper: ["minsi", MAX],
    step: ["maxsi", MIN],
  },
  natural: {
    accepts: (lower, upper, step) => lower >= 0 && step > 0,
    lower: ["maxsi", 0],
    upper: ["minsi", MAX],
    step: ["maxsi", 1],
  },
  low: {
    accepts: (lower, upper, step) => upper <= 99 && step > 0 && step < 256,
    lower: ["maxsi", MIN],
    upper: ["minsi", 99],
    step: ["andi", 255],
  },
};

const RANGES = [
  [0, 10, 3],
  [0, 9, 3],
  [5, 5, 1],
  [7, -7, 1],
  [-9, 4, 2],
  [MIN, MIN + 5, 2],
  [MAX - 5, MAX, 4],
  [1, MAX, MAX],
  [MIN, MAX, 2 ** 30],
  [MIN, MAX, MIN],
  [MIN, MAX, -2],
];

for (const [name, { accepts, ...limits }] of Object.entries(BOUNDS)) {
  test(`a counter with ${name} bounds never wraps`, () => {
    const limited = Object.entries(limits).map(
      ([bound, [op, limit]]) => `%${bound}2 = scalar.${op} %${bound}, #${limit} : i32`,
    );
    const instance = instantiate(
      "(%lower: i32, %upper: i32, %step: i32) -> (i32, i32)",
      `${limited.join("\n")}
      %trips, %last = scf.for %i = [%lower2 to %upper2 step %step2](%n = #0 : i32, %seen = #-1 : i32) -> (i32, i32) {
        %more = scalar.addi %n, #1 : i32
        scf.yield %more, %i : i32, i32
      }
      scf.yield %trips, %last : i32, i32`,
    );
    for (const [lower, upper, step] of RANGES.filter((range) => accepts(...range))) {
      let want = [0, -1];
      for (let i = lower; i < upper; i += step >>> 0) want = [want[0] + 1, i];
      assert.deepEqual(instance.call("f", [lower, upper, step], { resultCount: 2 }), want);
    }
  });
}

test("a loop that surely runs has neither an entry test nor a poll", () => {
  const instance = instantiate(
    "(%x: i32) -> (i32)",
    `%r = scf.for %i = [#0 to #100 step #1](%a = %x : i32) -> (i32) {
      %next = scalar.addi %a, %i : i32
      scf.yield %next : i32
    }
    scf.yield %r : i32`,
  );
  assert.deepEqual(instance.call("f", [1]), [4951]);
  assert.doesNotMatch(instance.text, /\bif\b|atomic/);
});

test("carried values change places all at once", () => {
  const instance = instantiate(
    "(%n: i32) -> (i32, i32, i32)",
    `%a1, %b1, %c1 = scf.for %i = [#0 to %n step #1](%a = #1 : i32, %b = #2 : i32, %c = #3 : i32) -> (i32, i32, i32) {
      %sum = scalar.addi %a, %c : i32
      scf.yield %b, %sum, %a : i32, i32, i32
    }
    %p2, %q2, %left = scf.while(%p = %a1 : i32, %q = %b1 : i32, %k = %n : i32) -> (i32, i32, i32) {
      %more = scalar.cmpi sgt, %k, #0 : i32
      scf.condition %more, %q, %p, %k : i1, i32, i32, i32
    } do(%p1: i32, %q1: i32, %k1: i32) {
      %less = scalar.subi %k1, #1 : i32
      scf.yield %p1, %q1, %less : i32, i32, i32
    }
    scf.yield %p2, %q2, %c1 : i32, i32, i32`,
  );
  let [a, b, c] = [1, 2, 3];
  for (let n = 0; n < 8; n++, [a, b, c] = [b, a + c, a]) {
    assert.deepEqual(instance.call("f", [n], { resultCount: 3 }), n % 2 ? [a, b, c] : [b, a, c]);
  }
});

/** Verifying so large a function after each pass would take longer than all the passes do. */
const UNVERIFIED = ["--no-verify"];

test("60,000 values take a few locals, and one from outside a loop outlives the loop's own", () => {
  const count = 60000;
  const instance = instantiate(
    "(%x: i32, %n: i32) -> (i32)",
    `%outside = scalar.muli %x, %x : i32
    %r = scf.for %i = [#0 to %n step #1](%a = %x : i32) -> (i32) {
      %v0 = scalar.xori %a, %outside : i32
      ${linesOf(count, (i) => `%s${i} = scalar.shrui %v${i}, #3 : i32\n%v${i + 1} = scalar.subi %s${i}, %v${i} : i32`)}
      scf.yield %v${count} : i32
    }
    scf.yield %r : i32`,
    UNVERIFIED,
  );
  let want = 1234;
  for (let trip = 0; trip < 3; trip++) {
    want ^= 1234 * 1234;
    for (let i = 0; i < count; i++) want = ((want >>> 3) - want) | 0;
  }
  assert.deepEqual(instance.call("f", [1234, 3]), [want]);
  assert.ok(/\(local ([^)]*)\)/.exec(instance.text)[1].split(" ").length < 10);
});

test("a function with too many live values is refused", () => {
  const count = 50001;
  const body = `${linesOf(count, (i) => `%v${i} = core.load<volatile> %x, #0 -> (i32)`)}
    ${linesOf(count, (i) => `core.store %x, #0, %v${i}`)}
    scf.yield`;
  const flags = [...UNVERIFIED, "--unchecked"];
  assert.throws(() => instantiate("(%x: buffer)", body, flags), /LIMIT\/WASM_FUNCTION/);
});

test("a failed assertion gives its number, sets the stop flag and returns", () => {
  const instance = instantiate(
    "(%holds: i1, %out: buffer)",
    `core.assert %holds {immediate = 2}
    core.store %out, #0, #1
    scf.yield`,
  );
  for (const [holds, want] of [
    [1, [0, 0, 1]],
    [0xf0, [1, 3, 0]],
  ]) {
    const out = new Int32Array(1);
    instance.call("f", [holds, out]);
    assert.deepEqual([...instance.header.subarray(0, 2), ...out], want);
  }
});

const countUp = "%old = core.atomic.rmw<addi> %count, #0, #1 -> (i32)";

// With n = 1000 each of these runs its statement many times or for ever.
const LONG_LOOPS = {
  "a while loop": `scf.while {
      %true = scalar.cmpi ne, %n, #0 : i32
      scf.condition %true : i1
    } do {
      ${countUp}
      scf.yield
    }`,
  "a loop whose step is 0": `%step = scalar.subi %n, #1000 : i32
    scf.for %i = [#0 to #9 step %step] { ${countUp} }`,
  "a loop around a loop": `scf.for %i = [#0 to %n step #1] {
      scf.for %j = [#0 to #8 step #1] { ${countUp} }
    }`,
  "a deep nest of short loops": `${linesOf(12, (i) => `scf.for %i${i} = [#0 to #8 step #1] {`)}
    ${countUp} ${"}\n".repeat(12)}`,
};

for (const [name, loop] of Object.entries(LONG_LOOPS)) {
  test(`the stop flag ends ${name}`, () => {
    const instance = instantiate("(%count: buffer, %n: i32)", `${loop}\nscf.yield`);
    const count = new Int32Array(1);
    instance.header[0] = 1;
    instance.call("f", [count, 1000]);
    assert.ok(count[0] > 0 && count[0] <= 4096, `ran ${count[0]} times`);
  });
}

// Each workgroup adds 1 to its own element.
const VISIT = coreKernel(
  "(%out: buffer)",
  1,
  `${linesOf(3, (i) => `%id${i} = core.workgroup.id<${"xyz"[i]}> -> (i32)`)}
  %width = core.workgroup.count<x> -> (i32)
  %height = core.workgroup.count<y> -> (i32)
  %plane = scalar.muli %id2, %height : i32
  %row = scalar.addi %plane, %id1 : i32
  %start = scalar.muli %row, %width : i32
  %flat = scalar.addi %start, %id0 : i32
  %at = scalar.muli %flat, #4 : i32
  %old = core.atomic.rmw<addi> %out, %at, #1 -> (i32)
  scf.yield`,
);

test("a kernel runs `count` workgroups from the one given, until it is stopped", () => {
  const instance = new Instance(VISIT);
  assert.match(instance.text, /call \$k\.workgroup/);
  for (const [stop, first, count] of [
    [0, 0, 24],
    [0, 5, 14],
    [0, 23, 1],
    [0, 7, 0],
    [1, 0, 24],
  ]) {
    instance.header.set([stop, 0, 3, 2, 4]);
    const out = new Int32Array(30);
    const start = [first % 3, Math.floor(first / 3) % 2, Math.floor(first / 6)];
    instance.call("k", [out], { rest: [...start, count] });
    assert.deepEqual(
      out,
      out.map((_, i) => !stop && i >= first && i < first + count),
    );
  }
});
