// Builds and starts host.c, and sends it commands.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { execute, root } from "../../../scripts/steps.mjs";
import { tool, useLavapipe, vulkanHeaders } from "../../../scripts/toolchain.mjs";

const COMMANDS = [
  ...["describe", "createBuffer", "destroyBuffer", "write", "read"],
  ...["createPipeline", "destroyPipeline", "dispatch"],
];

async function build(loader) {
  const source = join(root, "tests/targets/spirv/host.c");
  const hash = createHash("sha256").update(readFileSync(source)).digest("hex");
  const program = join(root, "build/vulkan", `host-${hash.slice(0, 16)}`);
  if (existsSync(program)) return program;
  mkdirSync(dirname(program), { recursive: true });
  // Test files run side by side, and none may start a program that is half written.
  const draft = `${program}.${process.pid}`;
  const flags = ["-std=c11", "-Wall", "-Werror", "-isystem", await vulkanHeaders()];
  await execute([await tool("cc"), ...flags, source, loader, "-o", draft]);
  renameSync(draft, program);
  return program;
}

export class Host {
  #child;
  #failure;
  #waiting = [];
  #chunks = [];
  #received = 0;
  #freeSlots = [];
  #slotCount = 0;

  static async start() {
    const program = await build(await useLavapipe());
    return new Host(spawn(program, { stdio: ["pipe", "pipe", "inherit"] }));
  }

  constructor(child) {
    this.#child = child;
    child.stdout.on("data", (chunk) => this.#receive(chunk));
    child.stdin.on("error", (error) => this.close(error));
    child.on("error", (error) => this.close(error));
    child.on("close", (status, signal) =>
      this.close(new Error(`the Vulkan host ended with ${signal ?? `status ${status}`}`)),
    );
    this.#holdProcess();
  }

  /** Resolves with the reply, as an ArrayBuffer. */
  send(command, words = [], bytes = new Uint8Array()) {
    if (this.#failure) return Promise.reject(this.#failure);
    const header = Uint32Array.of(COMMANDS.indexOf(command), words.length, bytes.length, ...words);
    this.#child.stdin.write(Buffer.concat([new Uint8Array(header.buffer), bytes]));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#holdProcess();
    });
  }

  newSlot() {
    return this.#freeSlots.pop() ?? this.#slotCount++;
  }

  /** `command` is the one that destroys what the slot holds. */
  async freeSlot(command, slot) {
    await this.send(command, [slot]);
    this.#freeSlots.push(slot);
  }

  close(failure) {
    this.#failure ??= failure;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
    this.#child.kill();
  }

  #receive(chunk) {
    this.#chunks.push(chunk);
    this.#received += chunk.length;
    while (this.#received >= 4) {
      const end = 4 + Buffer.concat(this.#chunks, 4).readUInt32LE();
      if (this.#received < end) break;
      const all = Buffer.concat(this.#chunks);
      this.#chunks = [all.subarray(end)];
      this.#received -= end;
      this.#waiting.shift()?.resolve(new Uint8Array(all.subarray(4, end)).buffer);
    }
    this.#holdProcess();
  }

  /** An idle host does not keep Node running, and ends when its input does. */
  #holdProcess() {
    const child = this.#child;
    for (const handle of [child, child.stdin, child.stdout])
      if (this.#waiting.length > 0) handle.ref();
      else handle.unref();
  }
}
