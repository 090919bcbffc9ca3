// Which workgroups of its grid a dispatch runs.

import { RuntimeError } from "./arguments.js";
import type { Dispatch, Grid, WorkgroupRange } from "./backend.js";

export function selectWorkgroups({ entry, range }: Dispatch, grid: Grid): WorkgroupRange {
  const { first, count } = range ?? { first: 0, count: Infinity };
  const end = Math.min(first + count, grid[0] * grid[1] * grid[2]);
  const isNegative = Math.min(...grid) < 0;
  if (isNegative || end > Number.MAX_SAFE_INTEGER) {
    const problem = isNegative ? "a negative count" : "2^53 or more";
    const message = `${entry.name}: the workload gives ${grid.join(" x ")} workgroups, which is ${problem}`;
    throw new RuntimeError("LIMIT/GRID", message);
  }
  return { first, count: Math.max(end - first, 0) };
}
