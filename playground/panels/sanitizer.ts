// The Sanitize switch. Its run goes on beside the one that is shown, and marks the source.

import type { Compiler } from "loomc";
import type { Job } from "../run/load.js";
import { sanitize } from "../run/sanitizer.js";
import type { Store } from "../state/state.js";
import { byId } from "../ui/dom.js";
import { messageOf } from "../ui/format.js";
import type { Problems } from "./problems.js";

export class SanitizerPanel {
  readonly #verdict = byId("sanitizer-verdict");
  #controller?: AbortController;

  constructor(
    readonly compiler: Compiler,
    readonly store: Store,
    readonly problems: Problems,
  ) {
    const box = byId<HTMLInputElement>("sanitize");
    box.onchange = () => store.update({ sanitize: box.checked });
    store.watch(["sanitize"], () => (box.checked = store.state.sanitize));
    // Lines of an old source would mark the wrong places.
    store.watch(["source"], () => this.stop());
  }

  start(job: Job): void {
    this.stop();
    if (!this.store.state.sanitize || job.build.source !== this.store.state.source) return;
    const { signal } = (this.#controller = new AbortController());
    this.#tell("running");
    sanitize(this.compiler, job, signal).then(
      (found) => {
        if (signal.aborted) return;
        const count = found.filter(({ severity }) => severity === "error").length;
        this.#tell(count ? `${count} found` : "clean", count ? "failed" : "passed");
        this.problems.show("sanitizer", found);
      },
      (error: unknown) => signal.aborted || this.#tell("not run", "not-run", messageOf(error)),
    );
  }

  stop(): void {
    if (!this.#controller) return;
    this.#controller.abort();
    this.#controller = undefined;
    this.#tell("");
    this.problems.show("sanitizer", []);
  }

  #tell(textContent: string, kind = "", title = ""): void {
    const look = { className: `badge ${kind}`, hidden: !textContent };
    Object.assign(this.#verdict, { textContent, title, ...look });
  }
}
