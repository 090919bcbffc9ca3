// A back end of the Runtime interface that runs both flavours of SPIR-V on the Vulkan host.

import { RuntimeError } from "loomc/runtime";
import * as bind from "../../../dist/web/runtime/gpu/bind.js";
import { splitGrid } from "../../../dist/web/runtime/gpu/boxes.js";
import { storageBindings } from "../../../dist/web/runtime/gpu/pipelines.js";
import { roundUp } from "../../../dist/web/runtime/gpu/queue.js";
import { loadLauncher } from "../../../dist/web/runtime/launcher.js";
import { Runtime } from "../../../dist/web/runtime/runtime.js";
import { Host } from "./host.mjs";
import { VULKAN, WEBGPU } from "./profiles.mjs";
import { assertValid } from "./validate.mjs";

const bytesOf = (array) => new Uint8Array(array.buffer);
const addressWords = ({ address }) => [...new Uint32Array(address)];

/** The host's mark on the binding of a uniform buffer. */
const UNIFORM = 4 << 16;

/** How spirv:webgpu gets its arguments: as the WGSL does. */
const BY_BINDING = {
  pipelineWords: (layout) => [0, UNIFORM, ...storageBindings(layout).keys()],

  async prepare(dispatch, layout, grid, extents, temporary) {
    const bindings = new Map();
    const words = bind.bindBuffers(dispatch.entry, layout, extents, bindings);
    const bindNew = async (binding, size) => {
      const buffer = await temporary(size);
      bindings.set(binding, { buffer, offset: 0, size });
      return buffer;
    };
    const holder = await bindNew(UNIFORM, layout.parameterBytes);
    const status = layout.status && (await bindNew(layout.status.binding, layout.status.bytes));
    for (const binding of storageBindings(layout).keys())
      if (!bindings.has(binding)) await bindNew(binding, bind.LEAST_BINDING_BYTES);
    const ranges = [...bindings].flatMap(([n, { buffer, offset, size }]) => [
      n,
      buffer.slot,
      offset,
      size,
    ]);
    const block = bind.parameterBlock(dispatch, layout, grid, words);
    return { block, holder, status, ranges };
  },
};

const sourceBindings = (entry) =>
  entry.arguments.map(
    ({ group, binding, space }) => (space === "uniform" ? UNIFORM : 0) | (group << 16) | binding,
  );

/** How a drop-in gets them: as its source does. */
const AS_IN_SOURCE = {
  pipelineWords: (layout, entry) => [0, ...sourceBindings(entry)],

  prepare({ entry }, layout, grid, extents) {
    const ranges = sourceBindings(entry).flatMap((binding, i) => {
      const { buffer, offset, length } = extents[i];
      return [binding, buffer.slot, offset, roundUp(length, 4)];
    });
    return { block: new Uint32Array(3), ranges };
  },
};

const BY_ADDRESS = {
  pipelineWords: ({ indirect, parameterBytes }) => [indirect ? 8 : parameterBytes],

  async prepare(dispatch, layout, grid, extents, temporary) {
    const words = extents.map(({ buffer, offset, length }) => [
      ...addressWords(buffer),
      length && offset,
      length,
    ]);
    const block = bind.parameterBlock(dispatch, layout, grid, words);
    const status = layout.status && (await temporary(layout.status.bytes));
    if (status) block.set(addressWords(status), layout.status.offset / 4);
    const holder = layout.indirect ? await temporary(layout.parameterBytes) : undefined;
    const pushed = holder ? new Uint8Array(holder.address) : bytesOf(block);
    return { block, holder, status, ranges: [], pushed };
  },
};

class VulkanProgram {
  #pipelines = new Map();

  constructor(backend, { code, reflection }, launcher) {
    Object.assign(this, { backend, code, launcher, host: backend.host });
    const byBinding = reflection.entries[0]?.layout.parameterBytes ? BY_BINDING : AS_IN_SOURCE;
    this.passing = reflection.target === VULKAN ? BY_ADDRESS : byBinding;
  }

