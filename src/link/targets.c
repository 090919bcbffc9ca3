// targets.c: target records for the profiles that a link is given.
#include "link/targets.h"

#include <string.h>

// A row is a word, so `vulkan1.3+bda` is written `vulkan1_3_bda`.
static Name row_of(Module *module, const Profile *profile) {
  Text row = {.arena = &module->arena};
  for (const char *at = profile->name; *at; at++) text_byte(&row, strchr(".+-", *at) ? '_' : *at);
  return module_name(module, text_string(&row));
}

static void fill_record(Def *record, const Profile *profile) {
  Module *module = record->module;
  Attr *attrs = attr_new_word(module, ATTR_WORD, "row", row_of(module, profile));
  attrs->next = attr_new_word(module, ATTR_WORD, "family", profile->family);
  record->root->op = OP_TARGET;
  record->root->attrs = attrs;
}

// Defs that are given the same profile share a record.
static Name record_for(Module *module, const Profile *profile, Span span) {
  Name row = row_of(module, profile);
  Name name = format_name(module, "%s.%s", profile->family, row);
  for (const Def *taken; (taken = module_find(module, name)) != NULL;) {
    const Attr *attrs = taken->root->attrs;
    if (taken->root->op == OP_TARGET && attr_count(attrs) == 2 && attr_text(attrs, "row") == row &&
        attr_is(attrs, "family", profile->family)) {
      return name;
    }
    name = suffixed_name(module, name, "_");
  }
  Def *record = def_new(module, name);
  record->root = def_new_inst(record, OP_TARGET, 0, 0, 0);
  record->root->span = span;
  fill_record(record, profile);
  module_add(module, record);
  return name;
}

void write_target(Def *def, const Profile *profile) {
  Module *module = def->module;
  Name name = def->root->op == OP_TARGET_DECL ? def->name : attr_text(def->root->attrs, "target");
  if (!name) {
    prepend_attr(def->root, attr_new_word(module, ATTR_SYMBOL, "target",
                                          record_for(module, profile, def->root->span)));
    return;
  }
  Def *record = module_find(module, name);
  if (record->root->op == OP_TARGET_DECL) fill_record(record, profile);
  const char *family = attr_text(record->root->attrs, "family");
  if (!strcmp(family, profile->family) || !strcmp(family, "generic")) return;
  report_error(&module->log, def->root->span, "TARGET/MISMATCH",
               "@%s is written for %s:%s, not %s:%s", def->name, family,
               attr_text(record->root->attrs, "row"), profile->family, profile->name);
  report_related(&module->log, record->root->span, "the target is defined here");
}
