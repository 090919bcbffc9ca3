// Where the package's workers and wasm are. The build joins modules into the entry points, so only a
// module beside those can trust `import.meta.url`.

export const locate = (path: string): URL => new URL(path, import.meta.url);
