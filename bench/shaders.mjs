// Shaders of many kinds, written as GPU programmers write them, each with a plain loop that is its
// oracle and baseline.
// @ts-check

import { Random } from "../tests/support/numbers.mjs";

/** @import { Numbers } from "./measure.mjs" */

/**
 * @typedef {object} Shader
 * @property {string} name
 * @property {string} wgsl
 * @property {number[]} groups
 * @property {() => Numbers[]} buffers Bound in order to group 0. The last is the output.
 * @property {(...buffers: Numbers[]) => void} js
 * @property {number} [floor] Results below it are allowed the error of one that large.
 * @property {number} [outliers] The share of results that may differ.
 */

const SIDE = 512;
const CELLS = SIDE * SIDE;

/** @param {number} count @param {number} seed */
const floats = (count, seed) => new Random(seed).floats(count);
/** @param {number} count @param {number} seed */
const words = (count, seed, limit = 2 ** 24) =>
  Uint32Array.from(floats(count, seed), (x) => ((x + 1) / 2) * (limit - 0.5));

/**
 * Declares `name: type` bindings, of which only the last is written.
 * @param {...string} declarations
 */
const bindings = (...declarations) =>
  declarations
    .map((declaration, i) => {
      const access = i === declarations.length - 1 ? "read_write" : "read";
      return `@group(0) @binding(${i}) var<storage, ${access}> ${declaration};`;
    })
    .join("\n");

/** @param {number | string} size */
const entry = (size) => `@compute @workgroup_size(${size})
  fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u,
          @builtin(workgroup_id) group: vec3u)`;

/** @param {(x: number, y: number, i: number) => void} work */
function eachCell(work) {
  for (let y = 0; y < SIDE; y++) for (let x = 0; x < SIDE; x++) work(x, y, y * SIDE + x);
}

/** @type {Shader[]} */
const stencils = [
  {
    name: "life",
    groups: [SIDE / 8, SIDE / 8],
    buffers: () => [Uint32Array.of(SIDE, SIDE), words(CELLS, 1, 2), new Uint32Array(CELLS)],
    wgsl: `${bindings("size: vec2u", "cells: array<u32>", "out: array<u32>")}
      fn at(x: u32, y: u32) -> u32 { return cells[(y % size.y) * size.x + x % size.x]; }
      ${entry("8, 8")} {
        let x = id.x;
        let y = id.y;
        let near = at(x - 1, y - 1) + at(x, y - 1) + at(x + 1, y - 1) + at(x - 1, y) +
                   at(x + 1, y) + at(x - 1, y + 1) + at(x, y + 1) + at(x + 1, y + 1);
        out[y * size.x + x] = u32(near == 3 || (near == 2 && at(x, y) == 1));
      }`,
    js(size, cells, out) {
      /** @param {number} x @param {number} y */
      const at = (x, y) => cells[((y + SIDE) % SIDE) * SIDE + ((x + SIDE) % SIDE)];
      eachCell((x, y, i) => {
        let near = -cells[i];
        for (let k = 0; k < 9; k++) near += at(x + (k % 3) - 1, y + ((k / 3) | 0) - 1);
        out[i] = Number(near === 3 || (near === 2 && cells[i] === 1));
      });
    },
  },
  {
    name: "heat",
    groups: [CELLS / 64],
    buffers: () => [Int32Array.of(SIDE, SIDE), floats(CELLS, 2), new Float32Array(CELLS)],
    wgsl: `${bindings("size: vec2i", "u: array<f32>", "out: array<f32>")}
      fn at(x: i32, y: i32) -> f32 {
        return u[((y + size.y) % size.y) * size.x + (x + size.x) % size.x];
      }
      ${entry(64)} {
        let i = i32(id.x);
        if (i >= size.x * size.y) { return; }
        let x = i % size.x;
        let y = i / size.x;
        out[i] = 0.2 * (at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1));
      }`,
    js(size, u, out) {
      /** @param {number} x @param {number} y */
      const at = (x, y) => u[((y + SIDE) % SIDE) * SIDE + ((x + SIDE) % SIDE)];
      eachCell((x, y, i) => {
        out[i] = 0.2 * (u[i] + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1));
      });
    },
  },
  {
    name: "convolve",
    groups: [SIDE / 16, SIDE / 16],
    buffers: () => [floats(9, 3), floats(CELLS, 4), new Float32Array(CELLS)],
    wgsl: `${bindings("weights: array<f32, 9>", "image: array<f32>", "out: array<f32>")}
      ${entry("16, 16")} {
        var sum = 0.0;
        for (var dy = 0; dy < 3; dy++) {
          for (var dx = 0; dx < 3; dx++) {
            let p = vec2i(id.xy) + vec2i(dx, dy) - 1;
            if (p.x >= 0 && p.x < ${SIDE} && p.y >= 0 && p.y < ${SIDE}) {
              sum += weights[dy * 3 + dx] * image[p.y * ${SIDE} + p.x];
            }
          }
        }
        out[id.y * ${SIDE} + id.x] = sum;
      }`,
    js(weights, image, out) {
      eachCell((x, y, i) => {
        let sum = 0;
        for (let py = Math.max(y - 1, 0); py < Math.min(y + 2, SIDE); py++)
          for (let px = Math.max(x - 1, 0); px < Math.min(x + 2, SIDE); px++)
            sum += weights[(py - y + 1) * 3 + px - x + 1] * image[py * SIDE + px];
        out[i] = sum;
      });
    },
  },
];

