// encoding.c: layouts, which become strides, and the schemas and transforms, which are static.
#include "expand/encoding.h"

// ---- Making ----

static void make_room(Expander *x, Bundle *layout, uint32_t rank) {
  layout->count = rank;
  layout->parts = NEW_ARRAY(x, Value, rank);
}

// The `layout` or `schema` of a storage encoding. NULL if it has failed.
static const Bundle *storage_half(Expander *x, Type type, const Attr *spec, const Attr *using,
                                  const char *key) {
  const Attr *value = using ? attr_find(using->items, key) : NULL;
  if (value) return bundle_of(x, value->value);
  return define_encoding(x, type, attr_find(spec->items, key), NULL);
}

Bundle *define_encoding(Expander *x, Type type, const Attr *spec, const Attr *using) {
  Bundle *bundle = new_bundle(x, type);
  if (is_family(spec, "encoding.storage")) {
    const Bundle *layout = storage_half(x, type, spec, using, "layout");
    const Bundle *schema = storage_half(x, type, spec, using, "schema");
    if (!layout || !schema) return NULL;
    bundle->count = layout->count;
    bundle->parts = layout->parts;
    bundle->spec = schema->spec;
  } else if (is_family(spec, "encoding.layout.strided")) {
    const Attr *strides = attr_find(spec->items, "strides");
    make_room(x, bundle, strides ? attr_count(strides->items) : 0);
    Value *part = bundle->parts;
    EACH_ATTR (stride, strides ? strides->items : NULL) *part++ = build_i32(&x->b, stride->integer);
  } else if (spec && !is_family(spec, "encoding.layout.dense")) {
    // Apart from its key and its neighbours, so that equal specs compare equal.
    Attr *alone = NEW_ARRAY(x, Attr, 1);
    *alone = (Attr){.kind = spec->kind, .text = spec->text, .items = spec->items};
    bundle->spec = alone;
  }
  return bundle;
}

// A stride may wrap: one of 2^32 or more can only be multiplied by 0 within a buffer.
static Value stride_part(Expander *x, const Bundle *index) {
  return resize_integer(x, index->parts[0], TYPE_I32, true);
}

static bool set_dense_strides(Expander *x, const TypeInfo *info, Value *strides) {
  Value stride = build_i32(&x->b, 1);
  for (uint32_t axis = info->rank; axis-- > 0;) {
    strides[axis] = stride;
    if (axis == 0) break;
    Dim dim = info->dims[axis];
    const Bundle *extent =
        dim.value ? bundle_of(x, dim.value) : constant_bundle(x, TYPE_INDEX, dim.extent);
    if (!extent) return false;
    stride = multiply_parts(x, stride, stride_part(x, extent));
  }
  return true;
}

bool set_view_strides(Expander *x, Bundle *view) {
  const TypeInfo *info = info_of(x, view);
  Value *strides = view->parts + VIEW_STRIDES;
  if (!info->attrs) return set_dense_strides(x, info, strides);
  Type any_encoding = type_intern(x->module, &(TypeInfo){.kind = TYPE_ENCODING});
  const Bundle *layout = info->attrs->kind == ATTR_VALUE
                             ? bundle_of(x, info->attrs->value)
                             : define_encoding(x, any_encoding, info->attrs, NULL);
  if (!layout) return false;
  if (layout->spec) {
    expand_error(x, "UNSUPPORTED/ENCODING",
                 "a view of #%s records is not supported; view the bytes, and unpack them",
                 layout->spec->text);
    return false;
  }
  if (!layout->count) return set_dense_strides(x, info, strides);
  if (layout->count != info->rank) {
    expand_error(x, "TYPE/LAYOUT", "the layout of %s has %u strides", describe_type(x, view->type),
                 layout->count);
    return false;
  }
  memcpy(strides, layout->parts, info->rank * sizeof(Value));
  return true;
}

// ---- Schemas ----

// The families that fix their parameters, in the words of #encoding.operand.
static const struct {
  const char *family, *element_format, *payload_packing;
} fixed_schemas[] = {
    {"ggml.q4_0", "quant_i4", "little_endian_nibbles"},
    {"ggml.q8_0", "quant_i8", "dense_lanes"},
};

const char *schema_word(const Attr *spec, const char *key) {
  static const char prefix[] = "encoding.";
  bool is_format = is_word(key, "element_format");
  for (size_t i = 0; i < COUNT_OF(fixed_schemas); i++) {
    if (!is_family(spec, fixed_schemas[i].family)) continue;
    if (is_format) return fixed_schemas[i].element_format;
    if (is_word(key, "payload_packing")) return fixed_schemas[i].payload_packing;
    return is_word(key, "affine") ? "scale_only" : NULL;
  }
  if (!spec || strncmp(spec->text, prefix, strlen(prefix)) != 0) return NULL;
  if (is_format && !is_family(spec, "encoding.operand")) return spec->text + strlen(prefix);
  const char *word = attr_text(spec->items, key);
  return word ? word : "none";
}

static void expand_matches(Expander *x, const Step *s) {
  bool matches = true;
  EACH_ATTR (pair, attr_find(s->inst->attrs, "pattern")->items) {
    const char *word = schema_word(s->in[0]->spec, pair->key);
    if (!word) report_unsupported(x, s->inst, " on this schema");
    matches = matches && is_word(pair->text, word ? word : "");
  }
  s->out[0]->parts[0] = build_bool(&x->b, matches);
}

// Parameters may come in any order.
static bool same_spec(const Attr *left, const Attr *right) {
  if (!left || !right) return left == right;
  if (left->text != right->text || attr_count(left->items) != attr_count(right->items))
    return false;
  EACH_ATTR (item, left->items) {
    const Attr *found = item->key ? attr_find(right->items, item->key) : NULL;
    if (!found) return attrs_equal(left->items, right->items);
    Attr a = *item;
    Attr b = *found;
    a.next = b.next = NULL;
    if (!attrs_equal(&a, &b)) return false;
  }
  return true;
}

// Constants are shared, so equal strides are the same value.
static bool is_encoding(Expander *x, const Bundle *given, const Attr *spec) {
  const Bundle *wanted = define_encoding(x, given->type, spec, NULL);
  return same_spec(given->spec, wanted->spec) && given->count == wanted->count &&
         (!given->count || memcmp(given->parts, wanted->parts, given->count * sizeof(Value)) == 0);
}

bool expand_encoding(Expander *x, const Step *s) {
  const Attr *attrs = s->inst->attrs;
  switch (s->inst->op) {
    case OP_ENCODING_LAYOUT_DENSE: return true;
    case OP_ENCODING_LAYOUT_STRIDED:
      make_room(x, s->out[0], s->inst->operand_count);
      for (uint32_t i = 0; i < s->out[0]->count; i++)
        s->out[0]->parts[i] = stride_part(x, s->in[i]);
      return true;
    case OP_ENCODING_DEFINE:
      s->out[0] =
          define_encoding(x, s->out[0]->type, attr_find(attrs, "spec"), attr_find(attrs, "using"));
      return true;
    case OP_ENCODING_ISA:
      s->out[0]->parts[0] = build_bool(&x->b, is_encoding(x, s->in[0], attr_find(attrs, "spec")));
      return true;
    case OP_ENCODING_MATCHES: expand_matches(x, s); return true;
    case OP_VECTOR_DECODE: expand_decode(x, s); return true;
    case OP_VECTOR_TRANSFORM: expand_hadamard(x, s); return true;
    default: return false;
  }
}
