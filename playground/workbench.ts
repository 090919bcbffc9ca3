// The controls that run a build, and the panes that show what came of it.

import type { Compiler } from "loomc";
import type { Build } from "./build.js";
import type { Editor } from "./editor/editor.js";
import { BufferPanel } from "./panels/buffer.js";
import { showChecks } from "./panels/checks.js";
import { clearArguments, showArguments } from "./panels/controls.js";
import { type Problems, setupProblem } from "./panels/problems.js";
import { SanitizerPanel } from "./panels/sanitizer.js";
import { showTimes } from "./panels/times.js";
import { entryOf } from "./run/commands.js";
import { type DeviceKind, findAdapter } from "./run/devices.js";
import { Runner, type Status } from "./run/runner.js";
import { SetupError } from "./run/setup.js";
import { shaderEntry } from "./run/shader.js";
import { DEVICES, PANES, type State, type Store } from "./state/state.js";
import { Choice } from "./ui/choice.js";
import { byId, element, fill } from "./ui/dom.js";
import { messageOf } from "./ui/format.js";

const STATUSES = { running: "Running", done: "Done", stopped: "Stopped", failed: "Failed" };

export class Workbench {
  readonly #runner: Runner;
  readonly #buffer: BufferPanel;
  readonly #sanitizer: SanitizerPanel;
  readonly #badge = element("span", { hidden: true });
  readonly #status = element("span", { id: "status", role: "status" });
  readonly #devices = new Choice("radio", "Run on", DEVICES, (device) => {
    this.#isLive = true;
    this.store.update({ device });
  });
  /** Unknown until the browser has answered. */
  #hasGpu?: boolean;
  /** From Run until Stop, each new build runs by itself. */
  #isLive = true;
  /** The last that compiled. */
  #build?: Build;
  #hasErrors = false;
  #lastStatus: Status = "stopped";

  constructor(
    compiler: Compiler,
    readonly store: Store,
    readonly editor: Editor,
    readonly problems: Problems,
  ) {
    this.#buffer = new BufferPanel(store);
    this.#sanitizer = new SanitizerPanel(compiler, store, problems);
    this.#runner = new Runner(compiler, {
      onStatus: (status, error) => this.#showStatus(status, error),
      onChecks: (runs) => showChecks(this.#badge, runs),
      onFrame: (frame) => {
        this.#buffer.show(frame);
        showTimes(frame);
        this.#dim(this.#hasErrors);
      },
    });
    this.#startPanes();
    this.#startButtons();
    store.watch(["device", "entry"], () => this.#start());
    store.watch(["sanitize"], () => {
      this.#isLive ||= store.state.sanitize;
      this.#sanitizer.stop();
      this.#start();
    });
    void findAdapter().then((adapter) => this.#offerGpu(adapter !== undefined));
  }

  /** While the source has errors, its last good build goes on running. */
  show(build: Build): void {
    this.#hasErrors = !build.wasm.ok;
    this.#dim(this.#build !== undefined);
    if (build.wasm.ok) {
      this.#build = build;
      this.#start();
    } else if (this.#build) {
      this.#showStatus(this.#lastStatus);
    } else {
      this.#buffer.showMessage("Nothing has run yet: the source has errors.");
    }
  }

  /** Forgets the last program, because another is coming. */
  reset(): void {
    this.#runner.stop();
    this.#sanitizer.stop();
    this.#runner.rewind();
    this.#build = undefined;
    this.#isLive = true;
    this.#buffer.showMessage("");
    this.#dim(false);
    fill(byId("times"));
    clearArguments();
    showChecks(this.#badge);
  }

  #startPanes(): void {
    const tabs = new Choice("tab", "Pane", PANES, (pane) => this.store.update({ pane }));
    tabs.buttons.checks.append(this.#badge);
    fill(byId("pane-tabs"), tabs.root, this.#status);
    this.store.watch(["pane"], () => {
      tabs.show(this.store.state.pane);
      for (const pane of Object.keys(PANES)) byId(pane).hidden = pane !== this.store.state.pane;
    });
  }

  #startButtons(): void {
    fill(byId("device"), this.#devices.root);
    byId("run").onclick = () => {
      this.#isLive = true;
      this.#runner.rewind();
      this.#start();
    };
    byId("stop").onclick = () => {
      this.#isLive = false;
      this.#runner.stop();
      this.#sanitizer.stop();
    };
    document.addEventListener("keydown", (event) => {
      const id = { Enter: "run", ".": "stop" }[event.key];
      if (!id || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      // What has been typed into a field counts, as it does with Enter alone.
      if (event.target instanceof HTMLInputElement) {
        event.target.blur();
        event.target.focus();
      }
      byId(id).click();
    });
  }

  #offerGpu(hasGpu: boolean): void {
    this.#hasGpu = hasGpu;
    const { gpu, both } = this.#devices.buttons;
    const refusal = { disabled: true, title: "This browser has no WebGPU adapter" };
    if (!hasGpu) for (const button of [gpu, both]) Object.assign(button, refusal);
    if (this.store.state.device !== "cpu") this.#start();
  }

  #start(): void {
    const device: State["device"] = this.#hasGpu === false ? "cpu" : this.store.state.device;
    this.#devices.show(device);
    const build = this.#build;
    if (!build || (device !== "cpu" && !this.#hasGpu)) return;
    const programs = build.product?.programs.map(entryOf) ?? [];
    const own = build.wasm.artifact!.reflection.entries;
    const { shader } = build;
    const entries = shader ? own.map((each) => shaderEntry(shader, each)) : [...programs, ...own];
    const entry = entries.find(({ name }) => name === this.store.state.entry) ?? entries[0];
    if (!entry) {
      this.reset();
      this.#buffer.showMessage("The source has no kernel or function to run.");
      return;
    }
    showArguments(this.store, this.editor, build.setup, entries, entry);
    const kinds: DeviceKind[] = device === "both" ? ["cpu", "gpu"] : [device];
    if (!this.#isLive) return;
    this.#runner.start({ build, entry, kinds });
    this.#sanitizer.start({ build, entry, kinds });
  }

  /** Results are faint while they are not those of the source and settings that are shown. */
  #dim(isStale: boolean): void {
    byId("workbench").classList.toggle("stale", isStale);
  }

  #showStatus(status: Status, error?: unknown): void {
    this.#lastStatus = status;
    const isOld = this.#hasErrors && status !== "stopped";
    this.#status.textContent = isOld ? "Old version" : STATUSES[status];
    this.#status.title = isOld ? "The source has errors. This is the last that compiled." : "";
    this.#status.className = isOld ? "old" : status;
    if (error === undefined) return;
    this.#dim(this.#hasErrors);
    fill(byId("times"));
    this.#buffer.showMessage(messageOf(error), "error");
    if (error instanceof SetupError && this.#build?.source === this.store.state.source)
      this.problems.show("run", [setupProblem(error)]);
  }
}
