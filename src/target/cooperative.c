// cooperative.c: the built-in rows, and how stated rows add to them and take from them.
#include "target/cooperative.h"

#include <string.h>

#include "target/target_env.h"

static const char SCALARS[] = "unknown f16 f32 f64 bf16 s8 s16 s32 s64 u8 u16 u32 u64";
static const char COMPONENTS[] =
    "f16 f32 f64 s8 s16 s32 s64 u8 u16 u32 u64 s8Packed u8Packed e4m3 e5m2";
static const char STORAGE_CLASSES[] = "workgroup storageBuffer physicalStorageBuffer";

// Positions and bits among the words.
enum { V_F16 = 0, V_S8 = 3, V_S32 = 5, V_U32 = 9, V_S8_PACKED = 11, V_E4M3 = 13 };
enum { IN_BUFFERS = 6, SIGNED_SATURATING = 31 };
enum { FOR_INFERENCE = 7, FOR_TRAINING = 8, TRANSPOSE = 1, TRAINING = 2 };

const char *const ROW_LIST_KEYS[] = {"cooperativeMatrixRows", "cooperativeVectorRows"};

// clang-format off
const RowField ROW_FIELDS[ROW_KIND_COUNT][MAX_ROW_FIELDS] = {
  {{.key = "m"}, {.key = "n"}, {.key = "k"},
   {"lhs", SCALARS, false}, {"rhs", SCALARS, false},
   {"accumulator", SCALARS, false}, {"result", SCALARS, false},
   {"scope", "crossDevice device workgroup subgroup invocation queueFamily shaderCall", false},
   {"layouts", "rowMajor columnMajor", true},
   {"storageClasses", STORAGE_CLASSES, true},
   {"operands", "aSigned bSigned cSigned resultSigned saturating", true}},
  {{.key = "m"}, {.key = "k"},
   {"input", COMPONENTS, false}, {"inputInterpretation", COMPONENTS, false},
   {"matrixInterpretation", COMPONENTS, false}, {"biasInterpretation", COMPONENTS, false},
   {"result", COMPONENTS, false},
   {"layouts", "rowMajor columnMajor inferencingOptimal trainingOptimal", true},
   {"storageClasses", STORAGE_CLASSES, true},
   {"flags", "transpose training", true}},
};

#define F(id) FEATURE_BIT(FEATURE_##id)
#define MATRIX(name, features, ...) {MATRIX_ROW, KNOWN_TRUE, "khr.cooperative_matrix." name, \
                                     "built-in", F(COOPERATIVE_MATRIX_KHR) | (features), {__VA_ARGS__}}
#define VECTOR(name, features, ...) {VECTOR_ROW, KNOWN_TRUE, "nv.cooperative_vector." name, \
                                     "built-in", F(COOPERATIVE_VECTOR_NV) | (features), {__VA_ARGS__}}

static const CooperativeRow BUILT_IN[] = {
  MATRIX("f16.16x16x16.f32.subgroup", F(FLOAT16),
         16, 16, 16, ROW_F16, ROW_F16, ROW_F32, ROW_F32, ROW_SUBGROUP,
         ROW_BOTH_MAJORS, ROW_ANYWHERE, 0),
  MATRIX("bf16.16x16x16.f32.subgroup", F(BFLOAT16_TYPE_KHR) | F(BFLOAT16_COOPERATIVE_MATRIX_KHR),
         16, 16, 16, ROW_BF16, ROW_BF16, ROW_F32, ROW_F32, ROW_SUBGROUP,
         ROW_BOTH_MAJORS, ROW_ANYWHERE, 0),
  MATRIX("s8.16x16x32.s32.subgroup.signed_saturating", F(INT8) | F(STORAGE_BUFFER_8BIT_ACCESS),
         16, 16, 32, ROW_S8, ROW_S8, ROW_S32, ROW_S32, ROW_SUBGROUP,
         ROW_BOTH_MAJORS, IN_BUFFERS, SIGNED_SATURATING),
  MATRIX("u8.16x16x32.u32.subgroup", F(INT8) | F(STORAGE_BUFFER_8BIT_ACCESS),
         16, 16, 32, ROW_U8, ROW_U8, ROW_U32, ROW_U32, ROW_SUBGROUP,
         ROW_BOTH_MAJORS, IN_BUFFERS, 0),
  VECTOR("f16.16x16.f16", 0,
         16, 16, V_F16, V_F16, V_F16, V_F16, V_F16, FOR_INFERENCE, IN_BUFFERS, TRANSPOSE),
  VECTOR("f16.16x32.e4m3", 0,
         16, 32, V_F16, V_E4M3, V_E4M3, V_F16, V_F16, FOR_INFERENCE, IN_BUFFERS, TRANSPOSE),
  VECTOR("u32.32x32.s8_packed", 0,
         32, 32, V_U32, V_S8_PACKED, V_S8, V_S32, V_S32, FOR_INFERENCE, IN_BUFFERS, 0),
  VECTOR("training.u32.32x32.s8_packed", F(COOPERATIVE_VECTOR_TRAINING_NV),
         32, 32, V_U32, V_S8_PACKED, V_S8, V_S32, V_S32, FOR_TRAINING, IN_BUFFERS, TRAINING),
};
// clang-format on

