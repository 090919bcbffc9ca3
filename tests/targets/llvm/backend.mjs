// A back end of the Runtime interface that runs llvm:host natively, and llvm:nvptx on the simulated
// GPU of host.c. It knows only what the reflection says, and uses no wasm launcher.

import { fileURLToPath } from "node:url";
import { selectWorkgroups } from "../../../dist/web/runtime/grid.js";
import { RECORD_BYTES, readReports } from "../../../dist/web/runtime/reports.js";
import { Runtime } from "../../../dist/web/runtime/runtime.js";
import { NATIVE, cc, compileLibrary, execute, newFile } from "./clang.mjs";

const host = newFile("-host");
const source = fileURLToPath(new URL("host.c", import.meta.url));
execute([cc, "-O1", "-Wall", "-Werror", "-rdynamic", source, "-ldl", "-lm", "-o", host]);

const ONE = { grid: [1, 1, 1], first: 0, count: 1 };
const countOf = (parameters) => parameters.reduce((sum, { lanes = 1 }) => sum + lanes, 0);
const runtimes = new Map();
let calls = 0;

/** A slot is a number, or `{ bytes, offset }` for an address. The bytes change in place. */
function call(words, slots, { block = [0, 0, 0], grid, first, count } = ONE) {
  const buffers = [...new Set(slots.map((slot) => slot.bytes).filter(Boolean))];
  const job = [
    ...[slots.length, buffers.length, Number(++calls % 5 === 0), ...block, ...grid, first, count],
    ...slots.map((slot) => slot.offset ?? slot),
    ...slots.map((slot) => buffers.indexOf(slot.bytes) + 1),
    ...buffers.map((bytes) => bytes.length),
  ];
  const head = new Uint8Array(BigUint64Array.from(job, BigInt).buffer);
  const reply = execute([host, ...words], Buffer.concat([head, ...buffers]));
  let at = 8 * (1 + slots.length);
  const [status, ...after] = new BigUint64Array(new Uint8Array(reply.subarray(0, at)).buffer);
  for (const bytes of buffers) bytes.set(reply.subarray(at, (at += bytes.length)));
  return { status: Number(BigInt.asIntN(32, status)), after };
}

function hostCaller({ code, runtime }, flags) {
  const library = compileLibrary(code, flags);
  const isExternal = /^declare .*@loom_rt_/m.test(new TextDecoder().decode(code));
  if (isExternal && !runtimes.has(runtime)) runtimes.set(runtime, compileLibrary(runtime));
  return ({ symbol }, values, resultCount, launch) => {
    const slots = [
      ...(launch ? [launch.first, launch.count, ...launch.grid] : []),
      ...values.flatMap((value) => (value.bytes ? [value, value.length] : [value])),
    ];
    const words = [library, symbol, ...(isExternal ? [runtimes.get(runtime)] : [])];
    const { status, after } = call(words, [...slots, ...Array(resultCount).fill(0)]);
    return { status, results: after.slice(slots.length) };
  };
}

const LLVM_TYPES = { i32: "i32", i64: "i64", u64: "ptr", f32: "float", f64: "double" };

/** Takes a kernel's parameters out of slots, as the CUDA driver would. */
function unpacker({ symbol, parameters }) {
  const typed = parameters.map(({ type }, i) => `${LLVM_TYPES[type]} %v${i}`);
  const loads = parameters.map(
    ({ type }, i) => `%p${i} = getelementptr i64, ptr %slots, i32 ${i}
      %v${i} = load ${LLVM_TYPES[type]}, ptr %p${i}`,
  );
  return `define void @launch_${symbol}(ptr %slots) {
    ${loads.join("\n")}
    call void @${symbol}(${typed})
    ret void
  }`;
}

function deviceCaller({ code, reflection }, flags) {
  const text = new TextDecoder()
    .decode(code)
    .replace(/^target triple.*|^!nvvm.*| addrspace\(\d\)| ptx_kernel/gm, "")
    .replace(/^(@loom_shared\w+) = external.*/gm, "$1 = global [262144 x i8] undef, align 16")
    .replace(/@llvm\.(nvvm[\w.]+)/g, (_, name) => `@${name.replaceAll(".", "_")}`);
  const functions = reflection.entries.flatMap(({ native }) => [native, native.grid, native.where]);
  const unpackers = functions.filter(Boolean).map(unpacker);
  const library = compileLibrary([text, ...unpackers].join("\n"), flags);
  return ({ symbol, parameters }, values, resultCount, launch = ONE) => {
    const words = new BigUint64Array(1 + resultCount);
    const status = { bytes: new Uint8Array(words.buffer), offset: 0 };
    const slots = parameters.map(({ role, position }) =>
      role === "status" ? status : role === "length" ? values[position].length : values[position],
    );
    call([library, `launch_${symbol}`], slots, { block: [1, 1, 1], ...launch });
    return { status: Number(words[0]), results: [...words.subarray(1)] };
  };
}

class LlvmBackend {
  targets = ["llvm:host", "llvm:nvptx"];

  constructor(flags) {
    this.flags = flags;
  }

  async load(artifact) {
    const caller = (artifact.target === "llvm:host" ? hostCaller : deviceCaller)(
      artifact,
      this.flags,
    );
    return { run: async (dispatch) => this.#run(caller, dispatch, artifact.target), destroy() {} };
  }

  #run(caller, dispatch, target) {
    const { entry, parameters, workload } = dispatch;
    const { native } = entry;
    if (native.where) {
      const scalars = parameters.filter((value) => typeof value === "bigint");
      const failed = Number(caller(native.where, scalars, 1).results[0]);
      if (failed) return { status: "predicate", index: failed - 1 };
    }
    let launch;
    if (native.grid) {
      const grid = dispatch.indirect
        ? Array.from(new Int32Array(this.#copy(dispatch.indirect)), (count) => Math.max(count, 0))
        : (dispatch.grid ??
          caller(native.grid, workload, 3).results.map((bits) => Number(BigInt.asIntN(32, bits))));
      const block = target === "llvm:nvptx" ? entry.workgroupSize : undefined;
      launch = { grid, block, ...selectWorkgroups(dispatch, grid) };
    }
    const values = parameters.map((value) =>
      typeof value === "bigint" ? value : { ...value, bytes: value.buffer },
    );
    const log = entry.checks && new Uint8Array(RECORD_BYTES * entry.checks.length);
    if (log) values.push({ bytes: log, offset: 0, length: log.length });
    const { status, results } = caller(native, values, countOf(entry.results), launch);
    const reports = log && readReports(entry.checks, log.buffer);
    if (status) return { status: "assertion", index: status - 1, reports };
    return { status: "done", results, grid: launch?.grid ?? ONE.grid, reports };
  }

  createBuffer(length) {
    return { buffer: new Uint8Array(length), length, destroy() {} };
  }

  write({ buffer, offset }, bytes) {
    buffer.set(bytes, offset);
  }

  async read(from) {
    return this.#copy(from);
  }

  #copy({ buffer, offset, length }) {
    return buffer.slice(offset, offset + length).buffer;
  }

  async dispose() {}
}

/** LLVM_FLAGS replaces clang's options. */
const flags = process.env.LLVM_FLAGS?.split(" ") ?? ["-O2", NATIVE];

export const llvmRuntime = new Runtime(new LlvmBackend(flags));
