// runtime.c: the functions that code for llvm:host may call. docs/llvm.md states their contract.
//
// They are weak, so that any number of modules may hold them, and a program's own take their place.
#include "llvm/llvm.h"

// clang-format off
// Copies each byte of an access whose element, of `size` bytes, lies wholly in the buffer.
#define EACH_BYTE(signature, size, outside, from, to)                                            \
  "define weak void @loom_rt_" signature ") nounwind {\n"                                        \
  "entry:\n"                                                                                     \
  "  br label %test\n"                                                                           \
  "test:\n"                                                                                      \
  "  %i = phi i32 [ 0, %entry ], [ %j, %next ]\n"                                                \
  "  %at = add i32 %offset, %i\n"                                                                \
  "  %within = urem i32 %i, " size "\n"                                                          \
  "  %first = sub i32 %at, %within\n"                                                            \
  "  %start = zext i32 %first to i64\n"                                                          \
  "  %size = zext i32 " size " to i64\n"                                                         \
  "  %end = add i64 %start, %size\n"                                                             \
  "  %limit = zext i32 %length to i64\n"                                                         \
  "  %inside = icmp ule i64 %end, %limit\n"                                                      \
  "  %near = getelementptr i8, ptr %window, i32 %i\n"                                            \
  "  %far = getelementptr i8, ptr %buffer, i32 %at\n" outside                                    \
  "  br i1 %inside, label %copy, label %next\n"                                                  \
  "copy:\n"                                                                                      \
  "  %byte = load i8, ptr " from "\n"                                                            \
  "  store i8 %byte, ptr " to "\n"                                                               \
  "  br label %next\n"                                                                           \
  "next:\n"                                                                                      \
  "  %j = add i32 %i, 1\n"                                                                       \
  "  %more = icmp ult i32 %j, %bytes\n"                                                          \
  "  br i1 %more, label %test, label %done\n"                                                    \
  "done:\n"                                                                                      \
  "  ret void\n"                                                                                 \
  "}\n"

#define ACCESS "(ptr %window, ptr %buffer, i32 %length, i32 %offset, i32 %bytes"

const char *const llvm_runtime[] = {
    EACH_BYTE("read" ACCESS, "1", "  store i8 0, ptr %near\n", "%far", "%near"),
    EACH_BYTE("write" ACCESS ", i32 %element", "%element", "", "%near", "%far"),

    "declare ptr @malloc(i64)\n\n"
    "define weak ptr @loom_rt_allocate(i64 %bytes) nounwind {\n"
    "  %memory = call ptr @malloc(i64 %bytes)\n"
    "  ret ptr %memory\n"
    "}\n",

    "declare void @free(ptr)\n\n"
    "define weak void @loom_rt_release(ptr %memory) nounwind {\n"
    "  call void @free(ptr %memory)\n"
    "  ret void\n"
    "}\n",
    NULL,
};
// clang-format on
