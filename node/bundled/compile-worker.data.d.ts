// Made by scripts/embed.mjs.

declare const script: string;
export default script;
