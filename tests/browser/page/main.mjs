// Gives the tests the package and the app. With `?report`, runs the app and tells the server.

import * as compiler from "../../../dist/web/browser/index.js";
import * as runtime from "../../../dist/web/browser/runtime.js";
import * as app from "./app.mjs";

globalThis.loomc = { ...compiler, ...runtime, ...app };

if (location.search === "?report") {
  const outcome = await app.runApp().catch((error) => ({ error: String(error) }));
  await fetch("/report", { method: "POST", body: JSON.stringify(outcome) });
}
