// Keeps the draft, opens links and examples without losing it, and shares it.

import { ask, byId, element, notify, setOptions } from "../ui/dom.js";
import { messageOf } from "../ui/format.js";
import { EXAMPLES, exampleOf } from "./examples.js";
import { decodeLink, encodeLink } from "./link.js";
import { DEFAULT_STATE, type State, type Store, VERSION, opening, parseState } from "./state.js";
import { type Area, recall, remember } from "./storage.js";

/** A draft without a version is of the first. */
function draftVersion(area?: Area): number {
  return Number(/^\{"version":(\d+)/.exec(recall("draft", area) ?? "")?.[1] ?? 1);
}

function recallDraft(area?: Area): State | undefined {
  if (draftVersion(area) !== VERSION) return undefined;
  try {
    return parseState(recall("draft", area) ?? "");
  } catch {
    return undefined;
  }
}

/** Whether `next` lacks something that the user has made. */
function losesWork(draft: State | undefined, next: State): boolean {
  if (!draft) return false;
  const isLost = (key: "config" | "profile"): boolean =>
    [next, DEFAULT_STATE].every(
      (other) => JSON.stringify(other[key]) !== JSON.stringify(draft[key]),
    );
  const losesSource = draft.source !== next.source && !exampleOf(draft.source);
  return losesSource || isLost("config") || isLost("profile");
}

async function mayReplace(what: string, reason = ""): Promise<boolean> {
  const text = `${reason} Opening ${what} discards the changes that you have made here.`;
  const buttons = ["Keep my draft", "Replace it"];
  return (await ask("Replace your draft?", [element("p", {}, text)], buttons)) === 1;
}

/** The state of the address's link, or the draft if there is none or the user prefers it. */
async function followLink(draft: State): Promise<State> {
  if (location.hash.length <= 1) return draft;
  let damage = "";
  byId("notice").hidden = true;
  const linked = await decodeLink(location.hash).catch((error: unknown) => {
    notify((damage = messageOf(error)));
    return DEFAULT_STATE;
  });
  const what = damage ? "the first example instead" : "this link";
  const isHarmless = !losesWork(draft, linked) && !losesWork(recallDraft(), linked);
  const isTaken = isHarmless || (await mayReplace(what, damage));
  // From here on, a reload is to bring back the draft.
  history.replaceState(null, "", location.pathname + location.search);
  return isTaken ? linked : draft;
}

export function firstState(): Promise<State> {
  const version = draftVersion();
  if (version !== VERSION)
    notify(`Your draft has version ${version}, not ${VERSION}. An edit here replaces it.`);
  return followLink(recallDraft("sessionStorage") ?? recallDraft() ?? DEFAULT_STATE);
}

/** Each tab reloads its own draft. The one that outlives the tabs is the last to hold any work. */
function keepDraft(store: Store): void {
  let hasWarned = false;
  let previous = store.state;
  store.watch("all", () => {
    const json = JSON.stringify({ version: VERSION, ...store.state });
    const hasWork = losesWork(store.state, DEFAULT_STATE);
    remember("draft", json, "sessionStorage");
    const isSpare = draftVersion() === VERSION && !losesWork(recallDraft(), previous);
    const isKept = (hasWork || isSpare) && remember("draft", json);
    previous = store.state;
    if (isKept || !hasWork || hasWarned) return;
    notify("This browser cannot store your draft. Share keeps a copy.");
    hasWarned = true;
  });
}

/** `onOpen` is called when another program takes the place of the draft. */
export function startSession(store: Store, list: HTMLSelectElement, onOpen: () => void): void {
  keepDraft(store);
  const showExample = (): void => {
    const options = EXAMPLES.map(({ name, title }): [string, string] => [name, title]);
    const name = exampleOf(store.state.source)?.name;
    setOptions(list, name ? options : [...options, ["", "Your draft"]], name ?? "");
  };
  store.watch(["source"], showExample);
  const open = (changes: Partial<State>): void => {
    onOpen();
    // A new config makes the page build again, even if the program is the same.
    store.update({ ...changes, config: { ...changes.config } });
  };
  list.onchange = async () => {
    const example = EXAMPLES.find(({ name }) => name === list.value);
    if (example && (exampleOf(store.state.source) || (await mayReplace("an example"))))
      open(opening(example.source));
    showExample();
  };
  onhashchange = async () => {
    const state = await followLink(store.state);
    if (state !== store.state) open(state);
  };
}

export async function share(state: State): Promise<void> {
  const value = new URL(await encodeLink(state), location.href).href;
  const field = element("input", { value, readOnly: true, ariaLabel: "Link" });
  const note = element(
    "p",
    {},
    "The link holds the source and every setting. Nothing is uploaded.",
  );
  const closed = ask("Share", [note, field], ["Close"]);
  field.select();
  // There is no clipboard without https, and the field is enough.
  navigator.clipboard?.writeText(value).then(
    () => note.prepend("Copied. "),
    () => undefined,
  );
  await closed;
}
