// Random nests of branches and loops that pass many values around, against vm:core. They strain the
// emitter's reuse of variables, its inlining and its choice of signs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Random, seeds } from "../../support/numbers.mjs";
import { load } from "../../support/run.mjs";

const OPS = "addi addi subi muli xori andi ori shli shrsi shrui divsi remui minsi maxui".split(" ");
const PREDICATES = ["eq", "ne", "slt", "sge", "ult", "ugt"];
const CONSTANTS = [0, 1, 3, -1, -5, 255, -(2 ** 31)];
const types = (values) => values.map(() => "i32").join(", ");

function generate(seed) {
  const random = new Random(seed);
  const lines = [];
  let names = 0;
  const fresh = () => `%v${names++}`;
  const several = (make, length = random.int(1, 3)) => Array.from({ length }, make);
  // Recent values are likelier, so that chains form and old values die.
  const pick = (scope) => random.pick(random.chance(0.7) ? scope.slice(-4) : scope);
  const define = (text) => {
    const name = fresh();
    lines.push(`${name} = ${text}`);
    return name;
  };
  const test = (scope) =>
    define(`scalar.cmpi ${random.pick(PREDICATES)}, ${pick(scope)}, ${pick(scope)} : i32`);
  const trips = (scope) => define(`scalar.andi ${pick(scope)}, %three : i32`);
  const carry = (params, scope) => params.map((name) => `${name} = ${pick(scope)} : i32`);
  const region = (scope, depth, results, fixed = []) => {
    const inner = block(scope, depth + 1);
    const yielded = [...fixed, ...results.map(() => pick(inner))];
    lines.push(`scf.yield ${yielded.join(", ")} : ${types(yielded)}`);
  };

  const branch = (scope, depth, results) => {
    lines.push(`${results.join(", ")} = scf.if ${test(scope)} -> (${types(results)}) {`);
    region(scope, depth, results);
    lines.push("} else {");
    region(scope, depth, results);
  };
  const countedLoop = (scope, depth, results) => {
    const end = define(`index.cast ${trips(scope)} : i32 to index`);
    const params = results.map(fresh);
    const header = `[%start to ${end} step %step](${carry(params, scope).join(", ")})`;
    lines.push(`${results.join(", ")} = scf.for ${fresh()} = ${header} -> (${types(results)}) {`);
    region([...scope, ...params], depth, results);
  };
  const testedLoop = (scope, depth, results) => {
    const [left, params] = [fresh(), several(fresh)];
    const header = [`${left} = ${trips(scope)} : i32`, ...carry(params, scope)].join(", ");
    const all = [fresh(), ...results];
    lines.push(`${all.join(", ")} = scf.while(${header}) -> (${types(all)}) {`);
    const inner = block([...scope, ...params], depth + 1);
    const goes = define(`scalar.cmpi sgt, ${left}, %zero : i32`);
    const forwarded = [left, ...results.map(() => pick(inner))];
    const received = forwarded.map(fresh);
    lines.push(`scf.condition ${goes}, ${forwarded.join(", ")} : i1, ${types(forwarded)}`);
    lines.push(`} do(${received.map((name) => `${name}: i32`).join(", ")}) {`);
    const fewer = define(`scalar.subi ${received[0]}, %one : i32`);
    region([...scope, ...received], depth, params, [fewer]);
  };

  function block(outer, depth) {
    const scope = [...outer];
    for (let i = depth ? random.int(0, 4) : 12; i > 0; i--) {
      const [kind, cell] = [random.float(), `%cells[${random.int(0, 1)}]`];
      if (kind < 0.4 && depth < 3) {
        const results = several(fresh);
        random.pick([branch, branch, countedLoop, testedLoop])(scope, depth, results);
        lines.push("}");
        scope.push(...results);
      } else if (kind < 0.8) {
        scope.push(define(`scalar.${random.pick(OPS)} ${pick(scope)}, ${pick(scope)} : i32`));
      } else if (kind < 0.85) {
        scope.push(define(`scalar.constant ${random.pick(CONSTANTS)} : i32`));
      } else if (kind < 0.93) {
        scope.push(define(`view.load ${cell} : view<2xi32> -> i32`));
      } else {
        lines.push(`view.store ${pick(scope)}, ${cell} : i32, view<2xi32>`);
      }
    }
    return scope;
  }

  const results = block(["%a", "%b", "%c"], 0).slice(-4);
  return `func.def @f(%a: i32, %b: i32, %c: i32, %data: buffer) -> (${types(results)}) {
    %base = index.constant 0 : offset
    %start = index.constant 0 : index
    %step = index.constant 1 : index
    %zero = scalar.constant 0 : i32
    %one = scalar.constant 1 : i32
    %three = scalar.constant 3 : i32
    %cells = buffer.view %data[%base] : buffer -> view<2xi32>
    ${lines.join("\n")}
    func.return ${results.join(", ")} : ${types(results)}
  }`;
}

test("random functions agree with vm:core", async () => {
  for (const seed of seeds(16)) {
    const source = generate(seed);
    const reference = await load(source, { target: "vm:core" });
    const wgsl = await load(source, { target: "wgsl:webgpu" });
    const random = new Random(seed);
    const number = () => random.uint32() >> random.pick([0, 20, 28]);
    for (let i = 0; i < 8; i++) {
      const values = { a: number(), b: number(), c: number(), data: Int32Array.of(number(), 7) };
      assert.deepEqual(await wgsl("f", values), await reference("f", values), `seed ${seed}`);
    }
  }
});
