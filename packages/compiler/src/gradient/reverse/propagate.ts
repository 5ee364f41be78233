/** Passes adjoints from the results of expressions to the places that they read. */
import { getOrAdd } from '../../../../format/src/maps.js';
import { assign, constant, declare, named, op, read, variable } from '../../ir/build.js';
import type { Block, Expr, IrArray, Op, Stmt, Variable } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { carries } from '../activity.js';
import { accumulate, type Place } from '../places.js';
import { Undifferentiable } from '../refusal.js';
import { carefulProduct, ruleOf } from './partials.js';

/** An expression that has been computed, with names for all that its derivative reads. A load's one operand is its index. */
export interface Computed {
  readonly source: Expr;
  readonly value: Expr;
  readonly isActive: boolean;
  readonly operands: readonly Computed[];
}

const NOTHING: ReadonlySet<Place> = new Set();

/** Names each part of an expression that carries something `active`. `current` gives the value of any other part. */
export function compute(
  source: Expr,
  active: ReadonlySet<Place>,
  out: Stmt[],
  current = (expr: Expr): Expr => expr,
  name = (value: Expr): Expr => named('', value, out),
): Computed {
  const isActive = carries(source, active);
  let operands: Computed[] = [];
  let value: Expr;
  if (isActive && source.kind === 'op') {
    operands = source.args.map((arg) => compute(arg, active, out, current));
    value = { ...source, args: operands.map((operand) => operand.value) };
  } else if (isActive && source.kind === 'load') {
    operands = [compute(source.index, NOTHING, out, current)];
    value = { ...source, index: operands[0].value };
  } else value = current(source);
  return { source, value: name(value), isActive, operands };
}

/** Constant factors wait until the end, where most cancel, as the halves and twos of a distance do. */
type Scaled = readonly [value: Expr, factor: number];

const isModest = (factor: number): boolean => Math.abs(factor) >= 2 ** -10 && Math.abs(factor) <= 2 ** 10;

/** A partial derivative as a factor and the rest, if there is any. */
function factored(partial: Expr): readonly [rest: Expr | undefined, factor: number] {
  if (partial.kind === 'const' && isModest(partial.value)) return [undefined, partial.value];
  if (partial.kind !== 'op') return [partial, 1];
  const [first, second] = partial.args;
  if (partial.op === 'neg') return [first, -1];
  return partial.op === 'mul' && first.kind === 'const' && isModest(first.value) ? [second, first.value] : [partial, 1];
}

/** Whether it is `x * x`, or `c * x * x` for a `c` without an adjoint. Both operands then pass the same to `x`. */
function isSquare({ source, operands: [first, second] }: Computed): boolean {
  const isProduct = (expr: Expr): boolean => expr.kind === 'op' && expr.op === 'mul';
  const [inner, other] = isProduct(first.source) ? first.operands.filter(({ isActive }) => isActive) : [];
  return (
    isProduct(source) && [first, ...(inner && !other ? [inner] : [])].some((x) => sameExpr(x.source, second.source))
  );
}

/** Writes the backward sweep of one block. */
export class Propagation {
  readonly #inverses = new Map<Variable | Expr, Expr>();
  readonly #multiples = new Map<Expr, Map<number, Expr>>();
  #sums: Stmt[] = [];

  /** `flushes` tells the operations that pass on zero in the place of a subnormal. */
  constructor(
    readonly out: Stmt[],
    private readonly adjoints: ReadonlyMap<Place, Place>,
    private readonly isCareful: boolean,
    private readonly flushes: (source: Op) => boolean = () => false,
  ) {}

  readonly #inverse = (x: Expr): Expr => {
    const key = x.kind === 'variable' ? x.variable : x;
    return getOrAdd(this.#inverses, key, () => named('inverse', op('div', constant(x.type, 1), x), this.#sums));
  };

