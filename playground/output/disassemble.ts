// Turns binary code into text, with tools that are loaded on first use.

import spirvToolsUrl from "spirv-tools/dist/web/spirv-tools.wasm?url";

/** Keeps the tool, but tries again after a load that failed. */
function lazy<Tool>(load: () => Promise<Tool>): () => Promise<Tool> {
  let tool: Tool | undefined;
  return async () => (tool ??= await load());
}

const loadWabt = lazy(async () => (await import("wabt")).default());

const loadSpirvTools = lazy(async () => {
  const { default: start } = await import("spirv-tools");
  // Its declarations leave out the options that every Emscripten module takes.
  const startWith = start as (options: object) => ReturnType<typeof start>;
  return startWith({ locateFile: () => spirvToolsUrl });
});

export async function wasmText(code: Uint8Array): Promise<string> {
  const features = { simd: true, threads: true, relaxed_simd: true };
  const module = (await loadWabt()).readWasm(code, { readDebugNames: true, ...features });
  try {
    module.generateNames();
    module.applyNames();
    return module.toText({ inlineExport: true });
  } finally {
    module.destroy();
  }
}

export async function spirvText(code: Uint8Array): Promise<string> {
  const tools = await loadSpirvTools();
  const options =
    tools.SPV_BINARY_TO_TEXT_OPTION_INDENT | tools.SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  return tools.dis(code, tools.SPV_ENV_UNIVERSAL_1_5, options);
}
