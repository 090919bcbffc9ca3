// The LLVM targets as their users meet them: from C through the header, and from the command line.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loomcIn } from "../../support/cli.mjs";
import { readText, root, temporaryFolder } from "../../support/files.mjs";
import { compile, compiler, run } from "../../support/run.mjs";
import { cc, clang, compileObject, compilePtx, execute, newFile } from "./clang.mjs";

const kernels = readText("tests/targets/llvm/kernels.loom");
const imports = readText("tests/targets/llvm/imports.loom");
const entry = ["shifted", "roomy", "malloc", "free"];
const HOST = { target: "llvm:host", filename: "kernels.loom", entry };
const text = ({ code }) => new TextDecoder().decode(code);
const STRICT = ["-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror"];

/** Gives what the C program prints. It sees the headers, and is linked with the modules. */
function runProgram(artifacts, source, modules = []) {
  const headers = artifacts.map(({ header }) => `#include "${newFile(".h", header)}"\n`);
  const objects = [...artifacts.map(text), ...modules].map((code) => compileObject(code, ["-O1"]));
  const [main, program] = [newFile(".c", headers.join("") + source), newFile("")];
  execute([cc, ...STRICT, main, ...objects, "-pthread", "-lm", "-o", program]);
  return execute([program]).toString();
}

const host = await compile(kernels, HOST);

test("a C program runs kernels and functions, on threads, and is told what is wrong", () => {
  const output = runProgram(
    [host],
    `#include <errno.h>
    #include <pthread.h>
    #include <stdlib.h>
    static int32_t x[380], out[384];
    static void *share(void *part) {
      return (void *)loom_part_shifted((uint32_t)(size_t)part, 5, 2, 1, x, sizeof x, out, 383 * 4);
    }
    int main(void) {
      for (int i = 0; i < 380; i++) x[i] = 10 * i;
      pthread_t threads[5];
      for (size_t i = 0; i < 5; i++) pthread_create(&threads[i], NULL, share, (void *)i);
      for (size_t i = 0; i < 5; i++) pthread_join(threads[i], NULL);
      for (int i = 0; i < 384; i++) printf("%d ", out[i]);
      puts("");
      puts(loom_run_shifted(2, -1, x, sizeof x, out, sizeof out));
      puts(loom_run_shifted(-2, 0, x, sizeof x, out, sizeof out));
      puts(loom_run_shifted(2, 0, x, (size_t)1 << 31, out, sizeof out));
      puts(loom_part_shifted(1, 1, 2, 0, x, sizeof x, out, sizeof out));
      if (loom_run_shifted(0, 0, NULL, 0, NULL, 0) || loom_run_shifted(1, 0, NULL, 0, NULL, 0)) abort();
      if (loom_run_roomy(x, 256)) abort();
      int8_t byte; double real; bool flag; int64_t lane;
      if (loom_run_free(100, 1.5, 2, 7, INT64_MIN, &byte, &real, &flag, &lane)) abort();
      printf("%d %d, %d %g %d %d\\n", x[0], x[63], byte, real, flag, lane == INT64_MIN);
      if (loom_run_0a_22b_20_2A_2F_20_3F_3F_2F_20_5C_20_C3_A9(1, 1, 0, 0)) abort();
      puts(loom_run_0a_22b_20_2A_2F_20_3F_3F_2F_20_5C_20_C3_A9(1, 2, 0, 0));
    }`,
  );
  // Loads past the end of x give 0, and the last store is past the end of out.
  const shifted = Array.from({ length: 384 }, (_, i) => (i < 379 ? 10 * i + 11 : Number(i < 383)));
  const line = kernels.split("\n").findIndex((each) => each.includes("kernel.assert")) + 1;
  assert.deepEqual(output.split("\n"), [
    `${shifted.join(" ")} `,
    "the arguments break a predicate: ge(%shift, 0)",
    "the grid is negative or too large",
    "bytes_x is 2 GiB or more",
    "part must be below parts",
    "630 0, -56 -1.5 0 1",
    `kernels.loom:${line}:3: 100% "sure" ??/`,
    "*/",
    "",
  ]);
});

test("a shader may name a buffer like an axis of its grid", async () => {
  const shader = `@group(0) @binding(0) var<storage, read_write> x: array<u32>;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { x[id.x] += id.x; }`;
  const output = runProgram(
    [await compile(shader, { target: "llvm:host", language: "wgsl" })],
    `int main(void) {
      uint32_t x[5] = {1, 1, 1, 1, 1};
      if (!loom_run_main(2, 1, 1, x, sizeof x)) printf("%u %u", x[3], x[4]);
    }`,
  );
  assert.equal(output, "4 1");
});

test("the header is C++ too", () => {
  execute([clang, "-fsyntax-only", "-Wall", "-Werror", "-Wno-unused", "-xc++", "-"], host.header);
});

