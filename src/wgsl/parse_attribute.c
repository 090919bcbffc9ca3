// parse_attribute.c: WGSL attributes and directives.
#include "wgsl/parser.h"

static const char language_features[] =
    "readonly_and_readwrite_storage_textures packed_4x8_integer_dot_product "
    "unrestricted_pointer_parameters pointer_composite_access uniform_buffer_standard_layout "
    "texture_and_sampler_let subgroup_id subgroup_uniformity swizzle_assignment linear_indexing "
    "texture_formats_tier1 immediate_address_space ";

// The place of the next word in a list.
static uint32_t parse_choice(ShaderParser *p, const char *list) {
  uint32_t place = p->at->word ? wgsl_find_word(list, p->at->word->text) : 0;
  if (!place) {
    Text choices = {.arena = p->s->arena};
    for (; list[1]; list++) text_format(&choices, *list == ' ' ? " or " : "%c", *list);
    wgsl_unexpected(p, text_string(&choices));
  }
  p->at++;
  return place;
}

// Takes a comma, unless it is the last thing before `)`.
static bool has_argument(ShaderParser *p) {
  return p->at->kind == SIGN_COMMA && p->at[1].kind != SIGN_CLOSE && wgsl_accept(p, SIGN_COMMA);
}

// Gives a key for its rule, which is above any Attribute.
static uint64_t parse_filter(ShaderParser *p, Syntax *filter) {
  filter->number = parse_choice(p, "off info warning error ") - 1;
  wgsl_expect(p, SIGN_COMMA);
  const Syntax *rule = wgsl_parse_word(p, SYNTAX_NAME);
  uint32_t second = wgsl_accept(p, SIGN_DOT) ? wgsl_parse_word(p, SYNTAX_NAME)->word->id : 0;
  if (!second)
    filter->slot = wgsl_find_word("derivative_uniformity subgroup_uniformity ", rule->word->text);
  if (!second && !filter->slot && !p->s->entry) {
    report_warning(p->s->log, rule->span, "NAME/UNKNOWN_RULE", "no diagnostic rule is named '%s'",
                   rule->word->text);
  }
  return wgsl_pair(rule->word->id, second);
}

static void parse_arguments(ShaderParser *p, Syntax *attribute) {
  if (attribute->op == AT_BUILTIN) {
    attribute->number = parse_choice(p, WGSL_BUILTIN_VALUES(AS_WORD));
  } else if (attribute->op == AT_INTERPOLATE) {
    attribute->number = parse_choice(p, "perspective linear flat ");
    if (has_argument(p))
      parse_choice(
          p, attribute->number == INTERPOLATE_FLAT ? "first either " : "center centroid sample ");
  } else {
    int left = attribute->op == AT_WORKGROUP_SIZE ? 3 : 1;
    Syntax **end = &attribute->first;
    do {
      *end = wgsl_parse_expression(p);
      end = &(*end)->next;
    } while (--left && has_argument(p));
  }
}

// An attribute from its name on. Fails if `seen` has the like, unless this is a directive that
// agrees with it.
static Syntax *parse_attribute(ShaderParser *p, Table *seen) {
  Syntax *attribute = wgsl_node(p, SYNTAX_ATTRIBUTE);
  uint64_t key = attribute->op = parse_choice(p, WGSL_ATTRIBUTES(AS_WORD));
  if (attribute->op <= AT_DIAGNOSTIC) {
    wgsl_expect(p, SIGN_OPEN);
    if (attribute->op == AT_DIAGNOSTIC) {
      key = parse_filter(p, attribute);
    } else {
      parse_arguments(p, attribute);
    }
    wgsl_accept(p, SIGN_COMMA);
    wgsl_expect(p, SIGN_CLOSE);
  }
  wgsl_end_node(p, attribute);
  if (p->global || table_get(seen, key) != attribute->number + 1)
    wgsl_claim(p->s, seen, key, attribute);
  table_set(p->s->arena, seen, key, attribute->number + 1);
  return attribute;
}

Syntax *wgsl_parse_attributes(ShaderParser *p) {
  Syntax *list = NULL;
  Table seen = {0};
  for (Syntax **end = &list; wgsl_accept(p, SIGN_AT); end = &(*end)->next)
    *end = parse_attribute(p, &seen);
  return list;
}

void wgsl_allow_attributes(ShaderParser *p, const Syntax *attributes, uint32_t allowed) {
  for (const Syntax *at = attributes; at; at = at->next) {
    if (!(allowed >> at->op & 1))
      wgsl_refuse(p->s, at, "TYPE/ATTRIBUTE", "@%s does not apply here");
  }
}

const Syntax *wgsl_attribute(const Syntax *node, Attribute attribute) {
  const Syntax *found = node->attributes;
  while (found && found->op != attribute) found = found->next;
  return found;
}

bool wgsl_parse_directive(ShaderParser *p) {
  bool enables = wgsl_accept(p, KEY_ENABLE);
  if (enables || wgsl_accept(p, KEY_REQUIRES)) {
    do {
      uint32_t place = parse_choice(p, enables ? WGSL_EXTENSIONS(AS_WORD) : language_features);
      p->s->enabled |= (uint32_t)enables << place;
    } while (wgsl_accept(p, SIGN_COMMA) && p->at->kind != SIGN_SEMICOLON);
  } else if (p->at->kind == KEY_DIAGNOSTIC) {
    Syntax *filter = parse_attribute(p, &p->levels);
    filter->next = p->s->filters;
    p->s->filters = filter;
  } else {
    return false;
  }
  wgsl_expect(p, SIGN_SEMICOLON);
  return true;
}
