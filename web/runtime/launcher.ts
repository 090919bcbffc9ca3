// Runs an artifact's launcher: the small wasm module that checks predicates and works out grids.

import { type Parameter, type Reflection, bytesOf, laneTypes } from "./artifact.js";
import type { Dispatch, Grid } from "./backend.js";
import { type Scalar, decodeScalar } from "./scalars.js";
import { keepAwake } from "./thread.js";

type Exports = Record<string, (...values: Scalar[]) => unknown>;

/** Gives the position of the first predicate that fails, or else the grid. */
export type Launcher = (dispatch: Dispatch) => number | Grid;

export async function loadLauncher({ launcher }: Reflection): Promise<Launcher> {
  const loaded = launcher && (await keepAwake(WebAssembly.instantiate(bytesOf(launcher))));
  const exports = (loaded && loaded.instance.exports) as Exports;
  const call = (name: string, parameters: Parameter[], bits: Dispatch["parameters"]): unknown => {
    const values: Scalar[] = [];
    laneTypes(parameters).forEach((type, i) => {
      if (type === "buffer") return;
      const isNative = type === "f32" || type === "f64" || type === "i64";
      values.push(isNative ? decodeScalar(type, bits[i] as bigint) : Number(bits[i]));
    });
    return exports[name](...values);
  };
  return ({ entry, parameters, workload, grid }) => {
    const failed = entry.where.length && call(`${entry.name}.where`, entry.arguments, parameters);
    if (failed) return (failed as number) - 1;
    return grid ?? (call(`${entry.name}.grid`, entry.workload!, workload) as Grid);
  };
}
