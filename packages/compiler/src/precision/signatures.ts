import type { Expr } from '../ir/nodes.js';
import { describeNode } from '../ir/same.js';

/** Keys for value numbering: equal nodes get equal text. */
export class Signatures {
  readonly #numbers = new Map<object, number>();

  /** Apart from its operands. */
  ofNode(expr: Expr): string {
    return describeNode(expr, (thing) => {
      if (!this.#numbers.has(thing)) this.#numbers.set(thing, this.#numbers.size);
      return this.#numbers.get(thing)!;
    });
  }
}
