// The entry point `loomc/rollup`.

import type { Plugin } from "rollup";
import type { PluginOptions } from "./options.js";
import { plugin, withDefault } from "./plugin.js";

const loomc = withDefault((options?: PluginOptions): Plugin => plugin.rollup(options));

export type { Options, PluginOptions } from "./options.js";
export { loomc as default, loomc as "module.exports" };
