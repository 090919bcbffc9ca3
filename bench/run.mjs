// Runs the benchmarks. Usage: run.mjs [--SECTION...] [--unchecked] [ROW...]
// @ts-check

import { cpus } from "node:os";
import { hasYardstick } from "./yardstick.mjs";

/**
 * The file and the function of each. One that `picksRows` is told which rows are wanted.
 * @type {Record<string, { file: string, run: string, picksRows?: boolean }>}
 */
const SECTIONS = {
  "--cpu": { file: "examples", run: "benchmarkCpu", picksRows: true },
  "--native": { file: "examples", run: "benchmarkNative", picksRows: true },
  "--gpu": { file: "examples", run: "benchmarkGpu", picksRows: true },
  "--shaders": { file: "dispatches", run: "benchmarkShaders", picksRows: true },
  "--page": { file: "page", run: "benchmarkPage", picksRows: true },
  "--jax": { file: "jax", run: "benchmarkJax", picksRows: true },
  "--first": { file: "dispatches", run: "benchmarkFirstRuns", picksRows: true },
  "--webgpu": { file: "latency", run: "benchmarkLatency" },
  "--naga": { file: "naga", run: "benchmarkNaga" },
  "--growth": { file: "growth", run: "benchmarkGrowth", picksRows: true },
  "--limits": { file: "limits", run: "benchmarkLimits" },
  "--commands": { file: "commands", run: "benchmarkCommands" },
  "--pool": { file: "pool", run: "benchmarkPool" },
};

function exitWithUsage() {
  const flags = Object.keys(SECTIONS).join(" | ");
  console.error(`usage: npm run bench -- [${flags}]... [--unchecked] [ROW...]`);
  process.exit(2);
}

const given = process.argv.slice(2).filter((arg) => arg !== "--unchecked");
const flags = given.filter((arg) => arg.startsWith("--"));
const rows = given.filter((arg) => !flags.includes(arg));
if (!flags.every((flag) => flag in SECTIONS)) exitWithUsage();

const unseen = new Set(rows);
/** @param {string} row */
const isWanted = (row) => (unseen.delete(row), rows.length === 0 || rows.includes(row));

process.env.MESA_SHADER_CACHE_DISABLE = "true";
console.log(`Times in ms, the best unless said. Node ${process.version}, ${cpus()[0]?.model}.`);
if (!hasYardstick) console.log("There is no ../shared/yardstick, so its part is left out.");
for (const [flag, { file, run, picksRows }] of Object.entries(SECTIONS)) {
  const isAsked = flags.length > 0 ? flags.includes(flag) : picksRows || rows.length === 0;
  if (isAsked) await (await import(`./${file}.mjs`))[run](isWanted);
}
if (unseen.size > 0) {
  console.error(`no table has the row ${[...unseen].join(" or ")}`);
  exitWithUsage();
}
