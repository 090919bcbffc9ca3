// What the WGSL front end accepts and refuses.
//
// Each .cases file starts with declarations that all its cases may use. After a blank line, a case
// is one line and those indented below it, and its diagnostics are the `  # ` lines that follow.
// UPDATE_GOLDEN=1 rewrites those. Dawn must give the same verdict on every case.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { after, test } from "node:test";

import { assertGolden, filesUnder, readText } from "../support/files.mjs";
import { requestDevice } from "../support/gpu.mjs";
import { Random } from "../support/numbers.mjs";
import { compiler } from "../support/run.mjs";

const device = await requestDevice({
  features: ["shader-f16", "subgroups", "dual-source-blending"],
});
after(() => device.destroy());

const check = (text) => compiler.check(text, { filename: "case.wgsl" });

async function assertSameVerdict(code) {
  const result = await check(code);
  device.pushErrorScope("validation");
  device.createShaderModule({ code });
  const error = await device.popErrorScope();
  assert.equal(result.ok, !error, `${code}\n${error?.message ?? result.diagnostics[0]?.message}`);
  return result;
}

async function annotate(source, shared) {
  const { diagnostics } = await assertSameVerdict(`${source}\n${shared}`);
  const lines = diagnostics.map(({ rendered }) => rendered.match(/^case\.wgsl:(.*)/)[1]);
  return [source, ...lines.map((line) => `  # ${line}`)].join("\n");
}

for (const path of filesUnder("tests/wgsl/check", ".cases")) {
  test(basename(path), async () => {
    const [header, body] = readText(path).split("\n\n");
    const shared = header.replace(/^#.*\n/, "");
    const cases = [];
    for (const source of body.replace(/^ {2}#.*\n/gm, "").split(/\n(?! )/)) {
      cases.push(source && (await annotate(source, shared)));
    }
    assertGolden(path, `${header}\n\n${cases.join("\n")}`);
  });
}

/** Two functions of branches, loops and barriers over a few variables. Only `n` is not uniform. */
function randomControl(random) {
  const pick = (...choices) => choices[random.int(0, choices.length - 1)];
  const either = (...choices) => pick(...choices)();
  let inCallee = true;
  const variable = () => (inCallee ? pick("a", "b", "*p", "*q") : pick("a", "b", "c", "w.x"));
  const call = () => (inCallee ? "u" : `g(&a, &b, ${variable()})`);
  const operand = () => either(variable, variable, variable, call, () => pick("n", "u", "u"));
  const value = () => either(operand, operand, () => `${operand()} && ${operand()}`);
  const block = (depth, exit) => `{ ${statement(depth + 1, exit)} ${statement(depth + 1, exit)} }`;
  const simple = (exit) =>
    either(
      () => `${variable()} = ${value()};`,
      () => `${variable()} = ${value()};`,
      () => `if ${value()} { ${pick("workgroupBarrier();", "", ...exit)} }`,
    );
  const LOOP_EXITS = ["break;", "continue;", "return u;"];
  function statement(depth, exit) {
    if (depth > 1) return simple(exit);
    const arm = () => block(depth, exit);
    return either(
      () => simple(exit),
      () => `if ${value()} ${arm()} else if ${value()} ${arm()}`,
      () => `switch u32(${value()}) { case 1 ${arm()} default ${arm()} }`,
      () => `while ${value()} ${block(depth, LOOP_EXITS)}`,
      () =>
        `loop { ${block(depth, LOOP_EXITS)} continuing { ${simple([])} break if ${value()}; } }`,
    );
  }
  const callee = `var a = u; var b = x; ${statement(1, ["return u;"])} return ${value()};`;
  inCallee = false;
  return `var<private> n: bool; override u: bool;
    fn g(p: ptr<function, bool>, q: ptr<function, bool>, x: bool) -> bool { ${callee} }
    fn f() -> bool {
      var a = u; var b = u; var c = u; var w = vec2(u);
      ${statement(0, ["return u;"])}
      if ${value()} { workgroupBarrier(); }
      return u;
    }`;
}

test("the uniformity analysis agrees with Dawn's on random control flow", async () => {
  const random = new Random(1);
  let accepted = 0;
  for (let i = 0; i < 500; i++) {
    const { ok, diagnostics } = await assertSameVerdict(randomControl(random));
    for (const { code } of diagnostics) assert.equal(code, "KERNEL/UNIFORMITY");
    accepted += ok;
  }
  assert.ok(accepted > 100 && accepted < 400, `${accepted} of 500 are uniform`);
});
