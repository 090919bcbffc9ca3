// facts.h: the things that a profile can say about a GPU.
#ifndef LOOMC_TARGET_SPIRV_FACTS_H
#define LOOMC_TARGET_SPIRV_FACTS_H

#include "loomc/target.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LOOMC_SPIRV_VERSION(major, minor) ((((uint32_t)(major)) << 16) | (((uint32_t)(minor)) << 8))
#define LOOMC_SPIRV_VERSION_1_0 LOOMC_SPIRV_VERSION(1, 0)
#define LOOMC_SPIRV_VERSION_1_1 LOOMC_SPIRV_VERSION(1, 1)
#define LOOMC_SPIRV_VERSION_1_2 LOOMC_SPIRV_VERSION(1, 2)
#define LOOMC_SPIRV_VERSION_1_3 LOOMC_SPIRV_VERSION(1, 3)
#define LOOMC_SPIRV_VERSION_1_4 LOOMC_SPIRV_VERSION(1, 4)
#define LOOMC_SPIRV_VERSION_1_5 LOOMC_SPIRV_VERSION(1, 5)
#define LOOMC_SPIRV_VERSION_1_6 LOOMC_SPIRV_VERSION(1, 6)

// The newest SPIR-V that every device of a Vulkan version takes.
static inline uint32_t loomc_spirv_max_version_from_vulkan_api_version(uint32_t major,
                                                                       uint32_t minor) {
  if (major > 1 || (major == 1 && minor > 2)) return LOOMC_SPIRV_VERSION_1_6;
  return LOOMC_SPIRV_VERSION(1, major == 1 && minor ? 2 * minor + 1 : 0);
}

