/**
 * An integer expression as a constant plus a sum of terms, each a whole coefficient times a product of
 * atoms. `(y + 1) * width + x` is `y·width + width + x`, so `y` has the symbolic coefficient `width`.
 * Forms are exact modulo 2^32, as `i32` arithmetic is.
 */
import { convert, int, op } from '../ir/build.js';
import type { Block, Dimension, Expr, IrArray, Variable } from '../ir/nodes.js';
import { describeNode } from '../ir/same.js';
import { isInteger } from '../ir/types.js';
import { assignedIn, blocksOf, operandsOf, someExpr, visitStmts } from '../ir/walk.js';
import { linearAlgebra, WRAPPING, type LinearForm } from './linear.js';

/** What a form does not look into: an id, a loop counter, a param, a load, a clamp. Equal keys mean equal expressions. */
export interface Atom {
  readonly key: string;
  readonly expr: Expr;
}

export interface Term {
  readonly coefficient: number;
  /** Sorted by key, and never empty. */
  readonly atoms: readonly Atom[];
}

/** Its terms are sorted by their atoms' keys. */
export type Affine = LinearForm<Term>;

/** A longer form becomes one atom, which keeps hashes and long products cheap to analyse. */
const MAX_TERMS = 16;
const MAX_DEGREE = 4;

const productKey = (atoms: readonly Atom[]): string => atoms.map((atom) => atom.key).join('*');
const compareKeys = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

const FORMS = linearAlgebra<Term>(WRAPPING, (a, b) => compareKeys(productKey(a.atoms), productKey(b.atoms)));

export const constantForm = (value: number): Affine => FORMS.fixed(value | 0);
export const subtractForms = FORMS.minus;

const allTerms = (form: Affine): Term[] => [{ coefficient: form.constant, atoms: [] }, ...form.terms];

/** Collects like terms. A term without atoms counts as a constant. */
function collect(terms: readonly Term[]): Affine {
  return terms
    .map((term) => (term.atoms.length > 0 ? { constant: 0, terms: [term] } : constantForm(term.coefficient)))
    .reduce(FORMS.plus, constantForm(0));
}

function product(a: Affine, b: Affine): Affine | undefined {
  if (a.terms.length * b.terms.length > 4 * MAX_TERMS) return undefined;
  const terms = allTerms(a).flatMap((left) =>
    allTerms(b).map((right) => ({
      coefficient: Math.imul(left.coefficient, right.coefficient),
      atoms: [...left.atoms, ...right.atoms].sort((x, y) => compareKeys(x.key, y.key)),
    })),
  );
  return collect(terms.filter(({ coefficient }) => coefficient !== 0));
}

/** The form of an expression, given those of its operands. Where it has no short one, it is an atom with the key `keyOf()`. */
export function formFrom(expr: Expr, formOf: (operand: Expr) => Affine, keyOf: () => string): Affine {
  if (expr.kind === 'const') return constantForm(expr.value);
  if (expr.kind === 'op' && expr.args.every((arg) => isInteger(arg.type))) {
    const operands = expr.args.map(formOf);
    const form = FORMS.apply(expr.op, operands) ?? (expr.op === 'mul' && product(operands[0], operands[1]));
    if (form && form.terms.length <= MAX_TERMS && form.terms.every(({ atoms }) => atoms.length <= MAX_DEGREE))
      return form;
  }
  return atomForm(keyOf(), expr);
}

export const atomForm = (key: string, expr: Expr): Affine => ({
  constant: 0,
  terms: [{ coefficient: 1, atoms: [{ key, expr }] }],
});

export function constantOf(form: Affine): number | undefined {
  return form.terms.length === 0 ? form.constant : undefined;
}

/** Equal for two forms that differ only by a constant. */
export function termsKey(form: Affine): string {
  return form.terms.map((term) => `${term.coefficient}*${productKey(term.atoms)}`).join('+');
}

/** Whether all but the constant is a multiple of `divisor`, a power of two. */
export function termsDivisibleBy(form: Affine, divisor: number): boolean {
  return form.terms.every((term) => term.coefficient % divisor === 0);
}

/**
 * Splits a form into `coefficient * unknown + rest`. Gives `undefined` if it is not linear in the unknown,
 * or if it has another atom that `varies` with it: the coefficient and the rest are free of both.
 */
export function linearIn(
  form: Affine,
  isUnknown: (expr: Expr) => boolean,
  varies: (expr: Expr) => boolean = (expr) => someExpr(expr, isUnknown),
): { coefficient: Affine; rest: Affine } | undefined {
  const coefficient: Term[] = [];
  const rest: Term[] = [];
  for (const term of allTerms(form)) {
    const others = term.atoms.filter((atom) => !isUnknown(atom.expr));
    const degree = term.atoms.length - others.length;
    if (degree > 1 || others.some((atom) => varies(atom.expr))) return undefined;
    (degree === 1 ? coefficient : rest).push({ coefficient: term.coefficient, atoms: others });
  }
  return { coefficient: collect(coefficient), rest: collect(rest) };
}

