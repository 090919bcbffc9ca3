// For the examples that the benchmark leaves out: arguments, and the results by plain JavaScript.

import { Random } from "../support/numbers.mjs";

const clamp = (value, most) => Math.min(Math.max(value, 0), most);

function julia() {
  const [rows, cx, cy] = [16, -0.25, 0.5];
  const level = (turns) => Math.trunc(255 * Math.sin(2 * Math.PI * turns) ** 2);
  const out = Array.from({ length: rows * 512 }, (_, at) => {
    let [x, y, glow] = [((at % 512) - 256) / 160, ((at >> 9) - rows / 2) / 160, 0];
    for (let step = 0; step < 8 && x * x + y * y <= 256; step++)
      [x, y, glow] = [x * x - y * y + cx, 2 * x * y + cy, glow + 1 / (1 + x * x + y * y)];
    const depth = 4 * Math.sqrt(glow);
    return [level(depth * 0.0105), level(glow * 0.0058), level(depth * 0.028), 255];
  }).flat();
  const values = { rows, cx, cy, out: new Uint8Array(out.length) };
  return { config: { "julia.steps": 8 }, values, expected: { out }, tolerance: 1 };
}

function coral() {
  const size = 64;
  const random = new Random(1);
  const field = () => Float32Array.from({ length: size * size }, () => random.int(0, 999) / 1000);
  const [u, v] = [field(), field()];
  const laplacian = (cells, at) => {
    const cell = (down, right) => cells[(((at >> 6) + down) & 63) * size + ((at + right) & 63)];
    return cell(-1, 0) + cell(1, 0) + cell(0, -1) + cell(0, 1) - 4 * cells[at];
  };
  const eaten = (at) => u[at] * v[at] ** 2;
  const expected = {
    next_u: u.map((old, at) => old + 0.2 * laplacian(u, at) - eaten(at) + 0.055 * (1 - old)),
    next_v: v.map((old, at) => old + 0.1 * laplacian(v, at) + eaten(at) - 0.117 * old),
  };
  return { values: { size, u, v, next_u: field(), next_v: field() }, expected, tolerance: 1e-5 };
}

function blur() {
  const [rows, columns, radius] = [9, 128, 7];
  const image = new Random(2).bytes(rows * columns * 4);
  const out = image.map((_, at) => {
    let sum = 0;
    for (let y = -radius; y <= radius; y++) {
      for (let x = -radius; x <= radius; x++) {
        const row = clamp((at >> 9) + y, rows - 1);
        sum +=
          image[4 * (row * columns + clamp(((at >> 2) % columns) + x, columns - 1)) + (at & 3)];
      }
    }
    return sum / (2 * radius + 1) ** 2;
  });
  const values = { rows, columns, image, out: new Uint8Array(out.length) };
  return { config: { "blur.radius": radius }, values, expected: { out }, tolerance: 0 };
}

function histogram() {
  const random = new Random(3);
  const x = Float32Array.from({ length: 5 * 4096 }, () => random.int(-100, 1100) / 1000);
  const counts = new Int32Array(64);
  for (const value of x) counts[clamp(Math.floor(value * 64), 63)]++;
  const values = { blocks: 5, x, counts: new Int32Array(64) };
  return { values, expected: { counts }, tolerance: 0 };
}

export const oracles = { julia, coral, blur, histogram };
