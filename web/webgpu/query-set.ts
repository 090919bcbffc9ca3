// Query sets. Timestamps are the worker's clock, and without rendering every other query stays 0.

import type { Core } from "./core.js";
import { refuse } from "./errors.js";
import { toDictionary, toEnum, toUint32 } from "./idl.js";
import { Handle, stateOf, toLabel } from "./object.js";
import { Storage } from "./storage.js";

export const QUERY_BYTES = 8;
const MAXIMUM_QUERIES = 4096;

export class QuerySetState extends Storage {
  constructor(
    core: Core,
    label: string,
    readonly type: GPUQueryType,
    readonly count: number,
  ) {
    super(core, "query set", label);
  }

  /** Refuses a query that the set lacks. */
  addressOf(index: number): number {
    if (index >= this.count) refuse(`${this.name} has ${this.count} queries, so no query ${index}`);
    return this.address + QUERY_BYTES * index;
  }
}

export class QuerySet extends Handle<QuerySetState> implements GPUQuerySet {
  declare readonly __brand: "GPUQuerySet";

  static create(core: Core, descriptor: GPUQuerySetDescriptor): QuerySet {
    const given = toDictionary("createQuerySet: the descriptor", descriptor);
    const type = toEnum("createQuerySet: type", given.type, ["occlusion", "timestamp"]);
    const count = toUint32("createQuerySet: count", given.count);
    if (type === "timestamp" && !core.equipment.features.has("timestamp-query"))
      throw new TypeError('createQuerySet: timestamps need the feature "timestamp-query"');
    const state = new QuerySetState(core, toLabel(given), type, count);
    state.create("createQuerySet", () => {
      if (count > MAXIMUM_QUERIES)
        refuse(`the count must be at most ${MAXIMUM_QUERIES}, not ${count}`);
      return state.allocate(QUERY_BYTES * count);
    });
    return new QuerySet(state);
  }

  get type(): GPUQueryType {
    return stateOf(this).type;
  }

  get count(): number {
    return stateOf(this).count;
  }

  destroy(): undefined {
    stateOf(this).destroy();
  }
}
