/** Spells the elements that one thread fetches, so that what depends on the iteration alone, or on the item alone, is worked out once. */
import { type Affine, AffineAnalysis, formToExpr, type Term } from '../../analysis/affine.js';
import { convert, int, named, op, plus, times } from '../../ir/build.js';
import type { Expr, Stmt } from '../../ir/nodes.js';
import { mapOperands, operandsOf } from '../../ir/walk.js';

const [BY_STEP, BY_PLACE, BY_BOTH] = [1, 2, 3];

export class Elements {
  readonly head: Stmt[] = [];
  readonly #affine = new AffineAnalysis([]);
  readonly #bits = new Map<Expr, number>();
  readonly #known = new Map<string, Expr>();

  /** `leafAt` gives the value of a variable or a builtin for a step and a place. */
  constructor(
    private readonly isCounter: (expr: Expr) => boolean,
    private readonly isId: (expr: Expr) => boolean,
    private readonly leafAt: (leaf: Expr, step: number, place: number) => Expr,
  ) {}

  at(expr: Expr, step: number, place: number): Expr {
    if (expr.kind === 'const') return expr;
    const bits = this.#bitsOf(expr);
    const key = `${expr.type} ${this.#affine.keyOf(expr)} ${bits & BY_STEP && step} ${bits & BY_PLACE && place}`;
    if (!this.#known.has(key)) this.#known.set(key, named('', this.#spell(expr, step, place), this.head));
    return this.#known.get(key)!;
  }

  #bitsOf(expr: Expr): number {
    if (!this.#bits.has(expr)) {
      const own = this.isCounter(expr) ? BY_STEP : this.isId(expr) ? BY_PLACE : 0;
      this.#bits.set(
        expr,
        operandsOf(expr).reduce((all, operand) => all | this.#bitsOf(operand), own),
      );
    }
    return this.#bits.get(expr)!;
  }

  #spell(expr: Expr, step: number, place: number): Expr {
    if (operandsOf(expr).length === 0) return this.leafAt(expr, step, place);
    const form = expr.type === 'i32' ? this.#affine.formOf(expr) : undefined;
    if (!form || form.terms[0]?.atoms[0].expr === expr)
      return mapOperands(expr, (operand) => this.at(operand, step, place));

    const termAt = ({ coefficient, atoms }: Term): Expr => {
      const factors = atoms.map((atom) => convert(this.at(atom.expr, step, place), 'i32'));
      return times(
        factors.reduce((a, b) => op('mul', a, b)),
        coefficient,
      );
    };
    const bitsOf = ({ atoms }: Term): number => atoms.reduce((all, atom) => all | this.#bitsOf(atom.expr), 0);
    const part = (test: (bits: number) => boolean, constant = 0): Affine => ({
      constant,
      terms: form.terms.filter((term) => test(bitsOf(term))),
    });
    if (this.#bitsOf(expr) !== BY_BOTH) return [...form.terms.map(termAt), int(form.constant)].reduce(plus);
    const apart = [part((bits) => !(bits & BY_STEP), form.constant), part((bits) => bits === BY_STEP)];
    const mixed = part((bits) => bits === BY_BOTH).terms.map(termAt);
    return [...apart.map((each) => this.at(formToExpr(each), step, place)), ...mixed].reduce(plus);
  }
}
