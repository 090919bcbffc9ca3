// Checks that each part of the code includes or imports only what it may.

import { posix } from "node:path";
import { listFiles, readText } from "./steps.mjs";

/** The folders of src/. Each may use those before it, and all may use the public headers. */
const STAGES = `include base ir target sanitize loom link expand command
  cfg optimize math legalize gpu vectorize wgsl driver api`.split(/\s+/);

/** The folders whose headers are installed: the core's, and those of the targets. */
export function publicFolders() {
  const folders = listFiles(["src", "targets"], /\/include\/.*\.h$/).map((header) =>
    header.replace(/(?<=\/include)\/.*/, ""),
  );
  return [...new Set(folders)];
}

/** Where the C compiler looks for a header, after the folder of the file that includes it. */
export const INCLUDE_PATH = ["src", "targets", ...publicFolders()];

/**
 * Why the C file `from` may not include the project's file `to`, if it may not.
 * @param {string} from
 * @param {string} to
 */
function includeProblem(from, to) {
  const [fromTop, fromPart] = from.split("/");
  const [toTop, toPart] = to.split("/");
  if (fromTop === "web" || fromTop === "examples")
    return toTop === fromTop || to.includes("/include/")
      ? undefined
      : `${fromTop}/ uses only the public C API`;
  if (toTop === "targets" && fromTop === "src") return "the core names no target";
  if (toTop === "targets") return fromPart === toPart ? undefined : "targets never use each other";
  if (toTop !== "src") return "the compiler uses only src/ and targets/";
  if (fromTop === "src" && STAGES.indexOf(toPart) > STAGES.indexOf(fromPart))
    return `${toPart} is a later stage than ${fromPart}`;
  return undefined;
}

/**
 * Why the JavaScript file `from` may not import `specifier`, if it may not.
 * @param {string} from
 * @param {string} specifier
 */
function importProblem(from, specifier) {
  const [top] = from.split("/");
  const to = specifier.startsWith(".") ? posix.join(posix.dirname(from), specifier) : undefined;
  if (top === "web" && !to?.startsWith("web/"))
    return "web/ runs on any host, so it uses only web/";
  if (!to) return undefined;
  if (from.startsWith("web/runtime/") && !to.startsWith("web/runtime/"))
    return "the runtime ships without the compiler";
  if (top === "node") return /^(node|web)\//.test(to) ? undefined : "node/ uses only web/";
  if (top !== "web" && /^(dist|node|web)\//.test(to)) return "clients use the package's exports";
  return undefined;
}

/**
 * The faults of a tree of sources, given as a map from path to text.
 * @param {Map<string, string>} sources
 */
export function layerProblems(sources) {
  /** @type {string[]} */
  const problems = [];
  for (const [file, text] of sources) {
    const [top, part] = file.split("/");
    if (top === "src" && !STAGES.includes(part))
      problems.push(`${file}:1: src/${part} is not a stage in scripts/layers.mjs`);
    const isC = /\.(c|h|def)$/.test(file);
    const uses = isC ? /^\s*#\s*include\s*["<](.+?)[">]/ : /\b(?:from|import)\s*\(?"(.+?)"[;)]/;
    text.split("\n").forEach((line, index) => {
      const name = line.match(uses)?.[1];
      if (!name) return;
      const header = [posix.dirname(file), ...INCLUDE_PATH]
        .map((folder) => posix.join(folder, name))
        .find((path) => sources.has(path));
      const problem = isC ? header && includeProblem(file, header) : importProblem(file, name);
      if (problem) problems.push(`${file}:${index + 1}: may not use ${name}: ${problem}`);
    });
  }
  return problems;
}

export function readSources() {
  const folders = ["src", "targets", "web", "node", "playground", "examples", "bench"];
  const files = listFiles(folders, /\.(c|h|def|ts|mjs)$/);
  return new Map(files.map((file) => [file, readText(file)]));
}
