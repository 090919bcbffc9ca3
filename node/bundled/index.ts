// The entry point `loomc` in a bundle for Node.

import { withEmbeddedFiles } from "../../web/bundled/platform.js";
import { compilerFactory } from "../../web/compiler/create.js";
import { platform } from "../host/platform.js";
import script from "./compile-worker.data.js";
import { starterOf } from "./start.js";

export * from "../../web/compiler/index.js";

export const createCompiler = compilerFactory(withEmbeddedFiles(platform, starterOf(script)));
