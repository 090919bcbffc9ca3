// Compiles what checks call, and loads it on the runtimes that they run on.

import type { Callee, CheckDef } from "../compiler/checks.js";
import type { Compiler } from "../compiler/compiler.js";
import type { CompileOptions, Diagnostic, Source } from "../compiler/types.js";
import { opsIn } from "./attributes.js";
import { CommandSubjects } from "./commands.js";
import { sanitizerFor, watchingOptions } from "./events.js";
import { ACTIONS, CALLS, type Subject } from "./sample.js";
import { type Sides, oracleCallee } from "./scenario.js";

const ORACLE_TARGET = "vm:core";

/** The symbols that each side runs. */
function entriesOf(runnable: CheckDef[]): Record<keyof Sides, Set<string>> {
  const entries = { target: new Set<string>(), oracle: new Set<string>() };
  for (const def of runnable) {
    const isCase = def.op === "check.case";
    for (const op of opsIn(def)) {
      if ((isCase ? CALLS : ACTIONS).has(op.op)) entries.target.add(op.attributes.callee as string);
      const callee = !isCase && oracleCallee(op);
      if (callee) entries.oracle.add(callee);
    }
  }
  return entries;
}

/** The oracle keeps the config and the profile's subgroup size, and always checks bounds. */
function oracleOptions(options: CompileOptions): CompileOptions {
  const aims = { specializations: undefined, targetBindings: undefined, passes: undefined };
  return { ...options, ...aims, target: ORACLE_TARGET, retarget: true, unchecked: false };
}

/** A check that expects a sanitizer's report gets code of its own, in which that is on. */
const isWatching = (def: CheckDef): boolean => opsIn(def).some(sanitizerFor);

export class Subjects {
  readonly #watched: Subject;
  #oracle?: Subject;

  /** What the compiler says is added to `diagnostics`, each once. */
  constructor(
    private readonly compiler: Compiler,
    private readonly source: Source,
    private readonly target: Subject,
    private readonly diagnostics: Diagnostic[],
  ) {
    this.#watched = { ...target, measure: undefined };
  }

  /** False after errors. */
  async load(defs: CheckDef[], callees: Callee[], options: CompileOptions): Promise<boolean> {
    const { runtime, files } = this.target;
    const entries = entriesOf(defs);
    const watching = defs.filter(isWatching);
    if (entries.oracle.size > 0) {
      const isReference = runtime.targets.includes(ORACLE_TARGET);
      this.#oracle = {
        runtime: isReference ? runtime : this.compiler.createReferenceRuntime(),
        files,
      };
    }
    const programs = new Map(
      callees.filter(({ kind }) => kind === "command").map((each) => [each.name, each]),
    );
    const plans: [Subject | undefined, Set<string>, CompileOptions][] = [
      [this.target, entries.target, options],
      [this.#oracle, entries.oracle, oracleOptions(options)],
      [this.#watched, entriesOf(watching).target, watchingOptions(watching, options)],
    ];
    for (const [subject, names, choices] of plans)
      if (subject && !(await this.#loadOne(subject, [...names], programs, choices))) return false;
    return true;
  }

  sidesOf(def: CheckDef): Sides {
    return { target: isWatching(def) ? this.#watched : this.target, oracle: this.#oracle };
  }

  async dispose(): Promise<void> {
    for (const subject of [this.target, this.#oracle, this.#watched]) {
      subject?.program?.destroy();
      subject?.commands?.destroy();
    }
    if (this.#oracle?.runtime !== this.target.runtime) await this.#oracle?.runtime.dispose();
  }

  async #loadOne(
    subject: Subject,
    names: string[],
    programs: Map<string, Callee>,
    options: CompileOptions,
  ): Promise<boolean> {
    const { compiler, source, diagnostics } = this;
    subject.commands = new CommandSubjects(subject.runtime, programs, (entry, values) =>
      compiler.buildCommands(source, { ...options, entry, arguments: values }),
    );
    const entry = names.filter((name) => !programs.has(name));
    if (entry.length === 0) return true;
    const compiled = await compiler.compile(source, { ...options, entry });
    const known = new Set(diagnostics.map(({ rendered }) => rendered));
    diagnostics.push(...compiled.diagnostics.filter(({ rendered }) => !known.has(rendered)));
    if (compiled.ok) subject.program = await subject.runtime.load(compiled.artifact);
    return compiled.ok;
  }
}
