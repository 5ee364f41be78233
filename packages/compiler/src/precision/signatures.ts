import type { Expr } from '../ir/nodes.js';

/** Keys for value numbering: equal nodes get equal text. */
export class Signatures {
  readonly #numbers = new Map<object, number>();

  #numberOf(thing: object): number {
    if (!this.#numbers.has(thing)) this.#numbers.set(thing, this.#numbers.size);
    return this.#numbers.get(thing)!;
  }

  /** All that a node is, apart from its operands. */
  ofNode(expr: Expr): string {
    return `${expr.kind} ${expr.type} ${this.#detailOf(expr)}`;
  }

  #detailOf(expr: Expr): string | number {
    switch (expr.kind) {
      case 'const':
        return Object.is(expr.value, -0) ? '-0' : expr.value;
      case 'variable':
        return this.#numberOf(expr.variable);
      case 'param':
        return expr.input;
      case 'builtin':
        return expr.name + expr.dimension;
      case 'length':
      case 'load':
        return this.#numberOf(expr.array);
      case 'op':
        return expr.op;
      case 'call':
        return this.#numberOf(expr.callee);
      case 'inputIs':
        return this.#numberOf(expr);
    }
  }
}
