// Drives the built playground in Chromium. Pages have no WebGPU or isolation unless they say so.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { closeBrowser } from "../support/browser.mjs";
import { examples, filesUnder, readText } from "../support/files.mjs";
import { compile } from "../support/run.mjs";
import { choose, download, fetched, input, linkTo, openTab, press } from "./page.mjs";
import { replaceSource, see, seeTable, setField, site, sourceLine, visit } from "./page.mjs";

after(closeBrowser);

const SQUARE = input("square");
const squares = (gain, length = 8) => Array.from({ length }, (_, i) => gain * i * i);
const LAZY = /^(wabt|spirv-tools)/;
const MARKUP = "<img src=x onerror=alert(1)>";

const picture = (page) => page.locator("#stage canvas").evaluate((canvas) => canvas.toDataURL());

test("it opens on a moving picture, in at most 600 KB", async (t) => {
  const page = await visit(t);
  const first = await picture(page);
  const isMoved = (old) => globalThis.document.querySelector("canvas").toDataURL() !== old;
  await page.waitForFunction(isMoved, first, { polling: 100 });
  await see(page, "#time-cpu", /ms1 thread$/);
  await press(page, "Stop");
  await see(page, "#status", "Stopped");
  assert.ok(await page.getByRole("radio", { name: "WebGPU" }).isDisabled());

  const names = await fetched(page);
  assert.ok(names.some((name) => name.startsWith("loomc")));
  assert.ok(!names.some((name) => LAZY.test(name)));
  const eager = readdirSync(join(site, "assets")).filter((name) => !LAZY.test(name));
  const files = ["index.html", ...eager.map((name) => `assets/${name}`)];
  const size = files.reduce(
    (sum, file) => sum + gzipSync(readFileSync(join(site, file))).length,
    0,
  );
  t.diagnostic(`the first load is ${size} bytes gzipped`);
  assert.ok(size <= 600_000);
});

test("every example is offered, runs and passes its checks", async (t) => {
  const page = await visit(t, linkTo({ source: SQUARE }), { isolated: true });
  await see(page, "#time-cpu", /\d+ threads?/);
  const names = await page
    .locator("#example option")
    .evaluateAll((all) => all.map((each) => each.value));
  const files = [...examples.map((path) => basename(path, ".loom")), "transformer"];
  const shaders = filesUnder("examples", ".wgsl").map((path) => basename(path, ".wgsl"));
  assert.deepEqual(names.filter(Boolean).toSorted(), [...files, ...shaders].toSorted());
  for (const name of files) {
    await page.selectOption("#example", name);
    if (name === files[0]) await press(page, "Replace it");
    const path = `examples/${name === "transformer" ? "transformer/block" : name}.loom`;
    await see(page, "#editor", readText(path).split("\n")[0]);
    await see(page, "[role=tab] .badge", /passed/);
    await page.waitForSelector("#stage :is(canvas, polyline, td)");
    assert.equal(await page.locator("#problems li").count(), 0, name);
  }
});

test("a simulation swaps its buffers from frame to frame", async (t) => {
  const source = `//> swap x out\n//> repeat 2\n${SQUARE.replace("of i", "of 1")}`;
  const page = await visit(t, linkTo({ source, view: "picture" }));
  await see(page, "#buffer .foot", "Green is not finite");
  await page.selectOption("#example", "coral");
  await press(page, "Replace it");
  await see(page, "[role=tab] .badge", "passed");
  await see(page, "#buffer .foot", /to 0\.[345]\d*\.(Row|From)$/);
});

test("a source for another target runs when it is retargeted, and an empty one is harmless", async (t) => {
  const targeted = SQUARE.replace("def @square", "def target(@gpu) @square");
  const page = await visit(t, linkTo({ source: `amdgpu.target<gfx1100> @gpu\n${targeted}` }));
  await see(page, "#problems", "TARGET/MISMATCH");
  assert.equal(await page.locator(".cm-line:has(.cm-lintRange)").count(), 1);
  await page.getByLabel("retarget").check();
  await seeTable(page, squares(2));
  await page.getByLabel("retarget").uncheck();
  await see(page, ".stale #status", "Old version");
  await replaceSource(page, "\n");
  await see(page, "#problems, #stage", /no kernel|nothing/i);
});

