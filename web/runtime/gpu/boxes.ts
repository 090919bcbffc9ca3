// Cuts the workgroups of a launch into the boxes that WebGPU can dispatch.

import type { Dispatch, Grid } from "../backend.js";
import { RuntimeError } from "../errors.js";
import { selectWorkgroups } from "../grid.js";

const MOST_BOXES = 1 << 16;

/** A part of a grid that one dispatch can run. */
interface Box {
  first: Grid;
  counts: Grid;
}

/** `most` is the longest side of a box. */
export function splitGrid(dispatch: Dispatch, grid: Grid, most: number): Box[] {
  const [width, height] = grid;
  const boxes: Box[] = [];
  for (let { first, count } = selectWorkgroups(dispatch, grid); count > 0;) {
    const x = first % width;
    const row = (first - x) / width;
    const y = row % height;
    const z = (row - y) / height;
    // The largest box that starts here: part of a row, whole rows, or whole planes.
    const columns = Math.min(count, width - x);
    const rows = columns < width ? 1 : Math.min(Math.floor(count / width), height - y);
    const planes = columns < width || rows < height ? 1 : Math.floor(count / (width * height));
    for (let k = 0; k < planes; k += most)
      for (let j = 0; j < rows; j += most)
        for (let i = 0; i < columns; i += most) {
          const counts = [columns - i, rows - j, planes - k].map((left) => Math.min(left, most));
          if (boxes.push({ first: [x + i, y + j, z + k], counts: counts as Grid }) > MOST_BOXES)
            throw new RuntimeError(
              "LIMIT/GRID",
              `${dispatch.entry.name}: ${grid.join(" x ")} workgroups take over ${MOST_BOXES} dispatches`,
            );
        }
    first += columns * rows * planes;
    count -= columns * rows * planes;
  }
  return boxes;
}
