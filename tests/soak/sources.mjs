// Sources that are new for each seed, with what they compute worked out in JavaScript.

export const WIDTH = 8;

/** All but `wasm:relaxed-simd`, which differs from `wasm:simd128` only in floats. */
const TARGETS = [
  "vm:core",
  "wasm:simd128",
  "wgsl:webgpu",
  "spirv:webgpu",
  "spirv:vulkan1.3+bda",
  "llvm:host",
  "llvm:nvptx",
];

/** A chain of integer operations, as `mix` in each language and as a function. */
export function formula(random) {
  const terms = Array.from({ length: random.int(1, 12) }, () => [
    random.int(3, 999),
    random.int(1, 1 << 30),
  ]);
  const step = ([factor, mask], i) => `
  %f${i} = scalar.constant ${factor} : i32
  %m${i} = scalar.constant ${mask} : i32
  %p${i} = scalar.muli %x${i}, %f${i} : i32
  %x${i + 1} = scalar.xori %p${i}, %m${i} : i32`;
  const lines = terms.map(([factor, mask]) => `x = (x * ${factor}) ^ ${mask};`);
  return {
    loom: `func.def public @mix(%x0: i32) -> (i32) {${terms.map(step).join("")}
  func.return %x${terms.length} : i32
}
`,
    wgsl: `fn scramble(given: i32) -> i32 { var x = given; ${lines.join(" ")} return x; }\n`,
    apply: (x) => terms.reduce((value, [factor, mask]) => Math.imul(value, factor) ^ mask, x),
  };
}

export const DECLARATION = "func.decl @mix(%x0: i32) -> (i32)\n";

/** Applies `mix` to each element. */
export const KERNEL = `kernel.def @main(%n: index) {
  %one = index.constant 1 : index
  %width = index.constant ${WIDTH} : index
  %groups = index.div %n, %width : index
  kernel.launch.config workgroups(%groups, %one, %one) workgroup_size(%width, %one, %one) : index
} launch(%n: index, %data: buffer) {
  %start = index.constant 0 : offset
  %view = buffer.view %data[%start] : buffer -> view<[%n]xi32>
  %i = kernel.workitem.dispatch.id<x> : index
  %old = view.load %view[%i] : view<[%n]xi32> -> i32
  %new = func.call @mix(%old) : (i32) -> (i32)
  view.store %new, %view[%i] : i32, view<[%n]xi32>
  kernel.return
}
`;

export const SHADER = `@group(0) @binding(0) var<storage, read_write> data: array<i32>;
@compute @workgroup_size(${WIDTH}) fn main(@builtin(global_invocation_id) id: vec3u) {
  data[id.x] = scramble(data[id.x]);
}
`;

/** Never ends while its buffer holds zeros. */
export const ENDLESS_SHADER = `@group(0) @binding(0) var<storage, read_write> flag: atomic<u32>;
@compute @workgroup_size(1) fn main() { while atomicLoad(&flag) == 0 {} }
`;

/** Launches `KERNEL` twice over `count` elements. */
export const commandsOver = (count) => `command.def public @twice() launch(%data: buffer) {
  %n = index.constant ${count} : index
  kernel.launch @main[%n](%n, %data) : [index](index, buffer)
  kernel.launch @main[%n](%n, %data) : [index](index, buffer)
  command.return
}
`;

function damaged(random, source) {
  const at = random.int(0, source.length - 1);
  return (
    source.slice(0, at) + random.pick(["", "%", "}", " f32 "]) + source.slice(at + random.int(1, 9))
  );
}

/** A source with the options of `compile`. One in five is damaged, and one in four has a profile. */
export function randomJob(random) {
  const { loom, wgsl } = formula(random);
  const job = random.pick([
    { source: loom + KERNEL },
    { source: DECLARATION + KERNEL, libraries: [loom] },
    { source: wgsl + SHADER, language: "wgsl" },
  ]);
  if (random.chance(0.2)) job.source = damaged(random, job.source);
  if (!random.chance(0.25)) return { ...job, target: random.pick(TARGETS) };
  // Half of these devices are too small for the kernel, so a job with another's profile shows.
  const limits = { maxFlatWorkgroupSize: random.pick([WIDTH / 2, WIDTH]) };
  return { ...job, target: "wgsl:webgpu", profile: { identifier: `${random.uint32()}`, limits } };
}

/** From what just fits a cramped compiler to several times that, so that it runs out in any stage. */
export function hog(random) {
  const name = random.uint32();
  const empty = (_, i) => `func.def @f${name}_${i}() {\n  func.return\n}\n`;
  return Array.from({ length: 2 ** random.float(8, 13) }, empty).join("");
}
