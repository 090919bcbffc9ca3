// Shows compiler output, and marks the lines that came from the selected source.

import { standardKeymap } from "@codemirror/commands";
import { forceParsing } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, drawSelection, keymap, lineNumbers } from "@codemirror/view";
import type { Lines } from "./editor.js";
import { LANGUAGES, type Language, highlighting } from "./languages.js";

export interface Listing {
  text: string;
  language: Language;
  /** For each line of the text, the source line that it came from, or 0. */
  sourceLines?: number[];
}

const MARK = Decoration.line({ class: "from-selection" });

export class Viewer {
  readonly #view: EditorView;
  readonly #marks = new Compartment();
  readonly #extensions: Extension;
  #listing?: Listing;

  /** `onPick` gets the source line of an output line that the user has moved to. */
  constructor(parent: HTMLElement, onPick: (line: number) => void) {
    this.#extensions = [
      [highlighting, drawSelection(), this.#marks.of([])],
      EditorState.readOnly.of(true),
      keymap.of([...standardKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Compiler output", inputmode: "none" }),
      EditorView.updateListener.of(({ selectionSet, state: { doc, selection } }) => {
        const line = this.#listing?.sourceLines?.[doc.lineAt(selection.main.head).number - 1];
        if (selectionSet && line) onPick(line);
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  show(listing: Listing): void {
    const { scrollDOM } = this.#view;
    const top = listing.language === this.#listing?.language ? scrollDOM.scrollTop : 0;
    this.#listing = listing;
    const layout = listing.language === "plain" ? [] : lineNumbers();
    const extensions = [this.#extensions, LANGUAGES[listing.language], layout];
    this.#view.setState(EditorState.create({ doc: listing.text, extensions }));
    scrollDOM.scrollTo(0, top);
    // An animation leaves little of the idle time in which the editor would do this.
    forceParsing(this.#view, listing.text.length, 30);
  }

  mark([first, last]: Lines): void {
    const { state, scrollDOM, hasFocus } = this.#view;
    const starts = (this.#listing?.sourceLines ?? []).flatMap((line, at) =>
      line >= first && line <= last && at < state.doc.lines ? [state.doc.line(at + 1).from] : [],
    );
    const marks = EditorView.decorations.of(Decoration.set(starts.map((at) => MARK.range(at))));
    this.#view.dispatch({ effects: this.#marks.reconfigure(marks) });
    if (starts.length === 0 || hasFocus) return;
    // Constants gather at the top, far from the work that uses them.
    const goal =
      starts.find((at) => !state.doc.lineAt(at).text.includes(".constant ")) ?? starts[0];
    // The editor's own scrollIntoView would move the page too, away from the source.
    this.#view.requestMeasure({
      key: this,
      read: (view) =>
        view.lineBlockAt(Math.min(goal, view.state.doc.length)).top - scrollDOM.clientHeight / 3,
      write: (top) => (scrollDOM.scrollTop = top),
    });
  }
}
