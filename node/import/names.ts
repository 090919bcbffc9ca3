// What a generated module and its declarations export, and under which names.
// Users' names appear only as strings and export names, so none can be code or clash with ours.

import type { CommandProgram, Entry, ShaderStruct } from "../index.js";
import type { Imported } from "./compile.js";

/** What would end an inline script, or a line for a tool that reads the text by lines. */
const BREAKS_OUT = /<(?=\/|!--|script)|[\u2028\u2029]/gi;

export function quote(value: unknown): string {
  const escape = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(BREAKS_OUT, escape);
}

/** An export or property name. Keywords are allowed in both places. */
export function spell(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : quote(name);
}

interface Contents {
  entries: Entry[];
  programs: CommandProgram[];
  structs: ShaderStruct[];
}

export function contentsOf({ artifact, product, structs = [] }: Imported): Contents {
  return {
    entries: artifact?.reflection.entries ?? [],
    programs: product?.programs ?? [],
    structs,
  };
}

export function exportsOf(imported: Imported): string {
  const { entries, programs, structs } = contentsOf(imported);
  const names = [
    ...entries.map(({ name }, index) => `entry${index} as ${spell(name)}`),
    ...programs.map(({ name }, index) => `program${index} as ${spell(name)}`),
    ...structs.map(({ name }, index) => `struct${index} as ${spell(name)}`),
  ];
  return `export { ${names.join(", ")} };\n`;
}
