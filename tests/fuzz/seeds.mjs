// The fuzzer's first inputs and its dictionaries, drawn from the tests and the compiler's tables.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../random/loom/kernel.mjs";
import { generateShader } from "../random/wgsl/shader.mjs";
import { corpus, filesUnder, readText, root, temporaryFolder } from "../support/files.mjs";
import { Random } from "../support/numbers.mjs";

const unique = (items) => [...new Set(items)];
const matches = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);
const textsUnder = (folders, suffix) =>
  folders.flatMap((folder) => filesUnder(folder, suffix)).map(readText);
const range = (count) => Array.from({ length: count }, (_, i) => i + 1);

/** The string literals in the tests that look like `pattern`. */
function literals(pattern) {
  return textsUnder(["tests"], ".mjs")
    .flatMap((text) => [...matches(text, /`([^`]+)`/g), ...matches(text, /"([^"\n]+)"/g)])
    .filter((text) => pattern.test(text))
    .map((text) => text.replace(/\$\{[^}]*\}/g, "4").replaceAll("\\n", "\n"));
}

/** Each definition at the top level of a text, with those that it needs. */
function slices(text, { start, namesOf, usesOf }) {
  const parts = text.replace(/^\s*\/\/.*\n/gm, "").split(start);
  const names = parts.map(namesOf);
  return parts.map((_, first) => {
    const kept = new Set([first]);
    for (const part of kept) {
      const uses = new Set(usesOf(parts[part]));
      names.forEach((own, i) => own.some((name) => uses.has(name)) && kept.add(i));
    }
    return parts.filter((_, i) => kept.has(i)).join("");
  });
}

const LOOM = {
  start: /^(?=[a-z#])/m,
  namesOf: (part) => matches(part.split("\n")[0], /(?<!target\()([@#][\w.]+)/g),
  usesOf: (part) => matches(part, /([@#][\w.]+)/g),
};

function opKernels() {
  const [text, json] = ["cases.txt", "cases.json"].map((name) => join(temporaryFolder(), name));
  const script = join(root, "tests/ops/list-cases.mjs");
  execFileSync(process.execPath, ["--test-name-pattern=^$", script, text, json], {
    stdio: "ignore",
  });
  const withoutTypes = (code) => code.replace(/ : .*/g, "");
  const cases = JSON.parse(readText(json)).map(({ code, kernel }) => [withoutTypes(code), kernel]);
  return [...new Map(cases).values()];
}

/** A module beside itself as a library, in which the linker finds each symbol twice. */
const withLibrary = (text) => `// fuzz: wasm:simd128 link\n${text}// library\n${text}`;

function loomSeeds(folders) {
  const texts = [...textsUnder(folders, ".loom"), ...literals(/^\s*(func|kernel|command)\.\w+ /m)];
  const [programs, kernels] = ["programs", "kernels"].map((name) =>
    readText(`tests/command/inputs/${name}.loom`),
  );
  texts.push(programs.replace(/^kernel\.decl .*\n/gm, "") + kernels);
  const sliced = texts.flatMap((text) => slices(text, LOOM));
  return [
    ...readText("tests/fuzz/inputs/seeds.txt").split(/^(?=\/\/ fuzz:)/m),
    ...sliced,
    ...sliced.filter((text) => /^(template|config|global|target)\./m.test(text)).map(withLibrary),
    ...opKernels(),
    ...range(150).map((seed) => generate(seed).source),
  ];
}

function wgslSeeds(folders) {
  const cases = textsUnder(["tests"], ".cases").flatMap((text) => {
    const [shared, body] = text.replace(/^ *#.*\n/gm, "").split("\n\n");
    return body.split(/\n(?=\S)/).map((source) => `${source}\n${shared}\n`);
  });
  return [
    ...textsUnder(folders, ".wgsl").map((text) => text.replace(/^\s*\/\/.*\n/gm, "")),
    ...literals(/\bfn \w+\(/),
    ...cases,
    ...builtinCalls(),
    ...range(150).map((seed) => generateShader(seed).source),
  ];
}

/** For each builtin and number of arguments, a call on constants and one on values. */
function builtinCalls() {
  const names = matches(readText("src/wgsl/builtins.def"), /^ROW\("([\w ]+)"/gm);
  const callsOf = (name) =>
    ["f32", "vec4<u32>"].flatMap((type) =>
      range(3).map((count) => {
        const call = (argument) => `${name}(${range(count).map(argument).join(", ")})`;
        return `enable f16, subgroups;
@group(0) @binding(0) var<storage, read_write> v: array<${type}>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
  v[i] = ${type}(${call((k) => `v[i + ${k}]`)});
  v[8] = ${type}(${call((k) => `${type}(${k})`)});
}\n`;
      }),
    );
  return unique(names.flatMap((row) => row.split(" "))).flatMap(callsOf);
}

const CONFIGS = [
  `{"tile": {"width": 8, "start": "16"}, /* why */ "flag": false, "byte": -3, "long": 2}`,
  `{"tile.width": 4, "half": 1.5e1, "real": "0x1p3", "7": 8, "x": [null], "\\u00e9\\n": 1}`,
  `{"tile.width": 2, "layout": "#encoding.layout.strided<strides=[2]>"}`,
  "@tile.width=16",
  "@layout=#encoding.layout.strided<strides=[2]>",
];

function profileSeeds() {
  const texts = textsUnder(["tests/profile"], ".json").map((text) => text.replace(/^\s+/gm, ""));
  return [...texts, ...texts.map((text) => `{"devices": [\n${text}, {}]}`)];
}

function passSeeds() {
  const lists = [...textsUnder(["targets"], ".c"), readText("src/gpu/gpu.h")]
    .map((text) => matches(text, /\b(?:GPU_)?PASS\((\w+)\)/g))
    .filter((names) => names.length > 0);
  return [
    ...lists.flatMap((names) => range(names.length).map((n) => names.slice(0, n).join(",\n"))),
    "expand, canonicalize{max-iterations=2} cse, dce, licm // why\nconvert-to-cfg",
  ];
}

const SEEDS = {
  loom: loomSeeds,
  wgsl: wgslSeeds,
  config: () => CONFIGS.flatMap((text) => range(6).map(() => text)),
  profile: () => profileSeeds().flatMap((text) => range(6).map(() => text)),
  passes: passSeeds,
};

/** The seeds of a subject, each with a line of choices. Stored formats get theirs from `loom`. */
export function seedsOf(subject, { withCorpus }) {
  const others = withCorpus && existsSync(corpus) ? [join(corpus, "..")] : [];
  const header = readText("tests/fuzz/subjects/trial.h");
  const [targets, options] = matches(header, /_CHOICES +\\\n((?:.*\\\n)*.*)/g).map((list) =>
    matches(list, /"(.*?)"/g),
  );
  const random = new Random(1);
  const seeds = (SEEDS[subject]?.(["examples", "tests", ...others]) ?? []).map((text) => {
    const choices = [random.pick(targets), ...options.filter(() => random.chance(0.1))];
    if (/subgroup|atomic/.test(text) && random.chance(0.5)) choices.push("device");
    return text.startsWith("// fuzz:") ? text : `// fuzz: ${choices.join(" ")}\n${text}`;
  });
  return unique(seeds);
}

const WORD_SOURCES = {
  loom: ["src/ir", "src/loom", "src/expand"],
  wgsl: ["src/wgsl"],
  config: ["src/expand/encoding.c", "src/loom/words.c"],
  profile: ["src/target"],
  vm: ["src/ir/core_ops.def", "src/loom/verify_core.c", "src/loom/words.c"],
  index: ["src/ir", "src/link"],
};

/** The words in the strings of a subject's sources, in their order there. Messages are left out. */
export function wordsOf(subject) {
  if (subject === "passes") return unique(passSeeds().flatMap((text) => text.split(/[,\s]+/)));
  const text = (WORD_SOURCES[subject] ?? ["src/command"])
    .flatMap((path) => (path.includes(".") ? [readText(path)] : textsUnder([path], "")))
    .join("")
    .replace(/#include.*/g, "");
  const words = matches(text, /"((?:[^"\\\n]|\\.)*)"/g)
    .filter((string) => !/%|\b(the|an?|is|of|expected)\b/.test(string))
    .flatMap((string) => string.split(" "))
    .filter((word) => /^(\*\.)?[a-zA-Z][\w.]{1,60}$/.test(word));
  const spelled = (prefix) => words.map((word) => word.replace("*", prefix));
  const scalars = unique(spelled("scalar"));
  return [...scalars, ...unique(spelled("vector")).filter((word) => !scalars.includes(word))];
}
