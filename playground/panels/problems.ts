// Gathers the problems that compiles and runs find, marks them in the source and lists them.

import type { Editor, Problem } from "../editor/editor.js";
import type { SetupError } from "../run/setup.js";
import { byId, element, fill } from "../ui/dom.js";

export function setupProblem({ line, message }: SetupError): Problem {
  return { severity: "error", code: "SETUP", message, line: line || undefined, related: [] };
}

type Origin = "build" | "output" | "run" | "sanitizer";

export class Problems {
  #all: Partial<Record<Origin, Problem[]>> = {};

  constructor(readonly editor: Editor) {}

  /** A new build makes the others' problems stale. */
  show(origin: Origin, problems: Problem[]): void {
    this.#all = { ...(origin !== "build" && this.#all), [origin]: problems };
    const keyed = Object.values(this.#all)
      .flat()
      .map((each): [string, Problem] => [`${each.line}:${each.column}:${each.message}`, each]);
    const distinct = [...new Map(keyed).values()];
    this.editor.showProblems(distinct);
    fill(byId("problems"), ...distinct.map((problem) => this.#row(problem)));
  }

  #row({ severity, code, message, line, column }: Problem): HTMLElement {
    const onclick = (): void => {
      if (line) this.editor.reveal(line, column);
      this.editor.focus();
    };
    const place = element("b", {}, line ? `${severity} on line ${line}` : severity);
    const label = element("span", { className: "note" }, code);
    const button = element("button", { onclick }, place, ` ${message} `, label);
    return element("li", { className: severity }, button);
  }
}