/** @type {Omit<Shader, "name" | "wgsl">} */
const transposition = {
  groups: [SIDE / 16, SIDE / 16],
  buffers: () => [floats(CELLS, 5), new Float32Array(CELLS)],
  js: (from, out) => eachCell((x, y, i) => (out[i] = from[x * SIDE + y])),
};

/** @type {Shader[]} */
const permutations = [
  {
    name: "transpose",
    ...transposition,
    wgsl: `${bindings("a: array<f32>", "out: array<f32>")}
      ${entry("16, 16")} { out[id.x * ${SIDE} + id.y] = a[id.y * ${SIDE} + id.x]; }`,
  },
  {
    name: "transpose_tiled",
    ...transposition,
    wgsl: `${bindings("a: array<f32>", "out: array<f32>")}
      var<workgroup> tile: array<array<f32, 17>, 16>;
      ${entry("16, 16")} {
        tile[local.y][local.x] = a[id.y * ${SIDE} + id.x];
        workgroupBarrier();
        out[(group.x * 16 + local.y) * ${SIDE} + group.y * 16 + local.x] = tile[local.x][local.y];
      }`,
  },
  {
    name: "scan",
    groups: [CELLS / 256],
    buffers: () => [words(CELLS, 6, 100), new Uint32Array(CELLS)],
    wgsl: `${bindings("x: array<u32>", "out: array<u32>")}
      var<workgroup> sums: array<u32, 256>;
      ${entry(256)} {
        sums[local.x] = x[id.x];
        for (var distance = 1u; distance < 256; distance *= 2) {
          workgroupBarrier();
          var earlier = 0u;
          if (local.x >= distance) { earlier = sums[local.x - distance]; }
          workgroupBarrier();
          sums[local.x] += earlier;
        }
        out[id.x] = sums[local.x];
      }`,
    js(x, out) {
      for (let i = 0, sum = 0; i < CELLS; i++) out[i] = sum = (i % 256 ? sum : 0) + x[i];
    },
  },
  {
    name: "sort",
    groups: [256],
    buffers: () => [words(256 * 256, 7), new Uint32Array(256 * 256)],
    wgsl: `${bindings("x: array<u32>", "out: array<u32>")}
      var<workgroup> keys: array<u32, 256>;
      ${entry(256)} {
        let i = local.x;
        keys[i] = x[id.x];
        workgroupBarrier();
        for (var k = 2u; k <= 256; k <<= 1) {
          for (var j = k >> 1; j > 0; j >>= 1) {
            let other = i ^ j;
            if (other > i) {
              let a = keys[i];
              let b = keys[other];
              if ((a > b) == ((i & k) == 0)) { keys[i] = b; keys[other] = a; }
            }
            workgroupBarrier();
          }
        }
        out[id.x] = keys[i];
      }`,
    js(x, out) {
      out.set(x);
      for (let i = 0; i < out.length; i += 256) out.subarray(i, i + 256).sort();
    },
  },
];

