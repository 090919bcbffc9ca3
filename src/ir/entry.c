// entry.c: telling entries from the defs that go with them.
#include "ir/entry.h"

bool def_is_launcher(const Def *def) { return attr_int(def->root->attrs, "launcher", 0) != 0; }

bool def_is_variant(const Def *def) { return attr_int(def->root->attrs, "is_general", 0) != 0; }

bool def_is_entry(const Def *def) {
  return !def_is_launcher(def) && !def_is_variant(def) && !attr_find(def->root->attrs, "is_counts");
}

bool def_is_kernel(const Def *def) {
  return def->root->op == OP_CORE_KERNEL || def->root->op == OP_KERNEL_DEF;
}

bool def_is_function(const Def *def) {
  return def->root->op == OP_CORE_FUNC ? !def_is_launcher(def) : def->root->op == OP_FUNC_DEF;
}

bool def_is_public(const Def *def) {
  const Attr *attrs = def->root->attrs;
  return attr_find(attrs, "public") || attr_find(attrs, "export");
}
