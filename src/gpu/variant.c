// variant.c: adds an entry's general variant, for arguments that share a buffer or are less aligned
// than its arrays. It is a plain copy here, which bind_arguments then treats differently.
#include "gpu/arrays.h"
#include "ir/entry.h"
#include "ir/rewrite.h"

// No device has as many bindings, and each written one nests the general variant deeper.
enum { MAX_BUFFER_ARGUMENTS = 64 };

static bool needs_general_variant(const Def *def, const Profile *profile) {
  Arena arena = {.heap = &def->module->heap};
  Arrays arrays = plan_arrays(def, profile, false, &arena);
  uint32_t reached = 0;
  bool is_written = false;
  bool is_strict = false;
  for (uint32_t i = 0; i < arrays.arguments.count; i++) {
    const Root *root = arrays.arguments.at[i];
    reached += root->is_reached;
    is_written |= root->is_written;
    is_strict |= root->alignment > root->smallest;
  }
  arena_release(&arena);
  if (reached > MAX_BUFFER_ARGUMENTS && !uses_addresses(profile)) {
    report_error(&def->module->log, def->root->span, "LIMIT/BINDINGS",
                 "this uses %u buffers, and an entry on WebGPU may use %d", reached,
                 MAX_BUFFER_ARGUMENTS);
    return false;
  }
  return is_strict || (is_written && reached > 1 && !uses_addresses(profile));
}

Def *add_general_variant(const Def *def, const Profile *profile) {
  Module *module = def->module;
  if (def_is_variant(def) || is_drop_in(def) || !needs_general_variant(def, profile)) return NULL;
  Def *variant = rewrite_with(def, NULL, NULL);
  variant->name = suffixed_name(module, def->name, ".general");
  while (module_find(module, variant->name))
    variant->name = suffixed_name(module, variant->name, "_");
  variant->root->attrs = attrs_renamed(module, def->root->attrs, "export", "variant_of");
  prepend_attr(variant->root, attr_new_int(module, "is_general", 1));
  prepend_attr(def->root, attr_new_string(module, "general", variant->name));
  module_add(module, variant);
  return NULL;
}