// docs/profiles.md says what each needs.
typedef enum loomc_spirv_feature_t {
  LOOMC_SPIRV_FEATURE_UNKNOWN = 0,
  LOOMC_SPIRV_FEATURE_VULKAN_SHADER = 1,
  LOOMC_SPIRV_FEATURE_PHYSICAL_STORAGE_BUFFER = 2,
  LOOMC_SPIRV_FEATURE_FLOAT16 = 3,
  LOOMC_SPIRV_FEATURE_FLOAT64 = 4,
  LOOMC_SPIRV_FEATURE_INT8 = 5,
  LOOMC_SPIRV_FEATURE_INT16 = 6,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_8BIT_ACCESS = 7,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_16BIT_ACCESS = 8,
  LOOMC_SPIRV_FEATURE_COOPERATIVE_VECTOR_NV = 9,
  LOOMC_SPIRV_FEATURE_COOPERATIVE_VECTOR_TRAINING_NV = 10,
  LOOMC_SPIRV_FEATURE_COOPERATIVE_MATRIX_KHR = 11,
  LOOMC_SPIRV_FEATURE_BFLOAT16_TYPE_KHR = 12,
  LOOMC_SPIRV_FEATURE_BFLOAT16_DOT_PRODUCT_KHR = 13,
  LOOMC_SPIRV_FEATURE_BFLOAT16_COOPERATIVE_MATRIX_KHR = 14,
  LOOMC_SPIRV_FEATURE_INT64 = 15,
  LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM = 16,
  LOOMC_SPIRV_FEATURE_VULKAN_MEMORY_MODEL_DEVICE_SCOPE = 17,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_INT64_ATOMICS = 18,
  LOOMC_SPIRV_FEATURE_WORKGROUP_INT64_ATOMICS = 19,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_FLOAT16_ATOMICS = 20,
  LOOMC_SPIRV_FEATURE_WORKGROUP_FLOAT16_ATOMICS = 21,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_FLOAT16_ATOMIC_ADD = 22,
  LOOMC_SPIRV_FEATURE_WORKGROUP_FLOAT16_ATOMIC_ADD = 23,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_FLOAT32_ATOMICS = 24,
  LOOMC_SPIRV_FEATURE_WORKGROUP_FLOAT32_ATOMICS = 25,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_FLOAT32_ATOMIC_ADD = 26,
  LOOMC_SPIRV_FEATURE_WORKGROUP_FLOAT32_ATOMIC_ADD = 27,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_FLOAT64_ATOMICS = 28,
  LOOMC_SPIRV_FEATURE_WORKGROUP_FLOAT64_ATOMICS = 29,
  LOOMC_SPIRV_FEATURE_STORAGE_BUFFER_FLOAT64_ATOMIC_ADD = 30,
  LOOMC_SPIRV_FEATURE_WORKGROUP_FLOAT64_ATOMIC_ADD = 31,
  LOOMC_SPIRV_FEATURE_FLOAT32_DENORM_PRESERVE = 32,
  LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM_BALLOT = 33,
  LOOMC_SPIRV_FEATURE_FLOAT16_64_DENORM_PRESERVE = 34,
  LOOMC_SPIRV_FEATURE_FLOAT16_64_ROUNDING_RTE = 35,
  LOOMC_SPIRV_FEATURE_FLOAT32_ROUNDING_RTE = 36,
  LOOMC_SPIRV_FEATURE_FLOAT16_SIGNED_ZERO_INF_NAN_PRESERVE = 37,
  LOOMC_SPIRV_FEATURE_FLOAT32_SIGNED_ZERO_INF_NAN_PRESERVE = 38,
  LOOMC_SPIRV_FEATURE_FLOAT64_SIGNED_ZERO_INF_NAN_PRESERVE = 39,
  LOOMC_SPIRV_FEATURE_FLOAT64_TO_FLOAT16_CONVERSION = 40,
  LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM_VOTE = 41,
  LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM_ARITHMETIC = 42,
  LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM_CLUSTERED = 43,
  LOOMC_SPIRV_FEATURE_SUBGROUP_EXTENDED_TYPES = 44,
  LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM_SHUFFLE = 45,
  LOOMC_SPIRV_FEATURE_GROUP_NON_UNIFORM_SHUFFLE_RELATIVE = 46,
  LOOMC_SPIRV_FEATURE_INTEGER_DOT_PRODUCT = 47,
  LOOMC_SPIRV_FEATURE_INTEGER_DOT_PRODUCT_INPUT_ALL = 48,
  LOOMC_SPIRV_FEATURE_INTEGER_DOT_PRODUCT_INPUT4X8_BIT = 49,
  LOOMC_SPIRV_FEATURE_INTEGER_DOT_PRODUCT_INPUT4X8_BIT_PACKED = 50,
  LOOMC_SPIRV_FEATURE_FMA_FLOAT16 = 51,
  LOOMC_SPIRV_FEATURE_FMA_FLOAT32 = 52,
  LOOMC_SPIRV_FEATURE_FMA_FLOAT64 = 53,
  LOOMC_SPIRV_FEATURE_COUNT = 54,
} loomc_spirv_feature_t;

typedef uint64_t loomc_spirv_feature_bits_t;

// 0 for what is not a feature.
static inline loomc_spirv_feature_bits_t loomc_spirv_feature_bit(loomc_spirv_feature_t feature) {
  bool valid = feature > LOOMC_SPIRV_FEATURE_UNKNOWN && feature < LOOMC_SPIRV_FEATURE_COUNT;
  return valid ? (loomc_spirv_feature_bits_t)1 << feature : 0;
}

