// Sources that put the names of tables.mjs everywhere that a name can stand.

import { IDENTIFIERS, STRINGS, SYMBOLS, WGSL_NAMES } from "./tables.mjs";

export const quote = JSON.stringify;

export const LAUNCH_ONE = `{
  %the-one = index.constant 1 : index
  kernel.launch.config workgroups(%the-one, %the-one, %the-one) workgroup_size(%the-one, %the-one, %the-one) : index
}`;

/** Each stores its position plus `n`, which may be neither negative nor 13. */
export const ENTRIES = [
  ...SYMBOLS.map((name) => ({ name, head: `@${name}`, message: name })),
  ...STRINGS.map((name, i) => ({ name, head: `export(${quote(name)}) @s${i}`, message: name })),
];

export const entrySource = ENTRIES.map(
  ({ head, message }, position) => `
kernel.def ${head}() ${LAUNCH_ONE} launch(%n: i32, %out: view<1xi32>) where [ge(%n, 0)] {
  %first = index.constant 0 : index
  %unlucky = scalar.constant 13 : i32
  %fine = scalar.cmpi ne, %n, %unlucky : i32
  kernel.assert %fine ${quote(message)} : i1
  %position = scalar.constant ${position} : i32
  %sum = scalar.addi %position, %n : i32
  view.store %sum, %out[%first] : i32, view<1xi32>
  kernel.return
}`,
).join("");

const each = (write, separator = "\n") => IDENTIFIERS.map(write).join(separator);
const VIEW = `view<${IDENTIFIERS.length}xi32>`;
const store = (value, i) => `
  %at-${i} = index.constant ${i} : index
  view.store ${value}, %out[%at-${i}] : i32, ${VIEW}`;

export const BUFFERS = ["__proto__", "constructor", "let", "min", "a-b", "a_b"];

/**
 * `@arguments` stores each argument, in as many workgroups as its `__proto__` says. `@locals`
 * stores (x + i)^2 and `@configs` each config. `@buffers` stores each buffer's position in it.
 */
export const valueSource = `
kernel.def @arguments(%__proto__: i32) {
  %one = index.constant 1 : index
  %count = index.cast %__proto__ : i32 to index
  kernel.launch.config workgroups(%count, %one, %one) workgroup_size(%one, %one, %one) : index
} launch(${each((name) => `%${name}: i32`, ", ")}, %out: ${VIEW}) {
  ${each((name, i) => store(`%${name}`, i))}
  kernel.return
}

kernel.def @locals() ${LAUNCH_ONE} launch(%x: i32, %out: ${VIEW}) {
  ${each(
    (name, i) => `
  %step-${i} = scalar.constant ${i} : i32
  %${name} = scalar.addi %x, %step-${i} : i32
  %square-${i} = scalar.muli %${name}, %${name} : i32 ${store(`%square-${i}`, i)}`,
  )}
  kernel.return
}

kernel.def @buffers() ${LAUNCH_ONE} launch(${BUFFERS.map((name) => `%${name}: view<1xi32>`)}) {
  %first = index.constant 0 : index
  ${BUFFERS.map(
    (name, i) => `
  %position${i} = scalar.constant ${i} : i32
  view.store %position${i}, %${name}[%first] : i32, view<1xi32>`,
  ).join("")}
  kernel.return
}`;

export const configSource = `
${each((name) => `config.decl @${name} : i32`)}
kernel.def @the.configs() ${LAUNCH_ONE} launch(%out: ${VIEW}) {
  ${each((name, i) => `%got-${i} = config.get @${name} : i32 ${store(`%got-${i}`, i)}`)}
  kernel.return
}`;

/** Each name is a member, an entry point and a `let`. Each entry stores (its member + 1)^2. */
export const shaderSource = `
struct Sizes { ${WGSL_NAMES.map((name) => `${name}: u32`)} }
@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
${WGSL_NAMES.map(
  (name, i) => `
@compute @workgroup_size(1) fn ${name}() {
  let ${name} = sizes.${name} + 1;
  out[${i}] = ${name} * ${name};
}`,
).join("")}`;

/** The first eight names are variables, to which the others, as overrides, are added in turn. */
export const variableSource = `
${WGSL_NAMES.slice(0, 8)
  .map(
    (name, i) => `
@group(0) @binding(${i}) var<storage, read_write> ${name}: u32;`,
  )
  .join("")}
${WGSL_NAMES.slice(8)
  .map((name) => `override ${name}: u32;`)
  .join("")}
@compute @workgroup_size(1) fn add() {
  ${WGSL_NAMES.slice(8)
    .map((name, i) => `${WGSL_NAMES[i % 8]} += ${name};`)
    .join("")}
}`;
