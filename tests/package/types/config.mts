// Each bundler's configuration takes its plugin.

import type { BuildOptions } from "esbuild";
import forEsbuild from "loomc/esbuild";
import forRollup from "loomc/rollup";
import forVite from "loomc/vite";
import forWebpack from "loomc/webpack";
import type { RollupOptions } from "rollup";
import type { UserConfig } from "vite";
import type { Configuration } from "webpack";

export const esbuild: BuildOptions = { plugins: [forEsbuild()] };
export const rollup: RollupOptions = { plugins: [forRollup({ config: { radius: 2 } })] };
export const vite: UserConfig = {
  plugins: [forVite((path) => ({ retarget: path.includes("amd") }))],
};
// @ts-expect-error the option is targets
export const webpack: Configuration = { plugins: [forWebpack({ target: "wasm:simd128" })] };
