// Runs an artifact's launcher: the small wasm module that checks predicates and works out grids.

import { RuntimeError } from "./arguments.js";
import { type Parameter, type Reflection, bytesOf } from "./artifact.js";
import type { Dispatch, Grid } from "./backend.js";
import { type Scalar, decodeScalar } from "./scalars.js";

type Exports = Record<string, ((...values: Scalar[]) => unknown) | undefined>;

/** Gives the position of the first predicate that fails, or else the grid. */
export type Launcher = (dispatch: Dispatch) => number | Grid;

/** The scalars among some parameters, as wasm takes them. */
function wasmValues(parameters: Parameter[], bits: Dispatch["parameters"]): Scalar[] {
  const values: Scalar[] = [];
  let next = 0;
  for (const { type, lanes = 1 } of parameters) {
    for (let lane = 0; lane < lanes; lane++) {
      const value = bits[next++];
      if (typeof value !== "bigint") continue;
      const isNative = type === "f32" || type === "f64" || type === "i64";
      values.push(isNative ? decodeScalar(type, value) : Number(value));
    }
  }
  return values;
}

export async function loadLauncher({ launcher }: Reflection): Promise<Launcher> {
  let exports: Exports = {};
  try {
    if (launcher)
      exports = (await WebAssembly.instantiate(bytesOf(launcher))).instance.exports as Exports;
  } catch (error) {
    throw new RuntimeError("ARTIFACT/INVALID", `the launcher is damaged: ${String(error)}`);
  }
  const call = (name: string, parameters: Parameter[], bits: Dispatch["parameters"]): unknown => {
    if (!exports[name]) throw new RuntimeError("ARTIFACT/INVALID", `the launcher lacks ${name}`);
    return exports[name](...wasmValues(parameters, bits));
  };
  return ({ entry, parameters, workload, grid }) => {
    const failed = entry.where.length && call(`${entry.name}.where`, entry.arguments, parameters);
    if (failed) return (failed as number) - 1;
    return grid ?? (call(`${entry.name}.grid`, entry.workload!, workload) as Grid);
  };
}