const SPARSE_ROWS = 1 << 15;

function sparseMatrix() {
  const lengths = words(SPARSE_ROWS, 8, 32);
  const starts = new Uint32Array(SPARSE_ROWS + 1);
  for (let row = 0; row < SPARSE_ROWS; row++) starts[row + 1] = starts[row] + lengths[row];
  return [starts, words(starts[SPARSE_ROWS], 9, SPARSE_ROWS), floats(starts[SPARSE_ROWS], 10)];
}

const M = 256;

/** @type {Shader[]} */
const products = [
  {
    name: "sparse_rows",
    groups: [SPARSE_ROWS / 64],
    buffers: () => [...sparseMatrix(), floats(SPARSE_ROWS, 11), new Float32Array(SPARSE_ROWS)],
    wgsl: `${bindings("starts: array<u32>", "columns: array<u32>", "values: array<f32>", "x: array<f32>", "out: array<f32>")}
      ${entry(64)} {
        var sum = 0.0;
        for (var j = starts[id.x]; j < starts[id.x + 1]; j++) { sum += values[j] * x[columns[j]]; }
        out[id.x] = sum;
      }`,
    js(starts, columns, values, x, out) {
      for (let row = 0; row < SPARSE_ROWS; row++) {
        let sum = 0;
        for (let j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
        out[row] = sum;
      }
    },
  },
  {
    name: "matvec_rows",
    groups: [1024 / 64],
    buffers: () => [floats(1024 * 1001, 12), floats(1001, 13), new Float32Array(1024)],
    floor: 1,
    wgsl: `${bindings("a: array<f32>", "x: array<f32>", "out: array<f32>")}
      ${entry(64)} {
        let n = arrayLength(&x);
        var sum = 0.0;
        for (var k = 0u; k < n; k++) { sum += a[id.x * n + k] * x[k]; }
        out[id.x] = sum;
      }`,
    js(a, x, out) {
      for (let row = 0; row < out.length; row++) {
        let sum = 0;
        for (let k = 0; k < x.length; k++) sum += a[row * x.length + k] * x[k];
        out[row] = sum;
      }
    },
  },
  {
    name: "matmul_vec4",
    groups: [M / 32, M / 32],
    buffers: () => [floats(M * M, 14), floats(M * M, 15), new Float32Array(M * M)],
    wgsl: `${bindings("a: array<vec4f>", "b: array<vec4f>", "out: array<vec4f>")}
      const N = ${M / 4}u;
      ${entry("8, 8")} {
        var sums: array<vec4f, 4>;
        for (var k = 0u; k < N; k++) {
          let b0 = b[(k * 4) * N + id.x];
          let b1 = b[(k * 4 + 1) * N + id.x];
          let b2 = b[(k * 4 + 2) * N + id.x];
          let b3 = b[(k * 4 + 3) * N + id.x];
          for (var i = 0u; i < 4; i++) {
            let row = a[(id.y * 4 + i) * N + k];
            sums[i] += row.x * b0 + row.y * b1 + row.z * b2 + row.w * b3;
          }
        }
        for (var i = 0u; i < 4; i++) { out[(id.y * 4 + i) * N + id.x] = sums[i]; }
      }`,
    js(a, b, out) {
      out.fill(0);
      for (let row = 0; row < M * M; row += M)
        for (let k = 0; k < M; k++)
          for (let j = 0; j < M; j++) out[row + j] += a[row + k] * b[k * M + j];
    },
  },
];

const PARTICLES = 1 << 16;
const ODD_LENGTH = 250_001;

/** @type {Shader[]} */
const maps = [
  {
    name: "particles",
    groups: [PARTICLES / 64],
    buffers: () => [floats(PARTICLES * 8, 16), new Float32Array(PARTICLES * 8)],
    wgsl: `struct Particle { position: vec3f, age: f32, velocity: vec3f, mass: f32 }
      ${bindings("before: array<Particle>", "out: array<Particle>")}
      ${entry(64)} {
        var p = before[id.x];
        p.velocity -= 0.01 * p.mass * normalize(p.position);
        p.position += 0.1 * p.velocity;
        if (p.position.y < -0.9) { p.velocity.y = abs(p.velocity.y); }
        p.age += 0.1;
        out[id.x] = p;
      }`,
    js(before, out) {
      for (let i = 0; i < out.length; i += 8) {
        const [x, y, z] = [before[i], before[i + 1], before[i + 2]];
        const pull = (0.01 * before[i + 7]) / Math.sqrt(x * x + y * y + z * z);
        for (let k = i; k < i + 3; k++) {
          out[k + 4] = before[k + 4] - pull * before[k];
          out[k] = before[k] + 0.1 * out[k + 4];
        }
        if (out[i + 1] < -0.9) out[i + 5] = Math.abs(out[i + 5]);
        out[i + 3] = before[i + 3] + 0.1;
        out[i + 7] = before[i + 7];
      }
    },
  },
  {
    name: "blend_vec4",
    groups: [CELLS / 4 / 64],
    buffers: () => [floats(CELLS, 17), floats(CELLS, 18), new Float32Array(CELLS)],
    wgsl: `${bindings("a: array<vec4f>", "b: array<vec4f>", "out: array<vec4f>")}
      ${entry(64)} {
        if (id.x < arrayLength(&out)) { out[id.x] = max(mix(a[id.x], b[id.x], 0.25), vec4f()); }
      }`,
    js(a, b, out) {
      for (let i = 0; i < CELLS; i++) out[i] = Math.max(0.75 * a[i] + 0.25 * b[i], 0);
    },
  },
  {
    name: "gelu_tail",
    groups: [Math.ceil(ODD_LENGTH / 64)],
    buffers: () => [floats(ODD_LENGTH, 19), new Float32Array(ODD_LENGTH)],
    wgsl: `${bindings("x: array<f32>", "out: array<f32>")}
      ${entry(64)} {
        if (id.x >= arrayLength(&x)) { return; }
        let v = x[id.x];
        out[id.x] = 0.5 * v * (1 + tanh(0.7978846 * (v + 0.044715 * v * v * v)));
      }`,
    js(x, out) {
      for (let i = 0; i < ODD_LENGTH; i++)
        out[i] = 0.5 * x[i] * (1 + Math.tanh(0.7978846 * (x[i] + 0.044715 * x[i] ** 3)));
    },
  },
  {
    name: "grid_stride",
    groups: [32],
    buffers: () => [floats(4 * ODD_LENGTH, 21), new Float32Array(4 * ODD_LENGTH)],
    wgsl: `${bindings("x: array<f32>", "out: array<f32>")}
      @compute @workgroup_size(256)
      fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
        for (var i = id.x; i < arrayLength(&x); i += grid.x * 256) { out[i] = 3 * x[i] + 1; }
      }`,
    js(x, out) {
      for (let i = 0; i < x.length; i++) out[i] = 3 * x[i] + 1;
    },
  },
  {
    name: "grayscale",
    groups: [CELLS / 256],
    buffers: () => [words(CELLS, 20, 2 ** 32), new Float32Array(CELLS)],
    wgsl: `${bindings("pixels: array<u32>", "out: array<f32>")}
      ${entry(256)} {
        out[id.x] = dot(unpack4x8unorm(pixels[id.x]).rgb, vec3f(0.2126, 0.7152, 0.0722));
      }`,
    js(pixels, out) {
      const bytes = new Uint8Array(pixels.buffer);
      for (let i = 0, at = 0; i < CELLS; i++, at += 4)
        out[i] = (0.2126 * bytes[at] + 0.7152 * bytes[at + 1] + 0.0722 * bytes[at + 2]) / 255;
    },
  },
];

export default [...stencils, ...permutations, ...products, ...maps];