// A grid size counts invocations. SUBGROUP_SIZE is known only where it cannot vary.
typedef enum loomc_spirv_limit_t {
  LOOMC_SPIRV_LIMIT_UNKNOWN = 0,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_SIZE_X = 1,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_SIZE_Y = 2,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_SIZE_Z = 3,
  LOOMC_SPIRV_LIMIT_MAX_FLAT_WORKGROUP_SIZE = 4,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_STORAGE_BYTES = 5,
  LOOMC_SPIRV_LIMIT_SUBGROUP_SIZE = 6,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_COUNT_X = 7,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_COUNT_Y = 8,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_COUNT_Z = 9,
  LOOMC_SPIRV_LIMIT_MAX_GRID_SIZE_X = 10,
  LOOMC_SPIRV_LIMIT_MAX_GRID_SIZE_Y = 11,
  LOOMC_SPIRV_LIMIT_MAX_GRID_SIZE_Z = 12,
  LOOMC_SPIRV_LIMIT_MAX_FLAT_GRID_SIZE = 13,
  LOOMC_SPIRV_LIMIT_DEFAULT_SUBGROUP_SIZE = 14,
  LOOMC_SPIRV_LIMIT_MIN_SUBGROUP_SIZE = 15,
  LOOMC_SPIRV_LIMIT_MAX_SUBGROUP_SIZE = 16,
  LOOMC_SPIRV_LIMIT_MAX_WORKGROUP_SUBGROUP_COUNT = 17,
  // Upstream Loom lacks the rest.
  LOOMC_SPIRV_LIMIT_MAX_STORAGE_BUFFERS = 18,
  LOOMC_SPIRV_LIMIT_MAX_STORAGE_BUFFER_BYTES = 19,
  LOOMC_SPIRV_LIMIT_STORAGE_BUFFER_ALIGNMENT = 20,
  LOOMC_SPIRV_LIMIT_MAX_UNIFORM_BUFFERS = 21,
  LOOMC_SPIRV_LIMIT_MAX_UNIFORM_BUFFER_BYTES = 22,
  LOOMC_SPIRV_LIMIT_UNIFORM_BUFFER_ALIGNMENT = 23,
  LOOMC_SPIRV_LIMIT_MAX_PUSH_CONSTANT_BYTES = 24,
  LOOMC_SPIRV_LIMIT_COUNT = 25,
} loomc_spirv_limit_t;

typedef enum loomc_spirv_environment_t {
  LOOMC_SPIRV_ENVIRONMENT_UNKNOWN = 0,
  LOOMC_SPIRV_ENVIRONMENT_MAX_SPIRV_VERSION = 1,
  LOOMC_SPIRV_ENVIRONMENT_COUNT = 2,
} loomc_spirv_environment_t;

// A provenance says who made the observation, and diagnostics quote it.
typedef struct loomc_spirv_feature_fact_t {
  loomc_spirv_feature_t feature;
  loomc_target_fact_state_t state;
  loomc_string_view_t provenance;
} loomc_spirv_feature_fact_t;

// For a number, TRUE says that `value` holds, and FALSE that the device has no such number.
typedef struct loomc_spirv_limit_fact_t {
  loomc_spirv_limit_t limit;
  loomc_target_fact_state_t state;
  uint64_t value;
  loomc_string_view_t provenance;
} loomc_spirv_limit_fact_t;

typedef struct loomc_spirv_limit_value_t {
  loomc_target_fact_state_t state;
  uint64_t value;
} loomc_spirv_limit_value_t;

typedef struct loomc_spirv_environment_fact_t {
  loomc_spirv_environment_t environment;
  loomc_target_fact_state_t state;
  uint64_t value;
  loomc_string_view_t provenance;
} loomc_spirv_environment_fact_t;

typedef struct loomc_spirv_environment_value_t {
  loomc_target_fact_state_t state;
  uint64_t value;
} loomc_spirv_environment_value_t;

typedef enum loomc_spirv_scalar_type_t {
  LOOMC_SPIRV_SCALAR_TYPE_UNKNOWN = 0,
  LOOMC_SPIRV_SCALAR_TYPE_F16 = 1,
  LOOMC_SPIRV_SCALAR_TYPE_F32 = 2,
  LOOMC_SPIRV_SCALAR_TYPE_F64 = 3,
  LOOMC_SPIRV_SCALAR_TYPE_BF16 = 4,
  LOOMC_SPIRV_SCALAR_TYPE_S8 = 5,
  LOOMC_SPIRV_SCALAR_TYPE_S16 = 6,
  LOOMC_SPIRV_SCALAR_TYPE_S32 = 7,
  LOOMC_SPIRV_SCALAR_TYPE_S64 = 8,
  LOOMC_SPIRV_SCALAR_TYPE_U8 = 9,
  LOOMC_SPIRV_SCALAR_TYPE_U16 = 10,
  LOOMC_SPIRV_SCALAR_TYPE_U32 = 11,
  LOOMC_SPIRV_SCALAR_TYPE_U64 = 12,
} loomc_spirv_scalar_type_t;

