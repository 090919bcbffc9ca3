// Drives each bundler in a project, with its defaults and the plugins that it is given.
//
// `build` writes `out/main.js` and gives the errors, each as { line, column, text } in the
// bundler's own terms. `watch` calls `onBuilt` after each build, and gives a function that stops it.

import { join } from "node:path";
import { promisify } from "node:util";
import { nodeResolve } from "@rollup/plugin-node-resolve";
import * as esbuild from "esbuild";
import * as rollup from "rollup";
import * as vite from "vite";
import webpack from "webpack";

const viteConfig = ({ folder, entry, out, plugins }, watch) => ({
  root: folder,
  base: "./",
  configFile: false,
  logLevel: "silent",
  plugins,
  build: {
    outDir: out,
    watch,
    rollupOptions: { input: join(folder, entry), output: { entryFileNames: "main.js" } },
  },
});

const rollupConfig = ({ folder, entry, out, plugins }) => ({
  input: join(folder, entry),
  plugins: [nodeResolve(), ...plugins],
  output: { file: join(out, "main.js") },
  onwarn({ message }) {
    throw new Error(message);
  },
});

const esbuildConfig = ({ folder, entry, out, plugins, extra }) => ({
  absWorkingDir: folder,
  entryPoints: [entry],
  outfile: join(out, "main.js"),
  bundle: true,
  format: "esm",
  logLevel: "silent",
  plugins,
  ...extra,
});

const webpackConfig = ({ folder, entry, out, plugins }) => ({
  context: folder,
  mode: "production",
  entry: `./${entry}`,
  output: { path: out },
  optimization: { minimize: false },
  performance: false,
  plugins,
});

function rollupErrors(thrown) {
  return (thrown.errors ?? [thrown]).map(({ loc, message, frame }) => ({
    ...loc,
    text: `${message}\n${frame}`,
  }));
}

function esbuildErrors({ errors, warnings }) {
  return [...errors, ...warnings].map(({ location, text }) => ({ ...location, text }));
}

function follow(watcher, onBuilt) {
  watcher.on("event", ({ code }) => (code === "BUNDLE_END" || code === "ERROR") && onBuilt());
  return () => watcher.close();
}

export const BUNDLERS = {
  vite: {
    build: (job) => vite.build(viteConfig(job)).then(() => [], rollupErrors),
    watch: async (job, onBuilt) => follow(await vite.build(viteConfig(job, {})), onBuilt),
  },
  rollup: {
    build(job) {
      const config = rollupConfig(job);
      const written = rollup.rollup(config).then((bundle) => bundle.write(config.output));
      return written.then(() => [], rollupErrors);
    },
    watch: async (job, onBuilt) => follow(rollup.watch(rollupConfig(job)), onBuilt),
  },
  esbuild: {
    build: (job) => esbuild.build(esbuildConfig(job)).then(esbuildErrors, esbuildErrors),
    async watch(job, onBuilt) {
      const plugins = [
        ...job.plugins,
        { name: "follow", setup: (build) => build.onEnd(() => void onBuilt()) },
      ];
      const context = await esbuild.context(esbuildConfig({ ...job, plugins }));
      await context.watch();
      return () => context.dispose();
    },
  },
  webpack: {
    async build(job) {
      const { errors, warnings } = (await promisify(webpack)(webpackConfig(job))).compilation;
      return [...errors, ...warnings].map(({ loc, message }) => ({ ...loc?.start, text: message }));
    },
    async watch(job, onBuilt) {
      const watching = webpack(webpackConfig(job)).watch({}, onBuilt);
      return () => promisify(watching.close).call(watching);
    },
  },
};
