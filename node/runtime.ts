// The entry point `loomc/runtime` in Node.

export * from "../web/runtime/index.js";
