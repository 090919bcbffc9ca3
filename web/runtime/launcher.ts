// Runs an artifact's launcher: the small wasm module that checks predicates and works out grids.

import { RuntimeError } from "./arguments.js";
import { type Parameter, type Reflection, bytesOf } from "./artifact.js";
import type { Dispatch, Grid } from "./backend.js";
import { type Scalar, decodeScalar } from "./scalars.js";

type Exports = Record<string, ((...values: Scalar[]) => unknown) | undefined>;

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

export class Launcher {
  private constructor(private readonly exports: Exports) {}

  static async load({ launcher }: Reflection): Promise<Launcher> {
    if (!launcher) return new Launcher({});
    try {
      const { instance } = await WebAssembly.instantiate(bytesOf(launcher));
      return new Launcher(instance.exports as Exports);
    } catch (error) {
      throw new RuntimeError("ARTIFACT/INVALID", `the launcher is damaged: ${String(error)}`);
    }
  }

  /** The position of the first predicate that fails, or -1. */
  failedPredicate({ entry, parameters }: Dispatch): number {
    if (entry.where.length === 0) return -1;
    return (this.#call(`${entry.name}.where`, entry.arguments, parameters) as number) - 1;
  }

  grid({ entry, workload, grid }: Dispatch): Grid {
    return grid ?? (this.#call(`${entry.name}.grid`, entry.workload ?? [], workload) as Grid);
  }

  #call(name: string, parameters: Parameter[], bits: Dispatch["parameters"]): unknown {
    const run = this.exports[name];
    if (!run) throw new RuntimeError("ARTIFACT/INVALID", `the launcher lacks ${name}`);
    return run(...wasmValues(parameters, bits));
  }
}
