// The bundler plugin: `import { blur } from "./blur.loom"` compiles at build time.

import { dirname, resolve } from "node:path";
import type { PluginBuild } from "esbuild";
import type { PluginContext } from "rollup";
import { type UnpluginOptions, createUnplugin } from "unplugin";
import type { DepOptimizationOptions } from "vite";
import type { Compiler, RuleSetRule } from "webpack";
import { type Compiled, compileFile } from "./compile.js";
import { EMBEDDED, emitEsbuildFiles, emitRollupFile } from "./files.js";
import { esbuildMessage, rollupMessage, webpackMessage } from "./messages.js";
import type { Options, PluginOptions } from "./options.js";

const SOURCE = /\.(?:loom|wgsl)$/;

/** A module that a plugin makes up, or a file with a query, such as `Page.vue?lang.wgsl`. */
const NOT_OURS = /^\0|\?[^/\\]*$/;

interface Loader {
  takes: (id: string) => boolean;
  compile: (id: string, root: string) => Promise<Compiled>;
}

type Hooks = Omit<UnpluginOptions, "name">;
type Loaded = { code: string; map?: { mappings: "" } };

/** Vite's dev server bundles dependencies without plugins. This leaves their sources to it. */
function optimizerOptions(takes: Loader["takes"], usesRolldown: boolean): DepOptimizationOptions {
  const locate = (id: string, importer = ""): string =>
    id.startsWith(".") ? resolve(dirname(importer), id).replaceAll("\\", "/") : id;
  const optimizer = {
    name: "loomc",
    resolveId(id: string, importer?: string) {
      const path = locate(id, importer);
      return takes(path) ? { id: path, external: "absolute" as const } : null;
    },
  };
  const setup = (build: PluginBuild): void =>
    build.onResolve({ filter: SOURCE }, ({ path: id, importer }) => {
      const path = locate(id, importer);
      return takes(path) ? { path, external: true } : undefined;
    });
  if (usesRolldown) return { rolldownOptions: { plugins: [optimizer] } };
  return { esbuildOptions: { plugins: [{ name: "loomc", setup }] } };
}

function rollupHooks({ takes, compile }: Loader, isVite: boolean): Hooks {
  let root = process.cwd();
  let isServing = false;
  async function load(context: PluginContext, id: string): Promise<Loaded | null> {
    if (EMBEDDED.test(id)) return { code: await emitRollupFile(context, id) };
    if (!takes(id)) return null;
    // Vite watches every module, and would take this for an import of the file by itself.
    if (!isVite) context.addWatchFile(id);
    const { code, errors, warnings, lines, watched } = await compile(id, root);
    for (const path of watched) context.addWatchFile(path);
    for (const warning of warnings) context.warn(rollupMessage([warning], id, lines));
    if (code === undefined) context.error(rollupMessage(errors, id, lines));
    return { code, map: { mappings: "" } };
  }
  return {
    vite: {
      config() {
        // Before Vite 7, this hook has no context.
        return { optimizeDeps: optimizerOptions(takes, Boolean(this?.meta?.rolldownVersion)) };
      },
      configResolved(config) {
        root = config.root;
        isServing = config.command === "serve";
      },
      // The dev server holds a file to `server.fs.allow` only if it is the one to read it.
      transform: {
        filter: { id: SOURCE },
        handler(_, id) {
          // Before Vite 6.3, the filter is ignored.
          return isServing && takes(id) ? load(this as unknown as PluginContext, id) : null;
        },
      },
    },
    load: {
      filter: { id: isVite ? SOURCE : [SOURCE, EMBEDDED] },
      handler(id) {
        return isServing ? null : load(this as unknown as PluginContext, id);
      },
    },
  };
}

/** Uses esbuild's own hook, because unplugin's drops source lines and notes. */
function esbuildHooks({ takes, compile }: Loader): Hooks {
  const setup = (build: PluginBuild): void => {
    const root = build.initialOptions.absWorkingDir ?? process.cwd();
    emitEsbuildFiles(build);
    build.onLoad(
      { filter: SOURCE, namespace: "file" },
      async ({ path, suffix, with: attributes }) => {
        if (suffix || attributes?.type || !takes(path)) return undefined;
        const { code, errors, warnings, lines, watched } = await compile(path, root);
        return {
          contents: code,
          loader: "js",
          errors: errors.map((error) => esbuildMessage(error, lines)),
          warnings: warnings.map((warning) => esbuildMessage(warning, lines)),
          watchFiles: [path, ...watched],
        };
      },
    );
  };
  return { esbuild: { setup } };
}

function webpackHooks({ takes, compile }: Loader, compiler: Compiler): Hooks {
  return {
    loadInclude: takes,
    load: {
      filter: { id: SOURCE },
      async handler(id) {
        const { code, errors, warnings, lines, watched } = await compile(id, compiler.context);
        for (const path of watched) this.addWatchFile(path);
        const native = this.getNativeBuildContext?.();
        const loader = (native?.framework === "webpack" ? native : undefined)!.loaderContext!;
        const module = loader._module!;
        // A cache on disk would outlast a change of the options, or of the compiler.
        const { cache } = compiler.options;
        if (cache && cache.type === "filesystem") loader.cacheable(false);
        for (const warning of warnings) module.addWarning(webpackMessage(warning, lines, compiler));
        for (const error of errors) module.addError(webpackMessage(error, lines, compiler));
        // A module with no `export` may export anything, so its importers add no errors of their own.
        return code ?? `throw new Error(${JSON.stringify(errors[0].rendered)});\n`;
      },
    },
    webpack({ options }) {
      // unplugin has just added this rule. `new URL("./blur.loom", ...)` still means the text.
      Object.assign(options.module.rules[0] as RuleSetRule, {
        dependency: { not: ["url"] },
        resourceQuery: /^$/,
      });
    },
  };
}

export const plugin = createUnplugin<PluginOptions | undefined, false>((options, meta) => {
  const optionsOf = (id: string): Options =>
    (typeof options === "function" ? options(resolve(id)) : options) ?? {};
  const loader: Loader = {
    takes: (id) =>
      SOURCE.test(id) &&
      !NOT_OURS.test(id) &&
      (id.endsWith(".loom") || Boolean(optionsOf(id).wgsl)),
    compile: (id, root) => compileFile(resolve(id), root, optionsOf(id)),
  };
  const name = "loomc";
  if (meta.framework === "esbuild") return { name, ...esbuildHooks(loader) };
  if (meta.framework === "webpack") return { name, ...webpackHooks(loader, meta.webpack.compiler) };
  return { name, ...rollupHooks(loader, meta.framework === "vite") };
});

/** Lets `require` give a function that also has the `default` of an ES module. */
export function withDefault<Factory extends object>(
  factory: Factory,
): Factory & { default: Factory } {
  return Object.assign(factory, { default: factory });
}
