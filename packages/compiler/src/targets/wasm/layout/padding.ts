/**
 * Takes the guards out of a nest of sums, as in a convolution with padding. In `if (inside) sum += x * w`, where the rows of
 * a gang share `inside` and `x`, a 0 takes the place of `x` outside, and a panel can then hold the padded vectors.
 *
 * That adds only zeros, unless `w` is not finite, which makes the sum NaN. Such a sum runs again under its guards, and so
 * does one that starts at −0.
 */
import { formToExpr } from '../../../analysis/affine.js';
import { weightOf } from '../../../analysis/weight.js';
import { allOf, assign, constant, declare, int, isRead, op, plus, read, variable, when } from '../../../ir/build.js';
import { cloneBlock } from '../../../ir/clone.js';
import { carriedBy, constantTrips, runsToEnd } from '../../../ir/loops.js';
import type { Block, Expr, Load, Loop, Stmt, StmtOf, Variable } from '../../../ir/nodes.js';
import { isFloat } from '../../../ir/types.js';
import { mapBlocks, rewriteExpr, rewriteStmts, someExpr, someStmt } from '../../../ir/walk.js';
import type { Context } from '../../../loops/context.js';
import { hasLoads, ItemAnalysis, usesVariable, withSafeLoads } from '../../../loops/item-analysis.js';
import { negated } from '../../../simplify/branches.js';
import { Divergence } from './divergence.js';
import type { Spread } from './gang-shape.js';
import { isVector } from './shapes.js';

/** Far enough from 2^31 that a stretch of indexes cannot wrap round unnoticed. */
const MOST_REACH = 2 ** 27;
/** Of a value that is written out at each use. */
const MOST_WEIGHT = 200;

type Assignment = StmtOf<'assign'>;

export interface Padded {
  readonly body: Block;
  /** The ends of what it now loads without a guard. It is right only for gangs that find these elements in memory. */
  readonly probes: readonly Load[];
}

/** Where a statement stands in a nest. */
interface Around {
  readonly counters: readonly Variable[];
  readonly guards: readonly Expr[];
}

class Nest {
  readonly probes: Load[] = [];
  isPossible = true;
  isPadded = false;
  /** It adds zeros where the source added nothing. */
  addsZeros = false;
  /** The nest's own variables, whose values are written out where they are used. */
  readonly #locals = new Map<Variable, Around & { value: Expr }>();

  constructor(
    private readonly analysis: ItemAnalysis,
    private readonly divergence: Divergence,
  ) {}

