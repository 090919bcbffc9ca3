// What the compiler can tell about a source and about its own work on it.

/** How an op runs on a CPU. docs/debugging.md explains each. */
export type DecisionKind =
  | "once"
  | "uniform"
  | "affine"
  | "vector"
  | "contiguous"
  | "shuffled"
  | "gathered"
  | "scattered"
  | "scalar"
  | "masked"
  | "bounded";

export interface Decision {
  /** Only for a line of a library. */
  file?: string;
  line: number;
  column: number;
  kind: DecisionKind;
}

/** The IR after a stage of the compile. */
export interface Stage {
  name: string;
  text: string;
  /** For each line of the text, the source line that it comes from. 0 is none, or a library's. */
  sourceLines: number[];
}

export interface CompileReport {
  version: 1;
  passes: { name: string; milliseconds: number }[];
  /** In source order. */
  decisions: Decision[];
  /** As in a stage, for the artifact's code if that is text. */
  sourceLines: number[];
}

export interface ConfigSymbol {
  name: string;
  type: string;
  /** As Loom spells it. Absent while the symbol is unbound. */
  value?: string;
  /** Its predicates, as in `range(%value, 1, 8)`. */
  where: string[];
}
