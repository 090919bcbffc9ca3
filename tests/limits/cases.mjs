// An input of any size for each limit of docs/limits.md.
//
// `make(n)` gives a source, or the options of a compile with `source` among them. It is accepted at
// `n = most`, and refused with `code` at `n = past`, by default one more, where it has its ¶.
// `on` has the targets that the limit is about, by default all. Another limit comes first on those
// of `except`. With `on: []` the source is only checked. A `heavy` case takes long to be refused.

import { linesOf } from "../support/lists.mjs";

const CPU = ["wasm:simd128", "llvm:host"];
const WEBGPU = ["wgsl:webgpu", "spirv:webgpu"];
const TARGETS = [...CPU, "vm:core", ...WEBGPU, "spirv:vulkan1.3+bda", "llvm:nvptx"];

// ---- Loom ----

const kernel = (body, { name = "k", width = 4, head = "", launch = "" } = {}) =>
  `${head}kernel.def @${name}() {
  %one = index.constant 1 : index
  %width = index.constant ${width} : index
  ${launch}kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%width, %one, %one) : index
} launch(%x: view<65536xi32>) {
  %one = index.constant 1 : index
  %i = kernel.workitem.id<x> : index
  %v = view.load %x[%i] : view<65536xi32> -> i32
${body}
  kernel.return
}
`;

const store = (value, at = "%i") => `view.store ${value}, %x[${at}] : i32, view<65536xi32>`;
const call = (result, k, value) => `${result} = func.call @f${k}(${value}) : (i32) -> (i32)`;
const callAndStore = (k) => `${call("%r", k, "%v")}\n${store("%r")}`;
const func = (k, body) => `func.def @f${k}(%a: i32) -> (i32) {\n${body}\nfunc.return %r : i32\n}\n`;
const SQUARE = "%r = scalar.muli %a, %a : i32";
const doubling = (n, leaf = SQUARE) =>
  func(0, leaf) + linesOf(n, (k) => func(k + 1, `${call("%b", k, "%a")}\n${call("%r", k, "%b")}`));
const markLast = (k, n) => (k === n - 1 ? "¶" : "");

/** Each level has a condition of its own, so that none folds away. */
const loomBranches = (n, mark) =>
  linesOf(
    n,
    (k) => `%w${k} = view.load %x[${k}] : view<65536xi32> -> i32
%c${k} = scalar.cmpi slt, %v, %w${k} : i32
${mark === "op" ? markLast(k, n) : ""}scf.if %c${k} ${mark === "brace" ? markLast(k, n) : ""}{
${mark === "store" ? markLast(k, n) : ""}${store(`%w${k}`)}`,
  ) + "\n}".repeat(n);

