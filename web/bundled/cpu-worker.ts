// The CPU back end's worker in a bundle for pages, unless the bundler follows its URL.

import script from "./runtime-worker.data.js";
import { starterOf } from "./start.js";

export const embeddedWorker =
  import.meta.env?.PROD && import.meta.env?.SSR === false ? undefined : starterOf(script);