bool field_accepts(const RowField *field, uint64_t value) {
  if (!field->words) return value >= 1 && value <= UINT16_MAX;
  uint32_t count = 0;
  while (word_at(field->words, count).count) count++;
  if (field->is_set) return value >> count == 0;
  return value < count && (value || field->words != SCALARS);
}

bool rows_match(const CooperativeRow *a, const CooperativeRow *b) {
  return a->kind == b->kind && !memcmp(a->fields, b->fields, sizeof a->fields);
}

bool signs_agree(const CooperativeRow *row) {
  for (uint32_t i = 0; row->kind == MATRIX_ROW && i < 4; i++) {
    uint32_t type = row->fields[ROW_LHS + i];
    if ((type >= ROW_S8 && type <= ROW_S64) != (row->fields[ROW_OPERANDS] >> i & 1)) return false;
  }
  return true;
}

static bool is_listed(const CooperativeRow *row, uint64_t features) {
  return row->state == KNOWN_FALSE || !(row->features & ~features);
}

// A denial hides a built-in row, and a built-in row hides its repeat.
static bool is_hidden(const Device *device, const CooperativeRow *row, bool is_built_in) {
  const CooperativeRow *others = is_built_in ? device->rows : BUILT_IN;
  for (size_t i = 0; i < (is_built_in ? device->row_count : COUNT_OF(BUILT_IN)); i++) {
    if (!rows_match(row, &others[i])) continue;
    if (is_built_in) return others[i].state == KNOWN_FALSE;
    return row->state == KNOWN_TRUE && is_listed(&others[i], device_features(device));
  }
  return false;
}

const CooperativeRow *next_row(const Device *device, RowKind kind, uint32_t *cursor) {
  uint64_t features = device_features(device);
  while (*cursor < COUNT_OF(BUILT_IN) + device->row_count) {
    uint32_t at = (*cursor)++;
    bool is_built_in = at < COUNT_OF(BUILT_IN);
    const CooperativeRow *row =
        is_built_in ? &BUILT_IN[at] : &device->rows[at - COUNT_OF(BUILT_IN)];
    if (row->kind == kind && is_listed(row, features) && !is_hidden(device, row, is_built_in))
      return row;
  }
  return NULL;
}

bool has_matrix_row(const Device *device, const uint32_t wanted[MAX_ROW_FIELDS]) {
  uint32_t cursor = 0;
  bool is_product = wanted[ROW_M] && wanted[ROW_N] && wanted[ROW_K];
  for (const CooperativeRow *row; (row = next_row(device, MATRIX_ROW, &cursor));) {
    const uint32_t *fields = row->fields;
    bool fits = row->state == KNOWN_TRUE && fields[ROW_SCOPE] == ROW_SUBGROUP &&
                (!is_product || (fields[ROW_OPERANDS] & ROW_SATURATING) == wanted[ROW_OPERANDS]);
    for (uint32_t i = 0; i < ROW_OPERANDS; i++)
      fits &= !wanted[i] || wanted[i] == (i < ROW_LAYOUTS ? fields[i] : fields[i] & wanted[i]);
    if (fits) return true;
  }
  return false;
}

const CooperativeRow *built_in_matrix_row(uint32_t position) {
  return BUILT_IN[position].kind == MATRIX_ROW ? &BUILT_IN[position] : NULL;
}
