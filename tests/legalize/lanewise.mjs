// Runs a few lines of Loom on each element of some arrays, on the CPU unless options say otherwise.

import { load } from "../support/run.mjs";

export const target = "wasm:simd128";

const WIDTH = 64;

/** Small floats are held as their bits. */
export const arrayOf = {
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  f8E4M3: Uint8Array,
  f8E5M2: Uint8Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
};

/**
 * `inputs` and `outputs` give types by name. `body` reads `%name` for each input and defines it for
 * each output. The result is a function from arrays by name to arrays by name.
 */
export async function lanewise(inputs, outputs, body, options = { target }) {
  const all = Object.entries({ ...inputs, ...outputs });
  const view = (type) => `view<[%n]x${type}>`;
  const lines = (types, line) => Object.entries(types).map(line).join("\n");
  const source = `
kernel.def @map(%n: index) {
  %one = index.constant 1 : index
  %width = index.constant ${WIDTH} : index
  %groups = index.div %n, %width : index
  kernel.launch.config workgroups(%groups, %one, %one) workgroup_size(%width, %one, %one) : index
} launch(%n: index, ${all.map(([name]) => `%${name}_data: buffer`).join(", ")}) {
  %base = index.constant 0 : offset
  %i = kernel.workitem.dispatch.id<x> : index
${all.map(([name, type]) => `%${name}s = buffer.view %${name}_data[%base] : buffer -> ${view(type)}`).join("\n")}
${lines(inputs, ([name, type]) => `%${name} = view.load %${name}s[%i] : ${view(type)} -> ${type}`)}
${body}
${lines(outputs, ([name, type]) => `view.store %${name}, %${name}s[%i] : ${type}, ${view(type)}`)}
  kernel.return
}`;
  const go = await load(source, options);
  return async (columns) => {
    const { length } = Object.values(columns)[0];
    const values = { n: Math.ceil(length / WIDTH) * WIDTH };
    for (const [name, type] of all) {
      values[`${name}_data`] = new arrayOf[type](values.n);
      if (name in inputs) values[`${name}_data`].set(columns[name]);
    }
    const result = await go("map", values);
    return Object.fromEntries(all.map(([name]) => [name, result[`${name}_data`].slice(0, length)]));
  };
}

/** Applies `op`, as in "expf<afn>", to rows of operands. Gives the results and the rounded rows. */
export async function applyOp(op, type, rows, options) {
  const names = ["a", "b", "c"].slice(0, rows[0].length);
  const inputs = Object.fromEntries(names.map((name) => [name, type]));
  const body = `%r = scalar.${op} ${names.map((name) => `%${name}`).join(", ")} : ${type}`;
  const run = await lanewise(inputs, { r: type }, body, options);
  const out = await run(Object.fromEntries(names.map((name, k) => [name, rows.map((r) => r[k])])));
  return { results: out.r, rows: rows.map((_, i) => names.map((name) => out[name][i])) };
}

export const convert = async (op, from, to, a) =>
  (await (await lanewise({ a: from }, { r: to }, `%r = scalar.${op} %a : ${from} to ${to}`))({ a }))
    .r;
