// For each kernel of examples/: its arguments, and the plain loop that is its oracle and baseline.
// @ts-check

import { Random, f16Bits, f16Value } from "../tests/support/numbers.mjs";

/** @import { Numbers, Tolerance } from "./measure.mjs" */

/**
 * @typedef {object} Inputs
 * @property {Record<string, number>} scalars
 * @property {() => Record<string, Numbers>} data The buffers in the kernel's order. The last is the output.
 * @property {(data: Record<string, Numbers>) => void} baseline
 * @typedef {Inputs & Tolerance} Workload
 */

const SIDE = 256;
const MILLION = 2 ** 20;

/** @param {number} count @param {number} seed */
const noise = (count, seed) => new Random(seed).floats(count);

/** @type {Workload} */
const matmul = {
  scalars: { rows: SIDE },
  atol: 1e-4,
  data: () => ({ a: noise(SIDE ** 2, 1), b: noise(SIDE ** 2, 2), c: new Float32Array(SIDE ** 2) }),
  baseline({ a, b, c }) {
    // Adding whole rows of b walks memory in order, which is much faster than dot products.
    for (let row = 0; row < c.length; row += SIDE) {
      c.fill(0, row, row + SIDE);
      for (let k = 0; k < SIDE; k++) {
        const factor = a[row + k];
        const from = k * SIDE;
        for (let column = 0; column < SIDE; column++) c[row + column] += factor * b[from + column];
      }
    }
  },
};

const Q8 = { rows: 4096, blocks: 128 };
const Q8_BLOCK_BYTES = 34;
const F16_VALUES = Float32Array.from({ length: 1 << 16 }, (_, bits) => f16Value(bits));

/** @type {Record<string, Workload>} */
export const workloads = {
  saxpy: {
    scalars: { n: MILLION, a: 2.5 },
    atol: 1e-6,
    data: () => ({ x: noise(MILLION, 1), y: noise(MILLION, 2), out: new Float32Array(MILLION) }),
    baseline({ x, y, out }) {
      for (let i = 0; i < MILLION; i++) out[i] = y[i] + x[i] * 2.5;
    },
  },

  matmul_naive: matmul,
  matmul_tiled: matmul,

  reduce: {
    scalars: { blocks: MILLION / 256 },
    atol: 1e-4,
    data: () => ({ x: noise(MILLION, 3), out: new Float32Array(MILLION / 256) }),
    baseline({ x, out }) {
      for (let i = 0, block = 0; i < MILLION; block++) {
        let total = 0;
        for (const end = i + 256; i < end; i++) total += x[i];
        out[block] = total;
      }
    },
  },

  softmax: {
    scalars: { rows: 256 },
    rtol: 1e-4,
    data: () => ({ x: noise(256 * 2048, 4), out: new Float32Array(256 * 2048) }),
    baseline({ x, out }) {
      for (let start = 0, end = 2048; start < x.length; start = end, end += 2048) {
        let largest = x[start];
        for (let i = start; i < end; i++) if (largest < x[i]) largest = x[i];
        let total = 0;
        for (let i = start; i < end; i++) {
          out[i] = Math.exp(x[i] - largest);
          total += out[i];
        }
        const scale = 1 / total;
        for (let i = start; i < end; i++) out[i] *= scale;
      }
    },
  },

  mandelbrot: {
    scalars: { rows: 512, left: -1.5, top: -1 },
    outliers: 0.01, // near the set's boundary, f32 and f64 escape at different steps
    data: () => ({ out: new Uint32Array(512 * 512) }),
    baseline({ out }) {
      for (let row = 0; row < 512; row++) {
        for (let column = 0; column < 512; column++) {
          let re = 0;
          let im = 0;
          let steps = 0;
          while (steps < 128 && re * re + im * im <= 4) {
            const twice = 2 * re * im;
            re = re * re - im * im + (column / 256 - 1.5);
            im = twice + (row / 256 - 1);
            steps++;
          }
          out[row * 512 + column] = steps;
        }
      }
    },
  },

  matvec_q8: {
    scalars: Q8,
    atol: 1e-3,
    data() {
      const random = new Random(5);
      const halves = new Uint16Array((Q8.rows * Q8.blocks * Q8_BLOCK_BYTES) / 2);
      const [least, most] = [0.002, 0.01].map(f16Bits);
      for (let i = 0; i < halves.length; i++)
        halves[i] = i % (Q8_BLOCK_BYTES / 2) ? random.uint32() : random.int(least, most);
      const weights = new Int8Array(halves.buffer);
      return { weights, x: noise(32 * Q8.blocks, 6), out: new Float32Array(Q8.rows) };
    },
    baseline({ weights, x, out }) {
      const halves = new Uint16Array(weights.buffer);
      for (let row = 0, block = 0; row < out.length; row++) {
        let total = 0;
        for (let column = 0; column < x.length; column += 32, block += Q8_BLOCK_BYTES) {
          let sum = 0;
          for (let i = 0; i < 32; i++) sum += weights[block + 2 + i] * x[column + i];
          total += sum * F16_VALUES[halves[block >> 1]];
        }
        out[row] = total;
      }
    },
  },
};
