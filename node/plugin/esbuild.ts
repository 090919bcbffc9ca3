// The entry point `loomc/esbuild`.

import type { Plugin } from "esbuild";
import type { PluginOptions } from "./options.js";
import { plugin, withDefault } from "./plugin.js";

const loomc = withDefault((options?: PluginOptions): Plugin => plugin.esbuild(options));

export type { Options, PluginOptions } from "./options.js";
export { loomc as default, loomc as "module.exports" };
