// Each line under @ts-expect-error must be a type error, and no other.

import { createRuntime } from "loomc/runtime";
import identity, {
  '*/ "`${oops}\\ é </script>' as fill,
  artifacts,
  class as subtract,
  entry0,
} from "./names.loom";
import { ramp } from "./ramp.loom";
// @ts-expect-error no such kernel
export type { rump } from "./ramp.loom";

const runtime = await createRuntime({ threads: 1 });
const out = runtime.createBuffer(12);
const run = await runtime.load(ramp);
const { grid } = await run({ n: 3, step: 2, out });
const [difference]: [number] = await (await runtime.load(subtract))({ new: 7, 0: 2 });
const same = await runtime.load(identity);
const [wide, flag]: [bigint, boolean] = await same({ ["__proto__"]: 5n, constructor: true });
const [pair]: [number[]] = await (await runtime.load(artifacts))({ Buffer: Float32Array.of(1, 2) });
const [half] = await (await runtime.load(entry0))();
const runFill = await runtime.load(fill);
const filled = await runFill({ out }, { workload: { rows: 4 } });
console.log([grid, difference, wide, flag, pair, half, filled.grid].join(" "));

export function mistakes(): void {
  // @ts-expect-error a wrong name
  run({ n: 3, step: 2, out, stride: 2 });
  // @ts-expect-error a missing argument
  run({ n: 3, out });
  // @ts-expect-error a string for a number
  run({ n: "3", step: 2, out });
  // @ts-expect-error an array for a buffer
  run({ n: 3, step: 2, out: new Int32Array(3) });
  // @ts-expect-error a wrong workload size
  run({ n: 3, step: 2, out }, { workload: { m: 3 } });
  // @ts-expect-error a workload size that no argument gives
  runFill({ out });
  // @ts-expect-error a number for a boolean
  same({ ["__proto__"]: 5n, constructor: 1 });
  // @ts-expect-error an argument where there is none
  runtime.load(entry0).then((call) => call({ x: 1 }));
}