const loomLoops = (n) =>
  `%n = index.cast %v : i32 to index
${linesOf(n, (k) => `${markLast(k, n)}scf.for %j${k} = [%i to %n step %one] {\n${store("%v", `%j${k}`)}`)}${"\n}".repeat(n)}`;

const allocation = (space) => (n) =>
  kernel(`%bytes = index.constant ${n} : offset
¶%memory = buffer.alloca<${space}> align(4) %bytes : buffer
%start = index.constant 0 : offset
%words = buffer.view %memory[%start] : buffer -> view<4xi32>
view.store %v, %words[%i] : i32, view<4xi32>
%r = view.load %words[1] : view<4xi32> -> i32
${store("%r")}`);

const EMPTY = "func.def public @f() {\n  func.return\n}\n";

const LOOM = {
  "bytes of a file": {
    code: "LIMIT/SOURCE_SIZE",
    most: 64 << 20,
    on: ["vm:core"],
    heavy: true,
    make: (n) => `¶${EMPTY}//`.padEnd(n + 1, "/"),
  },
  "regions as written": {
    code: "LIMIT/NESTING",
    most: 256,
    on: [],
    make: (n) => kernel(loomBranches(n, "brace")),
  },
  "regions of core text": {
    code: "LIMIT/NESTING",
    most: 640,
    except: ["wgsl:webgpu"],
    make: (n) => `core.func @f(%v: i32, %x: buffer) attributes {export = "f",
  arguments = [{name = "v", type = "i32"}, {name = "x", type = "buffer"}]} {
${linesOf(
  n,
  (k) => `%at${k} = scalar.constant ${4 * k} : i32
%w${k} = core.load %x, %at${k} -> (i32)
%c${k} = scalar.cmpi slt, %v, %w${k} : i32
scf.if %c${k} ${markLast(k, n)}{
core.store %x, %at${k}, %v`,
)}${"\n}".repeat(n + 1)}`,
  },
  "branches that are expanded": {
    code: "LIMIT/NESTING",
    most: 246,
    except: ["wgsl:webgpu"],
    make: (n) => kernel(loomBranches(n, "op")),
  },
  "loops that are expanded": {
    code: "LIMIT/NESTING",
    most: 246,
    except: ["wgsl:webgpu"],
    make: (n) => kernel(loomLoops(n)),
  },
  "branches written as WGSL": {
    code: "LIMIT/WGSL_NESTING",
    most: 59,
    on: ["wgsl:webgpu"],
    // The check of the store's bounds is one more.
    make: (n) => kernel(loomBranches(n, "store")),
  },
  "a chain of calls": {
    code: "LIMIT/NESTING",
    most: 246,
    make: (n) =>
      func(0, SQUARE) +
      linesOf(n, (k) => func(k + 1, `${k ? "" : "¶"}${call("%r", k, "%a")}`)) +
      kernel(callAndStore(n)),
  },
  attributes: {
    code: "LIMIT/NESTING",
    most: 31,
    make: (n) => EMPTY.replace("@f", `export("f", {a = ${"[".repeat(n)}¶1${"]".repeat(n)}}) @f`),
  },
  "an alias": {
    code: "LIMIT/ALIAS_SIZE",
    most: 256,
    make: (n) => `¶#a = #some.family<${linesOf(n, (k) => `${k ? "," : ""}p${k}=1`)}>\n${EMPTY}`,
  },
  blocks: {
    code: "LIMIT/BLOCKS",
    most: 4096,
    make: (n) =>
      `¶func.def public @f() {\n${linesOf(n - 1, (k) => `cfg.br ^b${k}\n^b${k}:`)}\nfunc.return\n}`,
  },
  lanes: {
    code: "LIMIT/LANES",
    most: 16384,
    make: (n) =>
      kernel(`¶%all = vector.iota %v step %v : vector<${n}xi32>
%r = vector.extract %all[9999] : vector<${n}xi32> -> i32\n${store("%r")}`),
  },
  "an index": {
    code: "LIMIT/INDEX_WIDTH",
    most: 2 ** 31 - 1,
    make: (n) =>
      `func.def public @f() -> (index) {\n%n = index.constant ${n} : index\n¶func.return %n : index\n}`,
  },
  invocations: {
    code: "LIMIT/WORKGROUP_SIZE",
    most: 1024,
    make: (n) => kernel(store("%v", "%one"), { width: n, launch: "¶" }),
  },
  "workgroup memory": {
    code: "LIMIT/MEMORY",
    most: 1 << 20,
    except: ["llvm:nvptx"],
    make: allocation("workgroup"),
  },
  "workgroup memory of NVPTX": {
    code: "LIMIT/MEMORY",
    most: 227 << 10,
    on: ["llvm:nvptx"],
    make: allocation("workgroup"),
  },
  "private memory": { code: "LIMIT/MEMORY", most: 1 << 16, make: allocation("private") },
  "parameters of a launch function": {
    code: "LIMIT/WASM_FUNCTION",
    most: 1000,
    on: ["wasm:simd128"],
    make: (n) =>
      kernel("", { head: "¶" }).replace(
        "()",
        `(${linesOf(n, (k) => `${k ? "," : ""}%p${k}: i32`)})`,
      ),
  },
  "an allocation of unknown size": {
    code: "LIMIT/UNBOUNDED_ALLOCATION",
    most: 0,
    make: (n) =>
      allocation("private")(16).replace("%bytes = index.constant 16 : offset", (known) =>
        n ? "%bytes = index.cast %v : i32 to offset" : known,
      ),
  },
  buffers: {
    code: "LIMIT/BINDINGS",
    most: 64,
    on: WEBGPU,
    make: (n) =>
      kernel(
        linesOf(
          n - 1,
          (k) => `%r${k} = view.load %b${k}[0] : view<1xi32> -> i32\n${store(`%r${k}`, k)}`,
        ),
        { head: "¶" },
      ).replace("launch(", `launch(${linesOf(n - 1, (k) => `%b${k}: view<1xi32>,`)}`),
  },
  "values that wait at a barrier": {
    code: "LIMIT/SCRATCH",
    most: 100,
    past: 11000,
    on: CPU,
    heavy: true,
    make: (n) => ({
      scalar: true,
      source: kernel(
        `%r0 = scalar.extsi %v : i32 to i64
${linesOf(3, (k) => `%w${k} = view.load %wide[${k}] : view<3xi64> -> i64\n%u${k} = scalar.addi %w${k}, %r0 : i64`)}
${linesOf(3, (k) => `%all${k} = vector.iota %u${k} step %r0 : vector<${n}xi64>`)}
kernel.barrier<global> scope(workgroup) ordering(acq_rel)
${linesOf(3, (k) => `%r${k + 1} = vector.reduce<muli> %all${k}, %r${k} : vector<${n}xi64>, i64`)}
view.store %r3, %wide[0] : i64, view<3xi64>`,
        { head: "¶", width: 1024 },
      ).replace("launch(", "launch(%wide: view<3xi64>, "),
    }),
  },
  "the name of an entry": {
    code: "LIMIT/SPIRV",
    most: 65535,
    on: ["spirv:webgpu", "spirv:vulkan1.3+bda"],
    make: (n) => `¶${EMPTY.replace("@f", `export("${"x".repeat(n)}") @f`)}`,
  },
  "calls that double": {
    code: "LIMIT/EXPANSION",
    most: 10,
    past: 60,
    heavy: true,
    make: (n) =>
      doubling(n) + kernel(callAndStore(n), { head: "¶" }) + kernel(callAndStore(n), { name: "l" }),
  },
  "vectors in calls that double": {
    code: "LIMIT/GROWTH",
    most: 1,
    past: 60,
    heavy: true,
    make: (n) =>
      doubling(
        n,
        `%all = vector.iota %a step %a : vector<1024xi32>
%r = vector.reduce<xori> %all, %a : vector<1024xi32>, i32`,
      ) + kernel(callAndStore(n), { head: "¶" }),
  },
  "entries that are each below the limit": {
    code: "LIMIT/GROWTH",
    most: 0,
    past: 1000,
    on: ["wasm:simd128"],
    heavy: true,
    // Each has 24 x 2 x 8192 values, so that the third passes 2^20 and 8 for each byte.
    make: (n) =>
      func(
        0,
        `%r0 = scalar.addi %a, %a : i32\n${linesOf(
          48,
          (k) => `%all${k} = vector.splat %r${k} : vector<8192xi32>
%r${k < 47 ? k + 1 : ""} = vector.reduce<muli> %all${k}, %a : vector<8192xi32>, i32`,
        )}`,
      ) +
      kernel("") +
      linesOf(Math.min(n, 20), (k) =>
        kernel(callAndStore(0), { name: `k${k}`, head: k === 2 ? "¶" : "" }),
      ),
  },
  commands: {
    code: "LIMIT/COMMANDS",
    most: 1 << 17,
    on: ["wasm:simd128"],
    action: "buildCommands",
    heavy: true,
    make: (n) => `${kernel("")}command.def public @p() launch(%x: view<65536xi32>) {
  %zero = index.constant 0 : index
  %one = index.constant 1 : index
  %n = index.constant ${n} : index
  scf.for %i = [%zero to %n step %one] {
    ¶kernel.launch @k(%x) : (view<65536xi32>)
  }
  command.return
}`,
  },
};

// ---- WGSL ----

const shader = (body, { top = "", width = 4, head = "" } = {}) =>
  `@group(0) @binding(0) var<storage, read_write> x: array<i32>;
${top}
@compute @workgroup_size(${width}) fn ${head}main(@builtin(local_invocation_index) i: u32) {
var v = x[i];
${body}
x[i] = v;
}`;

const nest = (open, inner, close) => (n) => `${open.repeat(n)}${inner}${close.repeat(n)}`;
// A barrier makes the uniformity analysis run.
const expression = (make) => (n) => shader(`v = ${make(n)};\nworkgroupBarrier();`);
const nestedStatements = (open) => (n) =>
  shader(`workgroupBarrier();\n${linesOf(n, (k) => open(k, markLast(k, n)))}${"}".repeat(n)}`);
const doublingCalls = (leaf) => (n) =>
  shader(`v = g${n}(v);`, {
    head: "¶",
    top: `fn g0(a: i32) -> i32 { ${leaf} }
${linesOf(n, (k) => `fn g${k + 1}(a: i32) -> i32 { return g${k}(g${k}(a)); }`)}`,
  });
const doublingConstants = (n, mark = () => "") =>
  `const c0 = array(1, 2);\n${linesOf(n, (k) => `const c${k + 1} = ${mark(k)}array(c${k}, c${k});`)}`;
const variable = (space) => (n) =>
  shader("a[i] = v; v = a[1];", { head: "¶", top: `var<${space}> a: array<i32, ${n / 4}>;` });

const WGSL = {
  parentheses: { code: "LIMIT/NESTING", most: 511, make: expression(nest("(", "¶v", ")")) },
  "prefix operators": { code: "LIMIT/NESTING", most: 511, make: expression(nest("~", "¶v", "")) },
  "calls as arguments": {
    code: "LIMIT/NESTING",
    most: 511,
    make: expression(nest("abs(", "¶v", ")")),
  },
  indices: { code: "LIMIT/NESTING", most: 511, make: expression(nest("x[", "¶v", "]")) },
  "operators of every precedence": {
    code: "LIMIT/NESTING",
    most: 102,
    make: expression((n) =>
      nest("i32(v > 0 || v < v + v * ", "i32(¶v > 0 || v < v + v * v)", ")")(n - 1),
    ),
  },
  swizzles: {
    code: "LIMIT/NESTING",
    most: 509,
    make: expression((n) => `vec2(¶v)${".yx".repeat(n)}.x`),
  },
  "blocks of statements": {
    code: "LIMIT/NESTING",
    most: 255,
    make: nestedStatements((_, mark) => `${mark}{ v *= v;`),
  },
  "`if` statements": {
    code: "LIMIT/NESTING",
    most: 237,
    except: ["wgsl:webgpu"],
    make: nestedStatements(
      (k, mark) => `if v < x[${k}] { x[i] = ${k}; if v == ${k} ${mark}{ return; }`,
    ),
  },
  "`for` statements": {
    code: "LIMIT/NESTING",
    most: 127,
    except: ["wgsl:webgpu"],
    make: nestedStatements((k, mark) => `for (var j = 0; j < v; j++) ${mark}{ x[j] = ${k};`),
  },
  "arrays of arrays": {
    code: "LIMIT/NESTING",
    most: 255,
    make: (n) =>
      shader(`var a: A; a${"[0]".repeat(n)} = v; let b = a; v += b${"[i]".repeat(n)};`, {
        top: `alias A = ¶${nest("array<", "i32", ", 1>")(n)};`,
      }),
  },
  "structs of structs": {
    code: "LIMIT/NESTING",
    most: 254,
    make: (n) =>
      shader(`var a: S${n}; let b = a; v += b${".m".repeat(n + 1)};`, {
        top: `struct S0 { m: i32 }\n${linesOf(n, (k) => `struct S${k + 1} { ${markLast(k, n)}m: S${k} }`)}`,
      }),
  },
  "a chain of calls": {
    code: "LIMIT/NESTING",
    most: 798,
    make: (n) =>
      shader(`v = g${n}(v);`, {
        top: `fn g0(a: i32) -> i32 { return a; }
${linesOf(n, (k) => `fn g${k + 1}(a: i32) -> i32 { return g${k}(${k ? "" : "¶"}a); }`)}`,
      }),
  },
  parameters: {
    code: "LIMIT/PARAMETERS",
    most: 255,
    make: (n) =>
      shader(`v = g(${"v, ".repeat(n)});`, {
        top: `fn ¶g(${linesOf(n, (k) => `p${k}: i32,`)}) -> i32 { return p0 * p1; }`,
      }),
  },
  "a constant that doubles": {
    code: "LIMIT/CONSTANT",
    most: 17,
    make: (n) => shader("", { top: doublingConstants(n, (k) => markLast(k, n)) }),
  },
  "the size of a type": {
    code: "LIMIT/MEMORY",
    most: 2 ** 30 - 1,
    make: (n) => shader("", { top: `alias A = ¶array<i32, ${n}>;` }),
  },
  invocations: {
    code: "LIMIT/WORKGROUP_SIZE",
    most: 1024,
    make: (n) => shader("v++;", { width: n }).replace("@workgroup_size", "@¶workgroup_size"),
  },
  "workgroup memory": {
    code: "LIMIT/MEMORY",
    most: 1 << 20,
    past: (1 << 20) + 4,
    except: ["llvm:nvptx"],
    make: variable("workgroup"),
  },
  "private memory": {
    code: "LIMIT/MEMORY",
    most: 1 << 16,
    past: (1 << 16) + 4,
    make: variable("private"),
  },
  "calls that double": {
    code: "LIMIT/EXPANSION",
    most: 10,
    past: 60,
    heavy: true,
    make: doublingCalls("return a * a + 1;"),
  },
  "constants in calls that double": {
    code: "LIMIT/EXPANSION",
    most: 6,
    past: 60,
    heavy: true,
    make: doublingCalls("let c = vec4f(1); let m = mat4x4f(c, c, c, c); _ = m * m * m; return a;"),
  },
  "functions that a pass spells out": {
    code: "LIMIT/GROWTH",
    most: 4,
    past: 13,
    on: ["wasm:simd128"],
    heavy: true,
    make: doublingCalls("return i32(pow(f32(a), 1.3) + tan(f32(a)));"),
  },
  "copies of a large constant": {
    code: "LIMIT/EXPANSION",
    most: 2,
    past: 2000,
    heavy: true,
    make: (n) =>
      shader("_ = array(c16, c16);\n".repeat(n), { head: "¶", top: doublingConstants(16) }),
  },
  "a copy of structs that double": {
    code: "LIMIT/GROWTH",
    most: 8,
    past: 27,
    heavy: true,
    make: (n) =>
      shader("s[1] = s[0];", {
        head: "¶",
        top: `struct S0 { a: i32 }
${linesOf(n, (k) => `struct S${k + 1} { a: S${k}, b: S${k} }`)}
@group(0) @binding(1) var<storage, read_write> s: array<S${n}, 2>;`,
      }),
  },
  "variables that each `break` carries": {
    code: "LIMIT/EXPANSION",
    most: 20,
    past: 6000,
    heavy: true,
    make: (n) =>
      shader(
        `${linesOf(n, (k) => `var a${k} = v;`)}
loop { ${linesOf(n, (k) => `a${k}++; if v < ${k} { break; }`)} }`,
        { head: "¶" },
      ),
  },
};

// ---- JSON ----

const JSON_FILES = {
  "objects of a config": {
    code: "LIMIT/NESTING",
    most: 64,
    on: ["vm:core"],
    make: (n) => ({
      source: `config.decl @${Array(n).fill("a").join(".")} : i32\n${EMPTY}`,
      configJson: nest('{"a": ', "¶1", "}")(n),
    }),
  },
  "a key of a config": {
    code: "LIMIT/KEY",
    most: 1024,
    on: ["vm:core"],
    make: (n) => ({
      source: `config.decl @${"a".repeat(n)} : i32\n${EMPTY}`,
      configJson: `{"${"a".repeat(n)}": ¶1}`,
    }),
  },
  "arrays of a profile": {
    code: "LIMIT/NESTING",
    most: 63,
    on: ["spirv:webgpu"],
    make: (n) => ({
      source: EMPTY,
      profile: `{"capabilities": {"a": {}}, "profiles": {"p": {"capabilities": ["a"], "api-version": "1.3.0"}}, "more": ${nest("[", "¶1", "]")(n)}}`,
    }),
  },
};

/** The options without their mark, and the place that it had. */
function unmark(made, language) {
  const options = { language, ...(typeof made === "string" ? { source: made } : made) };
  const key = Object.keys(options).find((name) => options[name].includes?.("¶"));
  if (!key) return { options };
  const before = options[key].slice(0, options[key].indexOf("¶")).split("\n");
  options[key] = options[key].replace("¶", "");
  return { options, line: before.length, column: before.at(-1).length + 1 };
}

function listCases(group, language, rows) {
  return Object.entries(rows).map(([name, row]) => {
    const { make, most, past = most + 1, on = TARGETS, except = [] } = row;
    return {
      ...row,
      name: `${group}: ${name}`,
      action: row.action ?? (on.length > 0 ? "compile" : "check"),
      targets: on.length > 0 ? on.filter((target) => !except.includes(target)) : [undefined],
      below: () => unmark(make(most), language).options,
      above: (n = past) => unmark(make(n), language),
    };
  });
}

export const CASES = [
  ...listCases("Loom", "loom", LOOM),
  ...listCases("WGSL", "wgsl", WGSL),
  ...listCases("JSON", "loom", JSON_FILES),
];
