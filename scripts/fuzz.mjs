// Fuzzes the parsers with libFuzzer. Usage: fuzz.mjs [--minutes N] [SUBJECT...]
// What a run learns stays in build/fuzz/SUBJECT/corpus, and what it finds beside that.

import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build, buildFuzzer } from "./build.mjs";
import { Failure, execute, main, root, step, together } from "./steps.mjs";

/**
 * The longest input of each, and how many a short run tries.
 * @type {Record<string, { bytes: number, runs: number }>}
 */
const SUBJECTS = {
  loom: { bytes: 4096, runs: 2500 },
  wgsl: { bytes: 3072, runs: 1500 },
  config: { bytes: 512, runs: 1000 },
  profile: { bytes: 20000, runs: 200 },
  passes: { bytes: 1024, runs: 200 },
  index: { bytes: 3072, runs: 500 },
  commands: { bytes: 1024, runs: 5000 },
  vm: { bytes: 4096, runs: 500 },
};

/**
 * Writes the seeds and dictionaries. A short run takes a sample, and nothing from outside.
 * @param {string} fuzzer
 * @param {string} folder
 * @param {{ isShort: boolean }} options
 */
export async function plant(fuzzer, folder, { isShort }) {
  /** @type {Record<"seedsOf" | "wordsOf", (subject: string, options?: object) => string[]>} */
  const { seedsOf, wordsOf } = await import(
    new URL("../tests/fuzz/seeds.mjs", import.meta.url).href
  );
  const seeds = join(folder, "seeds");
  /** @type {string[]} */
  const sowers = [];
  rmSync(seeds, { recursive: true, force: true });
  for (const [subject, { bytes }] of Object.entries(SUBJECTS)) {
    mkdirSync(join(seeds, subject), { recursive: true });
    mkdirSync(join(folder, subject, "corpus"), { recursive: true });
    const words = wordsOf(subject).map((word) => `"${word}"\n`);
    writeFileSync(join(folder, subject, "words.txt"), words.join(""));
    const texts = seedsOf(subject, { withCorpus: !isShort }).filter((text) => text.length <= bytes);
    const stride = isShort ? Math.ceil(texts.length / 250) : 1;
    texts.forEach((text, i) => {
      const path = join(seeds, subject, `${i}`);
      if (i % stride !== 0) return;
      writeFileSync(path, text);
      if (subject === "loom" && /^.*(vm:core|link|source-low)|command\./.test(text))
        sowers.push(path);
    });
  }
  await execute([fuzzer, ...sowers], { env: { FUZZ_SUBJECT: "loom", FUZZ_SEEDS: seeds } });
}

/**
 * @param {string} fuzzer
 * @param {string} folder
 * @param {string} subject
 * @param {string[]} options
 */
async function fuzz(fuzzer, folder, subject, options) {
  const own = join(folder, subject);
  const seeds = join(folder, "seeds", subject);
  if (readdirSync(seeds).length === 0) throw new Failure(`there are no seeds for ${subject}`);
  const command = [
    fuzzer,
    join(own, "corpus"),
    seeds,
    `-dict=${own}/words.txt`,
    `-artifact_prefix=${own}/`,
    `-max_len=${SUBJECTS[subject].bytes}`,
    "-mutate_depth=2",
    "-reload=0",
    "-timeout=60",
    "-detect_leaks=0", // each trial counts its own blocks
    ...options,
  ];
  const env = { FUZZ_SUBJECT: subject, FUZZ_WORDS: `${own}/words.txt` };
  await step(`fuzz ${subject}`, async () => {
    try {
      console.log(`${subject}: ${/^#\d+\s+DONE.*/m.exec(await execute(command, { env }))?.[0]}`);
    } catch (error) {
      if (error instanceof Failure) error.message = error.message.replace(/^#\d+\t.*\n/gm, "");
      throw error;
    }
  });
}

/** The same inputs each time, as long as the code is the same. */
export async function fuzzBriefly() {
  const fuzzer = await buildFuzzer({ optimized: false });
  const folder = join(root, "build/fuzz-short");
  rmSync(folder, { recursive: true, force: true });
  await step("make seeds", () => plant(fuzzer, folder, { isShort: true }));
  await together(
    Object.entries(SUBJECTS).map(
      ([subject, { runs }]) =>
        () =>
          fuzz(fuzzer, folder, subject, ["-seed=1", `-runs=${runs}`]),
    ),
  );
}

await main(import.meta.url, async (args) => {
  const options = /** @type {const} */ ({ minutes: { type: "string", default: "20" } });
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const subjects = positionals.length > 0 ? positionals : Object.keys(SUBJECTS);
  const seconds = Math.ceil(Number(values.minutes) * 60);
  if (!(seconds > 0) || !subjects.every((subject) => Object.hasOwn(SUBJECTS, subject)))
    throw new Failure(
      `usage: npm run fuzz -- [--minutes N] [${Object.keys(SUBJECTS).join("|")}]...`,
    );
  await build();
  const fuzzer = await buildFuzzer({ optimized: true });
  const folder = join(root, "build/fuzz");
  await step("make seeds", () => plant(fuzzer, folder, { isShort: false }));
  const limits = [`-max_total_time=${seconds}`, "-entropic_scale_per_exec_time=1"];
  await together(subjects.map((subject) => () => fuzz(fuzzer, folder, subject, limits)));
});
