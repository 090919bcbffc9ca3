// Branches, loops and calls whose paths differ between invocations.
import { between, op, testCases } from "./harness.mjs";
import * as n from "./numbers.mjs";

function structuredCases(T) {
  const keys = { domains: [undefined, undefined, undefined, between(-3, 4)] };
  const byKey = (a, b, c, d) => (d === -2n ? [a, b] : d === 3n ? [b, c] : [c, a]);
  const types = `${T}, ${T}`;
  return [
    op(`%r = scf.select %c, %a, %b : ${T}`, [T, T, "i1"], [T], (a, b, c) => (c ? a : b)),
    op(
      `%r, %s = scf.if %c -> (${types}) {
         scf.yield %a, %b : ${types}
       } else {
         scf.yield %b, %a : ${types}
       }`,
      [T, T, "i1"],
      [T, T],
      (a, b, c) => (c ? [a, b] : [b, a]),
    ),
    op(
      `%r, %s = scf.switch %d -> (${types}) {
         case -2 { scf.yield %a, %b : ${types} }
         case 3 { scf.yield %b, %c : ${types} }
         default { scf.yield %c, %a : ${types} }
       }`,
      [T, T, T, "index"],
      [T, T],
      byKey,
      keys,
    ),
    op(
      `%r, %s = scf.lookup %d { -2 = (%a, %b), 3 = (%b, %c) } default(%c, %a) : ${types}`,
      [T, T, T, "index"],
      [T, T],
      byKey,
      keys,
    ),
    op(
      `%zero = index.constant 0 : index
       %one = index.constant 1 : index
       %r, %s = scf.for %i = [%zero to %d step %one](%x = %a : ${T}, %y = %b : ${T}) -> (${types}) {
         scf.yield %y, %x : ${types}
       }`,
      [T, T, T, "index"],
      [T, T],
      (a, b, _, d) => (d > 0n && d % 2n ? [b, a] : [a, b]),
      keys,
    ),
  ];
}

testCases(
  "structured control",
  ["i1", "i8", "i32", "i64", "f16", "f32", "f64", "vector<3xi16>"].map(structuredCases),
);

function sumOfCounter(T, policy, low, high) {
  const code = `%zero = index.constant 0 : ${T}
    %two = index.constant 2 : index
    %r = scf.for %i = [%a to %b step %c](%sum = %zero : ${T}) -> (${T}) ${policy} {
      %done = index.sub %i, %a : ${T}
      %more = index.add %done, %c : ${T}
      %next = index.add %sum, %more : ${T}
      scf.yield %next : ${T}
    }`;
  const expect = (a, b, c) => {
    const [first, end] = T === "offset" ? [a, b].map((x) => n.unsigned(T, x)) : [a, b];
    let sum = 0n;
    for (let i = first; i < end; i += c) sum += i - first + c;
    return sum;
  };
  const domains = [between(low, high), between(low, high), between(1, 7)];
  return op(code, [T, T, T], [T], expect, { domains });
}

const gcd = (a, b) => (b === 0n ? a : gcd(b, a % b));
const positive = { domains: [between(0, 5000), between(0, 5000)] };

testCases("loops", [
  ["", "unroll(%two)"].map((policy) => [
    sumOfCounter("index", policy, -20, 20),
    sumOfCounter("index", policy, 2 ** 31 - 30, 2 ** 31 - 1),
    sumOfCounter("offset", policy, 0, 40),
    sumOfCounter("offset", policy, 2 ** 31 - 20, 2 ** 31 + 20),
  ]),
  op(
    `%zero = scalar.constant 0 : i32
     %r, %rest = scf.while(%x = %a : i32, %y = %b : i32) -> (i32, i32) {
       %more = scalar.cmpi ne, %y, %zero : i32
       scf.condition %more, %x, %y : i1, i32, i32
     } do(%p: i32, %q: i32) {
       %next = scalar.remui %p, %q : i32
       scf.yield %q, %next : i32, i32
     }`,
    ["i32", "i32"],
    ["i32"],
    gcd,
    positive,
  ),
]);

const functions = `
func.def @root(%x: index) -> (index) {
  %zero = index.constant 0 : index
  %one = index.constant 1 : index
  %limit = index.constant 50 : index
  scf.for %i = [%zero to %limit step %one] {
    %square = index.mul %i, %i : index
    %reached = index.cmp sge, %square, %x : index
    func.exit %reached : i1 {
      func.return %i : index
    }
  }
  func.return %limit : index
}

func.def @pick(%key: index, %x: i32, %y: i32) -> (i32) {
  cfg.switch %key cases [0, 2] -> [^first, ^smaller] default ^second
^first:
  cfg.br ^done(%x: i32)
^smaller:
  %less = scalar.cmpi slt, %x, %y : i32
  cfg.cond_br %less, ^first, ^second
^second:
  func.return %y : i32
^done(%result: i32):
  func.return %result : i32
}

func.def @gcd(%a: i32, %b: i32) -> (i32) {
  %zero = scalar.constant 0 : i32
  cfg.br ^test(%a: i32, %b: i32)
^test(%x: i32, %y: i32):
  %more = scalar.cmpi ne, %y, %zero : i32
  cfg.cond_br %more, ^step, ^done
^step:
  %rest = scalar.remui %x, %y : i32
  cfg.br ^test(%y: i32, %rest: i32)
^done:
  func.return %x : i32
}`;

testCases("calls, exits and branches", [
  op(
    "%r = func.call @root(%a) : (index) -> (index)",
    ["index"],
    ["index"],
    (a) => Math.min(Math.ceil(Math.sqrt(Number(a))), 50),
    { functions, ...positive },
  ),
  op(
    "%r = func.call @pick(%c, %a, %b) : (index, i32, i32) -> (i32)",
    ["i32", "i32", "index"],
    ["i32"],
    (a, b, c) => (c === 0n || (c === 2n && a < b) ? a : b),
    { functions, domains: [undefined, undefined, between(-1, 3)] },
  ),
  op("%r = func.call @gcd(%a, %b) : (i32, i32) -> (i32)", ["i32", "i32"], ["i32"], gcd, {
    functions,
    ...positive,
  }),
  op(
    `kernel.exit %b : i1 {
       view.store %c, %a[0] : i32, view<2xi32>
       kernel.return
     }
     view.store %c, %a[1] : i32, view<2xi32>`,
    ["view<2xi32>", "i1", "i32"],
    [],
    (a, b, c) => void (a[b ? 0 : 1] = c),
  ),
]);