test("the editor highlights, completes, and puts diagnostics in place", async (t) => {
  const page = await visit(t, linkTo({ source: SQUARE }));
  await see(page, "#editor .token-op", "scalar.mulf");
  await see(page, "#editor .token-type", "f32");
  await sourceLine(page, "%scaled = ").click();
  await page.keyboard.press("End");
  await page.keyboard.type("\n%other = scalar.sqr");
  await see(page, "[role=option][aria-selected]", "scalar.sqrtf");
  await page.getByRole("option", { name: "scalar.sqrtf" }).click();
  await page.keyboard.type(" %");
  await see(page, "[role=option]", "%scaled");
  const offered = await page.locator(".cm-tooltip [role=option]").allInnerTexts();
  assert.ok(offered.includes("%x") && !offered.includes("%groups") && !offered.includes("%want"));
  await page.keyboard.insertText("missing : f32");
  await see(page, "#problems", /line 25.*NAME\/UNKNOWN_VALUE/);
  await see(page, ".cm-lintRange-error", /^%missing$/);

  // Columns count code points.
  await replaceSource(page, 'func.def export("😀😀") @f(%a: f33) {\n  func.return\n}');
  await see(page, ".cm-lintRange-error", /^f33$/);
  // Only the last of many edits counts.
  for (const count of [4, 12, 16])
    await replaceSource(page, SQUARE.replace("n = 8", `n = ${count}`));
  await seeTable(page, squares(2, 16));
  assert.equal(await page.locator("#problems li, .cm-lintRange").count(), 0);
});

test("each tab shows and downloads what the compiler gives, and tools load on demand", async (t) => {
  const source = input("lanes");
  const page = await visit(t, linkTo({ source }));
  const tabs = [
    ["WGSL", "wgsl:webgpu", "@compute", "kernel.wgsl", 0],
    ["Wasm", "wasm:simd128", "(module", "kernel.wasm", 1],
    ["SPIR-V", "spirv:webgpu", "OpCapability Shader", "kernel.spv", 3],
    ["LLVM", "llvm:host", "; loomc, llvm:host", "kernel.ll", 3],
    ["NVPTX", "llvm:nvptx", "nvptx64-nvidia-cuda", "kernel.ll", 3],
  ];
  for (const [tab, target, text, filename, toolFiles] of tabs) {
    await openTab(page, tab);
    await see(page, "#output", text);
    const { name, bytes } = await download(page);
    const { code } = await compile(source, { target, filename: "kernel.loom" });
    assert.deepEqual([name, new Uint8Array(bytes)], [filename, code]);
    const size = code.length < 1000 ? `${code.length} B` : `${(code.length / 1000).toFixed(1)} KB`;
    await see(page, "#output-facts", new RegExp(`^${size} · compiled in [\\d.]+ ms · ${target}$`));
    assert.equal((await fetched(page)).filter((file) => LAZY.test(file)).length, toolFiles);
  }
  await openTab(page, "C header");
  await see(page, "#output", "loom_slot_t");
  assert.match((await download(page)).bytes.toString(), /loom_run_lanes/);
  await openTab(page, "Reflection");
  await see(page, "#output", '"entries"');
  assert.equal(JSON.parse((await download(page)).bytes).entries[0].name, "lanes");
  await openTab(page, "IR");
  await see(page, "#output", "core.kernel");
  assert.match(`${(await download(page)).bytes}`, /vector\.sqrtf/);
  await page.getByLabel("Stage").selectOption("expand");
  await see(page, "#output", "scalar.sqrtf");
  await page.getByLabel("Target").selectOption("wgsl");
  await see(page, "#output-facts", "wgsl:webgpu");
});

test("a selected line shows what it became, and how it was vectorized", async (t) => {
  const page = await visit(t, linkTo({ source: input("lanes") }));
  await see(page, "#output", "@compute");
  const kinds = { "%mine =": "contiguous", "%theirs =": "gathered", "%root =": "masked" };
  for (const [line, kind] of Object.entries(kinds)) {
    await sourceLine(page, line).click();
    await see(page, "#decisions b", kind);
  }
  await see(page, "#output .from-selection", "sqrt(");
  await openTab(page, "IR");
  await see(page, "#output .from-selection", "vector.sqrtf");
  await page.getByLabel("Stage").selectOption("expand");
  await page.locator("#output .cm-line", { hasText: "scalar.cmpf" }).click();
  await see(page, "#editor .cm-activeLine", "%is_large =");
});

