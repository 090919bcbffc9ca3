// Libraries on the command line, `loomc link` and `loomc bench`.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loomcIn } from "../support/cli.mjs";
import { temporaryFolder } from "../support/files.mjs";
import { adder, filler, provider } from "./sources.mjs";

const cwd = temporaryFolder();
writeFileSync(join(cwd, "lib.loom"), filler("fill", 7) + filler("spare", 8));
writeFileSync(
  join(cwd, "app.loom"),
  `kernel.decl @fill(%n: index) launch(%out: buffer)
check.case @fills {
  %n = check.param.choice values([4, 3]) : index
  %out = check.generate.fill value(0) : tensor<4xi32>
  %want = check.generate.fill value(7) : tensor<4xi32>
  kernel.launch @fill[%n](%out) : [index](tensor<4xi32>)
  check.expect.equal actual(%out) expected(%want) : tensor<4xi32>
  check.return
}
check.benchmark<@fills> @whole {n = 4}
check.benchmark<@fills> @part {n = 3}
`,
);

const loomc = loomcIn(cwd);

test("link writes a module or an index, and both serve other commands", () => {
  const { stderr } = loomc(0, "link app.loom --library lib.loom --print-plan -o all.loom");
  assert.match(stderr, /^kernel.def @fill from lib.loom$/m);
  assert.doesNotMatch(readFileSync(join(cwd, "all.loom"), "utf8"), /@spare|kernel.decl/);
  assert.match(loomc(1, "test all.loom").stdout, /^1 passed, 1 failed$/m);
  loomc(0, "link lib.loom --index -o lib.loomidx");
  loomc(0, "compile app.loom --library lib.loomidx --entry spare --target vm:core -o out");
  assert.match(readFileSync(join(cwd, "out"), "utf8"), /@spare/);
});

test("a file is not its own library, and a library that is named twice counts once", () => {
  const family = "template.decl @pick(%x: i32) -> (i32)\n";
  const use = adder("public @main", 0, "f").replace("func.call @f", "template.apply<@pick>");
  writeFileSync(join(cwd, "own.loom"), family + provider("template.def<@pick> @p", 1) + use);
  loomc(0, "compile own.loom --library ./own.loom --target vm:core -o -");
  loomc(0, "check app.loom --library lib.loom --library ./lib.loom");
});

test("bench times the samples that pass, and no others", () => {
  const { stdout } = loomc(1, "bench app.loom --library lib.loom --time 0");
  assert.match(stdout, /^passed +app.loom @whole \(n = 4\): [\d.e-]+ ms \(least .* runs\)$/m);
  assert.match(stdout, /^failed +app.loom @part \(n = 3\)$/m);
  const { stderr } = loomc(1, "bench app.loom --library lib.loom --benchmark none");
  assert.match(stderr, /there is no benchmark @none/);
});

test("a failed link writes nothing, and a library is never overwritten", () => {
  assert.match(loomc(1, "link app.loom --mode link -o none").stderr, /app.loom:1:1.*UNRESOLVED/);
  assert.match(loomc(1, "link app.loom --library absent -o none").stderr, /cannot read absent/);
  assert.ok(!existsSync(join(cwd, "none")));
  assert.match(loomc(2, "link app.loom --library lib.loom -o lib.loom").stderr, /would overwrite/);
});
