// Keeps what users wrote from acting on a terminal.

/** Puts a blank for each control character but tabs and line feeds. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]/gu, " ");
}