test("config controls come from the declarations, and arguments are written into the source", async (t) => {
  const page = await visit(t, linkTo({ source: SQUARE.replace("//> x", "//>\tx") }));
  await seeTable(page, squares(2));
  const slider = page.getByRole("slider", { name: "gain" });
  await slider.press("End");
  await seeTable(page, squares(9));
  await slider.press("ArrowLeft");
  await page.getByLabel("negate").check();
  await seeTable(page, squares(-8));
  assert.deepEqual(await page.getByLabel("width").locator("option").allInnerTexts(), [
    "4",
    "8",
    "16",
    "32",
    "64",
  ]);
  await page.getByLabel("width").selectOption("8");
  await see(page, "#output", "@workgroup_size(8");
  await setField(page, "gain", "10");
  await see(page, "#problems", "CONFIG/");
  await setField(page, "gain", "");
  await see(page, "#workbench:not(.stale) #status", "Done");

  await setField(page, "Argument x", "f32[n] of 1 + 2 * -(i % 2) * max(@gain, 1)");
  await see(page, "#editor .token-setup", "//> x = f32[n] of 1 + 2");
  await seeTable(page, [-2, -18, -2, -18, -2, -18, -2, -18]);
  const faults = {
    "f33[n]": "expected one of i8",
    "f32[m]": "m has no value",
    "f32[1e9]": "may hold 16777216 elements",
    "f32[n / 3]": "must be whole and positive",
    "f32[n] of constructor(1)": "expected one of random",
    7: "x is a buffer",
  };
  for (const [text, message] of Object.entries(faults)) {
    await setField(page, "Argument x", text);
    await see(page, "#problems", new RegExp(`line 2.*${message}`));
  }
});

test("Stop ends the filling of a buffer that would take minutes", async (t) => {
  const slow = `f32[16000000] of ${Array(95).fill("sin(i)").join(" + ")}`;
  const page = await visit(t, linkTo({ source: SQUARE.replace("f32[n] of i", slow) }));
  await see(page, "#status", "Running");
  await press(page, "Stop");
  await setField(page, "Argument x", "f32[n] of i");
  await press(page, "Run");
  await seeTable(page, squares(2));
});

test("a wide range has a slider that keeps to its multiples", async (t) => {
  const source = SQUARE.replace("%gain, 2, 9)", "%gain, 1, 1000001), mul(%gain, 10)");
  const page = await visit(t, linkTo({ source, config: { gain: "130" } }));
  const slider = page.getByRole("slider", { name: "gain" });
  await slider.press("ArrowRight");
  await seeTable(page, squares(190));
  await slider.press("End");
  await seeTable(page, squares(1e6));
});

test("buffers show as a table, a plot or a picture, and checks name the wrong element", async (t) => {
  const page = await visit(t, linkTo({ source: SQUARE }));
  await seeTable(page, squares(2));
  await page.getByRole("spinbutton").fill("5");
  await seeTable(page, [50, 72, 98]);
  await choose(page, "Plot");
  await see(page, ".levels", /^98490$/);
  await choose(page, "Picture");
  await see(page, "#buffer .foot", "0 to 98");
  const corner = (canvas) => [...canvas.getContext("2d").getImageData(0, 0, 1, 1).data];
  assert.deepEqual(await page.locator("canvas").evaluate(corner), [8, 8, 32, 255]);
  await page.getByLabel("Buffer", { exact: true }).selectOption("x");
  await seeTable(page, [0, 1, 2, 3, 4, 5, 6, 7]);

  await openTab(page, "Checks");
  await see(page, "#checks li", /passed.*@of_threes/);
  await replaceSource(page, SQUARE.replace("fill value(3.0)", "iota offset(3.0) step(1.0)"));
  await see(page, "#checks li", /failed.*@of_threes.*\b1\b.*32.*18/);
});

