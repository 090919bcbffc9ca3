// The check.* ops of a module, as src/driver/checks.c writes them. src/loom/forms.def says what the
// operands and attributes of each op are.

export interface CheckType {
  /** `f32`, `index`, `buffer`, `tensor`, `view`, `vector`, and so on. */
  kind: string;
  text: string;
  element?: string;
  shape?: (number | { value: number })[];
}

export interface CheckValue {
  name: string | null;
  type: CheckType;
  /** An integer that is written in place of a value. */
  literal?: string;
}

/** Words and symbols are strings. Numbers are text for `BigInt` or `Number`, so none is rounded. */
export type CheckAttribute =
  | boolean
  | string
  | { int: string }
  | { float: string }
  | { value: number }
  | { type: CheckType }
  | { dict: Record<string, CheckAttribute> }
  | { text: string }
  | CheckAttribute[];

/** Values are positions in the `values` of the enclosing def. */
export interface CheckOp {
  op: string;
  /** `file:line:column` */
  location: string;
  kind: number;
  immediate: string;
  operands: number[];
  results: number[];
  attributes: Record<string, CheckAttribute>;
  regions: { params: number[]; ops: CheckOp[] }[];
}

export interface CheckDef extends CheckOp {
  name: string | null;
  values: CheckValue[];
}

export interface Callee {
  name: string;
  kind: "kernel" | "function" | "command" | "declaration";
  /** Its name in an artifact. */
  export: string;
  workload: CheckValue[];
  arguments: CheckValue[];
  results: CheckValue[];
}

export interface Checks {
  /** The top-level check ops, in source order. */
  defs: CheckDef[];
  /** Every other symbol that they name. */
  callees: Callee[];
}
