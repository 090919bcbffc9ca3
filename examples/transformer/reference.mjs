// The transformer block of block.loom in plain JavaScript, and some data for it.
// @ts-check

/** @typedef {Record<string, Float32Array>} Weights */

/** The defaults of block.loom. */
export const SHAPE = { tokens: 40, width: 64, heads: 4, hidden: 176 };

/**
 * The input and the weights by key, the same in every run.
 * @param {typeof SHAPE} shape
 */
export function makeData({ tokens, width, hidden }) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  /** @param {number} count @param {number} scale */
  const array = (count, scale, middle = 0) =>
    Float32Array.from({ length: count }, () => middle + scale * random());
  /** @param {number} rows @param {number} columns */
  const matrix = (rows, columns) => array(rows * columns, 4 / Math.sqrt(rows));
  const parameters = {
    "attention.gain": array(width, 1, 1),
    "attention.q": matrix(width, width),
    "attention.k": matrix(width, width),
    "attention.v": matrix(width, width),
    "attention.out": matrix(width, width),
    "feed.gain": array(width, 1, 1),
    "feed.gate": matrix(width, hidden),
    "feed.up": matrix(width, hidden),
    "feed.down": matrix(hidden, width),
  };
  return { x: array(tokens * width, 2), parameters };
}

/** @param {number} count */
const range = (count) => Array.from({ length: count }, (_, i) => i);
/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);
/** @param {number[]} left @param {number[]} right */
const dot = (left, right) => sum(left.map((value, i) => value * right[i]));
/** @param {number[]} left @param {number[]} right */
const add = (left, right) => left.map((value, i) => value + right[i]);

/** @param {number[]} row @param {Float32Array} gain */
function norm(row, gain) {
  const scale = (dot(row, row) / row.length + 1e-5) ** -0.5;
  return row.map((value, i) => value * scale * gain[i]);
}

/** @param {number[]} row @param {Float32Array} weights */
function linear(row, weights) {
  const columns = weights.length / row.length;
  return range(columns).map((j) => sum(row.map((value, i) => value * weights[i * columns + j])));
}

/** @param {number[]} head @param {number} token */
function rope(head, token) {
  return head.map((value, i) => {
    const angle = token * 10000 ** (-(i & ~1) / head.length);
    return value * Math.cos(angle) + (i & 1 ? head[i - 1] : -head[i + 1]) * Math.sin(angle);
  });
}

/** @param {number[][]} rows @param {Weights} weights @param {number} heads */
function attention(rows, weights, heads) {
  const depth = rows[0].length / heads;
  const normed = rows.map((row) => norm(row, weights["attention.gain"]));
  const [q, k, v] = ["q", "k", "v"].map((name) =>
    normed.map((row) => linear(row, weights[`attention.${name}`])),
  );
  return rows.map((row, token) => {
    const mixed = range(heads).flatMap((head) => {
      /** @param {number[]} whole */
      const part = (whole) => whole.slice(head * depth, (head + 1) * depth);
      const query = rope(part(q[token]), token);
      const scores = range(token + 1).map((other) =>
        Math.exp(dot(query, rope(part(k[other]), other)) / Math.sqrt(depth)),
      );
      /** @param {number} i */
      const values = (i) => scores.map((_, other) => v[other][head * depth + i]);
      return range(depth).map((i) => dot(scores, values(i)) / sum(scores));
    });
    return add(row, linear(mixed, weights["attention.out"]));
  });
}

/** @param {number[]} row @param {Weights} weights */
function feedForward(row, weights) {
  const normed = norm(row, weights["feed.gain"]);
  const up = linear(normed, weights["feed.up"]);
  const gated = linear(normed, weights["feed.gate"]).map(
    (gate, i) => (gate / (1 + Math.exp(-gate))) * up[i],
  );
  return add(row, linear(gated, weights["feed.down"]));
}

/** @param {{ x: Float32Array, parameters: Weights }} data @param {typeof SHAPE} shape */
export function block({ x, parameters }, { tokens, width, heads }) {
  const rows = range(tokens).map((token) => [...x.subarray(token * width, (token + 1) * width)]);
  return attention(rows, parameters, heads).flatMap((row) => feedForward(row, parameters));
}
