// Runs the trials of a check.scenario, on the target and on the oracle.

import type { CheckDef, CheckOp } from "../compiler/checks.js";
import { bodyOf, floatAt } from "./attributes.js";
import { CheckFailure } from "./elements.js";
import { COMPARISONS } from "./expectations.js";
import { Entropy } from "./random.js";
import { ACTIONS, CALLS, Sample, type Subject, WRITE } from "./sample.js";
import { type Verdict, isFault, verdictAt } from "./verdict.js";

/** The oracle is absent when nothing runs on it. */
export interface Sides {
  target: Subject;
  oracle?: Subject;
}

/** The parameters of a region: its ordinal and its entropy. */
type Entrance = [region: CheckOp, ordinal: number, entropy: Entropy];

const isTrial = ({ op }: CheckOp): boolean => op === "check.trial";

/**
 * What an op of a scenario runs on the oracle, if anything. Calls that only build values run
 * there for both sides, so that the target cannot change its own inputs.
 */
export function oracleCallee({ op, attributes }: CheckOp): string | undefined {
  if (op === "check.compare") return (attributes.oracle ?? attributes.callee) as string;
  return CALLS.has(op) ? (attributes.callee as string) : undefined;
}

async function blameOracle<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw isFault(error) ? new CheckFailure(`on the oracle: ${error.message}`) : error;
  }
}

/** One run of a trial region. Under a check.compare, every value has two copies. */
class Trial {
  readonly #actual: Sample;
  readonly #expected?: Sample;
  /** The op that is running. */
  #op: CheckOp;

  constructor(
    private readonly def: CheckDef,
    private readonly region: CheckOp,
    private readonly sides: Sides,
  ) {
    this.#op = region;
    this.#actual = new Sample(def, sides.target);
    if (bodyOf(region).at(-1)!.op === "check.compare")
      this.#expected = new Sample(def, sides.oracle!);
  }

  /** The scenario's own values are built anew too, so no trial sees what another wrote. */
  async run(entrances: Entrance[]): Promise<Verdict> {
    const samples = this.#expected ? [this.#actual, this.#expected] : [this.#actual];
    try {
      for (const sample of samples) for (const entrance of entrances) sample.enter(...entrance);
      for (const op of bodyOf(this.def)) {
        if (!isTrial(op)) await this.#step(op);
        else if (op === this.region) for (const inner of bodyOf(op)) await this.#step(inner);
      }
      return await this.#actual.pass(this.sides.target, bodyOf(this.region).slice(-1));
    } catch (error) {
      return await this.#actual.fail(this.#op, error);
    } finally {
      for (const sample of samples) sample.release();
    }
  }

  async #step(op: CheckOp): Promise<void> {
    this.#op = op;
    if (CALLS.has(op.op)) await this.#actual.moveTo(this.sides.oracle!);
    if (ACTIONS.has(op.op)) await this.#actual.moveTo(this.sides.target);
    if (op.op === "check.compare") return this.#compare(op, this.#expected!);
    await this.#actual.run(op);
    if (op.op !== WRITE) await this.#expected?.run(op);
  }

  async #compare(op: CheckOp, expected: Sample): Promise<void> {
    const results = [
      ...(await this.#actual.call(op)),
      ...(await blameOracle(expected.call(op, oracleCallee(op)))),
    ];
    for (const sample of [this.#actual, expected]) sample.setResults(op.regions[0].params, results);
    for (const inner of bodyOf(op)) {
      this.#op = inner;
      await (inner.op in COMPARISONS ? this.#actual.compare(inner, expected) : this.#step(inner));
    }
  }
}

export async function* runScenario(def: CheckDef, sides: Sides): AsyncGenerator<Verdict> {
  const isConfigured = "count" in def.attributes;
  const configurations = isConfigured ? floatAt(def, "count") : 1;
  const regions = bodyOf(def).filter(isTrial);
  if (configurations < 1 || regions.every((region) => floatAt(region, "count") < 1)) {
    yield verdictAt(def, "not run", "the scenario has no trials");
    return;
  }
  const entropy = Entropy.root(0n).fork(def.name!);
  const trials = entropy.fork("loom.check.trial");
  for (let configuration = 0; configuration < configurations; configuration++) {
    const outer: Entrance[] = isConfigured ? [[def, configuration, entropy]] : [];
    const prefix = isConfigured ? `configuration = ${configuration}, ` : "";
    for (const [number, region] of regions.entries()) {
      for (let ordinal = 0; ordinal < floatAt(region, "count"); ordinal++) {
        const inner: Entrance = [region, ordinal, trials.at(configuration).at(number).at(ordinal)];
        const verdict = await new Trial(def, region, sides).run([...outer, inner]);
        yield { ...verdict, sample: `${prefix}trial = ${number}, ordinal = ${ordinal}` };
      }
    }
  }
}
