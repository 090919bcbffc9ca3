// What TypeScript reads from files and links, damaged at random. Each must be taken, or refused
// with a message of ours. FUZZ_MINUTES runs each test for that long, from a new seed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { build } from "esbuild";
import { stringifyProduct } from "loomc";
import { RuntimeError } from "loomc/runtime";
import * as commands from "../command/support.mjs";
import { readText, root } from "../support/files.mjs";
import { Random } from "../support/numbers.mjs";
import { compile, runtimeFor } from "../support/run.mjs";

const minutes = Number(process.env.FUZZ_MINUTES ?? 0);

/** `attempt` gives whether its input was taken. Both outcomes must occur. */
function fuzz(name, usualRuns, attempt) {
  test(name, async (t) => {
    const end = Date.now() + minutes * 60_000;
    const first = minutes ? end % 2 ** 30 : 1;
    let [runs, taken] = [0, 0];
    for (; minutes ? Date.now() < end : runs < usualRuns; runs++) {
      const seed = first + runs;
      taken += await attempt(new Random(seed)).catch((cause) => {
        throw new Error(`seed ${seed}`, { cause });
      });
    }
    t.diagnostic(`${runs} inputs, of which ${taken} were taken`);
    assert.ok(taken > 0 && taken < runs);
  });
}

async function isTaken(work, isOurs) {
  try {
    await work();
    return true;
  } catch (error) {
    if (isOurs(error)) return false;
    throw error;
  }
}

const PIECES = [
  "",
  "0",
  "9",
  "9".repeat(400),
  "4294967296",
  "\xff\xff\xff\xff",
  "\0",
  ...`,()'" L-`,
];

function damageText(random, text) {
  for (let edits = random.int(1, 3); edits > 0; edits--) {
    const at = random.int(0, text.length);
    const from = random.int(0, text.length);
    const others = [String.fromCharCode(random.int(0, 255)), text.slice(from, from + 12)];
    const piece = random.pick(random.chance(0.5) ? PIECES : others);
    const dropped = random.pick([0, 1, piece.length, piece.length, 8, text.length]);
    text = text.slice(0, at) + piece + text.slice(at + dropped);
  }
  return text;
}

const VALUES = [undefined, null, true, -1, 0, 1, 3, 1.5, 2 ** 32, 1e300, "", "x", "__proto__"];

/** A copy of some JSON in which a value or two are others. */
function damageJson(random, json) {
  const top = { json: JSON.parse(json) };
  const placesIn = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
      [holder, key],
      ...(value && typeof value === "object" ? placesIn(value) : []),
    ]);
  const places = placesIn(top);
  for (let edits = random.int(1, 2); edits > 0; edits--) {
    const [[holder, key], [other, otherKey]] = [random.pick(places), random.pick(places)];
    const choices = [...VALUES, [], {}, [null], other[otherKey], other[otherKey]];
    holder[key] =
      typeof holder[key] === "string" && random.chance(0.3)
        ? damageText(random, holder[key])
        : structuredClone(random.pick(choices));
  }
  return JSON.parse(JSON.stringify(top)).json;
}

