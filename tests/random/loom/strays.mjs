// Accesses outside their buffer. What they read and leave in it is unspecified, so nothing else
// uses that buffer; the test is that all other memory, its neighbours above all, stays as it was.

import { inKernel } from "./block.mjs";
import { when, writeFor } from "./constructs.mjs";
import { guard, indexOp, someIndex } from "./indices.mjs";
import { cast, operand } from "./operands.mjs";
import { allocatedView, load, store, view } from "./storage.mjs";
import { i32, index } from "./types.mjs";

/** An index into `length` elements that just misses them, or that could be anything. */
function strayIndex(b, length) {
  if (b.random.chance(0.15)) return cast(b, "index.cast", operand(b, i32), index);
  const x = someIndex(b);
  const miss = b.random.pick([1, 1, 1, 1, 2, 5]);
  const shift = b.random.chance(0.3) ? -miss : length - 1 - x.max + miss;
  return indexOp(b, shift < 0 ? "sub" : "add", x, b.kernel.opaque(b, Math.abs(shift)));
}

function strayStore(b) {
  const { kernel } = b;
  const element = b.pickType();
  const length = Math.floor(kernel.strayBytes / element.bytes);
  const target = view(b, "%stray", 0, element, length);
  let value = operand(b, element);
  if (b.random.chance(0.25)) {
    const local = allocatedView(b, b.random.pick(["private", "workgroup"]), element, 5);
    store(b, value, local, strayIndex(b, 5));
    value = load(b, local, strayIndex(b, 5));
  }
  store(b, value, target, strayIndex(b, length));
  kernel.strays = true;
}

function strayInLoop(b) {
  const upper = b.kernel.opaque(b, b.random.int(1, 9));
  const range = {
    lower: b.index(0),
    upper,
    step: b.kernel.opaque(b, b.random.int(1, 2)),
    trips: 9,
  };
  writeFor(b, range, [], [], (body, counter) => {
    body.add(counter);
    strayStore(body);
  });
}

export const STRAYS = [
  { weight: 1, write: strayStore, when: inKernel },
  { weight: 1, write: strayInLoop, when: inKernel },
  { weight: 1, write: (b) => when(b, guard(b), strayInLoop), when: inKernel },
  { weight: 1, write: (b) => when(b, guard(b), strayStore), when: inKernel },
];
