// Starts the page, and rebuilds as the source and the settings change.

import { type Compiler, createCompiler } from "loomc";
import { type Build, build } from "./build.js";
import { Editor } from "./editor/editor.js";
import { Outputs } from "./output/outputs.js";
import { showConfig } from "./panels/controls.js";
import { Decisions } from "./panels/decisions.js";
import { Problems, setupProblem } from "./panels/problems.js";
import { ProfilePanel } from "./panels/profile.js";
import { firstState, share, startSession } from "./state/session.js";
import { Store } from "./state/state.js";
import { byId, notify } from "./ui/dom.js";
import { messageOf } from "./ui/format.js";
import { startTheme } from "./ui/theme.js";
import { Workbench } from "./workbench.js";

/** How long the source must rest before it is compiled, and a control before it counts. */
const TYPING_MILLISECONDS = 150;
const CONTROL_MILLISECONDS = 15;

function report(error: unknown): void {
  notify(messageOf(error));
}

/** Each change cancels the compile before it. */
function keepBuilding(
  compiler: Compiler,
  store: Store,
  onStale: () => void,
  onBuild: (build: Build) => void,
): void {
  let controller: AbortController | undefined;
  let lastSource = store.state.source;
  store.watch(["source", "config", "retarget", "profile"], () => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    const delay = store.state.source === lastSource ? CONTROL_MILLISECONDS : TYPING_MILLISECONDS;
    lastSource = store.state.source;
    onStale();
    const rebuild = async (): Promise<void> => {
      signal.throwIfAborted();
      const result = await build(compiler, store.state, signal);
      signal.throwIfAborted();
      onBuild(result);
    };
    setTimeout(() => void rebuild().catch((error) => signal.aborted || report(error)), delay);
  });
}

async function start(): Promise<void> {
  startTheme(byId("theme"));
  const [compiler, state] = await Promise.all([createCompiler({ workers: 2 }), firstState()]);
  const store = new Store(state);
  const editor = new Editor(byId("editor"), {
    onEdit: (source) => store.update({ source }),
    onSelect: () => {
      outputs.markSelection();
      decisions.explainSelection();
    },
  });
  const problems = new Problems(editor);
  const decisions = new Decisions(editor);
  const outputs = new Outputs(compiler, store, editor, (found) => problems.show("output", found));
  const workbench = new Workbench(compiler, store, editor, problems);
  new ProfilePanel(compiler, store);
  store.watch(["source"], () => editor.open(store.state.source));
  startSession(store, byId("example"), () => workbench.reset());
  byId("share").onclick = () => share(store.state).catch(report);

  const present = (latest: Build): void => {
    const { wasm, setup, settings, source } = latest;
    problems.show("build", [...wasm.diagnostics, ...setup.errors.map(setupProblem)]);
    decisions.show(wasm.report);
    if (settings) showConfig(store, settings, /\btarget\(@/.test(source));
    void outputs.show(latest);
    workbench.show(latest);
  };
  keepBuilding(compiler, store, () => outputs.expire(), present);
}

start().catch((error) => notify(`The playground cannot start: ${messageOf(error)}`));