  run(dispatch) {
    return this.backend.inTurn(async () => {
      const index = this.launcher(dispatch);
      if (typeof index === "number") return { status: "predicate", index };
      const temporaries = [];
      try {
        return await this.#launch(dispatch, async (size) => {
          temporaries.push(await this.backend.allocate(size));
          return temporaries.at(-1);
        });
      } finally {
        for (const { slot } of temporaries) await this.host.freeSlot("destroyBuffer", slot);
      }
    });
  }

  destroy() {
    this.backend.inTurn(async () => {
      for (const slot of this.#pipelines.values())
        await this.host.freeSlot("destroyPipeline", slot);
    });
  }

  async #pipeline(layout, entry) {
    if (!this.#pipelines.has(layout)) {
      const slot = this.host.newSlot();
      const isFull = Number(entry.workgroupSize?.[0] % layout.subgroupSize === 0);
      const words = [slot, this.code.length, isFull, ...this.passing.pipelineWords(layout, entry)];
      const bytes = Buffer.concat([this.code, Buffer.from(layout.entryPoint)]);
      await this.host.send("createPipeline", words, bytes);
      this.#pipelines.set(layout, slot);
    }
    return this.#pipelines.get(layout);
  }

  async #launch(dispatch, temporary) {
    const { backend, host, passing } = this;
    const grid = this.launcher(dispatch);
    const extents = dispatch.parameters.filter((parameter) => typeof parameter !== "bigint");
    // Addresses may overlap, which is the same as each argument having a buffer of its own.
    const apart = extents.map((extent) => ({ ...extent, buffer: {} }));
    const layout = bind.chooseLayout(dispatch.entry, passing === BY_ADDRESS ? apart : extents);
    const pipeline = await this.#pipeline(layout, dispatch.entry);
    const prepared = await passing.prepare(dispatch, layout, grid, extents, temporary);
    const { block, holder, status, ranges, pushed } = prepared;
    for (const { first, counts } of splitGrid(dispatch, grid, backend.limits.maxWorkgroupCount)) {
      block.set(first);
      if (holder) await host.send("write", [holder.slot, 0], bytesOf(block));
      await host.send("dispatch", [pipeline, ...counts, ...ranges], pushed);
    }
    if (!status) return { status: "done", results: [], grid };
    const bytes = await host.send("read", [status.slot, 0, layout.status.bytes]);
    const [failed] = new Uint32Array(bytes);
    if (failed) return { status: "assertion", index: failed - 1 };
    return { status: "done", results: [...new BigUint64Array(bytes, 8)], grid };
  }
}

class VulkanBackend {
  targets = [WEBGPU, VULKAN];
  #last = Promise.resolve();

  constructor(host, limits) {
    Object.assign(this, { host, limits });
  }

  /** Work that nobody waits for can only fail with the host, and then so does all that follows. */
  inTurn(work) {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  async allocate(length) {
    const size = Math.max(roundUp(length, 8), bind.LEAST_BINDING_BYTES);
    const slot = this.host.newSlot();
    return { slot, size, address: await this.host.send("createBuffer", [slot, size]) };
  }

  /** A driver may do anything with an invalid module, even run it as we meant it. */
  async load(artifact) {
    if (!artifact.isForeign) assertValid(artifact);
    return new VulkanProgram(this, artifact, await loadLauncher(artifact.reflection));
  }

  /** The handle is filled in its turn, before any work that uses it. */
  createBuffer(length) {
    const buffer = {};
    this.inTurn(async () => Object.assign(buffer, await this.allocate(length)));
    const destroy = () => this.inTurn(() => this.host.freeSlot("destroyBuffer", buffer.slot));
    return { buffer, length, destroy };
  }

  write({ buffer, offset }, bytes) {
    this.inTurn(() => this.host.send("write", [buffer.slot, offset], bytes));
  }

  read({ buffer, offset, length }) {
    return this.inTurn(() => this.host.send("read", [buffer.slot, offset, length]));
  }

  async dispose() {
    this.host.close(new RuntimeError("RUNTIME/DISPOSED", "the runtime was disposed"));
  }
}

const host = await Host.start();
const [subgroupSize, maxWorkgroupCount, maxPushConstantBytes] = new Uint32Array(
  await host.send("describe"),
);

/** What differs from one lavapipe to another. */
export const device = { subgroupSize, maxWorkgroupCount, maxPushConstantBytes };

export const vulkanRuntime = new Runtime(new VulkanBackend(host, device));
