// Runs the scripts' steps as child processes, and shows their progress.

import { spawn } from "node:child_process";
import { existsSync, readFileSync, readdirSync, realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const cores = availableParallelism();

const REMINDER_SECONDS = 15;

/** A failure whose message says all that a user needs. */
export class Failure extends Error {}

/** @param {unknown} error */
const explain = (error) => (error instanceof Failure ? error.message : inspect(error));

/** @param {string} path Relative to the root. */
export const readText = (path) => readFileSync(join(root, path), "utf8");

/**
 * The path of the first of these programs that is on PATH.
 * @param {...string} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const suffixes = process.platform === "win32" ? [".exe", ".bat", ".cmd"] : [""];
  const files = names.flatMap((name) => suffixes.map((suffix) => name + suffix));
  return files.flatMap((file) => folders.map((folder) => join(folder, file))).find(existsSync);
}

/**
 * The files under some folders whose names match, sorted and relative to the root.
 * @param {string[]} folders
 * @param {RegExp} pattern
 */
export function listFiles(folders, pattern) {
  return folders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, `${file}`)),
    )
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => pattern.test(file))
    .sort();
}

/**
 * Gives a command's output, which is part of the failure if it fails. `show` prints it as it comes.
 * @param {string[]} command
 * @param {{ env?: NodeJS.ProcessEnv, show?: boolean }} [options]
 * @returns {Promise<string>}
 */
export function execute([program, ...args], { env, show = false } = {}) {
  return new Promise((resolve, reject) => {
    /** @type {import("node:child_process").StdioOptions} */
    const stdio = show ? "inherit" : ["ignore", "pipe", "pipe"];
    const child = spawn(program, args, { cwd: root, env: { ...process.env, ...env }, stdio });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream?.setEncoding("utf8").on("data", (text) => (output += text));
    child.on("error", (error) => reject(new Failure(`cannot run ${program}: ${error.message}`)));
    child.on("close", (status, signal) => {
      if (status === 0) resolve(output);
      else reject(new Failure(`${output}${program} ended with ${signal ?? `status ${status}`}`));
    });
  });
}

/**
 * Announces some work, and keeps saying so while it takes long.
 * @template T
 * @param {string} title
 * @param {() => T | Promise<T>} work
 */
export async function step(title, work) {
  const start = performance.now();
  const seconds = () => `${((performance.now() - start) / 1000).toFixed(1)} s`;
  console.error(`... ${title}`);
  const remind = () => console.error(`... ${title} (${seconds()} so far)`);
  const reminder = setInterval(remind, REMINDER_SECONDS * 1000);
  try {
    const result = await work();
    console.error(` ok ${title} (${seconds()})`);
    return result;
  } catch (error) {
    if (error instanceof Failure) error.message = `FAILED ${title}\n${error.message}`;
    throw error;
  } finally {
    clearInterval(reminder);
  }
}

/**
 * Runs independent jobs, one a core. All of them run, so that one failure hides no other.
 * @param {(() => unknown)[]} jobs
 */
export async function together(jobs, width = cores) {
  const waiting = jobs.values();
  /** @type {string[]} */
  const messages = [];
  const drain = async () => {
    for (const job of waiting) {
      try {
        await job();
      } catch (error) {
        messages.push(explain(error));
      }
    }
  };
  await Promise.all(Array.from({ length: width }, drain));
  if (messages.length > 0) throw new Failure(messages.join("\n\n"));
}

/**
 * Runs `work` if the module is the script that Node was started with.
 * @param {string} url
 * @param {(args: string[]) => unknown} work
 */
export async function main(url, work) {
  if (!process.argv[1] || realpathSync(process.argv[1]) !== fileURLToPath(url)) return;
  try {
    await work(process.argv.slice(2));
  } catch (error) {
    console.error(explain(error));
    process.exitCode = 1;
  }
}
