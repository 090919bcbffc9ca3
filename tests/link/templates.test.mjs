// Template providers that come from libraries, and the notes that explain a choice.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TARGETS, compiler, run } from "../support/run.mjs";
import { named, placesOf, provider } from "./sources.mjs";

const FAMILY = "template.decl @pick(%x: i32) -> (i32)\n";

const applier = (apply, operand) => `func.def public @main(%x: i32) -> (i32) {
  %eight = scalar.constant 8 : i32
  %r = ${apply}(${operand}) : (i32) -> (i32)
  func.return %r : i32
}`;
const newUse = (operand = "%x") => FAMILY + applier("template.apply<@pick>", operand);
const oldUse = (operand = "%x") => applier("func.apply<pick>", operand);
const fresh = (head, ...rest) => FAMILY + provider(`template.def<@pick> ${head}`, ...rest);
const old = (head, ...rest) => provider(`func.template<pick> ${head}`, ...rest);

async function chosen(source, libraries, options) {
  return (await run(source, "main", { x: 1 }, { target: "vm:core", libraries, ...options }))
    .results[0];
}

test("priority and conditions choose, in either spelling and any order", async () => {
  for (const use of [newUse, oldUse]) {
    for (const [low, high] of [
      [fresh, old],
      [old, fresh],
      [old, old],
      [fresh, fresh],
    ]) {
      const libraries = [low("@p", 1), high("priority(5) @p", 2, "where [mul(%x, 8)]")];
      assert.equal(await chosen(use(), libraries), 1);
      assert.equal(await chosen(use("%eight"), libraries), 2);
      assert.equal(await chosen(use("%eight"), libraries.toReversed()), 2);
      assert.equal(await chosen((await compiler.link(use("%eight"), { libraries })).text, []), 2);
    }
  }
});

test("requires is judged against the profile", async () => {
  const sized = (size) => fresh(`requires [#target.subgroup.size<${size}>] priority(1) @p`, size);
  const libraries = [fresh("@any", 0), sized(16), sized(32)];
  for (const target of TARGETS) {
    const withSize = (subgroupSize) => ({ target, profile: { limits: { subgroupSize } } });
    assert.equal(await chosen(newUse(), libraries, { target }), 32);
    assert.equal(await chosen(newUse(), libraries, withSize(16)), 16);
    assert.equal(await chosen(newUse(), libraries, withSize(4)), 0);
  }
});

test("an old provider may have its family's name, or another signature", async () => {
  const wide = old("priority(9) @wide", 3).replaceAll("i32", "i64");
  assert.equal(await chosen(oldUse(), [old("@pick", 4), wide]), 4);
  assert.equal(await chosen(newUse(), [old("@pick", 4), wide]), 4);
});

test("a link drops the providers that one without conditions outranks", async () => {
  const libraries = [
    fresh("@low", 1),
    fresh("priority(2) @middle", 2),
    fresh("priority(3) @high", 3, "where [mul(%x, 8)]"),
  ];
  const { text } = await compiler.link(newUse(), { libraries });
  assert.deepEqual(text.match(/@(low|middle|high)/g), ["@middle", "@high"]);
});

test("a tie, and a family that is declared otherwise, point at both libraries", async () => {
  const faults = async (...libraries) =>
    placesOf(
      await compiler.compile(newUse(), { filename: "in.loom", libraries: named(...libraries) }),
    );
  assert.deepEqual(await faults(fresh("@p", 1), old("@p", 2)), [
    "TEMPLATE/TIE in.loom:4 a.loom:2 b.loom:1",
  ]);
  assert.deepEqual(await faults(fresh("@p", 1).replaceAll("i32", "i64")), [
    "LINK/MISMATCH a.loom:1 in.loom:1",
  ]);
});

test("on request, a note says why each provider won or lost", async () => {
  const libraries = named(
    fresh("@low", 1),
    fresh("priority(2) @best", 2),
    fresh("priority(3) @even", 3, "where [mul(%x, 8)]"),
    fresh("requires [#target.subgroup.size<64>] priority(4) @wave", 4),
    `amdgpu.target<gfx1100> @amd\n${fresh("target(@amd) priority(5) @foreign", 5)}`,
  );
  assert.deepEqual((await compiler.compile(newUse(), { libraries })).diagnostics, []);
  const { ok, diagnostics } = await compiler.compile(newUse(), {
    libraries,
    explainTemplates: true,
  });
  assert.ok(ok);
  assert.deepEqual(
    diagnostics.map(({ severity, code, line, message }) => [severity, code, line, message]),
    [["note", "TEMPLATE/CHOICE", 4, "in @main, @best provides @pick"]],
  );
  assert.deepEqual(
    diagnostics[0].related.map(({ file, message }) => `${file} ${message}`),
    [
      "a.loom @low lost: it applies, but its priority is 0",
      "b.loom @best won: it applies, with priority 2",
      "c.loom @even lost: multiple_of(%x, 8) is not known to hold here",
      "d.loom @wave lost: #target.subgroup.size<64> is false here",
      "e.loom @foreign lost: it is written for another target",
    ],
  );
});
