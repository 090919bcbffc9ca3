// All that a link or a draft holds, and the store through which the page changes it.

import type { Profile } from "loomc";
import { EXAMPLES } from "./examples.js";

export const DEVICES = { cpu: "CPU", gpu: "WebGPU", both: "Both" };
export const PANES = { result: "Result", checks: "Checks", profile: "Profile" };
export const VIEWS = { table: "Table", plot: "Plot", picture: "Picture" };
export const TARGETS = {
  wasm: "Wasm",
  wgsl: "WGSL",
  spirv: "SPIR-V",
  llvm: "LLVM",
  nvptx: "NVPTX",
};
export const TABS = { ir: "IR", ...TARGETS, header: "C header", reflection: "Reflection" };

export type View = keyof typeof VIEWS;
export type Target = keyof typeof TARGETS;

/** Of the JSON of a state, in a link or a draft. */
export const VERSION = 1;

export interface State {
  source: string;
  /** The values that controls have set, as text, by config symbol. */
  config: Record<string, string>;
  retarget: boolean;
  sanitize: boolean;
  profile: Profile;
  device: keyof typeof DEVICES;
  pane: keyof typeof PANES;
  tab: keyof typeof TABS;
  /** Whose IR and reflection are shown. */
  target: Target;
  // Where these are empty, or name nothing, the page picks.
  stage: string;
  entry: string;
  buffer: string;
  view: View | "";
}

/** What belongs to one source, and so starts anew with another. */
export function opening(source: string): Omit<State, keyof typeof SETTINGS> {
  return { source, config: {}, retarget: false, entry: "", buffer: "", view: "" };
}

export const DEFAULT_PROFILE: Profile = { identifier: "WebGPU", preset: "webgpu" };

const SETTINGS = {
  profile: DEFAULT_PROFILE,
  device: "cpu",
  sanitize: false,
  pane: "result",
  tab: "wgsl",
  target: "wasm",
  stage: "",
} satisfies Partial<State>;

export const DEFAULT_STATE: State = { ...SETTINGS, ...opening(EXAMPLES[0].source) };

type Test = (value: unknown) => boolean;

const isString: Test = (value) => typeof value === "string";
const isRecord: Test = (value) => typeof value === "object" && !!value && !Array.isArray(value);
const isKeyOf =
  (table: object): Test =>
  (value) =>
    typeof value === "string" && Object.hasOwn(table, value);

const TESTS: Record<keyof State, Test> = {
  source: isString,
  config: (value) => isRecord(value) && Object.values(value as object).every(isString),
  retarget: (value) => typeof value === "boolean",
  sanitize: (value) => typeof value === "boolean",
  // The compiler checks what is in it.
  profile: isRecord,
  device: isKeyOf(DEVICES),
  pane: isKeyOf(PANES),
  tab: isKeyOf(TABS),
  target: isKeyOf(TARGETS),
  stage: isString,
  entry: isString,
  buffer: isString,
  view: isKeyOf({ ...VIEWS, "": "" }),
};

/** Throws unless the JSON is a state. All but the source may be left out. */
export function parseState(json: string): State {
  const given = JSON.parse(json) as Record<string, unknown>;
  const state: Record<string, unknown> = { ...DEFAULT_STATE, source: undefined };
  for (const [key, test] of Object.entries(TESTS)) {
    state[key] = given[key] ?? state[key];
    if (!test(state[key])) throw new Error(`"${key}" is not valid`);
  }
  // The editor ends lines with a line feed alone.
  return {
    ...(state as unknown as State),
    source: (state.source as string).replace(/\r\n?/g, "\n"),
  };
}

export class Store {
  readonly #watchers: { keys: (keyof State)[]; react: () => void }[] = [];

  constructor(public state: State) {}

  update(changes: Partial<State>): void {
    const old = this.state;
    const next = (this.state = { ...old, ...changes });
    for (const { keys, react } of this.#watchers)
      if (keys.some((key) => old[key] !== next[key])) react();
  }

  /** Calls `react` now, and whenever one of the keys changes. */
  watch(keys: (keyof State)[] | "all", react: () => void): void {
    this.#watchers.push({
      keys: keys === "all" ? (Object.keys(TESTS) as (keyof State)[]) : keys,
      react,
    });
    react();
  }
}
