// Where the package's workers and wasm are. The build joins modules into the entry points, so only a
// module beside those can trust `import.meta.url`. Tools that trace files know only this very form.

export const locateWasm = (): URL => new URL("../loomc.wasm", import.meta.url);
export const locateCompileWorker = (): URL => new URL("compile-worker.js", import.meta.url);
export const locateRuntimeWorker = (): URL => new URL("runtime-worker.js", import.meta.url);
