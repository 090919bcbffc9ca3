// Device profiles as plain data. src/target/device.def has the same names.

type AtomicFeature = `${"storageBuffer" | "workgroup"}${
  "Int64Atomics" | `Float${16 | 32 | 64}${"Atomics" | "AtomicAdd"}`}`;

export type Feature =
  | "vulkanShader"
  | "physicalStorageBuffer"
  | "vulkanMemoryModelDeviceScope"
  | `float${16 | 64}`
  | `int${8 | 16 | 64}`
  | `storageBuffer${8 | 16}BitAccess`
  | `cooperative${"Vector" | "VectorTraining" | "Matrix"}`
  | `bfloat16${"Type" | "DotProduct" | "CooperativeMatrix"}`
  | `groupNonUniform${"" | "Vote" | "Ballot" | "Arithmetic" | "Shuffle" | "ShuffleRelative" | "Clustered"}`
  | "subgroupExtendedTypes"
  | AtomicFeature
  | `float${32 | "16And64"}${"DenormPreserve" | "RoundingRte"}`
  | `float${16 | 32 | 64}SignedZeroInfNanPreserve`
  | "float64ToFloat16Conversion"
  | `integerDotProduct${"" | "InputAll" | "Input4x8Bit" | "Input4x8BitPacked"}`
  | `fmaFloat${16 | 32 | 64}`;

export type Limit =
  | `max${"WorkgroupSize" | "WorkgroupCount" | "GridSize"}${"X" | "Y" | "Z"}`
  | `maxFlat${"Workgroup" | "Grid"}Size`
  | "maxWorkgroupStorageBytes"
  | "subgroupSize"
  | `${"default" | "min" | "max"}SubgroupSize`
  | "maxWorkgroupSubgroupCount"
  | `max${"Storage" | "Uniform"}Buffer${"s" | "Bytes"}`
  | `${"storage" | "uniform"}BufferAlignment`
  | "maxPushConstantBytes";

export type DeviceType = "other" | "integrated" | "discrete" | "virtual" | "cpu";
export type SpirvVersion = `1.${number}`;

export interface Environment {
  /** `false` says that there is no cap. */
  maxSpirvVersion?: SpirvVersion | false;
  vendorId?: number;
  deviceId?: number;
  deviceType?: DeviceType;
}

type NumberType = `f${16 | 32 | 64}` | `${"s" | "u"}${8 | 16 | 32 | 64}`;
type ComponentType = NumberType | "s8Packed" | "u8Packed" | "e4m3" | "e5m2";

interface Row {
  name?: string;
  /** `false` takes away the built-in row of this shape. */
  available?: boolean;
  provenance?: string;
  /** The row counts only while all of these are true. */
  features?: Feature[];
  m: number;
  k: number;
  storageClasses?: ("workgroup" | "storageBuffer" | "physicalStorageBuffer")[];
}

/** An `m` by `k` matrix times a `k` by `n` one. */
export interface CooperativeMatrixRow
  extends Row, Record<"lhs" | "rhs" | "accumulator" | "result", NumberType | "bf16"> {
  n: number;
  scope:
    | "crossDevice"
    | "device"
    | "workgroup"
    | "subgroup"
    | "invocation"
    | "queueFamily"
    | "shaderCall";
  layouts?: ("rowMajor" | "columnMajor")[];
  operands?: (`${"a" | "b" | "c" | "result"}Signed` | "saturating")[];
}

/** A matrix that takes `k` inputs to `m` outputs. */
export interface CooperativeVectorRow
  extends
    Row,
    Record<"input" | "result" | `${"input" | "matrix" | "bias"}Interpretation`, ComponentType> {
  layouts?: ("rowMajor" | "columnMajor" | "inferencingOptimal" | "trainingOptimal")[];
  flags?: ("transpose" | "training")[];
}

/** What is known about a device. Whatever is left out is unknown. As JSON, it is a profile file. */
export interface Profile {
  version?: 1;
  identifier?: string;
  /** Facts that come before the others. */
  preset?: "webgpu" | "vulkan1.3+bda";
  features?: Partial<Record<Feature, boolean>>;
  /** `false` says that the device has no such limit. Values above 2^53 are strings of digits. */
  limits?: Partial<Record<Limit, number | `${number}` | false>>;
  environment?: Environment;
  cooperativeMatrixRows?: CooperativeMatrixRow[];
  cooperativeVectorRows?: CooperativeVectorRow[];
  /** Who stated each fact, for diagnostics. The default is the name of the file. */
  provenance?: Partial<Record<Feature | Limit | keyof Environment, string>>;
}

/** A profile that the compiler has checked, with its preset written out. */
export type SavedProfile = Required<Omit<Profile, "preset">>;

/** Values of Vulkan's `vendorID`, under WebGPU's names. */
export const VENDORS: Readonly<Record<string, number>> = {
  amd: 0x1002,
  "img-tec": 0x1010,
  apple: 0x106b,
  nvidia: 0x10de,
  arm: 0x13b5,
  microsoft: 0x1414,
  google: 0x1ae0,
  qualcomm: 0x5143,
  intel: 0x8086,
  mesa: 0x10005,
};
