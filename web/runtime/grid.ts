// Which workgroups of its grid a dispatch runs.

import { RuntimeError } from "./errors.js";
import type { Dispatch, Grid, WorkgroupRange } from "./backend.js";

export function selectWorkgroups({ entry, range }: Dispatch, grid: Grid): WorkgroupRange {
  const { first = 0, count = Infinity } = range ?? {};
  const end = Math.min(first + count, grid[0] * grid[1] * grid[2]);
  if (Math.min(...grid) < 0 || end >= 2 ** 53)
    throw new RuntimeError(
      "LIMIT/GRID",
      `${entry.name}: ${grid.join(" x ")} workgroups are a negative count, or 2^53 or more`,
    );
  return { first, count: Math.max(end - first, 0) };
}
