// What vite.config.mjs reads from the compiler's tables.

declare const OP_NAMES: string[];
declare const BUILTIN_NAMES: string[];
declare const FEATURE_NAMES: import("loomc").Feature[];
declare const LIMIT_NAMES: import("loomc").Limit[];