typedef enum loomc_spirv_scope_t {
  LOOMC_SPIRV_SCOPE_CROSS_DEVICE = 0,
  LOOMC_SPIRV_SCOPE_DEVICE = 1,
  LOOMC_SPIRV_SCOPE_WORKGROUP = 2,
  LOOMC_SPIRV_SCOPE_SUBGROUP = 3,
  LOOMC_SPIRV_SCOPE_INVOCATION = 4,
  LOOMC_SPIRV_SCOPE_QUEUE_FAMILY = 5,
  LOOMC_SPIRV_SCOPE_SHADER_CALL_KHR = 6,
} loomc_spirv_scope_t;

typedef enum loomc_spirv_component_type_t {
  LOOMC_SPIRV_COMPONENT_TYPE_FLOAT16_NV = 0,
  LOOMC_SPIRV_COMPONENT_TYPE_FLOAT32_NV = 1,
  LOOMC_SPIRV_COMPONENT_TYPE_FLOAT64_NV = 2,
  LOOMC_SPIRV_COMPONENT_TYPE_SIGNED_INT8_NV = 3,
  LOOMC_SPIRV_COMPONENT_TYPE_SIGNED_INT16_NV = 4,
  LOOMC_SPIRV_COMPONENT_TYPE_SIGNED_INT32_NV = 5,
  LOOMC_SPIRV_COMPONENT_TYPE_SIGNED_INT64_NV = 6,
  LOOMC_SPIRV_COMPONENT_TYPE_UNSIGNED_INT8_NV = 7,
  LOOMC_SPIRV_COMPONENT_TYPE_UNSIGNED_INT16_NV = 8,
  LOOMC_SPIRV_COMPONENT_TYPE_UNSIGNED_INT32_NV = 9,
  LOOMC_SPIRV_COMPONENT_TYPE_UNSIGNED_INT64_NV = 10,
  LOOMC_SPIRV_COMPONENT_TYPE_SIGNED_INT8_PACKED_NV = 1000491000,
  LOOMC_SPIRV_COMPONENT_TYPE_UNSIGNED_INT8_PACKED_NV = 1000491001,
  LOOMC_SPIRV_COMPONENT_TYPE_FLOAT_E4_M3_NV = 1000491002,
  LOOMC_SPIRV_COMPONENT_TYPE_FLOAT_E5_M2_NV = 1000491003,
} loomc_spirv_component_type_t;

typedef enum loomc_spirv_storage_class_flag_bits_t {
  LOOMC_SPIRV_STORAGE_CLASS_BIT_WORKGROUP = 1U << 0,
  LOOMC_SPIRV_STORAGE_CLASS_BIT_STORAGE_BUFFER = 1U << 1,
  LOOMC_SPIRV_STORAGE_CLASS_BIT_PHYSICAL_STORAGE_BUFFER = 1U << 2,
} loomc_spirv_storage_class_flag_bits_t;
typedef uint32_t loomc_spirv_storage_class_flags_t;

typedef enum loomc_spirv_cooperative_matrix_layout_flag_bits_t {
  LOOMC_SPIRV_COOPERATIVE_MATRIX_LAYOUT_ROW_MAJOR_BIT = 1U << 0,
  LOOMC_SPIRV_COOPERATIVE_MATRIX_LAYOUT_COLUMN_MAJOR_BIT = 1U << 1,
} loomc_spirv_cooperative_matrix_layout_flag_bits_t;
typedef uint32_t loomc_spirv_cooperative_matrix_layout_flags_t;

