// Kernels with a planted bug. `«wrong¦right»` is the bug and its fix, `// here` marks the line to be
// reported, and `// other` the earlier access of a race.

const ROW = "view<8xi32>";
const GRID = "view<4x4xi32>";
const ALL = "view<16xi32>";
const barrier = (space, scope = "workgroup") =>
  `kernel.barrier<${space}> scope(${scope}) ordering(acq_rel)`;
const order = (ordering) => `{ordering = ${ordering}, scope = device}`;

/** Two workgroups of eight. `%in` holds 0 to 15, and `%out` sixteen zeros. */
export function kernelOf({ body, functions = "", size = 8 }) {
  return `${functions}
kernel.def @main() {
  %one = index.constant 1 : index
  %two = index.constant 2 : index
  %size = index.constant ${size} : index
  kernel.launch.config workgroups(%two, %one, %one) workgroup_size(%size, %one, %one) : index
} launch(%in: buffer, %out: buffer) {
  %base = index.constant 0 : offset
  %bytes = index.constant 256 : offset
  ${[0, 1, 2, 4, 7, 8, 32].map((n) => `%c${n} = index.constant ${n} : index`).join("\n  ")}
  %one = scalar.constant 1 : i32
  %zero = scalar.constant 0 : i32
  %i = kernel.workitem.id<x> : index
  %g = kernel.workgroup.id<x> : index
  %id = kernel.workitem.dispatch.id<x> : index
  %x = index.cast %id : index to i32
  %next = index.add %id, %c1 : index
  %mirror = index.xori %i, %c7 : index
  %first = index.cmp eq, %i, %c0 : index
  %ins = buffer.view %in[%base] : buffer -> ${ALL}
  %outs = buffer.view %out[%base] : buffer -> ${ALL}
  %shared = buffer.alloca<workgroup> align(16) %bytes : buffer
  %tile = buffer.view %shared[%base] : buffer -> ${ROW}
  ${body}
  kernel.return
}`;
}

const at = (group, invocation) => ({ workgroup: [group, 0, 0], invocation: [invocation, 0, 0] });
const kind = (code) => (name, body, expected, more) => ({
  name,
  body,
  expected: { code, ...expected },
  ...more,
});
const [access, value, operation, race, unwritten] = "ACCESS VALUE OPERATION RACE UNWRITTEN"
  .split(" ")
  .map((word) => kind(`SANITIZER/${word}`));

/** Workgroup 0 writes, then sets a flag that workgroup 1 reads. */
const handOver = (release, acquire, before = "", after = "") => `
  %is_writer = index.cmp eq, %id, %c0 : index
  %is_reader = index.cmp eq, %id, %c8 : index
  scf.if %is_writer {
    view.store %one, %outs[3] : i32, ${ALL} // other
    ${before}
    view.atomic.store %one, %outs[0] ${order(release)} : i32, ${ALL}
  }
  scf.if %is_reader {
    %flag = view.atomic.load %outs[0] ${order(acquire)} : ${ALL} -> i32
    ${after}
    %v = view.load %outs[3] : ${ALL} -> i32 // here
  }`;
const FENCE = "buffer.fence scope(device) ordering(acq_rel)";
const HANDED = { buffer: "out", index: 3, ...at(1, 0), other: at(0, 0) };

