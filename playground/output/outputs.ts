// The output tabs, and the bar with the size, the time and the download of what they show.

import type { Compiler, Diagnostic } from "loomc";
import type { Build } from "../build.js";
import type { Editor } from "../editor/editor.js";
import { Viewer } from "../editor/viewer.js";
import { type Store, TABS, TARGETS, type Target } from "../state/state.js";
import { Choice } from "../ui/choice.js";
import { byId, download, dropdown, element, fill, setOptions } from "../ui/dom.js";
import { formatBytes, formatTime, messageOf } from "../ui/format.js";
import { type Output, produce } from "./produce.js";

export class Outputs {
  readonly #root = byId("output");
  readonly #viewer: Viewer;
  readonly #target = dropdown("Target", (name) => this.store.update({ target: name as Target }));
  readonly #stage = dropdown("Stage", (stage) => this.store.update({ stage }));
  readonly #facts = element("span", { id: "output-facts", className: "note grow" });
  readonly #download = element("button", { disabled: true }, "Download");
  #controller?: AbortController;
  #build?: Build;

  constructor(
    readonly compiler: Compiler,
    readonly store: Store,
    readonly editor: Editor,
    readonly onDiagnostics: (diagnostics: Diagnostic[]) => void,
  ) {
    this.#viewer = new Viewer(this.#root, (line) => editor.reveal(line));
    const tabs = new Choice("tab", "Output", TABS, (tab) => store.update({ tab }));
    fill(byId("output-tabs"), tabs.root);
    fill(byId("output-bar"), this.#target, this.#stage, this.#facts, this.#download);
    store.watch(["tab", "target", "stage"], () => {
      const { tab, target } = store.state;
      tabs.show(tab);
      setOptions(this.#target, Object.entries(TARGETS), target);
      this.#target.hidden = tab !== "ir" && tab !== "reflection";
      this.#stage.hidden = tab !== "ir";
      if (this.#build) void this.show(this.#build);
    });
  }

  /** Gives up on a build that is out of date. Its output stays until there is another. */
  expire(): void {
    this.#controller?.abort();
    this.#build = undefined;
    this.#root.ariaBusy = "true";
  }

  async show(build: Build): Promise<void> {
    this.expire();
    this.#build = build;
    const { signal } = (this.#controller = new AbortController());
    const output = await produce(this.compiler, build, this.store.state, signal).catch(
      (error: unknown): Output => ({
        listing: { text: messageOf(error), language: "plain" },
        diagnostics: [],
      }),
    );
    if (!signal.aborted) this.#present(output);
  }

  markSelection(): void {
    if (this.#build) this.#viewer.mark(this.editor.selectedLines);
  }

  #present({ listing, diagnostics, file, stages }: Output): void {
    this.#viewer.show(listing);
    this.markSelection();
    if (stages) setOptions(this.#stage, stages.all, stages.shown);
    this.#download.disabled = !file;
    this.#facts.textContent = "No output";
    if (file) {
      const size = formatBytes(new Blob([file.contents as BlobPart]).size);
      const time = formatTime(file.milliseconds);
      this.#facts.textContent = `${size} · compiled in ${time} · ${file.target}`;
      this.#download.onclick = () => download(file.name, file.contents);
    }
    this.#root.ariaBusy = "false";
    this.onDiagnostics(diagnostics);
  }
}
