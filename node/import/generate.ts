// Writes the JavaScript module and the declarations that stand for a compiled source file.
// Users' names appear only as strings and export names, so none can be code or clash with ours.

import type { Entry, Parameter } from "../../web/runtime/artifact.js";
import type { CommandProgram, KernelRequirement, Product } from "../../web/runtime/product.js";
import type { Imported } from "./compile.js";
import { layoutOf } from "./layouts.js";

/** What would end an inline script, or a line for a tool that reads the text by lines. */
const BREAKS_OUT = /<(?=\/|!--|script)|[\u2028\u2029]/gi;

function quote(value: unknown): string {
  const escape = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(BREAKS_OUT, escape);
}

/** An export or property name. Keywords are allowed in both places. */
function spell(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : quote(name);
}

function exportsOf(imported: Imported): string {
  const [entries, programs] = contentsOf(imported);
  const { structs = [] } = imported;
  const names = [
    ...entries.map(({ name }, index) => `entry${index} as ${spell(name)}`),
    ...programs.map(({ name }, index) => `program${index} as ${spell(name)}`),
    ...structs.map(({ name }, index) => `struct${index} as ${spell(name)}`),
  ];
  return `export { ${names.join(", ")} };\n`;
}

function contentsOf({ artifact, product }: Imported): [Entry[], CommandProgram[]] {
  return [artifact?.reflection.entries ?? [], product?.programs ?? []];
}

/** Code that is text stays text, which compresses far better than base64. */
function codeExpression(code: Uint8Array): string {
  const bytes = Buffer.from(code);
  const text = bytes.toString();
  if (!text.includes("\0") && bytes.equals(Buffer.from(text)))
    return `new TextEncoder().encode(${quote(text)})`;
  return `Uint8Array.from(atob("${bytes.toString("base64")}"), (c) => c.charCodeAt(0))`;
}

function artifactLiteral(artifact: NonNullable<KernelRequirement["artifact"]>): string {
  const { target, code, reflection } = artifact;
  return `{ target: ${quote(target)}, code: ${codeExpression(code as Uint8Array)}, reflection: ${quote(reflection)} }`;
}

/** A call that a bundler drops if nothing uses its value. */
function pure(name: string, expression: string): string {
  return `const ${name} = /* @__PURE__ */ (() => (${expression}))();\n`;
}

/** Each program is a list of products, one a target, which hold only the kernels that it needs. */
function programConstants(products: Product[]): string[] {
  const kernels = products.flatMap(({ requirements }, target) =>
    requirements.map(({ name, artifact }, i) => {
      const code = artifact ? `, artifact: ${artifactLiteral(artifact)}` : "";
      return pure(`kernel${target}_${i}`, `{ name: ${quote(name)}${code} }`);
    }),
  );
  const programs = products[0].programs.map((_, index) => {
    const literals = products.map(({ version, target, programs, requirements }, position) => {
      const program = { ...programs[index], image: undefined };
      const used = requirements.map((_, i) =>
        program.requirements.includes(i) ? `kernel${position}_${i}` : "null",
      );
      return `{ version: ${version}, target: ${quote(target)}, programs: [${quote(program)}], requirements: [${used.join(", ")}] }`;
    });
    return `const program${index} = [${literals.join(", ")}];\n`;
  });
  return [...kernels, ...programs];
}

/**
 * Exports each entry in the form that `Runtime.load` takes, and each command program in the form
 * that `loadCommands` does. The imports are of one source, for several targets.
 */
export function generateModule(imports: Imported[]): string {
  const [entries, programs] = contentsOf(imports[0]);
  const { structs = [] } = imports[0];
  const literals = imports.flatMap(({ artifact }) =>
    artifact ? `  ${artifactLiteral(artifact)},\n` : [],
  );
  return [
    pure("artifacts", `[\n${literals.join("")}]`),
    ...entries.map(({ name }, i) => `const entry${i} = { name: ${quote(name)}, artifacts };\n`),
    ...(programs.length > 0 ? programConstants(imports.map(({ product }) => product!)) : []),
    ...structs.map((struct, i) => `const struct${i} = ${quote(layoutOf(struct))};\n`),
    exportsOf(imports[0]),
  ].join("");
}

