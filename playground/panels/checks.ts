// Lists the results of check cases, and sums them up on their tab.

import type { CheckResult } from "loomc";
import type { CheckRun } from "../run/runner.js";
import { DEVICES } from "../state/state.js";
import { byId, element, fill } from "../ui/dom.js";

const MAXIMUM_ROWS = 200;

function row(device: string, { name, sample, status, message }: CheckResult): HTMLElement {
  return element(
    "li",
    {},
    element("span", { className: `badge ${status.replace(" ", "-")}` }, status),
    element("code", {}, `@${name}`),
    element("span", { className: "note" }, [sample, device].filter(Boolean).join(" · ")),
    message && element("pre", {}, message),
  );
}

export function showChecks(badge: HTMLElement, runs?: CheckRun[]): void {
  const all =
    runs?.flatMap(({ kind, results }) => results.map((each) => ({ kind, ...each }))) ?? [];
  const errors = runs?.flatMap(({ error }) => error || []) ?? [];
  const failed = all.filter(({ status }) => status === "failed");
  const passed = all.filter(({ status }) => status === "passed").length;
  const faults = failed.length + errors.length;
  badge.className = `badge ${faults > 0 ? "failed" : "passed"}`;
  badge.textContent = faults > 0 ? `${faults} failed` : `${passed} passed`;
  badge.hidden = faults + passed === 0;

  const listed = [...failed, ...all.filter(({ status }) => status !== "failed")];
  let note = "Cases run with the source's own config values, whatever the controls say.";
  if (listed.length > MAXIMUM_ROWS) note = `${listed.length - MAXIMUM_ROWS} more are not listed.`;
  if (listed.length + faults === 0)
    note = runs ? "This source has no check.case." : "The cases have not run yet.";
  fill(
    byId("checks"),
    ...errors.map((error) => element("pre", { className: "error" }, error)),
    element(
      "ul",
      {},
      ...listed.slice(0, MAXIMUM_ROWS).map((each) => row(DEVICES[each.kind], each)),
    ),
    element("p", { className: "note" }, note),
  );
}
