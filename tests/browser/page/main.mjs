// Gives the tests the package and the app. With `?report`, runs the app and tells the server,
// which may name a page to go on to.

/* global location */

import * as compiler from "../../../dist/web/browser/index.js";
import * as runtime from "../../../dist/web/browser/runtime.js";
import * as app from "./app.mjs";

globalThis.loomc = { ...compiler, ...runtime, ...app };

if (location.search === "?report") {
  const outcome = await app.runApp({ threads: 2 }).catch((error) => ({ error: String(error) }));
  const response = await fetch("/report", { method: "POST", body: JSON.stringify(outcome) });
  const next = await response.text();
  if (next) location.assign(next);
}
