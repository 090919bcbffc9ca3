// Tells WGSL from Loom by the source alone, so that either can be pasted, and links need not say.

export type SourceLanguage = "loom" | "wgsl";

const LOOM = /^[ \t]*\w+\.(?:def|decl)\b/m;
const WGSL =
  /^[ \t]*(?:@(?:compute|group|vertex|fragment)\b|(?:fn|struct|override|const|alias|enable) |var[ <])/m;

export function languageOf(source: string): SourceLanguage {
  return WGSL.test(source) && !LOOM.test(source) ? "wgsl" : "loom";
}
