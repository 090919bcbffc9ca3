// Builds the package, then runs a program that uses it. Usage: run.mjs PROGRAM [ARGUMENT...]

import { build } from "./build.mjs";
import { execute, main } from "./steps.mjs";

await main(import.meta.url, async (args) => {
  await build();
  console.error();
  await execute([process.execPath, ...args], { show: true });
});