  loop(loop: Loop, { counters, guards }: Around): Block {
    const counted = this.analysis.loops.get(loop.label);
    if (!counted || !constantTrips(counted) || !runsToEnd(loop)) return this.#refuse();
    return [{ ...loop, body: this.#block(loop.body, { counters: [...counters, counted.counter], guards }) }];
  }

  #block(block: Block, around: Around): Block {
    return block.flatMap((stmt, position): Stmt | Block => {
      if (stmt.kind === 'comment') return [];
      if (stmt.kind === 'loop') return this.loop(stmt, around);
      if (stmt.kind === 'let') {
        const isCounter = block.some((other) => other.kind === 'loop' && other.count?.counter === stmt.variable);
        if (isCounter) return stmt.value.kind === 'const' ? stmt : this.#refuse();
        const value = this.#closed(stmt.value, around);
        if (value) this.#locals.set(stmt.variable, { ...around, value });
        return value || !stmt.variable.mutable ? [] : this.#refuse();
      }
      if (stmt.kind === 'assign')
        return this.#locals.has(stmt.variable)
          ? this.#choice(stmt, around)
          : this.#addition(stmt, block[position - 1], around);
      if (stmt.kind !== 'if') return this.#refuse();
      const guard = this.#closed(stmt.condition, around);
      if (!guard || hasLoads(guard) || this.divergence.ofExpr(guard).byRow) return this.#refuse();
      const arm = (body: Block, test: Expr): Block =>
        this.#block(body, { ...around, guards: [...around.guards, test] });
      return [...arm(stmt.then, guard), ...arm(stmt.else, negated(guard))];
    });
  }

  #closed(source: Expr, { counters }: Around): Expr | undefined {
    const expr = rewriteExpr(
      source,
      (part) => (part.kind === 'variable' && this.#locals.get(part.variable)?.value) || part,
    );
    const isShort = weightOf([when(expr, [])]) <= MOST_WEIGHT;
    return isShort ? this.analysis.closed(expr, counters) : undefined;
  }

  /** As in `inside ? x[i] : 0`, which is padded already. */
  #choice({ variable: target, value: source }: Assignment, around: Around): Block {
    const [local, value] = [this.#locals.get(target)!, this.#closed(source, around)];
    if (!value || local.counters.length < around.counters.length) return this.#refuse();
    const guards = around.guards.slice(local.guards.length);
    if (guards.length > 0 && hasLoads(value)) {
      if (this.divergence.ofExpr(value).byRow) return this.#refuse();
      this.isPadded = true;
    }
    const chosen = guards.length > 0 ? op('select', allOf(guards), withSafeLoads(value), local.value) : value;
    this.#locals.set(target, { ...local, value: chosen });
    return [];
  }

  #addition(stmt: Assignment, previous: Stmt | undefined, around: Around): Block {
    const value = previous?.kind === 'let' && isRead(stmt.value, previous.variable) ? previous.value : stmt.value;
    if (value.kind !== 'op' || (value.op !== 'add' && value.op !== 'sub') || !isRead(value.args[0], stmt.variable))
      return this.#refuse();
    const term = this.#closed(value.args[1], around);
    const padded = term && (around.guards.length > 0 ? this.#padded(term, allOf(around.guards)) : term);
    return padded ? [{ ...stmt, value: { ...value, args: [value.args[0], padded] } }] : this.#refuse();
  }

  #padded(term: Expr, guard: Expr): Expr | undefined {
    const shape = this.divergence.ofExpr(term);
    if (!shape.byRow && isVector(shape) && hasLoads(term)) {
      this.isPadded = this.addsZeros = true;
      return op('select', guard, withSafeLoads(term), constant(term.type, 0));
    }
    if (term.kind !== 'op' || term.op !== 'mul') return undefined;
    for (const side of [0, 1]) {
      const factor = this.#padded(term.args[side], guard);
      if (factor) return { ...term, args: term.args.map((arg, i) => (i === side ? factor : this.#probed(arg))) };
    }
    return undefined;
  }

  #probed(factor: Expr): Expr {
    return rewriteExpr(factor, (expr) => {
      if (expr.kind !== 'load') return expr;
      const form = this.analysis.affine.formOf(expr.index);
      const moving = form.terms.filter(({ atoms }) => atoms.some((atom) => usesVariable(atom.expr, Boolean)));
      const range = this.analysis.rangeOf({ ...form, terms: moving }, false);
      const fixed = withSafeLoads(
        formToExpr({ constant: 0, terms: form.terms.filter((term) => !moving.includes(term)) }),
      );
      const isPlain = !someExpr(fixed, ({ type }) => isFloat(type));
      if (!range || !isPlain || range.some((end) => Math.abs(end) > MOST_REACH)) this.#refuse();
      for (const end of range ?? []) this.probes.push({ ...expr, index: plus(fixed, int(end)), inBounds: false });
      return { ...expr, inBounds: true };
    });
  }

  #refuse(): Block {
    this.isPossible = false;
    return [];
  }
}

/** The padded loop, and then the source's for the items whose sums may be wrong. */
function withSecondRun(padded: Block, source: Loop): Block {
  const sums = carriedBy(source.body);
  const firsts = sums.map(({ name, type }) => variable(name, type));
  const doubts = sums.flatMap((sum, i) => {
    const isMinusZero = op('eq', op('div', constant(sum.type, 1), read(firsts[i])), constant(sum.type, -Infinity));
    return isFloat(sum.type) ? [op('isNaN', read(sum)), isMinusZero] : [];
  });
  if (doubts.length === 0) return padded;
  const { counter, from } = source.count!;
  const again = rewriteStmts(cloneBlock([declare(counter, from), source]), (stmt) =>
    stmt.kind === 'loop' ? asRare(stmt) : stmt,
  );
  return [
    ...sums.map((sum, i) => declare(firsts[i], read(sum))),
    ...padded,
    when(
      doubts.reduce((a, b) => op('or', a, b)),
      [...sums.map((sum, i) => assign(sum, read(firsts[i]))), ...again],
    ),
  ];
}

/** No jump names the label. */
const asRare = (loop: Loop): Loop => ({ ...loop, label: { ...loop.label, isRare: true } });

export function withPadding(source: Block, spread: Spread, context: Context): Padded | undefined {
  if (!someStmt(source, ({ kind }) => kind === 'if')) return undefined;
  const [analysis, divergence] = [new ItemAnalysis(source, context), new Divergence(source, spread)];
  const probes: Load[] = [];
  let isPadded = false;
  const visit = (block: Block): Block =>
    block.flatMap((stmt) => {
      if (stmt.kind !== 'loop') return mapBlocks(stmt, visit);
      const nest = new Nest(analysis, divergence);
      const padded = nest.loop(stmt, { counters: [], guards: [] });
      if (!nest.isPossible || !nest.isPadded) return stmt;
      isPadded = true;
      probes.push(...nest.probes);
      return nest.addsZeros ? withSecondRun(padded, stmt) : padded;
    });
  const body = visit(source);
  return isPadded ? { body, probes } : undefined;
}
