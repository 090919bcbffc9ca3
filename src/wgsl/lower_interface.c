// lower_interface.c: the attributes of a kernel, which tell its host how to launch it.
#include "wgsl/lower.h"

// Keys stand in the order in which they are printed.
static void describe_buffer(Module *module, Shader *s, Attr **arguments, const Syntax *variable) {
  Attr **fields = attr_append_items(module, arguments, ATTR_DICT, NULL);
  DataType view = variable->view;
  attr_append_string(module, fields, "access", wgsl_access_text(s, view->access));
  if (view->space != IN_IMMEDIATE) {
    attr_append_int(module, fields, "binding", wgsl_attribute(variable, AT_BINDING)->number);
    attr_append_int(module, fields, "group", wgsl_attribute(variable, AT_GROUP)->number);
  }
  attr_append_int(module, fields, "minSize", variable->type->size);
  attr_append_string(module, fields, "name", variable->word->text);
  attr_append_string(module, fields, "space", wgsl_space_text(s, view->space));
  attr_append_string(module, fields, "type", "buffer");
}

// False after an error.
static bool describe_grid(Module *module, Attr **attrs, const Syntax *entry,
                          const Profile *profile) {
  Attr **sizes = attr_append_items(module, attrs, ATTR_LIST, "workgroup_size");
  Attr **workload = attr_append_items(module, attrs, ATTR_LIST, "workload");
  const Syntax *size = wgsl_attribute(entry, AT_WORKGROUP_SIZE)->first;
  double invocations = 1;
  for (char axis[] = "x"; *axis <= 'z'; ++*axis, size = size ? size->next : NULL) {
    uint32_t extent = size ? (uint32_t)*size->value : 1;
    invocations *= extent;
    attr_append_int(module, sizes, NULL, extent);
    Attr **fields = attr_append_items(module, workload, ATTR_DICT, NULL);
    attr_append_string(module, fields, "name", axis);
    attr_append_string(module, fields, "type", "i32");
  }
  if (invocations > profile->max_invocations) {
    report_error(&module->log, wgsl_attribute(entry, AT_WORKGROUP_SIZE)->span,
                 "LIMIT/WORKGROUP_SIZE", "this workgroup has more than the target's %u invocations",
                 profile->max_invocations);
  }
  return invocations <= profile->max_invocations;
}

Attr *wgsl_entry_attrs(Shader *s, const Syntax *entry, SyntaxList used, const Profile *profile) {
  Module *module = s->module;
  Attr *attrs = attr_new_string(module, "export", entry->word->text);
  if (!describe_grid(module, &attrs, entry, profile)) return NULL;
  attr_append_int(module, &attrs, "subgroup_size", profile->subgroup_size);
  attr_append_int(module, &attrs, "robust", 1);
  if (profile->device && !uses_addresses(profile)) attr_append_int(module, &attrs, "drop_in", 1);
  Attr **arguments = attr_append_items(module, &attrs, ATTR_LIST, "arguments");
  // WebGPU refuses a binding that may be written if it overlaps another.
  Attr **noalias = attr_append_items(module, &attrs, ATTR_LIST, "noalias");
  for (uint32_t i = 0, position = 0; i < used.count; i++) {
    const Syntax *variable = used.at[i];
    if (!wgsl_is_resource(variable)) continue;
    describe_buffer(module, s, arguments, variable);
    *noalias = attr_new_int(module, NULL, position++);
    arguments = &(*arguments)->next;
    noalias = &(*noalias)->next;
  }
  return attrs;
}