for (const isolated of [false, true]) {
  test(`Stop ends an endless run ${isolated ? "with" : "without"} isolation`, async (t) => {
    const page = await visit(t, linkTo({ source: input("endless") }), { isolated });
    await see(page, "#status", "Running");
    await page.waitForTimeout(200);
    const workers = page.workers().filter((worker) => worker.url().includes("runtime-worker"));
    const ends = workers.map((worker) => new Promise((resolve) => worker.on("close", resolve)));
    await press(page, "Stop");
    await see(page, "#status", "Stopped");
    await Promise.all(ends);
    await page.getByLabel("Argument step").fill("4");
    await page.keyboard.press("ControlOrMeta+Enter");
    await see(page, "#time-cpu", "returns 12");
  });

  test(`CPU and WebGPU run side by side ${isolated ? "with" : "without"} isolation`, async (t) => {
    const page = await visit(t, linkTo({ source: SQUARE }), { isolated, webgpu: true });
    await seeTable(page, squares(2));
    await choose(page, "WebGPU");
    await see(page, "#time-gpu", " ms");
    await seeTable(page, squares(2));
    await choose(page, "Both");
    await see(page, "#difference b", /^0$/);
    await see(page, "[role=tab] .badge", "2 passed");
    if (isolated) return;
    // An approximate sine is the device's own, so the two differ.
    const sine = SQUARE.replace("mulf %value, %value", "sinf<afn> %value");
    await replaceSource(page, sine.replace(/\bout\b/g, "result"));
    await see(page, "#difference", /at result\[\d\]/);
    await page.getByLabel("Values from").selectOption("Difference");
    const gaps = (await page.locator("#stage td").allInnerTexts()).map(Number);
    const largest = Number(await page.locator("#difference b").innerText());
    assert.ok(largest > 0 && Math.abs(Math.max(...gaps) / largest - 1) < 0.01);
    await openTab(page, "Profile");
    await press(page, "This browser");
    await see(page, "#profile tr", /maxFlatWorkgroupSize.*GPUAdapter:maxComputeInvocations/);
  });
}

test("the output follows the profile and each change to a fact", async (t) => {
  const page = await visit(t, linkTo({ source: input("lanes"), pane: "profile", tab: "spirv" }));
  await see(page, "#profile tr", /^float64.*preset:webgpu/);
  await setField(page, "maxFlatWorkgroupSize", "32");
  await see(page, "#problems", /32.*changed in the playground/);
  await setField(page, "maxFlatWorkgroupSize", "many");
  await see(page, "#profile .error", "maxFlatWorkgroupSize");
  await press(page, "Vulkan preset");
  await see(page, "#output", "PhysicalStorageBufferAddresses");
  await press(page, "This browser");
  await see(page, "#profile .error", "no WebGPU adapter");
  const pastes = [
    ["{", "#profile .error", "error"],
    ["==========\nVULKANINFO", "#profile .error", "vulkaninfo --json writes a file"],
    [readText("tests/profile/inputs/lavapipe.json"), "#profile-name", "llvmpipe"],
  ];
  for (const [json, selector, text] of pastes) {
    await press(page, "Paste vulkaninfo…");
    await page.getByLabel("JSON").fill(json);
    await press(page, "Import");
    await see(page, selector, text);
  }
  await page.getByLabel("float64", { exact: true }).selectOption("true");
  await see(page, "#profile tr", /^float64unknown.*changed in the playground/);
  await see(page, "#output[aria-busy=false]", "OpCapability");
  assert.equal(JSON.parse((await download(page, "Save")).bytes).limits.subgroupSize, 8);
});

test("a link carries the state, a draft survives, and neither is lost unasked", async (t) => {
  const page = await visit(t, linkTo({ source: SQUARE }));
  await page.getByRole("slider").press("End");
  await openTab(page, "Reflection");
  await page.reload();
  await seeTable(page, squares(9));
  await press(page, "Share");
  const { hash } = new URL(await page.getByLabel("Link").inputValue());
  await page.keyboard.press("Escape");
  const other = await visit(t, hash);
  await seeTable(other, squares(9));
  await see(other, "#output", '"entries"');

  const [base] = page.url().split("#");
  const link = linkTo({ source: SQUARE.replace("n = 8", "n = 4") });
  // Once as a page that loads, and once within the page.
  await page.goto("about:blank");
  await page.goto(base + link);
  await press(page, "Keep my draft");
  await seeTable(page, squares(9));
  await page.selectOption("#example", "saxpy");
  await page.keyboard.press("Escape");
  await see(page, "#editor", "@square");
  await page.goto(base + link);
  await press(page, "Replace it");
  await seeTable(page, squares(2, 4));
});