  /** Leaves only a sign. */
  #multiplied([value, factor]: Scaled): Scaled {
    const size = Math.abs(factor);
    if (size === 1) return [value, factor];
    const known = getOrAdd(this.#multiples, value, () => new Map());
    if (!known.has(size)) known.set(size, named('', op('mul', value, constant(value.type, size)), this.#sums));
    return [known.get(size)!, Math.sign(factor)];
  }

  #flushed(given: Scaled): Scaled {
    const [product, sign] = this.#multiplied(given);
    const value = named('', product, this.#sums);
    const leastNormal = constant(value.type, value.type === 'f32' ? 2 ** -126 : 2 ** -1022);
    return [op('select', op('lt', op('abs', value), leastNormal), constant(value.type, 0), value), sign];
  }

  /**
   * The reverse of giving a place a value. The adjoint that it `held` passes to the value's operands and is then cleared,
   * unless the value is a sum of which the place itself is a term: that adjoint stays as it is.
   */
  overwrite(stmt: Stmt, value: Computed, held: Expr, isSelf: (source: Expr) => boolean, clear: Block): void {
    const adjoint = variable('', held.type);
    let isKept = false;
    this.#sums = [];
    this.#pass(stmt, value, [read(adjoint), 1], (source) => !isKept && (isKept = isSelf(source)));
    this.out.push(declare(adjoint, held), ...(isKept ? [] : clear), ...this.#sums);
  }

  #add({ source, operands }: Computed, given: Scaled): void {
    const [value, sign] = this.#multiplied(given);
    if (source.kind === 'load') {
      const element = { ...source, array: this.adjoints.get(source.array) as IrArray, index: operands[0].value };
      this.#sums.push(accumulate(element, sign < 0 ? op('neg', value) : value));
    } else if (source.kind === 'variable') {
      const target = this.adjoints.get(source.variable) as Variable;
      this.#sums.push(assign(target, op(sign < 0 ? 'sub' : 'add', read(target), value)));
    }
  }

  /** `keeps` is given for as long as the expression is a term of the whole. */
  #pass(stmt: Stmt, node: Computed, given: Scaled, keeps?: (source: Expr) => boolean): void {
    const { source, value: result, isActive, operands } = node;
    if (!isActive || keeps?.(source)) return;
    if (source.kind !== 'op') return this.#add(node, given);
    const own = named('', given[0], this.#sums);
    const args = operands.map((operand) => operand.value);
    const isTwice = isSquare(node);
    operands.forEach((operand, which) => {
      if (!operand.isActive || (isTwice && which === 0)) return;
      const rule = ruleOf(source.op, { args, result, inverse: this.#inverse }, which);
      if (!rule) throw new Undifferentiable(`it uses the operation "${source.op}"`, stmt.at);
      if ('pass' in rule) return this.#pass(stmt, operand, [rule.pass(own), given[1]], rule.isDirect && keeps);
      let product: Scaled = [own, given[1] * (isTwice ? 2 : 1)];
      rule.factors.forEach((factor, i) => {
        // A driver would regroup float32 factors, and multiply the small ones first.
        if (i > 0 && factor.type === 'f32') product = [op('opaque', product[0]), product[1]];
        product = this.#times(product, factor, operand.source.kind !== 'op');
      });
      this.#pass(stmt, operand, this.flushes(source) ? this.#flushed(product) : product);
    });
  }

  /** With `isLast`, the product goes straight to a place. Several such may share the multiple of the adjoint. */
  #times([adjoint, scale]: Scaled, by: Expr, isLast: boolean): Scaled {
    const [partial, factor] = factored(by);
    const scaled: Scaled = [named('', adjoint, this.#sums), scale * factor];
    const [value, rest] = !isModest(scaled[1]) || (partial && isLast) ? this.#multiplied(scaled) : scaled;
    if (!partial) return [value, rest];
    return [this.isCareful ? carefulProduct(value, named('', partial, this.#sums)) : op('mul', value, partial), rest];
  }
}