/** Imports TypeScript as it is. The playground's examples, which Vite would list, are empty. */
async function importSources(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    write: false,
    format: "esm",
    define: { "import.meta.glob": "emptyFiles" },
    banner: { js: `const emptyFiles = () => new Proxy({}, { get: () => "" });` },
  });
  return import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`
  );
}

const { CheckFailure, DEFAULT_STATE, decodeLink, readNpy } = await importSources(`
  export { CheckFailure } from "./web/checks/elements.ts";
  export { readNpy } from "./web/checks/npy.ts";
  export { decodeLink } from "./playground/state/link.ts";
  export { DEFAULT_STATE } from "./playground/state/state.ts";`);

fuzz(".npy files", 10_000, (random) => {
  const [type, dtype, size] = random.pick([
    ["i1", "|b1", 1],
    ["f16", "<f2", 2],
    ["f32", "<f4", 4],
    ["i64", "<i8", 8],
  ]);
  const shape = random.pick([[], [0], [3], [2, 3], [2, 0, 4]]);
  const header = `{'descr': '${dtype}', 'fortran_order': False, 'shape': (${shape.join(", ")}), }\n`;
  const length = String.fromCharCode(header.length);
  const version = random.pick([`\x01\0${length}\0`, `\x02\0${length}\0\0\0`]);
  const data = "\x01".repeat(shape.reduce((a, b) => a * b, size));
  const bytes = Buffer.from(damageText(random, `\x93NUMPY${version}${header}${data}`), "latin1");
  const read = async () => {
    const { shape, elements } = await readNpy({ read: async () => bytes }, "a.npy", type);
    assert.ok(shape.every((extent) => extent < 2 ** 31));
    assert.equal(
      elements.length,
      shape.reduce((a, b) => a * b, 1),
    );
    assert.ok(elements.bytes.length < bytes.length);
    if (type === "i1") assert.ok(elements.bytes.every((byte) => byte <= 1));
  };
  return isTaken(read, (error) => error instanceof CheckFailure && /^a\.npy /.test(error.message));
});

fuzz("links to the playground", 300, (random) => {
  const json = JSON.stringify({ ...DEFAULT_STATE, source: "a\r\nb", config: { n: "1" } });
  const stage = random.int(0, 3);
  const damaged = (at, text) => (stage === at ? damageText(random, text) : text);
  const text = stage ? damaged(1, json) : (JSON.stringify(damageJson(random, json)) ?? "");
  const packed = Buffer.from(damaged(2, deflateSync(text).toString("latin1")), "latin1");
  const open = async () => {
    const state = await decodeLink(damaged(3, `#v1=${packed.toString("base64url")}`));
    const types = (of) => Object.entries(of).map(([key, value]) => [key, typeof value]);
    assert.deepEqual(types(state), types(DEFAULT_STATE));
  };
  return isTaken(open, ({ message }) => /^This link (is damaged|has version)/.test(message));
});

/** A runtime that was lost would refuse every later input, whatever that holds. */
const isRefusal = (error) => error instanceof RuntimeError && !/^RUNTIME\//.test(error.code);
const stop = { timeout: 60_000 };
const stored = [];
for (const target of ["vm:core", "wasm:simd128", "wgsl:webgpu"]) {
  const source = readText("tests/runtime/launch.loom");
  const sanitize = target !== "wgsl:webgpu" && ["access"];
  stored.push({
    runtime: await runtimeFor(target),
    artifact: await compile(source, { target, entry: ["fill"], ...(sanitize && { sanitize }) }),
    product: stringifyProduct(await commands.build(commands.programs, { target, entry: "fork" })),
  });
}

/** A GPU's driver takes long to load anything. */
const pickStored = (random) => stored[random.chance(0.1) ? 2 : random.int(0, 1)];

/** Calls `work` with a function that has things destroyed when it is done. */
async function withOwned(work) {
  const owned = [];
  try {
    await work((thing) => (owned.push(thing), thing));
  } finally {
    for (const thing of owned) thing.destroy();
  }
}

fuzz("the reflection of artifacts", 600, (random) => {
  const { runtime, artifact } = pickStored(random);
  const reflection = damageJson(random, JSON.stringify(artifact.reflection));
  const launch = async (own) => {
    const artifacts = [{ ...artifact, reflection }];
    const values = { n: random.pick([3, 8, 8]), value: random.pick([1, -1]) };
    const loaded = await runtime.load(random.chance(0.8) ? artifacts : { name: "fill", artifacts });
    const out = own(runtime.createBuffer(random.pick([8, 32, 32])));
    await own(loaded.program ?? loaded).launch("fill", { ...values, out }, stop);
  };
  return isTaken(() => withOwned(launch), isRefusal);
});

fuzz("stored products", 400, (random) => {
  const { runtime, product } = pickStored(random);
  const parameters = { "layer0.w": new Int32Array(8), "layer1.w": new Int32Array(8) };
  const run = async (own) => {
    const program = own(await runtime.loadCommands(damageJson(random, product), { parameters }));
    await program.run({ a: own(runtime.createBuffer(32)), b: own(runtime.createBuffer(32)) }, stop);
  };
  return isTaken(() => withOwned(run), isRefusal);
});

test("a parameter block that would fill all memory is refused", async () => {
  const { runtime, artifact } = stored[2];
  const reflection = structuredClone(artifact.reflection);
  reflection.entries[0].layout.parameterBytes = 2 ** 32;
  const program = await runtime.load({ ...artifact, reflection });
  const values = { n: 8, value: -1, out: runtime.createBuffer(32) };
  await assert.rejects(program.launch("fill", values), { code: "ARTIFACT/INVALID" });
});
