/**
 * Keeps `let best = Infinity` as an integer, where all that it later holds are integers. Only a double holds
 * both, and a GPU makes each operation on one out of dozens. A flag says whether the first value is gone.
 */
import { assign, constant, convert, declare, FALSE, isRead, op, read, TRUE, variable, when } from '../ir/build.js';
import { MIRRORED } from '../ir/comparisons.js';
import type { Block, Expr, Type, Variable } from '../ir/nodes.js';
import { evaluate } from '../ir/operations.js';
import { isInteger, rangeOf } from '../ir/types.js';
import { mapBlocks, mapExprs, mapOperands, rewriteExpr, rewriteStmts, visitExpr, visitStmts } from '../ir/walk.js';
import { unwidened } from '../simplify/widening.js';
import { listNames, type Outcome } from './context.js';

/** The integer that a double was made from. */
function integerIn(expr: Expr): Expr | undefined {
  const source = expr.type === 'f64' ? unwidened(expr) : undefined;
  return source && isInteger(source.type) ? source : undefined;
}

/** Moves each conversion of an integer from a constant's declaration to its uses, where the rewrite can see it. */
function showIntegers(body: Block): Block {
  const sources = new Map<Variable, Expr>();
  const shown = (expr: Expr): Expr => (expr.kind === 'variable' && sources.get(expr.variable)) || expr;
  function visit(block: Block): Block {
    return block.map((source) => {
      const stmt = mapExprs(source, (root) => rewriteExpr(root, shown));
      const integer = stmt.kind === 'let' && !stmt.variable.mutable && integerIn(stmt.value);
      if (!integer) return mapBlocks(stmt, visit);
      const held = variable(stmt.variable.name, integer.type);
      sources.set(stmt.variable, convert(read(held), 'f64'));
      return declare(held, integer);
    });
  }
  return visit(body);
}

class Narrowed {
  readonly #isSet: Variable;
  readonly #value: Variable;
  /** Which of `min` and `max` always replaces the first value. */
  readonly #extreme: 'min' | 'max';

  /** `first` lies outside the type's range. */
  constructor(
    private readonly target: Variable,
    private readonly first: number,
    private readonly type: Type,
  ) {
    this.#isSet = variable(`${target.name}_set`, 'bool', true);
    this.#value = variable(target.name, type, true);
    this.#extreme = first > 0 ? 'min' : 'max';
  }

  /** Gives nothing if the variable may hold some other value. */
  rewrite(body: Block): Block | undefined {
    let fits = true;
    const rewritten = rewriteStmts(body, (stmt) => {
      if (stmt.kind === 'let' && stmt.variable === this.target) {
        const farthest = rangeOf(this.type)[this.#extreme === 'min' ? 1 : 0];
        return [declare(this.#isSet, FALSE), declare(this.#value, constant(this.type, farthest))];
      }
      if (stmt.kind !== 'assign' || stmt.variable !== this.target) return mapExprs(stmt, this.#use);
      const stored = this.#store(stmt.value);
      fits &&= stored !== undefined;
      return stored ?? [];
    });
    return fits ? rewritten : undefined;
  }

  readonly #isTarget = (expr: Expr): boolean => isRead(expr, this.target);

  #integer(expr: Expr): Expr | undefined {
    const source = integerIn(expr);
    return source?.type === this.type ? this.#use(source) : undefined;
  }

  #store(value: Expr): Block | undefined {
    const set = (integer: Expr): Block => [assign(this.#value, integer), assign(this.#isSet, TRUE)];
    const integer = this.#integer(value);
    if (integer || this.#isTarget(value)) return integer ? set(integer) : [];
    if (value.kind !== 'op') return undefined;
    if (value.op === 'select') {
      const [then, otherwise] = value.args.slice(1).map((arg) => this.#store(arg));
      return then && otherwise && [when(this.#use(value.args[0]), then, otherwise)];
    }
    const other = value.op === this.#extreme && value.args.some(this.#isTarget) && this.#otherOf(value.args);
    return other ? set(op(this.#extreme, read(this.#value), other)) : undefined;
  }

  #otherOf([a, b]: readonly Expr[]): Expr | undefined {
    return this.#integer(this.#isTarget(a) ? b : a);
  }

  readonly #use = (expr: Expr): Expr => {
    const [isSet, value] = [read(this.#isSet), read(this.#value)];
    if (this.#isTarget(expr)) return op('select', isSet, convert(value, 'f64'), constant('f64', this.first));
    const other = expr.kind === 'op' && MIRRORED[expr.op] && expr.args.some(this.#isTarget) && this.#otherOf(expr.args);
    if (!other) return mapOperands(expr, this.#use);
    const atFirst = evaluate(
      expr.op,
      expr.args.map((arg) => (this.#isTarget(arg) ? this.first : 0)),
      'bool',
      'f64',
    );
    const later = op(expr.op, ...expr.args.map((arg) => (this.#isTarget(arg) ? value : other)));
    return atFirst ? op('or', op('not', isSet), later) : op('and', isSet, later);
  };
}

export function narrow(source: Block): Outcome {
  const candidates = new Map<Variable, { first: number; type?: Type }>();
  let body = showIntegers(source);
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'let' && stmt.variable.mutable && stmt.value.kind === 'const' && stmt.value.type === 'f64') {
      candidates.set(stmt.variable, { first: stmt.value.value });
    }
    const candidate = stmt.kind === 'assign' && candidates.get(stmt.variable);
    if (candidate) visitExpr(stmt.value, (expr) => (candidate.type ??= integerIn(expr)?.type));
  });
  const done: Variable[] = [];
  for (const [target, { first, type }] of candidates) {
    const isOutside = type && (first < rangeOf(type)[0] || first > rangeOf(type)[1]);
    const rewritten = isOutside && new Narrowed(target, first, type).rewrite(body);
    if (!rewritten) continue;
    body = rewritten;
    done.push(target);
  }
  if (done.length === 0) return 'no double starts beyond all integers and then holds only them';
  return { body, text: `${listNames(done)} kept as an integer` };
}
