// Times an llvm:host artifact in a C program that calls it through its header.
// @ts-check

import { NATIVE, cc, compileObject, execute, newFile } from "../tests/targets/llvm/clang.mjs";
import { BUDGET_MS, checkOutput, classOf, outputOf } from "./measure.mjs";

/** @import { Artifact } from "loomc" */
/** @import { Numbers } from "./measure.mjs" */
/** @import { Workload } from "./workloads.mjs" */

/**
 * Reads the buffers, writes the last after one run, and then the best time of more runs.
 * @param {Artifact} artifact
 * @param {Record<string, number>} scalars
 * @param {Record<string, Numbers>} data
 */
function program({ header, reflection }, scalars, data) {
  const [entry] = reflection.entries;
  const buffers = Object.entries(data);
  const values = entry.arguments.map(({ name }) => scalars[name] ?? `${name}, sizeof ${name}`);
  const run = `loom_run_${entry.name}(${values})`;
  const [output] = outputOf(buffers);
  return `${header}
    #include <time.h>
    ${buffers.map(([name, array]) => `static _Alignas(64) char ${name}[${array.byteLength}];`).join("\n")}
    static double now(void) {
      struct timespec time;
      clock_gettime(CLOCK_MONOTONIC, &time);
      return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
    }
    int main(void) {
      ${buffers.map(([name]) => `if (!fread(${name}, sizeof ${name}, 1, stdin)) return 1;`).join("\n")}
      if (${run}) return 1;
      fwrite(${output}, sizeof ${output}, 1, stdout);
      double best = 1e9, deadline = now() + ${BUDGET_MS};
      for (double start; (start = now()) < deadline;) {
        ${run};
        double time = now() - start;
        if (time < best) best = time;
      }
      printf("%f", best);
    }`;
}

/** @param {Artifact} artifact @param {Workload} workload @param {Numbers} expected */
export function timeNatively(artifact, workload, expected) {
  const data = workload.data();
  const source = newFile(".c", program(artifact, workload.scalars, data));
  const input = Buffer.concat(Object.values(data).map((array) => new Uint8Array(array.buffer)));
  /** @param {string[]} flags */
  const time = (flags) => {
    const path = newFile("");
    execute([cc, "-O1", source, compileObject(artifact.code, flags), "-lm", "-o", path]);
    const output = new Uint8Array(execute([path], input));
    checkOutput(workload, new (classOf(expected))(output.buffer, 0, expected.length), expected);
    return Number(new TextDecoder().decode(output.subarray(expected.byteLength)));
  };
  return { portable: time(["-O2"]), native: time(["-O2", NATIVE]) };
}
