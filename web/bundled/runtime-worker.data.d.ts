// Made by scripts/embed.mjs. The bundler plugin may put a URL in its place.

declare const script: string | URL;
export default script;
