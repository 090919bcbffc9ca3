// NumPy's .npy files, which the host reads and writes.

import {
  CheckFailure,
  type ElementType,
  Elements,
  type Tensor,
  byteLength,
  product,
} from "./elements.js";

/** Paths are relative to the module's folder, and never lead out of it by their spelling. */
export interface CheckFiles {
  read(path: string): Promise<Uint8Array>;
  write(path: string, bytes: Uint8Array): Promise<void>;
}

const MAGIC = "\x93NUMPY";
const ALIGNMENT = 64;

/** The first is written, and any is read. NumPy has no bf16 or f8, so they go as raw bits. */
const DTYPES: Record<ElementType, string[]> = {
  i1: ["|b1"],
  i8: ["|i1", "|u1"],
  i16: ["<i2", "<u2"],
  i32: ["<i4", "<u4"],
  i64: ["<i8", "<u8"],
  index: ["<i4"],
  offset: ["<u4"],
  f8E4M3: ["|u1", "|V1", "<V1"],
  f8E5M2: ["|u1", "|V1", "<V1", "<f1"],
  f16: ["<f2"],
  bf16: ["<u2", "<V2", "|V2"],
  f32: ["<f4"],
  f64: ["<f8"],
};

const textOf = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");

function decode(path: string, bytes: Uint8Array, type: ElementType): Tensor {
  const fault = (problem: string): CheckFailure => new CheckFailure(`${path} ${problem}`);
  if (bytes.length < 12 || textOf(bytes.subarray(0, 6)) !== MAGIC || ![1, 2, 3].includes(bytes[6]))
    throw fault("is not a NumPy file");
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = textOf(bytes.subarray(0, Math.min(start, 1 << 16)));
  const dtype = /["']descr["']: *["']([^"']*)/.exec(header)?.[1];
  const sizes = /["']shape["']: *\(([\d, L]*)\)/.exec(header)?.[1];
  if (dtype === undefined || sizes === undefined) throw fault("has a faulty header");
  if (!DTYPES[type].includes(dtype))
    throw fault(`holds ${dtype}, not ${DTYPES[type][0]} (${type})`);
  const shape = Array.from(sizes.match(/\d+/g) ?? [], Number);
  if (shape.some((extent) => extent >= 2 ** 31)) throw fault("has an extent of 2^31 or more");
  if (shape.length > 1 && /["']fortran_order["']: *True/.test(header))
    throw fault("is in column-major order");
  const [found, needed] = [Math.max(bytes.length - start, 0), byteLength(type, product(shape))];
  if (found !== needed) throw fault(`has ${found} bytes of data, but its shape needs ${needed}`);
  const data = new Uint8Array(bytes.subarray(start));
  // NumPy takes any byte but 0 for true.
  return {
    shape,
    elements: new Elements(type, (type === "i1" ? data.map(Math.sign) : data).buffer),
  };
}

function encode({ shape, elements: { type, bytes } }: Tensor): Uint8Array {
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const fields = `{'descr': '${DTYPES[type][0]}', 'fortran_order': False, 'shape': (${sizes}), }`;
  const start = Math.ceil((fields.length + 11) / ALIGNMENT) * ALIGNMENT;
  const header = `${MAGIC}\x01\0\0\0${fields}`.padEnd(start - 1) + "\n";
  const file = new Uint8Array(start + bytes.length);
  file.set(Array.from(header, (character) => character.charCodeAt(0)));
  new DataView(file.buffer).setUint16(8, start - 10, true);
  file.set(bytes, start);
  return file;
}

async function access<T>(path: string, work: () => Promise<T>): Promise<T> {
  if (/^[\\/]|:|(^|[\\/])\.\.([\\/]|$)/.test(path))
    throw new CheckFailure(`${path} must be a relative path with no ".."`);
  try {
    return await work();
  } catch (error) {
    throw new CheckFailure(error instanceof Error ? error.message : String(error));
  }
}

export async function readNpy(files: CheckFiles, path: string, type: ElementType): Promise<Tensor> {
  return decode(path, await access(path, () => files.read(path)), type);
}

/** The suffix keeps a check from replacing the sources beside it. */
export async function writeNpy(files: CheckFiles, path: string, tensor: Tensor): Promise<void> {
  if (!path.endsWith(".npy")) throw new CheckFailure(`${path} must end in .npy`);
  await access(path, () => files.write(path, encode(tensor)));
}
