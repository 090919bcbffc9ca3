// Random WGSL types, with the layout that the specification gives them.

const roundUp = (size, unit) => Math.ceil(size / unit) * unit;
export const range = (count, at) => Array.from({ length: count }, (_, i) => at(i));

/** A type's `text` identifies it. */
export const scalar = (kind) => ({ text: kind, kind, lanes: 1, size: 4, align: 4 });
export const [BOOL, I32, U32, F32] = ["bool", "i32", "u32", "f32"].map(scalar);

/** A scalar for one lane. */
export function vector(kind, lanes) {
  if (lanes === 1) return scalar(kind);
  const [size, align] = [4 * lanes, lanes === 2 ? 8 : 16];
  const parts = { element: scalar(kind), count: lanes, stride: 4 };
  return { text: `vec${lanes}<${kind}>`, kind, lanes, size, align, ...parts };
}

export function array(element, count) {
  const stride = roundUp(element.size, element.align);
  const text = `array<${element.text}, ${count}>`;
  return { text, element, count, stride, size: count * stride, align: element.align };
}

export function matrix(columns, rows) {
  return { ...array(vector("f32", rows), columns), text: `mat${columns}x${rows}f`, rows };
}

export function struct(r, text, types) {
  let [end, align] = [0, 4];
  const members = types.map((type, i) => {
    const own = r.chance(0.15) ? 2 * type.align : type.align;
    const size = r.chance(0.15) ? type.size + 4 * r.int(1, 3) : type.size;
    const attributes = `${own > type.align ? `@align(${own}) ` : ""}${size > type.size ? `@size(${size}) ` : ""}`;
    const offset = roundUp(end, own);
    [end, align] = [offset + size, Math.max(align, own)];
    return { name: `m${i}`, type, offset, attributes };
  });
  const fields = members.map(({ name, type, attributes }) => `${attributes}${name}: ${type.text}`);
  const declaration = `struct ${text} { ${fields.join(", ")} }`;
  return { text, members, size: roundUp(end, align), align, declaration };
}

/** The types that a value is constructed from. */
export const partsOf = ({ members, element, count }) =>
  members?.map(({ type }) => type) ?? range(count ?? 0, () => element);

/** The kind and byte offset of each scalar. */
export function scalarsOf(type, offset = 0) {
  if (type.lanes === 1) return [{ kind: type.kind, offset }];
  return partsOf(type).flatMap((part, i) =>
    scalarsOf(part, offset + (type.members?.[i].offset ?? i * type.stride)),
  );
}

export const holds = (whole, part) =>
  whole.text === part.text || [...new Set(partsOf(whole))].some((each) => holds(each, part));

const MOST_SCALARS = 48;

/** One that is `shared` with the host has no booleans. */
export function randomType(r, structs, { shared = false, depth = 2 } = {}) {
  const kind = r.pick(["i32", "u32", "f32", ...(shared ? [] : ["bool"])]);
  const type = r.pick([
    () => scalar(kind),
    () => scalar(kind),
    () => vector(kind, r.int(2, 4)),
    () => (r.chance(0.5) ? matrix(r.int(2, 4), r.int(2, 4)) : vector(kind, r.int(2, 4))),
    () => depth && array(randomType(r, structs, { shared, depth: depth - 1 }), r.int(1, 9)),
    () => structs.length && r.pick(structs),
  ])();
  return type && scalarsOf(type).length <= MOST_SCALARS ? type : scalar(kind);
}