const ROOMY = `int main(void) {
  int32_t data[64] = {5};
  const char *problem = loom_run_roomy(data, sizeof data - 2);
  printf("%s %d", problem ? problem : "done", data[63]);
}`;

test("the runtime is embedded or external, and there only when it is used", async () => {
  const options = { ...HOST, entry: "roomy" };
  const embedded = await compile(kernels, options);
  const external = await compile(kernels, { ...options, llvmRuntime: "ext" });
  const source = ROOMY.replace(" - 2", "");
  assert.throws(() => runProgram([external], source), /undefined reference to .loom_rt_allocate/);
  assert.equal(runProgram([external], source, [external.runtime]), "done 5");
  const other = await compile(kernels, { ...HOST, entry: "shifted" });
  assert.equal(runProgram([embedded, other], source), "done 5");
  assert.doesNotMatch(text(other), /malloc/);
  assert.doesNotMatch(text(await compile(kernels, { ...HOST, entry: "free" })), /loom_rt_/);
  const refusing = "void *loom_rt_allocate(uint64_t bytes) { (void)bytes; return NULL; }";
  assert.equal(runProgram([embedded], refusing + source), "out of memory 0");
  await assert.rejects(compile(kernels, { ...HOST, llvmRuntime: "static" }), /embed or ext/);
});

test("a runtime of the caller's, as clang writes it, takes the place of ours", async () => {
  const source = `#include <stdio.h>
    static char room[1 << 17];
    void *loom_rt_allocate(unsigned long bytes) { puts("mine"); return bytes <= sizeof room ? room : 0; }
    void loom_rt_release(void *memory) {}
    void loom_rt_read(char *window, const char *buffer, unsigned length, unsigned offset, unsigned bytes) {
      for (unsigned i = 0; i < bytes; i++) window[i] = offset + i < length ? buffer[offset + i] : 0;
    }
    void loom_rt_write(char *window, char *buffer, unsigned length, unsigned offset, unsigned bytes, unsigned element) {
      for (unsigned i = 0; i < bytes; i++) if (offset + i < length) buffer[offset + i] = window[i];
    }`;
  const made = execute([clang, "-O2", "-fPIC", "-S", "-emit-llvm", "-xc", "-", "-o", "-"], source);
  // These are the numbers that our own metadata would take.
  const llvmRuntimeModule = `${made}\n!1000 = !{}\n!1001 = !{}\n`;
  const artifact = await compile(kernels, { ...HOST, llvmRuntimeModule });
  assert.match(text(artifact), /!llvm\.loop !1002\b/);
  assert.equal(runProgram([artifact], ROOMY), "mine\ndone 5");
  const unused = await compile(kernels, { ...HOST, entry: "free", llvmRuntimeModule });
  assert.doesNotMatch(text(unused), /loom_rt_/);
});

test("declarations stand once, in the order of their names", async () => {
  const names = text(await compile(kernels, { ...HOST, llvmRuntime: "ext" })).match(
    /(?<=^declare .*@)[\w.]+/gm,
  );
  assert.ok(names.length > 2);
  assert.deepEqual(names, [...new Set(names)].sort());
});

test("each invocation that runs calls an imported function", async () => {
  const output = runProgram(
    [await compile(imports, { target: "llvm:host" })],
    `static int ticks;
    float weigh(int32_t i, double x) { return (float)(i * x); }
    void tick(void) { ticks++; }
    int main(void) {
      float out[16] = {0};
      loom_run_weights(11, out, sizeof out);
      printf("%d %g %g %g", ticks, out[3], out[10], out[11]);
    }`,
  );
  assert.equal(output, "11 1.5 5 0");
  const ptx = compilePtx((await compile(imports, { target: "llvm:nvptx" })).code);
  assert.match(ptx, /\.extern \.func .* weigh/);
});

