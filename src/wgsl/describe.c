// describe.c: a module's entry points, resources, overrides and struct layouts, as JSON. No WGSL
// name or type needs an escape there.
#include "wgsl/lower.h"
#include "wgsl/wgsl.h"

enum { DESCRIPTION_VERSION = 1 };

typedef struct Describer {
  Shader *s;
  Text *json;
  uint32_t *positions;  // by slot: of a resource or an override, in its list
} Describer;

const char *wgsl_access_text(Shader *s, AccessMode access) {
  return wgsl_word_at(s, WGSL_ACCESS_MODES(AS_WORD), access);
}

const char *wgsl_space_text(Shader *s, AddressSpace space) {
  return wgsl_word_at(s, WGSL_ADDRESS_SPACES(AS_WORD), space);
}

bool wgsl_is_resource(const Syntax *node) {
  return node->kind == SYNTAX_VAR && node->view->space >= IN_UNIFORM;
}

static bool is_override(const Syntax *node) { return node->kind == SYNTAX_OVERRIDE; }
static bool is_struct(const Syntax *node) { return node->kind == SYNTAX_STRUCT; }
static bool is_entry(const Syntax *node) { return node->kind == SYNTAX_FUNCTION && node->op; }

static const char *comma(const Text *json) { return json->at[json->count - 1] == '[' ? "" : ","; }

static void write_word(Describer *d, const char *list, uint32_t place) {
  text_format(d->json, "%s\"%s\"", comma(d->json), wgsl_word_at(d->s, list, place));
}

static void write_named(Describer *d, const Word *name, DataType type) {
  text_format(d->json, "%s{\"name\":\"%s\"", comma(d->json), name->text);
  if (type) text_format(d->json, ",\"type\":\"%s\"", wgsl_type_text(d->s, type));
}

static void write_attribute(Describer *d, const Syntax *node, Attribute attribute) {
  const Syntax *given = wgsl_attribute(node, attribute);
  if (!given) return;
  text_format(d->json, ",\"%s\":%u", wgsl_word_at(d->s, WGSL_ATTRIBUTES(AS_WORD), attribute),
              given->number);
}

static void write_resource(Describer *d, Syntax *node) {
  DataType type = node->type;
  bool is_handle = type->kind == DATA_HANDLE;
  const char *handle = type->count >= HANDLE_SAMPLER ? "sampler" : "texture";
  write_attribute(d, node, AT_GROUP);
  write_attribute(d, node, AT_BINDING);
  text_format(d->json, ",\"kind\":\"%s\",\"access\":\"%s\",\"minSize\":%u",
              is_handle ? handle : wgsl_space_text(d->s, node->view->space),
              wgsl_access_text(d->s, type->access ? type->access : node->view->access),
              is_handle ? 0 : type->size);
}

static void write_override(Describer *d, Syntax *node) {
  write_attribute(d, node, AT_ID);
  text_format(d->json, ",\"hasDefault\":%s", node->first ? "true" : "false");
}

static void write_struct(Describer *d, Syntax *node) {
  DataType type = node->type;
  text_format(d->json, ",\"size\":%u,\"align\":%u,\"members\":[", type->size, type->align);
  for (const Member *member = type->members; member < type->members + type->count; member++) {
    const Syntax *align = wgsl_attribute(member->syntax, AT_ALIGN);
    write_named(d, member->name, member->type);
    text_format(d->json, ",\"offset\":%u,\"size\":%u,\"align\":%u,\"typeSize\":%u,\"stride\":%u}",
                member->offset, member->size, align ? align->number : member->type->align,
                member->type->size, member->type->stride);
  }
  text_byte(d->json, ']');
}

static void write_uses(Describer *d, const char *key, SyntaxList used,
                       bool (*is_listed)(const Syntax *)) {
  text_format(d->json, ",\"%s\":[", key);
  for (uint32_t i = 0; i < used.count; i++) {
    if (is_listed(used.at[i]))
      text_format(d->json, "%s%u", comma(d->json), d->positions[used.at[i]->slot]);
  }
  text_byte(d->json, ']');
}

static void write_builtins(Describer *d, const Syntax *inputs) {
  for (const Syntax *input = inputs; input; input = input->next) {
    const Syntax *builtin = wgsl_attribute(input, AT_BUILTIN);
    if (builtin) write_word(d, WGSL_BUILTIN_VALUES(AS_WORD), builtin->number);
    if (input->type->kind == DATA_STRUCT) write_builtins(d, input->type->origin->first);
  }
}

static void write_entry(Describer *d, Syntax *node) {
  SyntaxList used = wgsl_used_by(d->s, node);
  text_format(d->json, ",\"stage\":\"%s\"", wgsl_word_at(d->s, WGSL_ATTRIBUTES(AS_WORD), node->op));
  text_put(d->json, ",\"builtins\":[");
  write_builtins(d, node->first);
  text_byte(d->json, ']');
  write_uses(d, "resources", used, wgsl_is_resource);
  write_uses(d, "overrides", used, is_override);
}

static void write_list(Describer *d, const char *key, bool (*is_listed)(const Syntax *),
                       void (*write)(Describer *, Syntax *)) {
  text_format(d->json, "],\"%s\":[", key);
  uint32_t count = 0;
  for (Syntax *node = d->s->declarations; node; node = node->next) {
    if (!is_listed(node)) continue;
    d->positions[node->slot] = count++;
    write_named(d, node->word, node->kind <= SYNTAX_VAR ? node->type : NULL);
    write(d, node);
    text_byte(d->json, '}');
  }
}

void wgsl_describe(Module *module, Text *json) {
  Shader *s = module->shader;
  Describer d = {s, json, arena_array(json->arena, uint32_t, s->slot_count)};
  text_format(json, "{\"version\":%d,\"enables\":[", DESCRIPTION_VERSION);
  for (uint32_t extension = 1; s->enabled >> extension; extension++) {
    if (s->enabled >> extension & 1) write_word(&d, WGSL_EXTENSIONS(AS_WORD), extension);
  }
  write_list(&d, "resources", wgsl_is_resource, write_resource);
  write_list(&d, "overrides", is_override, write_override);
  write_list(&d, "structs", is_struct, write_struct);
  write_list(&d, "entries", is_entry, write_entry);
  text_put(json, "]}");
}