export const BUGS = [
  access("one past the end", `%v = view.load %ins[«%next¦%id»] : ${ALL} -> i32 // here`, {
    buffer: "in",
    index: 16,
    ...at(1, 7),
  }),
  access(
    "a negative index",
    `%before = index.sub %id, «%c1¦%c0» : index
    view.store %x, %outs[%before] : i32, ${ALL} // here`,
    { buffer: "out", index: -1, ...at(0, 0) },
  ),
  access(
    "a column that runs into the next row",
    `%grid = buffer.view %in[%base] : buffer -> ${GRID}
    %column = index.min %id, «%c4¦%c2» : index
    %is_early = index.cmp ule, %id, %c4 : index
    scf.if %is_early {
      %v = view.load %grid[1, %column] : ${GRID} -> i32 // here
    }`,
    { buffer: "in", index: 4, ...at(0, 4) },
  ),
  access(
    "outside a view of run-time extent, but inside its buffer",
    `%n = index.sub %c8, «%g¦%c0» : index
    %part = buffer.view %in[%base] : buffer -> view<[%n]xi32>
    %v = view.load %part[%i] : view<[%n]xi32> -> i32 // here`,
    { buffer: "in", index: 7, ...at(1, 7) },
  ),
  access(
    "a view that is larger than its buffer",
    `%huge = buffer.view %out[%base] : buffer -> view<1073741824xi32>
    view.store %x, %huge[«%next¦%id»] : i32, view<1073741824xi32> // here`,
    { buffer: "out", index: 16, ...at(1, 7) },
  ),
  access(
    "the last lane of a vector",
    `%v = vector.load %ins[«%id¦%i»] : ${ALL} -> vector<2xi32> // here`,
    { buffer: "in", index: 16, ...at(1, 7) },
  ),
  access(
    "a lane that its mask lets through",
    `%end = index.constant «17¦16» : index
    %mask = vector.mask.range [%id to %end step %c1] : index -> vector<4xi1>
    %zeros = vector.splat %zero : vector<4xi32>
    %is_last = index.cmp eq, %i, %c7 : index
    scf.if %is_last {
      %v = vector.load.mask %ins[%id], %mask, %zeros : ${ALL}, vector<4xi1>, vector<4xi32> // here
    }`,
    { buffer: "in", index: 16, ...at(1, 7) },
  ),
  access(
    "a gathered lane",
    `%offsets = vector.from_elements %zero, %x : vector<2xi32>
    %v = vector.gather %ins[«1¦0»][%offsets] : ${ALL}, vector<2xi32> -> vector<2xi32> // here`,
    { buffer: "in", index: 16, ...at(1, 7) },
  ),
  access(
    "workgroup memory",
    `%slot = index.add %i, «%g¦%c0» : index
    view.store %x, %tile[%slot] : i32, ${ROW} // here`,
    { buffer: "shared", index: 8, ...at(1, 7) },
  ),
  access(
    "private memory in a called function",
    `func.call @fill(«%next¦%id») : (index)`,
    { buffer: "own", index: 16, ...at(1, 7) },
    {
      functions: `func.def @fill(%at: index) {
        %bytes = index.constant 64 : offset
        %base = index.constant 0 : offset
        %one = scalar.constant 1 : i32
        %own = buffer.alloca<private> align(4) %bytes : buffer
        %words = buffer.view %own[%base] : buffer -> ${ALL}
        view.store %one, %words[%at] : i32, ${ALL} // here
        func.return
      }`,
    },
  ),
  access(
    "a misaligned atomic",
    `%odd = index.constant «2¦4» : offset
    %skewed = buffer.view %out[%odd] : buffer -> ${ROW}
    view.atomic.reduce<addi> %one, %skewed[0] ${order("relaxed")} : i32, ${ROW} // here`,
    { buffer: "out", index: 2 },
  ),

  value("a false range", "%small = index.assume %id [range(%id, 0, «14¦15»)] : index // here", {
    ...at(1, 7),
    message: /^range\(%id, 0, 14\) is false for %id = 15, /,
  }),
  value(
    "a false multiple",
    `%twice = scalar.addi %x, «%one¦%x» : i32
    %even = scalar.assume %twice [multiple_of(%twice, 2)] : i32 // here`,
    {},
  ),
  value(
    "a call that breaks its callee's where",
    "func.call @low(«%next¦%id») : (index) // here",
    at(1, 7),
    {
      functions: "func.def @low(%n: index) where [lt(%n, 16)] {\n  func.return\n}",
    },
  ),

  operation(
    "division by zero",
    `%above = scalar.addi %x, %one : i32
    %q = scalar.divui %one, «%x¦%above» : i32 // here`,
    at(0, 0),
  ),
  operation(
    "the lowest integer by -1",
    `%lowest = scalar.constant «-2147483648¦-2147483647» : i32
    %minus = scalar.constant -1 : i32
    %n = scalar.addi %lowest, %x : i32
    %q = scalar.divsi %n, %minus : i32 // here`,
    at(0, 0),
  ),
  operation(
    "a shift by the width",
    `%more = scalar.constant «17¦16» : i32
    %count = scalar.addi %x, %more : i32
    %bit = scalar.shli %one, %count : i32 // here`,
    { ...at(1, 7), message: /^the shift count 32 is not from 0 to 31, / },
  ),
  operation(
    "an index that overflows",
    `%stride = index.constant «143165577¦143165576» : index
    %far = index.mul %id, %stride : index // here`,
    at(1, 7),
  ),
  operation(
    "a float that does not fit",
    `%real = scalar.sitofp %x : i32 to f32
    %scale = scalar.constant «8.6¦8.5» : f32
    %scaled = scalar.mulf %real, %scale : f32
    %byte = scalar.fptosi %scaled : f32 to i8 // here`,
    at(1, 7),
  ),
  operation(
    "a lane that the vector lacks",
    `%lanes = vector.splat %x : vector<16xi32>
    %v = vector.extract %lanes[«%next¦%id»] : vector<16xi32> -> i32 // here`,
    at(1, 7),
  ),
  operation(
    "a key that the table lacks",
    `%table = vector.splat %x : vector<«15¦16»xi32>
    %keys = vector.from_elements %zero, %x : vector<2xi32>
    %v = vector.table.lookup %table[%keys] : vector<«15¦16»xi32>, vector<2xi32> -> vector<2xi32> // here`,
    at(1, 7),
  ),
  operation(
    "code that is said to be unreachable",
    "func.call @low(«%next¦%id») : (index)",
    at(1, 7),
    {
      functions: `func.def @low(%n: index) {
      %limit = index.constant 16 : index
      %is_low = index.cmp ult, %n, %limit : index
      cfg.cond_br %is_low, ^fine, ^never
    ^fine:
      func.return
    ^never:
      func.unreachable // here
    }`,
    },
  ),
  operation(
    "a negative dividend",
    `%before = index.sub %id, «%c1¦%c0» : index
    %row = index.div %before, %c4 : index // here`,
    at(0, 0),
  ),

  race(
    "no barrier between a store and a neighbour's load",
    `view.store %x, %tile[%i] : i32, ${ROW} // other
    «¦${barrier("workgroup")}»
    %v = view.load %tile[%mirror] : ${ROW} -> i32 // here`,
    { buffer: "shared", index: 7, ...at(0, 0), other: at(0, 7) },
  ),
  race(
    "no barrier before a tile is used again",
    `scf.for %round = [%c0 to %c2 step %c1] {
      view.store %x, %tile[%i] : i32, ${ROW} // here
      ${barrier("workgroup")}
      %v = view.load %tile[%mirror] : ${ROW} -> i32 // other
      «¦${barrier("workgroup")}»
    }`,
    { buffer: "shared", index: 0, ...at(0, 0), other: at(0, 7) },
  ),
  race(
    "two workgroups store the same values to the same place",
    `view.store %one, %outs[«%i¦%id»] : i32, ${ALL} // here // other`,
    { buffer: "out", index: 0, ...at(1, 0), other: at(0, 0) },
  ),
  race(
    "a barrier does not order workgroups",
    `view.store %x, %outs[%id] : i32, ${ALL} // other
    ${barrier("global")}
    %peer = index.xori %id, %c7 : index
    %v = view.load %outs[«%mirror¦%peer»] : ${ALL} -> i32 // here`,
    { buffer: "out", index: 7, ...at(1, 0), other: at(0, 7) },
  ),
  race(
    "a barrier for the wrong memory",
    `view.store %x, %outs[%id] : i32, ${ALL} // other
    ${barrier("«workgroup¦global»")}
    %peer = index.xori %id, %c7 : index
    %v = view.load %outs[%peer] : ${ALL} -> i32 // here`,
    { buffer: "out", index: 7, ...at(0, 0), other: at(0, 7) },
  ),
  race(
    "a subgroup barrier between two subgroups",
    `%wide = buffer.view %shared[%base] : buffer -> view<64xi32>
    view.store %x, %wide[%i] : i32, view<64xi32> // other
    ${barrier("workgroup", "subgroup")}
    %peer = index.xori %i, «%c32¦%c7» : index
    %v = view.load %wide[%peer] : view<64xi32> -> i32 // here`,
    { buffer: "shared", index: 32, ...at(0, 0), other: at(0, 32) },
    { size: 64 },
  ),
  race(
    "a subgroup barrier that the writer skips",
    `view.store %x, %tile[%i] : i32, ${ROW} // other
    %is_low = index.cmp ult, %i, «%c7¦%c8» : index
    scf.if %is_low {
      ${barrier("workgroup", "subgroup")}
      %v = view.load %tile[%mirror] : ${ROW} -> i32 // here
    }`,
    { buffer: "shared", index: 7, ...at(0, 0), other: at(0, 7) },
  ),
  race(
    "a counter that is not atomic",
    `«%v = view.load %outs[0] : ${ALL} -> i32 // other
    %w = scalar.addi %v, %one : i32
    view.store %w, %outs[0] : i32, ${ALL} // here¦view.atomic.reduce<addi> %one, %outs[0] ${order("relaxed")} : i32, ${ALL}»`,
    { buffer: "out", index: 0 },
  ),
  race(
    "a plain load beside atomics",
    `view.atomic.reduce<addi> %one, %outs[%g] ${order("relaxed")} : i32, ${ALL} // other
    «¦${barrier("global")}»
    %v = view.load %outs[%g] : ${ALL} -> i32 // here`,
    { buffer: "out", index: 0, ...at(0, 0) },
  ),
  race(
    "a byte of a word that another stores",
    `%octets = buffer.view %out[%base] : buffer -> view<64xi8>
    %byte = scalar.trunci %x : i32 to i8
    view.store %byte, %octets[%id] : i8, view<64xi8> // other
    scf.if %first {
      %word = index.add %g, «%c0¦%c4» : index
      view.store %x, %outs[%word] : i32, ${ALL} // here
    }`,
    { buffer: "out", index: 0, ...at(0, 0), other: at(0, 1) },
  ),
  race("a flag that releases nothing", handOver("«relaxed¦release»", "acquire"), HANDED),
  race("a flag that acquires nothing", handOver("release", "«relaxed¦acquire»"), HANDED),
  race("a flag with one fence", handOver("relaxed", "relaxed", FENCE, `«¦${FENCE}»`), HANDED),
  race(
    "the last workgroup sums without waiting for the others' invocations",
    `view.store %x, %outs[%id] : i32, ${ALL} // other
    «¦${barrier("global")}»
    scf.if %first {
      %ticket = view.atomic.rmw<addi> %one, %ins[0] ${order("acq_rel")} : i32, ${ALL} -> i32
      view.store %ticket, %tile[0] : i32, ${ROW}
    }
    ${barrier("workgroup")}
    ${barrier("global")}
    %drawn = view.load %tile[0] : ${ROW} -> i32
    %is_last = scalar.cmpi eq, %drawn, %one : i32
    scf.if %is_last {
      %v = view.load %outs[%i] : ${ALL} -> i32 // here
    }`,
    { buffer: "out", index: 1, ...at(1, 1), other: at(0, 1) },
  ),

  unwritten(
    "a tile that is filled only in part",
    `%fills = index.cmp ult, %id, «%c8¦%c32» : index
    scf.if %fills {
      view.store %x, %tile[%i] : i32, ${ROW}
    }
    ${barrier("workgroup")}
    %v = view.load %tile[%mirror] : ${ROW} -> i32 // here`,
    { buffer: "shared", index: 7, ...at(1, 0) },
  ),
  unwritten(
    "a histogram that is never cleared",
    `«¦view.store %zero, %tile[%i] : i32, ${ROW}»
    ${barrier("workgroup")}
    view.atomic.reduce<addi> %one, %tile[%mirror] ${order("relaxed")} : i32, ${ROW} // here`,
    { buffer: "shared", index: 7, ...at(0, 0) },
  ),

  kind("KERNEL/DIVERGENT_BARRIER")(
    "a barrier that the last invocation skips",
    `%is_inside = index.cmp ult, «%next¦%c0», %c8 : index
    scf.if %is_inside {
      ${barrier("workgroup")} // here
    }`,
    at(0, 7),
  ),
];
