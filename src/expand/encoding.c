// encoding.c: layouts, which become strides, and the schemas and transforms, which are static.
#include "expand/encoding.h"

// ---- Making ----

Type any_encoding(Expander *x) {
  return type_intern(x->module, &(TypeInfo){.kind = TYPE_ENCODING});
}

// No view has more axes than there is room for, so a longer layout only needs its rank.
static void add_stride(Expander *x, Bundle *layout, uint32_t axis, Value stride) {
  layout->parts[LAYOUT_RANK] = build_i32(&x->b, axis + 1);
  if (axis < MAX_RANK) layout->parts[LAYOUT_STRIDES + axis] = stride;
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
    bundle->parts = layout->parts;
    bundle->spec = schema->spec;
  } else if (is_family(spec, "encoding.layout.strided")) {
    uint32_t axis = 0;
    EACH_ATTR (stride, attr_items(spec->items, "strides"))
      add_stride(x, bundle, axis++, build_i32(&x->b, stride->integer));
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

const Bundle *extent_of(Expander *x, const TypeInfo *info, uint32_t axis) {
  Dim dim = info->dims[axis];
  return dim.value ? bundle_of(x, dim.value) : constant_bundle(x, TYPE_INDEX, dim.extent);
}

static bool set_dense_strides(Expander *x, const TypeInfo *info, Value *strides) {
  Value stride = build_i32(&x->b, 1);
  for (uint32_t axis = info->rank; axis-- > 0;) {
    strides[axis] = stride;
    if (axis == 0) break;
    const Bundle *extent = extent_of(x, info, axis);
    if (!extent) return false;
    stride = multiply_parts(x, stride, stride_part(x, extent));
  }
  return true;
}

bool set_view_strides(Expander *x, Bundle *view) {
  const TypeInfo *info = info_of(x, view);
  Value *strides = view->parts + VIEW_STRIDES;
  if (!info->attrs) return set_dense_strides(x, info, strides);
  const Bundle *layout = info->attrs->kind == ATTR_VALUE
                             ? bundle_of(x, info->attrs->value)
                             : define_encoding(x, any_encoding(x), info->attrs, NULL);
  if (!layout) return false;
  if (layout->spec) {
    expand_error(x, "UNSUPPORTED/ENCODING",
                 "a view of #%s records is not supported; view the bytes, and unpack them",
                 layout->spec->text);
    return false;
  }
  int64_t rank = 0;
  bool is_known = match_constant(x->b.def, layout->parts[LAYOUT_RANK], &rank);
  if (rank && rank != info->rank) {
    expand_error(x, "TYPE/LAYOUT", "the layout of %s has %d strides", describe_type(x, view->type),
                 (int)rank);
    return false;
  }
  if (!rank && !set_dense_strides(x, info, strides)) return false;
  Value is_dense = build_cmpi_with(&x->b, CMP_EQ, layout->parts[LAYOUT_RANK], 0);
  for (uint32_t axis = 0; axis < info->rank && (rank || !is_known); axis++) {
    Value given = layout->parts[LAYOUT_STRIDES + axis];
    strides[axis] = rank ? given : build_select(&x->b, is_dense, strides[axis], given);
  }
  return true;
}

// ---- Schemas ----

static const GgmlSchema ggml_schemas[] = {
    {"ggml.q4_0", {"quant_i4", "none", "little_endian_nibbles", "scale_only"}, 32, 32, 16},
    {"ggml.q8_0", {"quant_i8", "none", "dense_lanes", "scale_only"}, 32, 32, 0},
    {"ggml.q4_k", {"u4", "u6", "multi_stream", "scale_plus_min"}, 256, 256, 32},
    {"ggml.q5_k", {"u5", "u6", "multi_stream", "scale_plus_min"}, 256, 256, 32},
    {"ggml.q6_k", {"quant_i6", "i8", "multi_stream", "super_scale_times_subscale"}, 256, 256, 64},
    {"ggml.q8_1_x4", {"quant_i8", "none", "separate_scale_payload", "sum_correction"}, 128, 32, 0},
};

const GgmlSchema *find_ggml_schema(const Attr *spec) {
  for (size_t i = 0; i < COUNT_OF(ggml_schemas); i++) {
    if (is_family(spec, ggml_schemas[i].family)) return &ggml_schemas[i];
  }
  return NULL;
}

const char *schema_word(const Attr *spec, const char *key) {
  static const char prefix[] = "encoding.";
  const GgmlSchema *ggml = find_ggml_schema(spec);
  if (ggml) {
    int position = find_string("element_format secondary_scale_format payload_packing affine", key);
    return position >= 0 ? ggml->words[position] : is_word(key, "scale_format") ? "f16" : "none";
  }
  if (!spec || strncmp(spec->text, prefix, strlen(prefix)) != 0) return NULL;
  if (is_word(key, "element_format") && !is_family(spec, "encoding.operand"))
    return spec->text + strlen(prefix);
  const char *word = attr_text(spec->items, key);
  return word ? word : "none";
}

static void expand_matches(Expander *x, const Step *s) {
  bool matches = true;
  EACH_ATTR (pair, attr_items(s->inst->attrs, "pattern")) {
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
    if (!attr_equal(item, found)) return false;
  }
  return true;
}

// An i1, which is a constant unless strides or the choice of layout are left to run time.
static Value is_encoding(Expander *x, const Bundle *given, const Attr *spec) {
  Builder *b = &x->b;
  const Bundle *wanted = define_encoding(x, given->type, spec, NULL);
  Value same = build_bool(b, same_spec(given->spec, wanted->spec));
  Value never = build_bool(b, false);
  for (uint32_t k = 0; k < LAYOUT_PARTS && same != never; k++) {
    Value equal = build_cmpi(b, CMP_EQ, given->parts[k], wanted->parts[k]);
    same = equal == never ? never : build_binary(b, OP_ANDI, same, equal);
  }
  return same;
}

bool expand_encoding(Expander *x, const Step *s) {
  const Attr *attrs = s->inst->attrs;
  switch (s->inst->op) {
    case OP_ENCODING_LAYOUT_DENSE: return true;
    case OP_ENCODING_LAYOUT_STRIDED:
      for (uint32_t i = 0; i < s->inst->operand_count; i++)
        add_stride(x, s->out[0], i, stride_part(x, s->in[i]));
      return true;
    case OP_ENCODING_DEFINE:
      s->out[0] =
          define_encoding(x, s->out[0]->type, attr_find(attrs, "spec"), attr_find(attrs, "using"));
      return true;
    case OP_ENCODING_ISA:
      s->out[0]->parts[0] = is_encoding(x, s->in[0], attr_find(attrs, "spec"));
      return true;
    case OP_ENCODING_MATCHES: expand_matches(x, s); return true;
    case OP_VECTOR_DECODE:
    case OP_VECTOR_ENCODE: expand_codec(x, s); return true;
    case OP_VECTOR_TRANSFORM: expand_hadamard(x, s); return true;
    default: return false;
  }
}
