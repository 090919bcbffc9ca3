// parse_attribute.c: WGSL attributes and directives.
#include "wgsl/parser.h"

static const char attribute_names[] = WGSL_ATTRIBUTES(AS_WORD);

static const char language_features[] =
    "readonly_and_readwrite_storage_textures packed_4x8_integer_dot_product "
    "unrestricted_pointer_parameters pointer_composite_access uniform_buffer_standard_layout "
    "texture_and_sampler_let subgroup_id subgroup_uniformity swizzle_assignment linear_indexing "
    "texture_formats_tier1 immediate_address_space ";

// The place of the next word in a list.
static uint32_t parse_choice(ShaderParser *p, const char *list, const char *expected) {
  uint32_t place = p->at->word ? wgsl_find_word(list, p->at->word->text) : 0;
  if (!place) wgsl_unexpected(p, expected);
  p->at++;
  return place;
}

// Takes a comma, unless it is the last thing before `)`.
static bool has_argument(ShaderParser *p) {
  return p->at->kind == SIGN_COMMA && p->at[1].kind != SIGN_CLOSE && wgsl_accept(p, SIGN_COMMA);
}

// The filter's `word` is the whole name of its rule.
static void parse_filter(ShaderParser *p, Syntax *filter) {
  Shader *s = p->s;
  filter->number = parse_choice(p, "off info warning error ", "off, info, warning or error") - 1;
  wgsl_expect(p, SIGN_COMMA);
  const Syntax *rule = wgsl_parse_word(p, SYNTAX_NAME);
  filter->word = rule->word;
  if (wgsl_accept(p, SIGN_DOT)) {
    Text name = {.arena = s->arena};
    text_format(&name, "%s.%s", rule->word->text, wgsl_parse_word(p, SYNTAX_NAME)->word->text);
    filter->word = wgsl_word(s, name.at, name.count);
    return;
  }
  filter->slot = wgsl_find_word("derivative_uniformity subgroup_uniformity ", rule->word->text);
  if (!filter->slot && !s->entry) {
    report_warning(s->log, rule->span, "NAME/UNKNOWN_RULE", "no diagnostic rule is named '%s'",
                   rule->word->text);
  }
}

static void parse_interpolation(ShaderParser *p, Syntax *attribute) {
  attribute->number = parse_choice(p, "perspective linear flat ", "perspective, linear or flat");
  if (!has_argument(p)) return;
  if (attribute->number == INTERPOLATE_FLAT) {
    parse_choice(p, "first either ", "first or either");
  } else {
    parse_choice(p, "center centroid sample ", "center, centroid or sample");
  }
}

static void parse_arguments(ShaderParser *p, Syntax *attribute) {
  wgsl_expect(p, SIGN_OPEN);
  if (attribute->op == AT_BUILTIN) {
    attribute->number = parse_choice(p, WGSL_BUILTIN_VALUES(AS_WORD), "a built-in value");
  } else if (attribute->op == AT_INTERPOLATE) {
    parse_interpolation(p, attribute);
  } else if (attribute->op == AT_DIAGNOSTIC) {
    parse_filter(p, attribute);
  } else {
    Syntax *last = attribute->first = wgsl_parse_expression(p);
    for (int more = attribute->op == AT_WORKGROUP_SIZE ? 2 : 0; more && has_argument(p); more--) {
      last->next = wgsl_parse_expression(p);
      last = last->next;
    }
  }
  wgsl_accept(p, SIGN_COMMA);
  wgsl_expect(p, SIGN_CLOSE);
  wgsl_end_node(p, attribute);
}

Syntax *wgsl_parse_attributes(ShaderParser *p) {
  Syntax *list = NULL;
  Table seen = {0};
  for (Syntax **end = &list; p->at->kind == SIGN_AT; end = &(*end)->next) {
    Syntax *attribute = *end = wgsl_node(p, SYNTAX_ATTRIBUTE);
    p->at++;
    attribute->op = parse_choice(p, attribute_names, "an attribute");
    wgsl_end_node(p, attribute);
    if (attribute->op <= AT_DIAGNOSTIC) parse_arguments(p, attribute);
    uint32_t kind = attribute->op >= AT_VERTEX ? AT_VERTEX : attribute->op;
    wgsl_claim(p->s, &seen, wgsl_pair(kind, attribute->word ? attribute->word->id : 0), attribute,
               kind == AT_VERTEX ? "a shader stage" : "this attribute");
  }
  return list;
}

void wgsl_allow_attributes(ShaderParser *p, const Syntax *attributes, uint32_t allowed) {
  for (const Syntax *at = attributes; at; at = at->next) {
    if (allowed >> at->op & 1) continue;
    wgsl_fail(p->s, at, "TYPE/ATTRIBUTE", "@%s does not apply here",
              wgsl_word_at(p->s, attribute_names, at->op));
  }
}

const Syntax *wgsl_attribute(const Syntax *node, Attribute attribute) {
  const Syntax *found = node->attributes;
  while (found && found->op != attribute) found = found->next;
  return found;
}

static void parse_global_filter(ShaderParser *p) {
  Shader *s = p->s;
  Syntax *filter = wgsl_node(p, SYNTAX_ATTRIBUTE);
  filter->op = AT_DIAGNOSTIC;
  p->at++;
  parse_arguments(p, filter);
  if (table_get(&p->levels, filter->word->id) != filter->number + 1) {
    wgsl_claim(s, &p->levels, filter->word->id, filter, "this rule's severity");
    table_set(s->arena, &p->levels, filter->word->id, filter->number + 1);
  }
  filter->next = s->filters;
  s->filters = filter;
}

bool wgsl_parse_directive(ShaderParser *p) {
  bool enables = wgsl_accept(p, KEY_ENABLE);
  if (enables || wgsl_accept(p, KEY_REQUIRES)) {
    do {
      if (enables) {
        p->s->enabled |= 1U << parse_choice(p, WGSL_EXTENSIONS(AS_WORD), "a supported extension");
      } else {
        parse_choice(p, language_features, "a supported language feature");
      }
    } while (wgsl_accept(p, SIGN_COMMA) && p->at->kind != SIGN_SEMICOLON);
  } else if (p->at->kind == KEY_DIAGNOSTIC) {
    parse_global_filter(p);
  } else {
    return false;
  }
  wgsl_expect(p, SIGN_SEMICOLON);
  return true;
}
