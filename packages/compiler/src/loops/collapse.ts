/**
 * Makes one loop of a nest, such as a convolution's over channels, rows and columns. The old counters become the digits
 * of the new one, so the iterations keep their order. What stands between the levels moves into the innermost.
 */
import { type Affine, constantOf, formToExpr, subtractForms } from '../analysis/affine.js';
import { digitsByQuotients } from '../analysis/quotients.js';
import { allOf, assign, countUp, declare, guarded, int, isRead, op, read, TRUE, variable } from '../ir/build.js';
import { bodyWithoutContinue, constantTrips, counterAt, hasLoops, jumpsOut } from '../ir/loops.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { exprsOf, rewriteExprs } from '../ir/walk.js';
import type { ItemAnalysis } from './item-analysis.js';
import { asCounted, type Counted } from './iterations.js';

const MAX_TRIPS = 2 ** 30;
/** The longest window whose clamps become guards. */
const MAX_WINDOW = 64;

interface Nest {
  /** Of each level, the outermost first. */
  readonly trips: readonly number[];
  /** One iteration, given the number of each level's. */
  build(numbers: readonly Expr[]): Block;
}

/** The operands of a `min` or a `max`, which may have a constant added to it, and that constant. */
function alternatives(bound: Expr, name: 'min' | 'max', { affine }: ItemAnalysis): { form: Affine; offset: number }[] {
  const whole = affine.formOf(bound);
  const [{ coefficient, atoms } = { coefficient: 0, atoms: [] }, other] = whole.terms;
  const clamp = coefficient === 1 && !other && atoms.length === 1 ? atoms[0].expr : undefined;
  if (clamp?.kind !== 'op' || clamp.op !== name || clamp.type !== 'i32') return [{ form: whole, offset: 0 }];
  return clamp.args.map((arg) => ({
    form: affine.formOf(op('add', arg, int(whole.constant))),
    offset: whole.constant,
  }));
}

/** A stretch of constant length that holds a loop such as `for (y = max(0, row - 1); y < min(height, row + 2); y++)`. */
export function windowOf(
  { from, to, step }: Counted,
  analysis: ItemAnalysis,
): { first: Expr; trips: number } | undefined {
  const windows = alternatives(from, 'max', analysis).flatMap((start) =>
    alternatives(to, 'min', analysis).flatMap((end) => {
      const trips = constantOf(subtractForms(end.form, start.form)) ?? 0;
      // With other offsets, an operand might wrap round where the bound does not.
      const isSafe = start.offset === 0 && end.offset >= 0 && end.offset <= trips;
      return isSafe && trips > 0 && trips <= MAX_WINDOW ? [{ first: formToExpr(start.form), trips }] : [];
    }),
  );
  return step === 1 ? windows.sort((a, b) => a.trips - b.trips)[0] : undefined;
}

function nestOf(counted: Counted, outer: readonly Variable[], analysis: ItemAnalysis): Nest | undefined {
  const { loop, counter, from, to } = counted;
  const known = constantTrips(counted);
  const isClosed = [from, to].every((bound) => analysis.closed(bound, outer));
  const level = known === undefined ? isClosed && windowOf(counted, analysis) : { first: from, trips: known };
  const inner = level && level.trips > 0 && nestIn(bodyWithoutContinue(loop), [...outer, counter], analysis);
  if (!inner) return undefined;
  return {
    trips: [level.trips, ...inner.trips],
    build([number, ...others]) {
      const own = variable(counter.name, 'i32');
      const isReached = known === undefined ? allOf([op('ge', read(own), from), op('lt', read(own), to)]) : TRUE;
      const body = rewriteExprs(inner.build(others), (expr) => (isRead(expr, counter) ? read(own) : expr));
      return [declare(own, counterAt({ ...counted, from: level.first }, number)), ...guarded(isReached, body)];
    },
  };
}

function nestIn(block: Block, counters: readonly Variable[], analysis: ItemAnalysis): Nest | undefined {
  if (!hasLoops(block)) return jumpsOut(block) ? undefined : { trips: [], build: () => block };
  const stmts = block.filter(({ kind }) => kind !== 'comment');
  const last = stmts.at(-1)!;
  const counted = asCounted(last);
  const before = stmts.slice(0, -1).filter((stmt) => stmt.kind !== 'let' || stmt.variable !== counted?.counter);
  const isClosed = (stmt: Stmt): boolean => exprsOf(stmt).every((expr) => analysis.closed(expr, counters));
  const mayRepeat = (stmt: Stmt): boolean =>
    stmt.kind === 'let' ? analysis.affine.definitions.has(stmt.variable) : stmt.kind === 'check' && isClosed(stmt);
  if (!before.every(mayRepeat)) return undefined;

  const isGuard = last.kind === 'if' && last.else.length === 0 && isClosed(last);
  const ownsCounter = counted && before.length < stmts.length - 1;
  const inner = isGuard ? nestIn(last.then, counters, analysis) : ownsCounter && nestOf(counted, counters, analysis);
  if (!inner) return undefined;
  const condition = isGuard ? last.condition : TRUE;
  return { ...inner, build: (numbers) => [...before, ...guarded(condition, inner.build(numbers))] };
}

/**
 * The nest that starts at this loop as one loop from 0, if it has several levels, each of a constant length or within
 * a window of one. `outer` holds the counters of the loops around it.
 */
export function collapsed(
  counted: Counted,
  analysis: ItemAnalysis,
  outer: readonly Variable[] = [],
): Block | undefined {
  const nest = nestOf(counted, outer, analysis);
  const total = nest?.trips.reduce((a, b) => a * b) ?? Infinity;
  if (!nest || nest.trips.length < 2 || total > MAX_TRIPS) return undefined;
  const { counter, from, to } = counted;
  const each = (term: Expr): Block => nest.build(digitsByQuotients(term, nest.trips.toReversed()).reverse());
  const end = constantTrips(counted) === undefined ? op('max', from, to) : counterAt(counted, int(nest.trips[0]));
  return [...countUp('term', int(0), int(total), each), assign(counter, end)];
}
