// The kernels of examples/ that the page offers. The first is the one that it opens with.

const TITLES = {
  julia: "Julia set",
  coral: "Reaction and diffusion",
  blur: "Box blur",
  mandelbrot: "Mandelbrot set",
  matmul_tiled: "Tiled matmul",
  matmul_naive: "Naive matmul",
  matvec_q8: "Quantized matvec",
  transformer: "Transformer block",
  softmax: "Softmax",
  histogram: "Histogram",
  reduce: "Tree reduction",
  saxpy: "SAXPY",
  orbs: "WGSL: ray marching",
  life: "WGSL: Game of Life",
  scan: "WGSL: running sums",
};

const files = import.meta.glob<string>("../../examples/**/*.{loom,wgsl}", {
  query: "?raw",
  import: "default",
  eager: true,
});

export interface Example {
  name: string;
  title: string;
  source: string;
}

/** The page has one source, so an example's library takes the place of its declarations. */
function sourceOf(name: string): string {
  const read = (path: string): string =>
    (files[`../../examples/${path}.loom`] ?? files[`../../examples/${path}.wgsl`]).replaceAll(
      "\r\n",
      "\n",
    );
  if (name !== "transformer") return read(name);
  return `${read(`${name}/block`).replace(/^(kernel\.decl .*\n)+\n/m, "")}\n${read(`${name}/kernels`)}`;
}

export const EXAMPLES: Example[] = Object.entries(TITLES).map(([name, title]) => ({
  name,
  title,
  source: sourceOf(name),
}));

export function exampleOf(source: string): Example | undefined {
  return EXAMPLES.find((example) => example.source === source);
}
