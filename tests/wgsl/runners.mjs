// Each way to run a WGSL entry point. A runner takes `{ source, values, workload, entry, config }`,
// where values are the words of each variable, and gives their words afterwards.

import { translate } from "naga-wasm";
import { requestDevice } from "../support/gpu.mjs";
import { ALL_TARGETS, compile, compiler, run } from "../support/run.mjs";
import { COMPUTE } from "../webgpu/support.mjs";
import { bufferOf, pipelineOf, read, submitPass, withoutErrors } from "../webgpu/support.mjs";

export const dawn = await requestDevice({ features: ["shader-f16", "subgroups"] });

const optionsOf = ({ entry = "main", config, subgroupSize }, target) => ({
  language: "wgsl",
  target,
  entry,
  config,
  subgroupSize,
});

function bindingLayout({ binding, kind, access, minSize }) {
  const type = kind === "storage" && access === "read" ? "read-only-storage" : kind;
  const minBindingSize = 4 * Math.ceil(minSize / 4);
  return { binding, visibility: COMPUTE, buffer: { type, minBindingSize } };
}

/** Runs `code` as a host that was written for the source does, with the tightest layout. */
async function runAsHost({ source, values, workload, entry = "main" }, code, constants) {
  const { shader } = await compiler.describe(source, { language: "wgsl" });
  const used = shader.entries.find(({ name }) => name === entry).resources;
  const resources = used.map((i) => shader.resources[i]);
  const buffers = new Map(resources.map((each) => [each, bufferOf(dawn, values[each.name])]));
  const length = Math.max(0, ...resources.map(({ group }) => group + 1));
  const groups = Array.from({ length }, (_, i) => resources.filter(({ group }) => group === i));
  await withoutErrors(dawn, () => {
    const bindGroupLayouts = groups.map((group) =>
      dawn.createBindGroupLayout({ entries: group.map(bindingLayout) }),
    );
    const layout = dawn.createPipelineLayout({ bindGroupLayouts });
    submitPass(dawn, (pass) => {
      pass.setPipeline(pipelineOf(dawn, code, { layout, entryPoint: entry, constants }));
      groups.forEach((group, i) => {
        const entries = group.map((each) => ({
          binding: each.binding,
          resource: { buffer: buffers.get(each) },
        }));
        pass.setBindGroup(i, dawn.createBindGroup({ layout: bindGroupLayouts[i], entries }));
      });
      pass.dispatchWorkgroups(workload.x, workload.y, workload.z);
    });
  });
  const output = {};
  for (const [{ name }, buffer] of buffers) output[name] = await read(dawn, buffer);
  return output;
}

/** The WGSL for a shader, which naga must accept too. */
export async function translated(shader, options) {
  const { code } = await compile(shader.source, {
    ...optionsOf(shader, "wgsl:webgpu"),
    ...options,
  });
  const source = new TextDecoder().decode(code);
  translate({ from: "wgsl", to: "wgsl", source });
  return source;
}

const onRuntime = (target) => (shader) =>
  run(shader.source, shader.entry ?? "main", shader.values, {
    ...optionsOf(shader, target),
    workload: shader.workload,
  });

export const RUNNERS = {
  "source on Dawn": (shader) => runAsHost(shader, shader.source, shader.config),
  "drop-in on Dawn": async (shader) => runAsHost(shader, await translated(shader)),
  ...Object.fromEntries(ALL_TARGETS.map((target) => [target, onRuntime(target)])),
};
