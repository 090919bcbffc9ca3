// The entry point `loomc/webpack`.

import type { WebpackPluginInstance } from "webpack";
import type { PluginOptions } from "./options.js";
import { plugin, withDefault } from "./plugin.js";

const loomc = withDefault((options?: PluginOptions): WebpackPluginInstance =>
  plugin.webpack(options),
);

export type { Options, PluginOptions } from "./options.js";
export { loomc as default, loomc as "module.exports" };
