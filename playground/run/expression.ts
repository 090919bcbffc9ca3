// The arithmetic of //> lines. It is parsed, never evaluated as JavaScript: links come from anyone.

/** Gives the value of a name. `random()` is one, and differs each time. */
export type Scope = (name: string) => number;
export type Expression = (scope: Scope) => number;

const TOKEN = /\d+\.?\d*(?:e[-+]?\d+)?|\.\d+|@[\w$.]+|[a-z_$][\w$.]*|[<>=]=|\S/gi;
/** Bounds the depth of the parser's recursion too. */
const MAXIMUM_TOKENS = 500;

const OPERATORS = new Map<string, [rank: number, apply: (a: number, b: number) => number]>([
  ["<", [1, (a, b) => Number(a < b)]],
  [">", [1, (a, b) => Number(a > b)]],
  ["<=", [1, (a, b) => Number(a <= b)]],
  [">=", [1, (a, b) => Number(a >= b)]],
  ["==", [1, (a, b) => Number(a === b)]],
  ["+", [2, (a, b) => a + b]],
  ["-", [2, (a, b) => a - b]],
  ["*", [3, (a, b) => a * b]],
  ["/", [3, (a, b) => a / b]],
  ["%", [3, (a, b) => a % b]],
]);
const UNARY_RANK = 4;

const { abs, ceil, cos, exp, floor, log, max, min, pow, round, sin, sqrt } = Math;
const FUNCTIONS = new Map<string, (...values: number[]) => number>(
  Object.entries({ abs, ceil, cos, exp, floor, log, max, min, pow, round, sin, sqrt }),
);

export class Parser {
  readonly #tokens: string[];
  /** The names that the expressions so far have read. */
  readonly names = new Set<string>();

  constructor(text: string) {
    this.#tokens = text.match(TOKEN) ?? [];
    if (this.#tokens.length > MAXIMUM_TOKENS) throw new Error("this line is too long");
  }

  peek(ahead = 0): string {
    return this.#tokens[ahead] ?? "";
  }

  take(token: string): boolean {
    return this.peek() === token && this.#tokens.shift() !== undefined;
  }

  fail(expected: string): never {
    throw new Error(`expected ${expected}, found ${this.peek() ? `"${this.peek()}"` : "the end"}`);
  }

  expect(token: string): void {
    if (!this.take(token)) this.fail(`"${token}"`);
  }

  name(): string {
    return /^[@a-z_$]/i.test(this.peek()) ? this.#tokens.shift()! : this.fail("a name");
  }

  /** Before an equals sign, a number is a name too, as in %0. */
  subject(): string {
    return /^\d+$/.test(this.peek()) && this.peek(1) === "=" ? this.#tokens.shift()! : this.name();
  }

  keyOf<Table extends object>(table: Table): keyof Table {
    if (!Object.hasOwn(table, this.peek())) this.fail(`one of ${Object.keys(table).join(", ")}`);
    return this.name() as keyof Table;
  }

  list(open: string, close: string): Expression[] {
    this.expect(open);
    const items = [this.expression()];
    while (this.take(",")) items.push(this.expression());
    this.expect(close);
    return items;
  }

  expression(least = 1): Expression {
    let result = this.#operand();
    for (;;) {
      const operator = OPERATORS.get(this.peek());
      if (!operator || operator[0] < least) return result;
      this.#tokens.shift();
      const [rank, apply] = operator;
      const [left, right] = [result, this.expression(rank + 1)];
      result = (scope) => apply(left(scope), right(scope));
    }
  }

  #operand(): Expression {
    if (this.take("-")) {
      const negated = this.expression(UNARY_RANK);
      return (scope) => -negated(scope);
    }
    if (this.take("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (/^\.?\d/.test(this.peek())) {
      const value = Number(this.#tokens.shift());
      return () => value;
    }
    if (this.peek(1) === "(") return this.#call();
    const name = /^[@a-z_$]/i.test(this.peek()) ? this.name() : this.fail("a value");
    this.names.add(name);
    return (scope) => scope(name);
  }

  #call(): Expression {
    if (this.take("random")) {
      this.expect("(");
      this.expect(")");
      return (scope) => scope("random()");
    }
    const apply =
      FUNCTIONS.get(this.peek()) ?? this.fail(`one of random, ${[...FUNCTIONS.keys()].join(", ")}`);
    const name = this.name();
    const values = this.list("(", ")");
    if (values.length !== apply.length) throw new Error(`${name} takes ${apply.length} values`);
    const [a, b] = values;
    return b ? (scope) => apply(a(scope), b(scope)) : (scope) => apply(a(scope));
  }
}
