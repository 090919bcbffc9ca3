// The layouts that an import of a WGSL file gives for its structs.

import type { ShaderStruct } from "../index.js";

/** All numbers but `count` are bytes. */
interface MemberLayout {
  type: string;
  offset: number;
  size: number;
  align: number;
  /** Between its end and the next member, or the end of the struct. */
  padding: number;
  /** Between the elements of an array or a vector, or the columns of a matrix. */
  stride?: number;
  /** Of those. An array whose length is set at run time has none, and the size of one element. */
  count?: number;
}

export interface StructLayout {
  size: number;
  align: number;
  members: Record<string, MemberLayout>;
}

export function layoutOf({ size, align, members }: ShaderStruct): StructLayout {
  const entries = members.map((member, i): [string, MemberLayout] => {
    const { name, type, offset, typeSize, stride } = member;
    const padding = (members[i + 1]?.offset ?? size) - offset - typeSize;
    const layout = { type, offset, size: typeSize, align: member.align, padding };
    if (!stride) return [name, layout];
    const isOpen = type.startsWith("array<") && !/, \d+>$/.test(type);
    return [
      name,
      isOpen ? { ...layout, padding: 0, stride } : { ...layout, stride, count: typeSize / stride },
    ];
  });
  return { size, align, members: Object.fromEntries(entries) };
}