/**
 * The greatest value of a sum of ids over a box of them, or with `sign` −1 the least. `corner` gives the box's first or last
 * id in a dimension, or nothing where that id is to stay.
 */
export function atCorner(
  form: Affine,
  sign: number,
  corner: (dimension: Dimension, isLast: boolean) => Expr | undefined,
): Affine {
  const terms = form.terms.map((term) => {
    const [{ key, expr }] = term.atoms;
    const end =
      expr.kind === 'builtin' && expr.name === 'globalId' && corner(expr.dimension, sign * term.coefficient > 0);
    return end ? { ...term, atoms: [{ key, expr: end }] } : term;
  });
  return { ...form, terms };
}

/** The form as an `i32` expression, valid wherever the expression that it came from is. */
export function formToExpr(form: Affine): Expr {
  const parts = form.terms.map(({ coefficient, atoms }) => {
    const factors = atoms.map((atom) => convert(atom.expr, 'i32')).reduce((a, b) => op('mul', a, b));
    return coefficient === 1 ? factors : op('mul', factors, int(coefficient));
  });
  if (form.constant !== 0 || parts.length === 0) parts.push(int(form.constant));
  return parts.reduce((a, b) => op('add', a, b));
}

/**
 * The immutable variables that equal their definition throughout their scope. Such a definition loads
 * only from arrays that are fixed, and reads no variable that the block assigns but the counters of the loops around it.
 */
function stableDefinitions(block: Block, isFixed: (array: IrArray) => boolean): Map<Variable, Expr> {
  const definitions = new Map<Variable, Expr>();
  const assignments = new Map<Variable, number>();
  visitStmts(block, (stmt) => {
    if (stmt.kind === 'assign') assignments.set(stmt.variable, (assignments.get(stmt.variable) ?? 0) + 1);
  });

  function visit(stmts: Block, counters: readonly Variable[]): void {
    const changes = (expr: Expr): boolean =>
      expr.kind === 'load'
        ? !isFixed(expr.array)
        : expr.kind === 'variable' && assignments.has(expr.variable) && !counters.includes(expr.variable);
    for (const stmt of stmts) {
      if (stmt.kind === 'let' && !stmt.variable.mutable && !someExpr(stmt.value, changes)) {
        definitions.set(stmt.variable, stmt.value);
      } else if (stmt.kind === 'loop') {
        const stepped = [...assignedIn(stmt.update)].filter((counter) => assignments.get(counter) === 1);
        visit(stmt.body, [...counters, ...stepped]);
        visit(stmt.update, counters);
      } else {
        for (const inner of blocksOf(stmt)) visit(inner, counters);
      }
    }
  }

  visit(block, []);
  return definitions;
}

/**
 * Forms and keys for the expressions of one block. They look through `definitions`. A mutable variable
 * or a load stands for its value at the place asked about, so compare two only if nothing changes it between.
 */
export class AffineAnalysis {
  readonly definitions: ReadonlyMap<Variable, Expr>;
  readonly #forms = new Map<Expr, Affine>();
  readonly #keys = new Map<Expr, string>();
  readonly #numbers = new Map<unknown, string>();

  /** `isFixed` names the arrays that nothing writes while the block runs. */
  constructor(block: Block, isFixed: (array: IrArray) => boolean = () => false) {
    this.definitions = stableDefinitions(block, isFixed);
  }

  /** The low 32 bits of an integer expression. */
  formOf(expr: Expr): Affine {
    let form = this.#forms.get(expr);
    if (!form) {
      const definition = expr.kind === 'variable' && this.definitions.get(expr.variable);
      form = definition
        ? this.formOf(definition)
        : formFrom(
            expr,
            (operand) => this.formOf(operand),
            () => this.#structureKey(expr),
          );
      this.#forms.set(expr, form);
    }
    return form;
  }

  /** A short key that is equal for expressions of any type that must have one value: `min(x + 1 - 2, n)` and `min(x - 1, n)`. */
  keyOf(expr: Expr): string {
    let key = this.#keys.get(expr);
    if (key === undefined) {
      const form = expr.type === 'i32' ? this.formOf(expr) : undefined;
      key = form ? this.#number(`${termsKey(form)}+${form.constant}`) : this.#structureKey(expr);
      this.#keys.set(expr, key);
    }
    return key;
  }

  /** The expression, or the definition that it names. */
  resolve(expr: Expr): Expr {
    const definition = expr.kind === 'variable' && this.definitions.get(expr.variable);
    return definition ? this.resolve(definition) : expr;
  }

  #structureKey(source: Expr): string {
    const expr = this.resolve(source);
    const node = describeNode(expr, (thing) => this.#number(thing));
    return this.#number([node, ...operandsOf(expr).map((operand) => this.keyOf(operand))].join(' '));
  }

  #number(thing: unknown): string {
    let number = this.#numbers.get(thing);
    if (number === undefined) this.#numbers.set(thing, (number = `#${this.#numbers.size}`));
    return number;
  }
}
