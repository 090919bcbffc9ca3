// What `describe` tells about a WGSL module.

/** What a `requires` directive may name. */
export const WGSL_LANGUAGE_FEATURES = [
  "readonly_and_readwrite_storage_textures",
  "packed_4x8_integer_dot_product",
  "unrestricted_pointer_parameters",
  "pointer_composite_access",
  "uniform_buffer_standard_layout",
  "texture_and_sampler_let",
  "subgroup_id",
  "subgroup_uniformity",
  "swizzle_assignment",
  "linear_indexing",
  "texture_formats_tier1",
  "immediate_address_space",
] as const;

export interface ShaderEntry {
  name: string;
  stage: "compute" | "vertex" | "fragment";
  /** The `@builtin` names of its inputs. */
  builtins: string[];
  /** What it uses, however indirectly, as positions in the module's lists. */
  resources: number[];
  overrides: number[];
}

export interface ShaderResource {
  name: string;
  type: string;
  kind: "uniform" | "storage" | "immediate" | "texture" | "sampler";
  /** An `immediate` variable has neither of these. */
  group?: number;
  binding?: number;
  access: "read" | "write" | "read_write";
  /** In bytes, with one element of an array whose length is set at run time. */
  minSize: number;
}

export interface ShaderOverride {
  name: string;
  type: "bool" | "i32" | "u32" | "f32" | "f16";
  id?: number;
  hasDefault: boolean;
}

export interface ShaderStruct {
  name: string;
  size: number;
  align: number;
  members: {
    name: string;
    type: string;
    offset: number;
    /** These two count `@size` and `@align`. */
    size: number;
    align: number;
    typeSize: number;
    /** Between the parts of a vector, a matrix or an array, and else 0. */
    stride: number;
  }[];
}

/** Each list is in source order. */
export interface ShaderDescription {
  version: 1;
  enables: string[];
  entries: ShaderEntry[];
  resources: ShaderResource[];
  overrides: ShaderOverride[];
  structs: ShaderStruct[];
}
