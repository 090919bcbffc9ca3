// Times WGSL to SPIR-V beside naga-wasm: in a warm process, and from the import of a new one.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createCompiler } from "loomc";
import { translate } from "naga-wasm";
import { assertValid } from "../tests/vulkan/validate.mjs";
import { bestTimes, median, succeeded } from "./measure.mjs";
import shaders from "./shaders.mjs";
import { printTable } from "./table.mjs";

const TARGET = "spirv:webgpu";
const COLD_STARTS = 9;

const wgslOf = (name) => shaders.find((shader) => shader.name === name).wgsl;
const tracer = readFileSync(new URL("tracer.wgsl", import.meta.url), "utf8");

/** Ends each name that the module declares with a number. */
function renamed(wgsl, number) {
  const declarations = wgsl.matchAll(/\b(?:fn|struct|const|var<.*?>) (\w+)/g);
  const names = [...declarations].map(([, name]) => name).join("|");
  return wgsl.replace(new RegExp(`(?<!\\.)\\b(${names})\\b(?!: u32,)`, "g"), `$1_${number}`);
}

const SOURCES = {
  small: wgslOf("blend_vec4"),
  "small, a sort": wgslOf("sort"),
  medium: tracer,
  large: [tracer, ...shaders.map(({ wgsl }, i) => renamed(wgsl, i))].join("\n"),
};

/** Programs that print how long it takes to import a compiler and translate the standard input. */
const COLD = {
  ours: `const compiler = await (await import("loomc")).createCompiler({ workers: 0 });
    const { code } = (await compiler.compile(source, { language: "wgsl", target: "${TARGET}" })).artifact;`,
  naga: `const code = (await import("naga-wasm")).translate({ from: "wgsl", to: "spirv", source });`,
};

function timeCold(work, source) {
  const program = `const source = (await import("node:fs")).readFileSync(0, "utf8");
    const start = performance.now();
    ${work}
    const time = performance.now() - start;
    if (code.byteLength > 0) console.log(time);`;
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  const args = ["--input-type=module", "--eval", program];
  return parseFloat(execFileSync(process.execPath, args, { cwd, input: source, encoding: "utf8" }));
}

function measureCold(name) {
  const times = { ours: [], naga: [] };
  for (let turn = 0; turn < COLD_STARTS; turn++)
    for (const key in times) times[key].push(timeCold(COLD[key], SOURCES[name]));
  return { source: SOURCES[name], ours: median(times.ours), naga: median(times.naga) };
}

async function measureWarm(compiler, source) {
  const byUs = async () =>
    succeeded(await compiler.compile(source, { language: "wgsl", target: TARGET }));
  const byNaga = () => translate({ from: "wgsl", to: "spirv", source });
  assertValid((await byUs()).artifact);
  const [ours, naga] = await bestTimes([byUs, byNaga]);
  return { source, ours, naga };
}

const COLUMNS = [
  { title: "KB", of: (row) => row.source.length / 1000 },
  { title: "naga", of: (row) => row.naga },
  { title: "loomc", of: (row) => row.ours },
  { title: "ratio", of: (row) => row.naga / row.ours, isRatio: true },
];

export async function benchmarkNaga() {
  const names = Object.keys(SOURCES);
  const compiler = await createCompiler({ workers: 0, cacheBytes: 0 });
  const warm = (name) => measureWarm(compiler, SOURCES[name]);
  await printTable("WGSL to SPIR-V, warm, with no workers and no cache.", COLUMNS, names, warm);
  await compiler.dispose();
  const title = "The same from the import in a new process, the median.";
  await printTable(title, COLUMNS, names, measureCold);
}
