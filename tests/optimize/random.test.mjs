// Seeded functions full of exits, loops and private memory, beside the same code in JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Random, seeds } from "../support/numbers.mjs";
import { Instance, coreFunction, runTool } from "../targets/wasm/native.mjs";

const CELLS = 4;
const OPERATORS = { addi: "+", subi: "-", xori: "^" };

const typed = (values) =>
  values.length ? `${values.join(", ")} : ${values.map(() => "i32")}` : "";
const arrow = (values) => (values.length ? ` -> (${values.map(() => "i32")})` : "");
const defining = (values) => (values.length ? `${values.join(", ")} = ` : "");
const bindings = (params, values) =>
  params.map((param, i) => `${param} = ${values[i]} : i32`).join(", ");
const assigning = (targets, values) => `[${targets}] = [${values}];`;

/** Writes each statement in both languages. `live` holds the i32 values that are in scope. */
class Generator {
  core = [];
  js = [];
  count = 0;
  scopes = [];

  constructor(seed) {
    this.random = new Random(seed);
  }

  write(core, js) {
    this.core.push(core);
    this.js.push(js.replaceAll("%", "").replace(/#(-?\d+)/g, "($1)"));
  }

  names(count = this.random.int(0, 2)) {
    const names = Array.from({ length: count }, () => `%v${this.count++}`);
    if (count) this.write("", `var ${names};`);
    return names;
  }

  define(core, js) {
    const [name] = this.names(1);
    this.write(`${name} = ${core}`, `${name} = ${js};`);
    return name;
  }

  picks(live, count) {
    return Array.from({ length: count }, () => this.random.pick(live.slice(-8)));
  }

  low(live, mask) {
    const [x] = this.picks(live, 1);
    return this.define(`scalar.andi ${x}, #${mask} : i32`, `${x} & ${mask}`);
  }

  less(x, y) {
    return this.define(`scalar.cmpi slt, ${x}, ${y} : i32`, `${x} < ${y}`);
  }

  condition(live) {
    return this.less(this.low(live, 7), `#${this.random.int(1, 4)}`);
  }

  arithmetic(live) {
    const [x, y] = this.picks(live, 2);
    const [op, operator] = this.random.pick(Object.entries(OPERATORS));
    const product = this.define(`scalar.muli ${x}, #77 : i32`, `Math.imul(${x}, 77)`);
    const high = this.define(`scalar.shrsi ${product}, #2 : i32`, `${product} >> 2`);
    return [this.define(`scalar.${op} ${high}, ${y} : i32`, `(${high} ${operator} ${y}) | 0`)];
  }

  /** Mixes a value into `trace`, so that the order of effects shows. */
  effect(live) {
    const [x] = this.picks(live, 1);
    const old = this.define("core.load %trace, #0 -> (i32)", "trace[0]");
    const scaled = this.define(`scalar.muli ${old}, #31 : i32`, `Math.imul(${old}, 31)`);
    const sum = this.define(`scalar.addi ${scaled}, ${x} : i32`, `(${scaled} + ${x}) | 0`);
    this.write(`core.store %trace, #0, ${sum}`, `trace[0] = ${sum};`);
    return [];
  }

  access(live) {
    const index =
      this.counter && this.random.chance(0.5)
        ? this.low([this.counter], CELLS - 1)
        : `#${this.random.int(0, CELLS - 1)}`;
    const at = this.define(`scalar.muli ${index}, #4 : i32`, `${index}`);
    if (this.random.chance(0.5))
      return [this.define(`core.load %cells, ${at} -> (i32)`, `cells[${at}]`)];
    const [x] = this.picks(live, 1);
    this.write(`core.store %cells, ${at}, ${x}`, `cells[${at}] = ${x};`);
    return [];
  }

  exit(live, always = false) {
    const { label, results } = this.random.pick(this.scopes.slice(-3));
    const condition = always
      ? this.define("scalar.constant true : i1", "true")
      : this.condition(live);
    const values = this.picks(live, results.length);
    this.write(
      `scf.break ${[label, condition, ...values].join(", ")}`,
      `if (${condition}) { ${assigning(results, values)} break ${label}; }`,
    );
    return [];
  }

  /** Gives the values that are then in scope. */
  statements(outer, depth, count = this.random.int(0, 4)) {
    const simple = ["arithmetic", "arithmetic", "effect", "access", "access", "exit"];
    const kinds = depth
      ? [...simple, "branch", "branch", "scope", "countedLoop", "whileLoop"]
      : simple;
    const live = [...outer];
    for (let i = 0; i < count; i++) {
      const kind = this.random.pick(kinds);
      live.push(...(kind === "exit" ? this.exit(live) : this[kind](live, depth - 1)));
    }
    return live;
  }

  yields(live, targets) {
    const values = this.picks(live, targets.length);
    this.write(`scf.yield ${typed(values)}`, assigning(targets, values));
  }

  branch(live, depth) {
    const [condition, results] = [this.condition(live), this.names()];
    this.write(`${defining(results)}scf.if ${condition}${arrow(results)} {`, `if (${condition}) {`);
    for (const end of ["} else {", "}"]) {
      const inner = this.statements(live, depth);
      if (this.random.chance(0.2)) this.exit(inner, true);
      this.yields(inner, results);
      this.write(end, end);
    }
    return results;
  }

  scope(live, depth, fill = () => this.statements(live, depth), results = this.names()) {
    const [label] = this.names(1);
    this.write(`${defining(results)}scf.scope${arrow(results)} (${label}: label) {`, `${label}: {`);
    this.scopes.push({ label, results });
    this.yields(fill(), results);
    this.scopes.pop();
    this.write("}", "}");
    return results;
  }

  countedLoop(live, depth) {
    const bound = (most) =>
      this.random.chance(0.7) ? `#${this.random.int(0, most)}` : this.low(live, most);
    const [lower, upper, step] = [bound(1), bound(7), `#${this.random.int(1, 3)}`];
    const hint = this.random.pick(["", "", " unroll", " unroll(2)", " unroll(3)"]);
    const results = this.names();
    const [counter, ...params] = this.names(results.length + 1);
    const initial = this.picks(live, results.length);
    const carried = results.length ? `(${bindings(params, initial)})` : "";
    this.write(
      `${defining(results)}scf.for ${counter} = [${lower} to ${upper} step ${step}]${carried}${arrow(results)}${hint} {`,
      `${assigning(params, initial)} for (${counter} = ${lower}; ${counter} < ${upper}; ${counter} += ${step}) {`,
    );
    const outer = this.counter;
    this.counter = counter;
    this.yields(this.statements([...live, counter, ...params], depth), params);
    this.counter = outer;
    this.write("}", `} ${assigning(results, params)}`);
    return results;
  }

  whileLoop(live, depth) {
    const [results, params, after] = [this.names(2), this.names(2), this.names(2)];
    const initial = ["#0", ...this.picks(live, 1)];
    this.write(
      `${defining(results)}scf.while(${bindings(params, initial)})${arrow(results)} {`,
      `${assigning(params, initial)} for (;;) {`,
    );
    const tested = this.statements([...live, ...params], depth, this.random.int(0, 2));
    const more = this.less(params[0], "#3");
    const forwarded = [params[0], ...this.picks(tested, 1)];
    this.write(
      `scf.condition ${more}, ${forwarded.join(", ")} : i1, i32, i32\n} do(${after.map((name) => `${name}: i32`)}) {`,
      `${assigning(after, forwarded)} if (!${more}) break;`,
    );
    const inner = this.statements([...live, ...after], depth);
    const next = [
      this.define(`scalar.addi ${after[0]}, #1 : i32`, `${after[0]} + 1`),
      ...this.picks(inner, 1),
    ];
    this.write(
      `scf.yield ${typed(next)}\n}`,
      `${assigning(params, next)} } ${assigning(results, after)}`,
    );
    return results;
  }
}

/** `fill(generator, live)` writes the statements of the outermost scope. */
function generate(seed, fill) {
  const g = new Generator(seed);
  g.write(
    `%cells = core.allocate<private> {immediate = ${4 * CELLS}} -> (buffer)`,
    "var cells = [];",
  );
  for (let i = 0; i < CELLS; i++) g.write(`core.store %cells, #${4 * i}, %b`, `cells[${i}] = b;`);
  const [result] = g.scope([], 0, () => fill(g, ["%a", "%b"]), g.names(1));
  for (let i = 0; i < CELLS; i++)
    g.effect([g.define(`core.load %cells, #${4 * i} -> (i32)`, `cells[${i}]`)]);
  g.write(`scf.yield ${result} : i32`, `return ${result};`);
  return {
    name: `f${seed}`,
    source: coreFunction(
      `f${seed}`,
      "(%a: i32, %b: i32, %trace: buffer) -> (i32)",
      g.core.join("\n"),
    ),
    reference: runInNewContext(`(a, b, trace) => { ${g.js.join("\n")} }`),
  };
}

function check(programs) {
  const instance = new Instance(programs.map(({ source }) => source).join("\n"));
  const random = new Random(0);
  for (const { name, source, reference } of programs) {
    for (let run = 0; run < 24; run++) {
      const args = [random.uint32() | 0, random.uint32() | 0];
      const [got, want] = [new Int32Array(1), new Int32Array(1)];
      assert.deepEqual(
        [...instance.call(name, [...args, got]), ...got],
        [reference(...args, want), ...want],
        `with ${args}:\n${source}`,
      );
    }
  }
}

test("random control flow keeps its meaning", () => {
  check(seeds(300).map((seed) => generate(seed, (g, live) => g.statements(live, 3, 8))));
});

test("a long run of exits keeps its meaning and does not nest as deep", () => {
  const program = generate(0, (g, live) => {
    for (let i = 0; i < 600; i++) {
      live.push(...g.arithmetic([g.random.pick(live), live.at(-1)]));
      g.effect(live);
      const rare = g.less(g.low(live, 1023), "#2");
      const [{ label, results }] = g.scopes;
      g.write(
        `scf.break ${label}, ${rare}, ${live.at(-1)}`,
        `if (${rare}) { ${results} = ${live.at(-1)}; break ${label}; }`,
      );
    }
    return live;
  });
  check([program]);
  const lowered = runTool(program.source, ["--stop-after", "remove_exits"]);
  assert.doesNotMatch(lowered, /^ {120}/m);
});