test("source-low text that calls imports goes on for its target alone", async () => {
  const options = { target: "llvm:host" };
  const low = await compiler.lower(imports, {
    ...options,
    stopAt: "source-low",
    controlFlow: "cfg",
  });
  assert.match(text(await compile(low.text, options)), /call float @weigh\(/);
  const { diagnostics } = await compiler.compile(low.text, { target: "vm:core" });
  assert.equal(diagnostics[0].code, "PIPELINE/SEALED");
});

test("an import that cannot be linked is refused", async () => {
  const faults = [
    [imports.replace('"weigh"', '"a b"'), /must be a C identifier/],
    [imports.replace('"weigh"', '"loom_rt_read"'), /does not start with loom_/],
    [imports.replace('"weigh"', '"tick"'), /@tick is imported with two different types/],
    [imports.replaceAll("f64", "f16"), /may take and give only i32/],
  ];
  for (const [source, message] of faults) {
    const { diagnostics } = await compiler.compile(source, { target: "llvm:host" });
    assert.equal(diagnostics[0].code, "UNSUPPORTED/IMPORT");
    assert.match(diagnostics[0].message, message);
    assert.ok(diagnostics[0].line > 10);
  }
});

test("a C program prints what the sanitizer has found", async () => {
  const options = { ...HOST, entry: "shifted", sanitize: true, sanitizeReporting: "report-only" };
  const output = runProgram(
    [await compile(kernels, { ...options, filename: "k{0}.loom" })],
    `int main(void) {
      static int32_t x[384], out[384];
      loom_finding_t findings[loom_checks_shifted] = {0};
      for (int shift = 0; shift < 2; shift++) {
        loom_run_shifted(2, shift, x, sizeof x, out, sizeof out, findings);
        printf("%d\\n", loom_report_shifted(stdout, findings));
      }
    }`,
  );
  const line = kernels.split("\n").findIndex((each) => each.includes("%value = view.load")) + 1;
  const where = String.raw`invocation \(31, 0, 0\) of workgroup \(1, 2, 1\)`;
  assert.match(output, new RegExp(`^0\nk\\{0}.loom:${line}:3: .*${where}\n1\n$`));
});

test("device modules compile to PTX whose kernels are as the reflection says", async () => {
  const PTX_BITS = { i32: 32, f32: 32, i64: 64, u64: 64, f64: 64 };
  const sources = ["histogram", "matmul_tiled", "matvec_q8", "softmax", "mandelbrot"].map(
    (name) => [readText(`examples/${name}.loom`)],
  );
  let all = "";
  for (const [source, names] of [...sources, [kernels, entry]]) {
    const { code, reflection } = await compile(source, { target: "llvm:nvptx", entry: names });
    const ptx = compilePtx(code);
    all += ptx;
    const functions = reflection.entries.flatMap(({ native }) => [
      native,
      native.grid,
      native.where,
    ]);
    for (const { symbol, parameters } of functions.filter(Boolean)) {
      const [, list] = new RegExp(String.raw`\.visible \.entry ${symbol}\(([^)]*)\)`).exec(ptx);
      const widths = Array.from(list.matchAll(/\.param \.[a-z](\d+)/g), (match) =>
        Number(match[1]),
      );
      assert.deepEqual(
        widths,
        parameters.map(({ type }) => PTX_BITS[type]),
      );
    }
  }
  for (const op of ["ld.global", "st.shared", "bar.sync", "shfl.sync", "atom.", ".extern .shared"])
    assert.ok(all.includes(op), op);
});

test("a device kernel takes large workgroup memory from the launch", async () => {
  const options = { target: "llvm:nvptx", entry: "roomy" };
  const { reflection } = await compile(kernels, options);
  assert.equal(reflection.entries[0].native.dynamicSharedBytes, 65536);
  const data = Int32Array.from({ length: 64 }, (_, i) => i * i);
  assert.deepEqual((await run(kernels, "roomy", { data }, options)).data, data.toReversed());
});

test("narrow atomics in workgroup memory and the extremes of NaNs are as on vm:core", async () => {
  const source = readText("tests/targets/llvm/corners.loom");
  const values = { reals: new Float32Array(160).fill(NaN), bytes: new Int8Array(40) };
  const expected = await run(source, "corners", values, { target: "vm:core" });
  assert.deepEqual([...expected.reals.subarray(40, 42)], [-Infinity, NaN]);
  assert.ok(expected.bytes.every((byte) => byte === 7));
  for (const target of ["llvm:host", "llvm:nvptx"]) {
    const { reals, bytes } = await run(source, "corners", values, { target });
    assert.deepEqual([[...reals], bytes], [[...expected.reals], expected.bytes]);
  }
});

test("a device kernel reports an assertion that fails", async () => {
  const values = { int: 1, errno: 2, slots: 0, body: false };
  const options = { target: "llvm:nvptx", entry: "malloc" };
  await assert.rejects(run(kernels, 'a"b */ ??/ \\ é', values, options), /100% "sure"/);
});

test("the command writes the header and the runtime beside the code", () => {
  const source = join(root, "examples/saxpy.loom");
  const written = (...options) => {
    const folder = temporaryFolder();
    loomcIn(folder)(0, ["compile", source, ...options, "-o", "k.ll"]);
    return [readdirSync(folder).sort().join(" "), readText(join(folder, "k.ll"))];
  };
  const host = ["--target", "llvm:host"];
  assert.equal(written(...host, "--runtime", "ext")[0], "k.h k.ll k.ll.json k.rt.ll");
  assert.equal(written("--target", "llvm:nvptx")[0], "k.ll k.ll.json");
  const own = newFile(".ll", "define void @loom_rt_read() { ret void } ; mine\n");
  const [files, code] = written(...host, "--runtime-module", own);
  assert.equal(files, "k.h k.ll k.ll.json");
  assert.match(code, /; mine/);
  loomcIn(root)(2, "compile examples/saxpy.loom --target llvm:nvptx --runtime ext -o -");
});
