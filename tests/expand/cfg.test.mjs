// Seeded graphs of blocks, each run as compiled and as followed edge by edge in JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Random } from "../support/numbers.mjs";
import { TARGETS, load } from "../support/run.mjs";

const FUEL = 40;

/** For each block, those that every path to it passes through. */
function dominators(successors) {
  const all = successors.map((_, block) => block);
  const sets = all.map((block) => (block ? all : [0]));
  for (const block of all.slice(1)) {
    const sources = all.filter((from) => successors[from].includes(block));
    sets[block] = all.filter((d) => d === block || sources.every((from) => sets[from].includes(d)));
  }
  return sets;
}

/**
 * A block mixes its state with the value of a dominator and then branches on the result. Edges go
 * forward or back to a dominator, so the graph is reducible; those back cost fuel, so it ends.
 */
function randomGraph(random) {
  const count = 2 + (random.uint32() % 11);
  const successors = Array.from({ length: count }, () => []);
  for (let block = 1; block < count; block++) {
    successors[Math.max(0, block - 1 - (random.uint32() % 2))].push(block);
    if (random.chance(0.5)) successors[random.uint32() % block].push(block);
  }
  return dominators(successors).map((above, block) => ({
    forward: successors[block],
    back: block && random.chance(0.4) ? random.pick(above.slice(1)) : undefined,
    uses: block ? random.pick(above.slice(0, -1)) : undefined,
  }));
}

function follow(graph, seed) {
  const values = [];
  for (let block = 0, state = seed, fuel = FUEL; ;) {
    const { forward, back, uses } = graph[block];
    state = values[block] = (Math.imul(state, 1103515245) + block) ^ (values[uses] >> 3);
    if (back && fuel > 0 && state & 0x3000) {
      block = back;
      fuel--;
    } else if (forward.length) {
      block = forward[(state >>> 16) % forward.length];
    } else {
      return state;
    }
  }
}

function blockText({ forward, back, uses }, b) {
  const constant = (name, value) => `%${name}${b} = scalar.constant ${value} : i32`;
  const jump = (to, fuel) => `cfg.br ^b${to}(%value${b}: i32, %${fuel}${b}: i32)`;
  const lines = [
    b ? `^b${b}(%state${b}: i32, %fuel${b}: i32):` : constant("fuel", FUEL),
    ...Object.entries({ zero: 0, one: 1, three: 3, half: 16, factor: 1103515245, own: b }).map(
      ([name, value]) => constant(name, value),
    ),
    `%sum${b} = scalar.fmai %state${b}, %factor${b}, %own${b} : i32`,
    `%old${b} = scalar.shrsi ${b ? `%value${uses}` : "%zero0"}, %three${b} : i32`,
    `%value${b} = scalar.xori %sum${b}, %old${b} : i32`,
  ];
  if (back) {
    lines.push(
      constant("mask", 0x3000),
      `%bits${b} = scalar.andi %value${b}, %mask${b} : i32`,
      `%both${b} = scalar.minsi %bits${b}, %fuel${b} : i32`,
      `%repeats${b} = scalar.cmpi sgt, %both${b}, %zero${b} : i32`,
      `cfg.cond_br %repeats${b}, ^back${b}, ^on${b}`,
      `^back${b}:`,
      `%less${b} = scalar.subi %fuel${b}, %one${b} : i32`,
      jump(back, "less"),
      `^on${b}:`,
    );
  }
  if (!forward.length) return [...lines, `func.return %value${b} : i32`];
  const labels = forward.map((_, i) => `^edge${b}_${i}`);
  const keys = forward.slice(1).map((_, i) => i + 1);
  return [
    ...lines,
    constant("ways", forward.length),
    `%high${b} = scalar.shrui %value${b}, %half${b} : i32`,
    `%way${b} = scalar.remui %high${b}, %ways${b} : i32`,
    `%key${b} = index.cast %way${b} : i32 to index`,
    `cfg.switch %key${b} cases [${keys}] -> [${labels.slice(1)}] default ${labels[0]}`,
    ...forward.flatMap((to, i) => [`${labels[i]}:`, jump(to, "fuel")]),
  ];
}

const random = new Random(20261225);
const graphs = Array.from({ length: 60 }, () => randomGraph(random));
const source = graphs
  .flatMap((graph, i) => [
    `func.def public @f${i}(%state0: i32) -> (i32) {`,
    ...graph.flatMap(blockText),
    "}",
  ])
  .join("\n");

for (const target of TARGETS) {
  test(`random reducible graphs on ${target}`, async () => {
    const run = await load(source, { target });
    for (const [i, graph] of graphs.entries()) {
      for (let trial = 0; trial < 8; trial++) {
        const state0 = random.uint32() | 0;
        const { results } = await run(`f${i}`, { state0 });
        assert.deepEqual(results, [follow(graph, state0)], `@f${i}(${state0})`);
      }
    }
  });
}