typedef enum loomc_spirv_cooperative_matrix_operand_flag_bits_t {
  LOOMC_SPIRV_COOPERATIVE_MATRIX_OPERAND_A_SIGNED_COMPONENTS = 1U << 0,
  LOOMC_SPIRV_COOPERATIVE_MATRIX_OPERAND_B_SIGNED_COMPONENTS = 1U << 1,
  LOOMC_SPIRV_COOPERATIVE_MATRIX_OPERAND_C_SIGNED_COMPONENTS = 1U << 2,
  LOOMC_SPIRV_COOPERATIVE_MATRIX_OPERAND_RESULT_SIGNED_COMPONENTS = 1U << 3,
  LOOMC_SPIRV_COOPERATIVE_MATRIX_OPERAND_SATURATING_ACCUMULATION = 1U << 4,
} loomc_spirv_cooperative_matrix_operand_flag_bits_t;
typedef uint32_t loomc_spirv_cooperative_matrix_operand_flags_t;

typedef enum loomc_spirv_cooperative_vector_matrix_layout_flag_bits_t {
  LOOMC_SPIRV_COOPERATIVE_VECTOR_MATRIX_LAYOUT_ROW_MAJOR_BIT = 1U << 0,
  LOOMC_SPIRV_COOPERATIVE_VECTOR_MATRIX_LAYOUT_COLUMN_MAJOR_BIT = 1U << 1,
  LOOMC_SPIRV_COOPERATIVE_VECTOR_MATRIX_LAYOUT_INFERENCING_OPTIMAL_BIT = 1U << 2,
  LOOMC_SPIRV_COOPERATIVE_VECTOR_MATRIX_LAYOUT_TRAINING_OPTIMAL_BIT = 1U << 3,
} loomc_spirv_cooperative_vector_matrix_layout_flag_bits_t;
typedef uint32_t loomc_spirv_cooperative_vector_matrix_layout_flags_t;

typedef enum loomc_spirv_cooperative_vector_flag_bits_t {
  LOOMC_SPIRV_COOPERATIVE_VECTOR_FLAG_TRANSPOSE = 1U << 0,
  LOOMC_SPIRV_COOPERATIVE_VECTOR_FLAG_TRAINING = 1U << 1,
} loomc_spirv_cooperative_vector_flag_bits_t;
typedef uint32_t loomc_spirv_cooperative_vector_flags_t;

// An M x K matrix times a K x N one. The signed operands must be exactly those of a signed type.
typedef struct loomc_spirv_cooperative_matrix_row_t {
  loomc_string_view_t name;
  loomc_target_fact_state_t state;
  loomc_string_view_t provenance;
  loomc_spirv_feature_bits_t required_features;
  uint16_t m_size, n_size, k_size;
  loomc_spirv_scalar_type_t lhs_type, rhs_type, accumulator_type, result_type;
  loomc_spirv_scope_t scope;
  loomc_spirv_cooperative_matrix_layout_flags_t layout_flags;
  loomc_spirv_storage_class_flags_t storage_class_flags;
  loomc_spirv_cooperative_matrix_operand_flags_t operand_flags;
} loomc_spirv_cooperative_matrix_row_t;

// A matrix that takes K inputs to M outputs.
typedef struct loomc_spirv_cooperative_vector_row_t {
  loomc_string_view_t name;
  loomc_target_fact_state_t state;
  loomc_string_view_t provenance;
  loomc_spirv_feature_bits_t required_features;
  uint16_t m_size, k_size;
  loomc_spirv_component_type_t input_type, input_interpretation, matrix_interpretation,
      bias_interpretation, result_type;
  loomc_spirv_cooperative_vector_matrix_layout_flags_t matrix_layout_flags;
  loomc_spirv_storage_class_flags_t storage_class_flags;
  loomc_spirv_cooperative_vector_flags_t flags;
} loomc_spirv_cooperative_vector_row_t;

#ifdef __cplusplus
}
#endif

#endif
