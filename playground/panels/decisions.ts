// Says how the selected lines were vectorized for the CPU, and marks accesses in the gutter.

import type { CompileReport, DecisionKind as Kind } from "loomc";
import type { Editor } from "../editor/editor.js";
import { byId, element, fill } from "../ui/dom.js";

/** What says most about a line comes first. */
const MEANINGS: Record<Kind, string> = {
  scattered: "each lane stores to an address of its own",
  gathered: "each lane loads from an address of its own",
  shuffled: "whole vectors are moved, and their words rearranged",
  contiguous: "neighbouring lanes share one vector access",
  scalar: "runs for one invocation at a time",
  bounded: "the condition became the bound of a loop",
  vector: "SIMD does it for four invocations at once",
  affine: "lanes differ by a fixed step, so one scalar is enough",
  uniform: "the same in every lane, so one scalar is enough",
  once: "computed once for the whole workgroup",
  masked: "lanes may disagree on whether to run it",
};

const KINDS = Object.keys(MEANINGS) as Kind[];

export class Decisions {
  #report?: CompileReport;

  constructor(readonly editor: Editor) {}

  show(report?: CompileReport): void {
    this.#report = report;
    const lines = new Map<number, Kind>();
    for (const { line, kind } of report?.decisions ?? []) {
      const known = lines.get(line);
      if (!known || KINDS.indexOf(kind) < KINDS.indexOf(known)) lines.set(line, kind);
    }
    this.editor.showDots((line) => lines.get(line));
    this.explainSelection();
  }

  explainSelection(): void {
    const [first, last] = this.editor.selectedLines;
    const here = this.#report?.decisions.filter(({ line }) => line >= first && line <= last) ?? [];
    const kinds = KINDS.filter((kind) => here.some((decision) => decision.kind === kind));
    const explain = (kind: Kind): HTMLElement =>
      element(
        "span",
        { title: MEANINGS[kind] },
        element("span", { className: `dot ${kind}` }),
        element("b", {}, kind),
        kinds.length <= 2 && ` ${MEANINGS[kind]}`,
      );
    const place = first === last ? `Line ${first}` : `Lines ${first}–${last}`;
    const hint = "Select a line with a dot to see what it became and how it was vectorized.";
    fill(byId("decisions"), kinds.length > 0 ? `${place} on the CPU` : hint, ...kinds.map(explain));
  }
}
