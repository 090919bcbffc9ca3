// Lets a WGSL entry point run as a Loom kernel does: each field of a uniform is an argument, which
// may change from frame to frame, and each override is a config symbol.

import type { ConfigSymbol, Entry, Parameter, ShaderDescription } from "loomc";
import type { Arguments, Grid, Program, Runtime } from "loomc/runtime";
import { ELEMENT_TYPES } from "./elements.js";
import type { Runnable } from "./instance.js";
import type { Argument } from "./setup.js";

const GRID = "workgroups";
const SCALAR = /\b(?:[iuf]32|f16)\b/;

type Scalar = "i32" | "u32" | "f32" | "f16";

/** A scalar, a vector or a matrix, with the place of each of its numbers. */
interface Field {
  name: string;
  scalar: Scalar;
  offsets: number[];
}

/** Undefined if the type holds an array. */
function fieldsOf(
  shader: ShaderDescription,
  name: string,
  type: string,
  offset = 0,
): Field[] | undefined {
  const parts = shader.structs
    .find((struct) => struct.name === type)
    ?.members.map((each) =>
      fieldsOf(shader, `${name}.${each.name}`, each.type, offset + each.offset),
    );
  if (parts) return parts.includes(undefined) ? undefined : (parts as Field[][]).flat();
  if (type.startsWith("array<")) return undefined;
  const [, columns = 1, rows = 1] = /^(?:vec|mat(\d)x)(\d)/.exec(type) ?? [];
  const scalar = SCALAR.exec(type)![0] as Scalar;
  const slotOf = (i: number): number => (+rows === 3 ? i + Math.floor(i / 3) : i);
  const offsetOf = (_: unknown, i: number): number =>
    offset + slotOf(i) * ELEMENT_TYPES[scalar].bytes;
  return [{ name, scalar, offsets: Array.from({ length: +columns * +rows }, offsetOf) }];
}

function firstScalar(shader: ShaderDescription, type: string): Scalar {
  const struct = shader.structs.find(({ name }) => type.split(/[<>,]/).includes(name));
  return struct ? firstScalar(shader, struct.members[0].type) : (SCALAR.exec(type)![0] as Scalar);
}

function typeOf(shader: ShaderDescription, variable: Parameter): string {
  return shader.resources.find(({ name }) => name === variable.name)!.type;
}

/** Undefined for a variable that stays a buffer. */
function uniformFields(shader: ShaderDescription, variable: Parameter): Field[] | undefined {
  if (variable.space === "storage") return undefined;
  return fieldsOf(shader, variable.name, typeOf(shader, variable));
}

function argumentsOf(shader: ShaderDescription, variable: Parameter): Argument[] {
  const fields = uniformFields(shader, variable)?.map(({ name, scalar, offsets }): Argument => {
    const lanes = offsets.length > 1 ? offsets.length : undefined;
    return { name, type: scalar === "u32" ? "index" : scalar, lanes, label: scalar };
  });
  if (fields) return fields;
  const label = typeOf(shader, variable);
  const scalar = firstScalar(shader, label);
  const least = Math.ceil(variable.minSize! / ELEMENT_TYPES[scalar].bytes);
  const count = variable.space === "storage" ? Math.max(least, 65536) : least;
  return [{ ...variable, label, initial: `${scalar}[${count}] of i` }];
}

/** The entry as the page shows it. */
export function shaderEntry(shader: ShaderDescription, entry: Entry): Entry {
  const grid: Argument = { name: GRID, type: "index", lanes: 3, initial: "[4, 1, 1]" };
  const given = entry.arguments.flatMap((variable) => argumentsOf(shader, variable));
  return { ...entry, symbol: entry.name, workload: [grid], arguments: given };
}

function pack(fields: Field[], size: number, values: Arguments): Uint8Array {
  const bytes = new Uint8Array(size);
  for (const { name, scalar, offsets } of fields) {
    const numbers = [values[name] as number | number[]].flat();
    if (numbers.length !== offsets.length)
      throw new Error(`${name} takes ${offsets.length} numbers, not ${numbers.length}`);
    offsets.forEach((offset, i) => {
      const { buffer } = ELEMENT_TYPES[scalar].encode(Float64Array.of(numbers[i]));
      bytes.set(new Uint8Array(buffer), offset);
    });
  }
  return bytes;
}

/** With a shader, it takes the arguments of `shaderEntry`. */
export function runnable(program: Program, runtime: Runtime, shader?: ShaderDescription): Runnable {
  if (!shader) return program;
  return {
    async launch(name, values = {}, { workload } = {}) {
      const variables = program.reflection.entries.find((entry) => entry.name === name)!.arguments;
      const packed = variables.flatMap((variable) => {
        const fields = uniformFields(shader, variable);
        return fields ? [[variable.name, pack(fields, variable.minSize!, values)] as const] : [];
      });
      const uniforms = new Map(packed.map(([key, bytes]) => [key, runtime.createBuffer(bytes)]));
      const bound = variables.map(
        ({ name }) => [name, uniforms.get(name) ?? values[name]] as const,
      );
      const [x, y = 1, z = 1] = [workload![GRID] as number | Grid].flat();
      try {
        return await program.launch(name, Object.fromEntries(bound), { grid: [x, y, z] });
      } finally {
        for (const buffer of uniforms.values()) buffer.destroy();
      }
    },
    call: () => Promise.resolve([]),
    destroy: () => program.destroy(),
  };
}

/** A default is known only where the source has it as a literal. */
export function overrideSymbols({ overrides }: ShaderDescription, source: string): ConfigSymbol[] {
  return overrides.map(({ name, type, hasDefault }) => {
    const declaration = `override\\s+${name}\\s*(?::[^=;]*)?=\\s*(-?[\\d.]+|true|false)[fhiu]?\\s*;`;
    const value = hasDefault ? (new RegExp(declaration).exec(source)?.[1] ?? "default") : undefined;
    return { name, type: type === "bool" ? "i1" : type, value, where: [] };
  });
}
