// bundle.c: making bundles, finding the one that a source value has become, and reporting.
#include "expand/expander.h"
#include "ir/budget.h"
#include "ir/eval.h"
#include "loom/loom.h"

enum { MAX_CALLS_SHOWN = 3 };

void expand_error(Expander *x, const char *code, const char *format, ...) {
  x->errors++;
  if (x->doubts || x->stopped) return;
  va_list arguments;
  va_start(arguments, format);
  log_list(&x->module->log, SEVERITY_ERROR, pack_span(x->b.span), code, format, arguments);
  va_end(arguments);

  const Frame *frame = x->frame;
  for (int shown = 0; shown < MAX_CALLS_SHOWN && frame && frame->caller; shown++) {
    report_related(&x->module->log, frame->call, "@%s is inlined here", frame->def->name);
    frame = frame->caller;
  }
}

void relate_error(Expander *x, Span span, const char *label) {
  if (!x->doubts && !x->stopped) report_related(&x->module->log, span, "%s", label);
}

bool spend_work(Expander *x, uint64_t work) {
  budget_work(x->module, work);
  return !x->stopped;
}

void *expander_allocate(Expander *x, size_t count, size_t size) {
  spend_work(x, 48 + (uint64_t)count * 8);
  return arena_allocate(&x->arena, count, size);
}

const char *describe_type(Expander *x, Type type) {
  return spell_type(&x->arena, x->frame->def, type);
}

static bool resolve_extent(Expander *x, Type type, Dim *dim) {
  const Bundle *extent = bundle_of(x, dim->value);
  if (!extent) return false;
  dim->value = 0;
  if (!known_constant(x, extent, &dim->extent)) {
    expand_error(x, "TYPE/DYNAMIC_VECTOR", "the extents of %s must be constants after inlining",
                 describe_type(x, type));
    return false;
  }
  if (dim->extent < 0) {
    expand_error(x, "TYPE/DYNAMIC_VECTOR", "an extent of %s is %lld, which is negative",
                 describe_type(x, type), (long long)dim->extent);
  }
  return dim->extent >= 0;
}

Type resolve_type(Expander *x, Type type) {
  TypeInfo info = *type_info(x->module, type);
  if (info.kind != TYPE_VECTOR) return type;
  Dim *dims = NEW_ARRAY(x, Dim, info.rank);
  int64_t lanes = 1;
  for (uint32_t i = 0; i < info.rank; i++) {
    dims[i] = info.dims[i];
    if (dims[i].value && !resolve_extent(x, type, &dims[i])) return TYPE_NONE;
    // An empty axis does not excuse the others, since ops multiply any of them together.
    if (dims[i].extent > MAX_LANES / lanes) {
      expand_error(x, "LIMIT/LANES", "%s has more than %d lanes", describe_type(x, type),
                   MAX_LANES);
      return TYPE_NONE;
    }
    if (dims[i].extent) lanes *= dims[i].extent;
  }
  info.dims = dims;
  return type_intern(x->module, &info);
}

APART const TypeInfo *info_of(const Expander *x, const Bundle *bundle) {
  return type_info(x->module, bundle->type);
}

APART Type part_type(const Expander *x, Value part) { return type_of(x->b.def, part); }

APART Type source_type(const Expander *x, Value value) { return type_of(x->frame->def, value); }

APART Type bundle_element(const Expander *x, const Bundle *bundle) {
  return type_element(x->module, bundle->type);
}

APART Type lane_type(const Expander *x, const Bundle *bundle) {
  return core_type(bundle_element(x, bundle));
}

uint32_t lanes_from(const TypeInfo *vector, uint32_t axis) {
  uint32_t lanes = 1;
  for (uint32_t i = axis; i < vector->rank; i++) lanes *= (uint32_t)vector->dims[i].extent;
  return lanes;
}

Bundle *new_bundle(Expander *x, Type type) {
  const TypeInfo *info = type_info(x->module, type);
  uint32_t count = info->kind == TYPE_VIEW       ? VIEW_STRIDES + info->rank
                   : info->kind == TYPE_ENCODING ? LAYOUT_PARTS
                   : type == TYPE_BUFFER         ? BUFFER_PARTS
                   : info->kind == TYPE_VECTOR   ? lanes_from(info, 0)
                                                 : 1;
  Bundle *bundle = NEW_ARRAY(x, Bundle, 1);
  *bundle = (Bundle){
      .type = type, .count = count, .parts = NEW_ARRAY(x, Value, count), .range = whole_range()};
  for (uint32_t k = 0; info->kind == TYPE_ENCODING && k < count; k++)
    bundle->parts[k] = build_i32(&x->b, 0);
  return bundle;
}

Bundle *copy_bundle(Expander *x, const Bundle *bundle) {
  Bundle *copy = NEW_ARRAY(x, Bundle, 1);
  *copy = *bundle;
  return copy;
}

Bundle *constant_bundle(Expander *x, Type type, int64_t bits) {
  Bundle *bundle = new_bundle(x, type);
  bool fits = type == TYPE_OFFSET ? bits == (uint32_t)bits : bits == (int32_t)bits;
  if (!type_is_address(type)) {
    bundle->parts[0] = build_constant(&x->b, type, bits);
  } else {
    bundle->parts[0] =
        fits ? build_i32(&x->b, (int32_t)bits) : build_constant(&x->b, TYPE_I64, bits);
  }
  return bundle;
}

int64_t literal_bits(Type type, const Attr *number) {
  if (!type_is_float(type)) return number->integer;
  return bits_from_double(type, attr_real(number));
}

const Bundle *bundle_of(Expander *x, Value value) {
  const ValueInfo *info = &x->frame->def->values.at[value];
  if (info->is_literal) return constant_bundle(x, TYPE_INDEX, info->facts.min);
  return x->frame->bundles[value];
}

const Bundle **bundle_array(Expander *x, Values values) {
  const Bundle **bundles = NEW_ARRAY(x, const Bundle *, values.count);
  for (uint32_t i = 0; i < values.count; i++) bundles[i] = bundle_of(x, values.at[i]);
  return bundles;
}

void bind_bundle(Expander *x, Value value, const Bundle *bundle) {
  x->frame->bundles[value] = bundle;
  Name name = x->frame->def->values.at[value].name;
  if (!bundle || !name) return;
  TypeKind kind = info_of(x, bundle)->kind;
  if (kind == TYPE_VIEW || kind == TYPE_ENCODING) return;
  spend_work(x, bundle->count);
  for (uint32_t i = 0; i < bundle->count; i++) {
    // Constants are shared, so a name from one use would mislead at the others.
    if (!match_op(x->b.def, bundle->parts[i], OP_CONSTANT)) {
      builder_name(&x->b, bundle->parts[i], name);
    }
  }
}

void bind_bundles(Expander *x, Values values, Bundles bundles) {
  for (uint32_t i = 0; i < values.count; i++) {
    bind_bundle(x, values.at[i], i < bundles.count ? bundles.at[i] : NULL);
  }
}
