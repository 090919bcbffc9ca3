// The source editor.

import { acceptCompletion, autocompletion, closeBrackets } from "@codemirror/autocomplete";
import type { CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, GutterMarker, gutter, keymap, lineNumbers } from "@codemirror/view";
import { drawSelection, highlightActiveLine, highlightActiveLineGutter } from "@codemirror/view";
import type { Diagnostic } from "loomc";
import { languageOf } from "../language.js";
import { element } from "../ui/dom.js";
import { completeLoom, completeWgsl } from "./complete.js";
import { LANGUAGES, highlighting } from "./languages.js";

export type Problem = Omit<Diagnostic, "rendered">;

/** The first and the last, counted from 1. */
export type Lines = [number, number];

interface Listener {
  onEdit(source: string): void;
  onSelect(lines: Lines): void;
}

/** The compiler counts columns in code points, and the editor in UTF-16. */
function positionOf(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  return from + [...text].slice(0, column - 1).join("").length;
}

function markOf(doc: Text, problem: Problem): Mark {
  const { line = 1, column = 1, endLine = line, endColumn = Infinity, severity } = problem;
  const from = positionOf(doc, line, column);
  return {
    from,
    // A problem with a whole kernel is not to underline all of it.
    to: Math.max(from, positionOf(doc, line, endLine === line ? endColumn : Infinity)),
    severity: severity === "note" ? "info" : severity,
    source: problem.code,
    message: [problem, ...problem.related].map(({ message }) => message).join("\n"),
  };
}

class Dot extends GutterMarker {
  constructor(readonly kind: string) {
    super();
  }

  override eq(other: Dot): boolean {
    return other.kind === this.kind;
  }

  override toDOM(): Node {
    return element("span", { className: `dot ${this.kind}`, title: this.kind });
  }
}

function support(language: Extension, complete: CompletionSource, name: string): Extension {
  return [
    language,
    autocompletion({ override: [complete], icons: false }),
    EditorView.contentAttributes.of({ "aria-label": `${name} source` }),
  ];
}

const SUPPORT = {
  loom: support(LANGUAGES.loom, completeLoom, "Loom"),
  wgsl: support(LANGUAGES.wgsl, completeWgsl, "WGSL"),
};

const language = new Compartment();

const followLanguage = EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
  const wanted = docChanged && SUPPORT[languageOf(newDoc.toString())];
  return wanted && wanted !== language.get(startState)
    ? { effects: language.reconfigure(wanted) }
    : null;
});

export class Editor {
  readonly #view: EditorView;
  readonly #dots = new Compartment();
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, listener: Listener) {
    // Tab is left to move the focus, and Mod-Enter to run.
    const keys = [{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap];
    this.#extensions = [
      [followLanguage, highlighting, bracketMatching(), highlightSelectionMatches()],
      [lineNumbers(), this.#dots.of([]), highlightActiveLine(), highlightActiveLineGutter()],
      [history(), drawSelection(), closeBrackets()],
      keymap.of([...keys, ...searchKeymap].filter(({ key }) => key !== "Mod-Enter")),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) listener.onEdit(state.doc.toString());
        if (docChanged || selectionSet) listener.onSelect(this.selectedLines);
      }),
    ];
    this.#view = new EditorView({ parent, state: this.#stateOf("") });
  }

  #stateOf(doc: string): EditorState {
    const extensions = [language.of(SUPPORT[languageOf(doc)]), this.#extensions];
    return EditorState.create({ doc, extensions });
  }

  get selectedLines(): Lines {
    const { doc, selection } = this.#view.state;
    const { from, to } = selection.main;
    return [doc.lineAt(from).number, doc.lineAt(Math.max(from, to - 1)).number];
  }

  /** Starts a new document, unless this is the present one. */
  open(doc: string): void {
    if (doc === this.#view.state.doc.toString()) return;
    this.#view.setState(this.#stateOf(doc));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** An edit that can be undone. */
  replace(change: { from: number; to: number; insert: string }): void {
    this.#view.dispatch({ changes: change });
  }

  reveal(line: number, column = 1): void {
    const anchor = positionOf(this.#view.state.doc, line, column);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
  }

  focus(): void {
    this.#view.focus();
  }

  showProblems(problems: Problem[]): void {
    const { state } = this.#view;
    const marks = problems.filter(({ line }) => line).map((each) => markOf(state.doc, each));
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  /** Puts a dot of some kind beside each line that `kindAt` gives one for. */
  showDots(kindAt: (line: number) => string | undefined): void {
    const dots = gutter({
      class: "dots",
      lineMarker({ state }, { from }) {
        const kind = kindAt(state.doc.lineAt(from).number);
        return kind ? new Dot(kind) : null;
      },
    });
    this.#view.dispatch({ effects: this.#dots.reconfigure(dots) });
  }
}
