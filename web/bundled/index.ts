// The entry point `loomc` in a bundle for pages.

import { platform } from "../browser/platform.js";
import { compilerFactory } from "../compiler/create.js";
import script from "./compile-worker.data.js";
import { withEmbeddedFiles } from "./platform.js";
import { starterOf } from "./start.js";

export * from "../compiler/index.js";

export const createCompiler = compilerFactory(
  import.meta.env?.PROD && import.meta.env?.SSR === false
    ? platform
    : withEmbeddedFiles(platform, starterOf(script)),
);
