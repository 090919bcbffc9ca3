// Writes docs/ops.md from the op table and meanings.txt, whose rows are `ops | meaning | support`.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { main, readText, root } from "../steps.mjs";
import { readComposed, readOps } from "./table.mjs";

const TARGETS = ["vm", "wasm", "wgsl", "spirv", "vulkan", "host", "nvptx"];

/**
 * A cell for each target.
 * @type {Record<string, string>}
 */
const SUPPORT = {
  all: "✓ ✓ ✓ ✓ ✓ ✓ ✓",
  program: "✓ ✓ ✓ ✓ ✓ ✓ ✓",
  atomic: "✓ ✓ A A A ✓ ✓",
  subgroup: "✓ ✓ S S S ✓ ✓",
  fence: "✓ ✓ F F ✓ ✓ ✓",
  fragment: "E E E E C E E",
  refused: "✗ ✗ ✗ ✗ ✗ ✗ ✗",
  host: "H H H H H H H",
};

const INTRODUCTION = `# Ops

Every op that loomc reads, and where it runs. [The language](language.md) has the rules that they share.
\`node scripts/ops/reference.mjs\` generates this page from the op table.

The columns are \`vm:core\`, \`wasm:simd128\`, \`wgsl:webgpu\`, \`spirv:webgpu\`, \`spirv:vulkan1.3+bda\`,
\`llvm:host\` and \`llvm:nvptx\`. On the three of WebGPU and Vulkan, any op on \`f64\` needs the feature \`float64\`.

| Mark | Meaning |
| --- | --- |
| ✓ | Runs. |
| A | Runs on up to 32 bits. 64 bits need Vulkan, \`storageBufferInt64Atomics\` and a buffer argument. |
| S | Runs. Under control that differs between invocations it needs the device's own subgroups. |
| F | Compiles to nothing, since WebGPU has no fence. |
| E | Emulated through shared memory, with a subgroup barrier in each \`vector.mma\`. |
| C | A cooperative matrix where the profile has the row, and otherwise as E. |
| H | Belongs to a command program or a check, which the host runs. Refused in a kernel or function. |
| ✗ | Parses and verifies, and is refused by name if it is reached. |

\`*.name\` is both \`scalar.name\` and \`vector.name\`. In a form, \`‹ ›\` encloses what may be left out. A
capital is the type of the operand with that letter, and \`R\` that of a result. \`{..}\` is a dictionary of
attributes, and other words in capitals stand for a literal, a keyword or a longer piece of syntax.
`;

/**
 * From the notation of forms.def.
 * @type {[RegExp, string | ((...groups: string[]) => string)][]}
 */
const REWRITES = [
  [/\{/g, "‹"],
  [/\}/g, "›"],
  [/!(\w+|=)|NO_BODY|EXTENTS|HEAD/g, ""],
  [/MASK/g, "‹-> R›"],
  [/\b(?:VALUE_)?DICT(:\w+)?/g, "{..}"],
  [/(?:FLAGS|MODIFIERS):\w+/g, (word) => word.split(":")[0]],
  [/SYMBOL:(\w+)/g, "@$1"],
  [/VALUES?:(\w+)/g, "%$1"],
  [/[A-Z]+:(\w+)/g, (_, key) => key.toUpperCase()],
  [/\$=\*/g, "R.."],
  [/\$=/g, "R"],
  [/\$([a-z])[a-z]*=?/g, (_, letter) => letter.toUpperCase()],
  [/(%[a-z])[*#]/g, "$1.."],
  [/@?(PARAMS|BINDINGS)/g, (word) => (word.startsWith("@") ? "@name(..)" : "(..)")],
  [/@(?!\w)/g, "@name"],
  [/ +/g, " "],
];

/** @param {string} text */
const code = (text) => text && `\`${text}\``;
/** @param {import("./table.mjs").Op} op */
const formOf = ({ format }) =>
  REWRITES.reduce(
    (text, [from, to]) => text.replace(from, /** @type {string} */ (to)),
    format,
  ).trim();

/** The sections of meanings.txt, whose rows are `{ spellings, meaning, support }`. */
function readSections() {
  return readText("scripts/ops/meanings.txt")
    .trim()
    .split("\n\n")
    .map((section) => {
      const [heading, ...lines] = section.split("\n");
      const rows = lines.map((line) => {
        const [names, meaning, support = "all"] = line.split(" | ");
        return { spellings: names.split(" "), meaning, support };
      });
      return { title: heading.slice(2), rows };
    });
}

/** Those, with the composed ops, whose meanings are in their own rows, after the first. */
export function readMeanings() {
  const [first, ...rest] = readSections();
  const rows = readComposed().map(({ spelling, meaning }) => ({
    spellings: [spelling],
    meaning,
    support: "all",
  }));
  return [first, { title: "Composed of those", rows }, ...rest];
}

export function renderReference() {
  const left = new Map(readOps().map((op) => [op.spelling, op]));
  /** @param {string} spelling */
  const take = (spelling) => {
    const op = left.get(spelling);
    if (!op) throw new Error(`${spelling} is no op, or has two meanings`);
    left.delete(spelling);
    return op;
  };
  /** @param {string[]} cells */
  const line = (cells) => `| ${cells.join(" | ")} |\n`;
  const header = ["Op", "Form", "Meaning", ...TARGETS];
  const sections = readMeanings().map(({ title, rows }) => {
    const lines = rows.map(({ spellings, meaning, support }) => {
      const forms = [...new Set(spellings.map(take).map(formOf))].map(code).join("<br>");
      return line([spellings.map(code).join(" "), forms, meaning, ...SUPPORT[support].split(" ")]);
    });
    return `\n## ${title}\n\n${line(header)}${line(header.map(() => "---"))}${lines.join("")}`;
  });
  if (left.size > 0) throw new Error(`meanings.txt lacks ${[...left.keys()].join(", ")}`);
  return INTRODUCTION + sections.join("");
}

await main(import.meta.url, () => writeFileSync(join(root, "docs/ops.md"), renderReference()));
