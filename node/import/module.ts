// Writes the JavaScript module that stands for a compiled source file.

import type { KernelRequirement, Product } from "../index.js";
import type { Imported } from "./compile.js";
import { layoutOf } from "./layouts.js";
import { contentsOf, exportsOf, quote } from "./names.js";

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
  const { entries, programs, structs } = contentsOf(imports[0]);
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