function argumentType({ type, lanes }: Parameter): string {
  if (type === "buffer") return "Buffer";
  const lane = type === "i1" ? "boolean" : type === "i64" ? "number | bigint" : "number";
  return lanes ? `ArrayLike<${lane}>` : lane;
}

function resultType({ type, lanes }: Parameter): string {
  const lane = type === "i1" ? "boolean" : type === "i64" ? "bigint" : "number";
  return lanes ? `${lane}[]` : lane;
}

function objectType(parameters: Parameter[], optional = new Set<string>()): string {
  if (parameters.length === 0) return "Record<string, never>";
  const fields = parameters.map((parameter) => {
    const mark = optional.has(parameter.name) ? "?" : "";
    return `${spell(parameter.name)}${mark}: ${argumentType(parameter)}`;
  });
  return `{ ${fields.join("; ")} }`;
}

function signatureOf({ kind, arguments: all, results, workload = [] }: Entry): string {
  const parameters = all.filter(({ globalBytes }) => globalBytes === undefined);
  const values = objectType(parameters);
  if (kind === "function") {
    const mark = parameters.length === 0 ? "?" : "";
    return `(values${mark}: ${values}, options?: StopOptions) => Promise<[${results.map(resultType).join(", ")}]>`;
  }
  // A workload size defaults to the argument of its name. Without one, it or the grid must be given.
  const isLike = (size: Parameter): boolean =>
    parameters.some(
      ({ name, type }) => name === size.name && (type === "buffer") === (size.type === "buffer"),
    );
  const names = new Set(workload.filter(isLike).map(({ name }) => name));
  const hasDefaults = workload.every(isLike);
  const mark = hasDefaults ? "?" : "";
  const sizes = `{ workload${mark}: ${objectType(workload, names)} }`;
  const grid = hasDefaults ? sizes : `(${sizes} | { grid: Grid | Buffer })`;
  const options = `Omit<LaunchOptions, "workload"> & ${grid}`;
  const first = `values${hasDefaults && parameters.length === 0 ? "?" : ""}: ${values}`;
  return `(\n    ${first},\n    options${mark}: ${options},\n  ) => Promise<{ grid: Grid }>`;
}

/** Where TypeScript looks for the declarations of an imported source file. */
export function declarationsPath(source: string): string {
  return `${source}.d.ts`;
}

function bindingsOf({ buffers }: CommandProgram): string {
  const open = buffers.filter(({ role }) => role === "rebindable");
  return objectType(open.map(({ name }) => ({ name, type: "buffer" })));
}

/** The type that only this value has. */
function literalType(value: unknown, indent = ""): string {
  if (typeof value !== "object") return quote(value);
  const fields = Object.entries(value!).map(
    ([key, field]) => `${indent}  readonly ${spell(key)}: ${literalType(field, `${indent}  `)};\n`,
  );
  return `{\n${fields.join("")}${indent}}`;
}

export function generateDeclarations(imported: Imported): string {
  const [entries, programs] = contentsOf(imported);
  const { structs = [] } = imported;
  return [
    "// Generated by loomc. Do not edit.\n",
    'import type { Buffer, CompiledEntry, Grid, LaunchOptions, StopOptions } from "loomc/runtime";\n',
    programs.length > 0 ? 'import type { Product } from "loomc/runtime";\n\n' : "\n",
    ...entries.map(
      (entry, index) =>
        `declare const entry${index}: CompiledEntry<\n  ${signatureOf(entry)}\n>;\n\n`,
    ),
    ...programs.map(
      (program, index) => `declare const program${index}: Product<${bindingsOf(program)}>[];\n\n`,
    ),
    ...structs.map(
      (struct, i) => `declare const struct${i}: ${literalType(layoutOf(struct))};\n\n`,
    ),
    exportsOf(imported),
  ].join("");
}
