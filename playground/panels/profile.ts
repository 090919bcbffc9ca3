// The device that WGSL and SPIR-V are compiled for: where its facts come from, and a field for each.

import { type Compiler, type Profile, type SavedProfile, profileFromWebGpu } from "loomc";
import { findAdapter } from "../run/devices.js";
import { DEFAULT_PROFILE, type Store } from "../state/state.js";
import { ask, byId, download, dropdown, element, fill, setOptions } from "../ui/dom.js";
import { errorText, messageOf } from "../ui/format.js";

type Group = "features" | "limits" | "environment";
type Facts = Record<string, unknown>;

interface Row {
  group: Group;
  name: string;
  root: HTMLElement;
  field: HTMLInputElement | HTMLSelectElement;
  origin: HTMLElement;
}

const NAMES: Record<Group, string[]> = {
  features: FEATURE_NAMES,
  limits: LIMIT_NAMES,
  environment: ["maxSpirvVersion", "vendorId", "deviceId", "deviceType"],
};

const VULKAN: Profile = { identifier: "Vulkan 1.3 with addresses", preset: "vulkan1.3+bda" };
const EDITED = "changed in the playground";

function factText(group: Group, value: unknown): string {
  if (value === undefined) return "";
  return value === false && group !== "features" ? "none" : `${value as string}`;
}

function parseFact(text: string): unknown {
  if (text === "true" || text === "false" || text === "none") return text === "true";
  // What is no safe integer is for the compiler to read, or to refuse.
  return /^(0x[\da-f]+|\d+)$/i.test(text) && Number.isSafeInteger(+text) ? +text : text;
}

export class ProfilePanel {
  readonly #name = element("b", { id: "profile-name", className: "grow" });
  readonly #error = element("pre", { className: "error", role: "alert" });
  readonly #filter = element("input", { type: "search", ariaLabel: "Filter facts" });
  readonly #rows: Row[];
  #saved?: SavedProfile;
  /** The fact that the user changed last. */
  #changed = "";
  /** Changes take turns, since each builds on the one before. */
  #queue = Promise.resolve();

  constructor(
    readonly compiler: Compiler,
    readonly store: Store,
  ) {
    this.#rows = (Object.keys(NAMES) as Group[]).flatMap((group) =>
      NAMES[group].map((name) => this.#makeRow(group, name)),
    );
    const button = (label: string, work: () => Promise<Profile | string | undefined>): Node =>
      element("button", { onclick: () => this.#adopt(work) }, label);
    const save = (): void => download("profile.json", JSON.stringify(this.#saved, null, 2));
    Object.assign(this.#filter, { placeholder: "Filter facts", oninput: () => this.#showRows() });
    const heads = ["Fact", "Value", "Provenance"].map((text) => element("th", {}, text));
    fill(
      byId("profile"),
      element(
        "div",
        { className: "bar" },
        button("WebGPU preset", async () => DEFAULT_PROFILE),
        button("Vulkan preset", async () => VULKAN),
        button("This browser", () => this.#readAdapter()),
        button("Paste vulkaninfo…", () => this.#paste()),
      ),
      element(
        "div",
        { className: "bar" },
        this.#name,
        this.#filter,
        element("button", { onclick: save }, "Save"),
      ),
      this.#error,
      element(
        "div",
        { className: "scroll" },
        element(
          "table",
          {},
          element("thead", {}, element("tr", {}, ...heads)),
          element("tbody", {}, ...this.#rows.map(({ root }) => root)),
        ),
      ),
    );
    store.watch(["profile"], () => this.#enqueue(() => this.#show()));
  }

  #enqueue(work: () => Promise<void>): void {
    this.#queue = this.#queue.then(work).catch((error: unknown) => {
      this.#error.textContent = messageOf(error);
      this.#showRows();
    });
  }

  async #import(facts: Profile | string): Promise<SavedProfile> {
    const filename = typeof facts === "string" ? "vulkaninfo" : "profile";
    const { profile, diagnostics } = await this.compiler.importProfile(facts, { filename });
    if (!profile) throw new Error(errorText(diagnostics));
    return profile;
  }

  /** Facts that the compiler refuses leave the profile as it was. */
  #adopt(find: () => Promise<Profile | string | undefined>): void {
    this.#enqueue(async () => {
      const facts = await find();
      if (facts === undefined) return;
      this.#saved = await this.#import(facts);
      this.#error.textContent = "";
      const isPreset = typeof facts === "object" && !facts.features;
      this.store.update({ profile: isPreset ? facts : this.#saved });
    });
  }

  async #readAdapter(): Promise<Profile> {
    const adapter = await findAdapter();
    if (!adapter) throw new Error("This browser has no WebGPU adapter.");
    return profileFromWebGpu(adapter);
  }

  async #paste(): Promise<string | undefined> {
    const field = element("textarea", { ariaLabel: "JSON", rows: 10, spellcheck: false });
    const help = "Paste the file that vulkaninfo --json writes, or a profile that was saved here.";
    const answer = await ask(
      "Import a device",
      [element("p", {}, help), field],
      ["Cancel", "Import"],
    );
    if (answer !== 1) return undefined;
    if (!field.value.trimStart().startsWith("{"))
      throw new Error(
        "This is not JSON. vulkaninfo --json writes a file, VP_VULKANINFO_*.json: paste that.",
      );
    return field.value;
  }

  #makeRow(group: Group, name: string): Row {
    const change = (text: string): void => {
      this.#changed = name;
      this.#adopt(async () => this.#with(group, name, text));
    };
    let field: Row["field"];
    if (group === "features") {
      field = dropdown(name, change);
      setOptions(
        field,
        [
          ["", "unknown"],
          ["true", "yes"],
          ["false", "no"],
        ],
        "",
      );
    } else {
      field = element("input", { ariaLabel: name, placeholder: "unknown" });
      field.onchange = () => change(field.value.trim());
    }
    const origin = element("td", { className: "note" });
    const cells = [element("th", { scope: "row" }, name), element("td", {}, field), origin];
    return { group, name, field, origin, root: element("tr", {}, ...cells) };
  }

  #with(group: Group, name: string, text: string): Profile {
    const profile = structuredClone(this.#saved ?? {}) as Record<string, Facts | undefined>;
    profile[group] = { ...profile[group], [name]: text ? parseFact(text) : undefined };
    profile.provenance = { ...profile.provenance, [name]: text ? EDITED : undefined };
    return JSON.parse(JSON.stringify(profile)) as Profile;
  }

  async #show(): Promise<void> {
    this.#saved = await this.#import(this.store.state.profile);
    this.#name.textContent = this.#saved.identifier;
    this.#showRows();
  }

  #showRows(): void {
    const wanted = this.#filter.value.trim().toLowerCase();
    for (const { group, name, root, field, origin } of this.#rows) {
      // The answer to one change may come while the next fact is being typed.
      if (field !== document.activeElement || name === this.#changed)
        field.value = factText(group, (this.#saved?.[group] as Facts | undefined)?.[name]);
      origin.textContent = (this.#saved?.provenance as Record<string, string>)?.[name] ?? "";
      root.hidden = !name.toLowerCase().includes(wanted);
    }
  }
}
