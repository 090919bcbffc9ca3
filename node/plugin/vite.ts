// The entry point `loomc/vite`.

import type { Plugin } from "vite";
import type { PluginOptions } from "./options.js";
import { plugin, withDefault } from "./plugin.js";

const loomc = withDefault((options?: PluginOptions): Plugin => plugin.vite(options));

export type { Options, PluginOptions } from "./options.js";
export { loomc as default, loomc as "module.exports" };