test("an idle tab leaves the draft of another alone", async (t) => {
  const page = await visit(t, linkTo({ source: readText("examples/saxpy.loom") }));
  await see(page, "#status", "Done");
  const key = "loomc-playground.draft";
  const draft = JSON.stringify({ source: SQUARE });
  await page.evaluate((item) => globalThis.localStorage.setItem(...item), [key, draft]);
  await openTab(page, "Checks");
  await page.reload();
  await see(page, "#checks li", "passed");
  assert.equal(await page.inputValue("#example"), "saxpy");
  await page.evaluate((hash) => (globalThis.location.hash = hash), linkTo({ source: "" }));
  await press(page, "Keep my draft");
  assert.equal(await page.evaluate((name) => globalThis.localStorage.getItem(name), key), draft);
});

test("a link and a draft of version 1 open, and a later draft is left alone", async (t) => {
  const sample = (name) => readText(`tests/compatibility/samples/playground-${name}`).trim();
  // Both hold a * i + 1, with an `a` of 3 and of 5.
  const page = await visit(t, sample("link.txt"));
  await seeTable(page, [1, 4, 7, 10]);
  const key = "loomc-playground.draft";
  const reopenWith = async (draft) => {
    await page.evaluate((item) => globalThis.localStorage.setItem(...item), [key, draft]);
    await page.evaluate(() => globalThis.sessionStorage.clear());
    await page.reload();
  };
  await reopenWith(sample("draft.json"));
  await seeTable(page, [1, 6, 11, 16]);
  const later = '{"version":2,"files":[]}';
  await reopenWith(later);
  await see(page, "#notice", "Your draft has version 2");
  await openTab(page, "Checks");
  assert.equal(await page.evaluate((name) => globalThis.localStorage.getItem(name), key), later);
});

test("a damaged link gives a message and the first example", async (t) => {
  const good = linkTo({ source: SQUARE });
  const page = await visit(t, good.slice(0, -9));
  await see(page, "#notice", "This link is damaged");
  await page.waitForSelector("#stage canvas");
  // The next link then changes a setting, but not the program.
  await openTab(page, "Reflection");
  const links = [
    [good.replace("v1", "v2"), "has version 2"],
    [good.slice(0, 50) + [...good.slice(50, 60)].reverse().join("") + good.slice(60), "damaged"],
    ...["#%%%", linkTo(null), linkTo({ source: 1 })].map((link) => [link, "damaged"]),
    [linkTo({ source: "", tab: "constructor" }), "damaged"],
    [linkTo({ source: " ".repeat(9 << 20) }), "damaged"],
  ];
  for (const [link, message] of links) {
    await press(page, "Dismiss");
    await page.evaluate((hash) => (globalThis.location.hash = hash), link);
    await see(page, "#notice", message);
    assert.equal(await page.inputValue("#example"), "julia");
  }
  await page.waitForSelector("#stage canvas");
});

test("markup in the source, names and provenance stays text", async (t) => {
  const source = `// ${MARKUP}\n${input("lanes").replace("def @", `def export("${MARKUP}") @`)}`;
  const limits = { maxFlatWorkgroupSize: 1 };
  const profile = { identifier: MARKUP, limits, provenance: { maxFlatWorkgroupSize: MARKUP } };
  const page = await visit(t, linkTo({ source, profile, pane: "profile" }));
  for (const place of ["#editor", "#profile-name", "#profile td", "#problems", "#output"])
    await see(page, place, MARKUP);
  await openTab(page, "Reflection");
  await see(page, "#output", `"name": "${MARKUP}"`);
  assert.equal(await page.locator("main img:not(.cm-widgetBuffer)").count(), 0);
});

test("it works by keyboard, in both themes, at a phone's width", async (t) => {
  const options = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
  const page = await visit(t, linkTo({ source: SQUARE }), options);
  await seeTable(page, squares(2));
  const brightness = () =>
    page
      .locator("body")
      .evaluate((body) => +/\d+/.exec(globalThis.getComputedStyle(body).backgroundColor));
  assert.ok((await brightness()) < 50);
  await page.locator("#theme").press("Enter");
  await page.reload();
  await seeTable(page, squares(2));
  assert.ok((await brightness()) > 200);

  const reached = [];
  while (reached.at(-1) !== "Compiler output" && reached.length < 40) {
    await page.keyboard.press("Tab");
    reached.push(
      await page.locator(":focus").evaluate((node) => node.ariaLabel ?? node.textContent),
    );
  }
  for (const name of ["Example", "Stop", "Loom source", "gain", "WGSL", "Compiler output"])
    assert.ok(reached.includes(name), name);
  await page.getByRole("tab", { name: "WGSL" }).press("Home");
  await see(page, "#output", "core.kernel");
  for (const pane of ["Checks", "Profile", "Result"]) {
    await page.locator("#pane-tabs [aria-selected=true]").press("ArrowRight");
    await see(page, "[aria-selected=true]", pane);
    assert.equal(await page.locator("html").evaluate((root) => root.scrollWidth), 360);
  }
});

