// What `loomc --help` prints.

export const HELP = `Usage:
  loomc check   FILE...                   parse and verify
  loomc compile FILE --target T -o OUT    write the code to OUT and its reflection to OUT.json
  loomc product FILE --target T [-o OUT]  write command programs and their kernels as JSON
  loomc lower   FILE --target T [-o OUT]  print low IR, which compile takes as a FILE
  loomc test    FILE... [--target T]      run cases and scenarios, by default on wasm:simd128
  loomc bench   FILE... [--target T]      check and then time each check.benchmark
  loomc link    FILE... [-o OUT]          make one module of the files and what they use of libraries
  loomc format  FILE...                   print in the canonical layout
  loomc types   FILE...                   write TypeScript declarations to FILE.d.ts
  loomc profile [FILE...] [-o OUT]        show or save a device profile; each FILE refines the last

Options:
  --target T           wasm:simd128, wasm:relaxed-simd, wgsl:webgpu, spirv:webgpu,
                       spirv:vulkan1.3+bda, llvm:host, llvm:nvptx, or vm:core, the interpreter
  --profile FILE       compile for this device: a saved profile, or vulkaninfo --json output
  --config NAME=VALUE  give a config symbol its value; may repeat
  --config-file FILE   take config values from a JSON object; --config wins
  --library FILE       find definitions and template providers here; may repeat
  --entry NAME         take this kernel, function or program, not the default ones; may repeat
  --language L         loom or wgsl, whatever FILE ends in
  --retarget           set aside the targets that the source names
  --unchecked          leave out bounds checks
  --scalar             run one invocation at a time instead of one in each SIMD lane
  --explain-templates  say at each use of a template why each provider won or lost
  --sanitize[=LIST]    check at run time: access, value, operation, race, or all that T can
  --sanitize-reporting M   default stops at the first report; or trap, or report-only
  --passes LIST        run these passes; compile then runs the rest of the pipeline
  --stop-at STAGE      lower: source-low, or by default prepared-low
  --control-flow FORM  lower: cfg, or by default structured
  --runtime embed|ext  llvm:host: hold the runtime in OUT.ll, or write it to OUT.rt.ll
  --runtime-module F   llvm:host: take the runtime from this LLVM module
  --subgroup-size N    for kernels that require none: 4, 8, 16, 32 or 64
  --dump-ir-after S    compile: print the IR after expand, a pass or all; may repeat
  --report             compile: print the time of each pass and how each line is vectorized
  -o, --output OUT     where to write, for the commands that make something
  -w, --write          format: rewrite the files in place
  --check              format: only name the files that would change
  --argument N=V       product: give a program's specialization its value; may repeat
  --kernels K          product: compiled by default, or only their requests, or none
  --benchmark NAME     bench: run only this one; may repeat
  --time MS            bench: time each sample for this long, by default 200
  --root NAME          link: keep this symbol and what it reaches; may repeat
  --root-library FILE  link: a library whose exports are all roots; may repeat
  --mode merge|link    link: keep all of the files, or only what the roots reach
  --include-input-exports, --include-input-checks
                       link: make these roots; with no root at all, both are
  --strip-check        link: leave out the checks
  --allow-unresolved   link: leave a declaration open if nothing defines it
  --require-resolved-config
                       link: fail if a config symbol is left without a value
  --print-plan         link: print where each symbol is from
  --index              link: write the files as a link index, which --library reads faster
  --preset P           profile: start from webgpu or vulkan1.3+bda
  --adapter            profile: start from this machine's WebGPU adapter
  --name NAME          profile: take this one of the first file's Vulkan profiles
  --device N           profile: take this one of the first file's devices
  --set GROUP.NAME=V   profile: add a fact, as in limits.subgroupSize=32; may repeat
  --json               print diagnostics and test results as JSON on standard output
  -h, --help           show this text
  -v, --version        show the version

check, compile, lower and types read a FILE that ends in .wgsl as WGSL;
--config sets its overrides.
A FILE of - is standard input, and an OUT of - is standard output.
Exit status: 0, 1 for faulty input or a failed check, 2 for wrong usage.`;
