// Storage, which a browser may deny or have filled.

const PREFIX = "loomc-playground.";

/** What all tabs share and keep, or what is one tab's own. */
export type Area = "localStorage" | "sessionStorage";

export function recall(key: string, area: Area = "localStorage"): string | undefined {
  try {
    return window[area].getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Says whether it worked. */
export function remember(key: string, value: string, area: Area = "localStorage"): boolean {
  try {
    window[area].setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}
