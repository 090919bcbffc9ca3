// How a command tells what it found: as text on standard error, or as JSON on standard output.

import { CompilerError, type Diagnostic, RuntimeError } from "../index.js";
import { FileError } from "../host/files.js";
import { printable } from "../host/printable.js";

const STYLES = { bold: "1", error: "1;31", warning: "1;35", note: "1;36", caret: "1;32" };

function paint(style: keyof typeof STYLES, text: string): string {
  return `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}

/** Lines of source, and the carets under them, are the indented ones. */
function colour(rendered: string): string {
  return rendered
    .replace(/^(?! )(.*?:\d+:\d+: )?(error|warning|note): (.*)$/gm, (...parts: string[]) => {
      const [, place = "", severity, message] = parts;
      return (
        paint("bold", place) +
        paint(severity as Diagnostic["severity"], `${severity}: `) +
        paint("bold", message)
      );
    })
    .replace(/^([ \t]+)(\^+)$/gm, `$1${paint("caret", "$2")}`);
}

export class Report {
  readonly #diagnostics: Diagnostic[] = [];
  readonly #results: object[] = [];
  /** `hasColors` heeds NO_COLOR and TERM=dumb. */
  readonly #hasColour = process.stderr.isTTY && process.stderr.hasColors();

  constructor(private readonly isJson = false) {}

  /** True if none is an error. */
  add(diagnostics: Diagnostic[]): boolean {
    for (const diagnostic of diagnostics) {
      const rendered = printable(diagnostic.rendered);
      if (this.isJson) this.#diagnostics.push(diagnostic);
      else process.stderr.write(this.#hasColour ? colour(rendered) : rendered);
    }
    return diagnostics.every(({ severity }) => severity !== "error");
  }

  /** A remark of the command's own about a whole file, or about none. */
  remark(
    severity: Diagnostic["severity"],
    code: string,
    file: string | undefined,
    message: string,
  ): void {
    this.add([{ severity, code, message, file, rendered: `loomc: ${message}\n`, related: [] }]);
  }

  /** Tells of a failure of a file, the compiler or a device. Any other is a bug, and is thrown. */
  fail(error: unknown): void {
    if (error instanceof FileError) this.remark("error", "FILE/ACCESS", error.path, error.message);
    else if (error instanceof CompilerError || error instanceof RuntimeError)
      this.remark("error", error.code, undefined, error.message);
    else throw error;
  }

  /** Text for standard output. In JSON, `result` stands for it. */
  print(text: string, result?: object): void {
    if (!this.isJson) console.log(printable(text));
    else if (result) this.#results.push(result);
  }

  finish(ok: boolean): void {
    if (!this.isJson) return;
    const results = this.#results.length > 0 ? this.#results : undefined;
    console.log(JSON.stringify({ ok, diagnostics: this.#diagnostics, results }, null, 2));
  }
}
