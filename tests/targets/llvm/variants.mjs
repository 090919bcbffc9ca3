// The ways in which tests compile for LLVM.

export const LLVM_VARIANTS = {
  "host-embed": { target: "llvm:host" },
  "host-ext": { target: "llvm:host", llvmRuntime: "ext" },
  nvptx: { target: "llvm:nvptx" },
};
