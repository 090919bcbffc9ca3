// Made by scripts/embed.mjs: gzipped, in base64. The bundler plugin may put a URL in its place.

declare const wasm: string | URL;
export default wasm;