test("the Sanitize switch marks both lines of a race, and travels in a link", async (t) => {
  const source = readText("examples/reduce.loom").replace("blocks = 1024", "blocks = 4");
  const racy = source.replace(/ {4}kernel\.barrier.*\n/, "");
  const page = await visit(t, linkTo({ source: racy }));
  await see(page, "#status", "Done");
  await page.getByRole("switch", { name: "Sanitize" }).check();
  const lineOf = (text) => racy.split("\n").findIndex((line) => line.includes(text)) + 1;
  await see(page, "#problems", RegExp(`error on line ${lineOf("%theirs =")} .* is in a race`));
  await see(page, "#problems", `note on line ${lineOf("view.store %both")} nothing orders`);
  await see(page, "#editor .cm-lintRange-error", "view.load");
  await replaceSource(page, source);
  await see(page, "#sanitizer-verdict", "clean");
  assert.equal(await page.locator("#problems li").count(), 0);
  await see(
    await visit(t, linkTo({ source: racy, sanitize: true })),
    "#sanitizer-verdict",
    "found",
  );
});

const SHADER = `//> line.slope = 3
//> line.ends = [10, 20, 30]
//> x = i32[4] of i
//> workgroups = 2
//> @extra in 0 to 9
/* A /* nested */
   comment. */
struct Line { slope: i32, ends: vec3f }
@group(1) @binding(0) var<uniform> line: Line;
@group(0) @binding(5) var<storage, read_write> x: array<i32>;
override extra = 1;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
  x[id.x] = x[id.x] * line.slope + i32(line.ends.z) + extra;
}
`;

test("WGSL is pasted over Loom, and runs on both devices with its uniforms and overrides", async (t) => {
  const page = await visit(t, linkTo({ source: SQUARE, device: "both" }), { webgpu: true });
  await seeTable(page, squares(2));
  await replaceSource(page, SHADER);
  await seeTable(page, [31, 34, 37, 40]);
  await see(page, "#time-gpu", /ms/);
  await see(page, "#difference b", /^0$/);
  await see(page, "#editor .token-keyword", "override");
  await see(page, "#editor .token-comment", "comment.");
  await setField(page, "extra", "5");
  await setField(page, "Argument line.slope", "-1");
  await seeTable(page, [35, 34, 33, 32]);
  const outputs = {
    WGSL: "@group(1) @binding(0) var<uniform> line",
    Wasm: "(module",
    "SPIR-V": "OpEntryPoint",
    LLVM: "target triple|define",
    NVPTX: "nvptx",
    "C header": "#ifndef",
    Reflection: "main",
    IR: "core.kernel",
  };
  for (const [tab, text] of Object.entries(outputs)) {
    await openTab(page, tab);
    await see(page, "#output", tab === "LLVM" ? RegExp(text) : text);
  }
  await replaceSource(page, SHADER.replace("+ extra", "+ 0.5"));
  await see(page, "#problems", /line 13.*TYPE\//s);
  await page.keyboard.type("const c = smoothst");
  await see(page, ".cm-tooltip-autocomplete", "smoothstep");
});

test("the examples in WGSL run, and Sanitize finds a deleted barrier", async (t) => {
  const racy = readText("examples/scan.wgsl").replace("    workgroupBarrier();\n", "");
  const page = await visit(t, linkTo({ source: racy, sanitize: true }));
  await see(page, "#problems", /error on line 2\d .* is in a race/);
  for (const name of ["scan", "life", "orbs"]) {
    await page.selectOption("#example", name);
    if (name === "scan") await press(page, "Replace it");
    await see(page, "#editor", readText(`examples/${name}.wgsl`).split("\n")[0]);
    await page.waitForSelector("#stage :is(canvas, polyline)");
    if (name === "orbs") await page.getByRole("switch", { name: "Sanitize" }).uncheck();
    else await see(page, "#sanitizer-verdict", "clean");
    assert.equal(await page.locator("#problems li").count(), 0, name);
  }
});
