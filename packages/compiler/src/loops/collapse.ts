/**
 * Makes one loop of a nest, such as a convolution's over channels, rows and columns. The old counters become the digits
 * of the new one, so the iterations keep their order. What stands between the levels moves into the innermost.
 */
import { type Affine, type AffineAnalysis, constantOf, formToExpr, subtractForms } from '../analysis/affine.js';
import { digitsByQuotients } from '../analysis/quotients.js';
import { allOf, assign, countUp, guarded, int, op, read, TRUE } from '../ir/build.js';
import { bodyWithoutContinue, constantTrips, counterAt, runsToEnd } from '../ir/loops.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { assignedIn, exprsOf } from '../ir/walk.js';
import type { Memory } from './context.js';
import { asCounted, type Counted, iteration } from './iterations.js';

const MAX_TRIPS = 2 ** 30;
/** A shorter loop is better written out. */
const MIN_TRIPS = 8;
/** The longest window whose clamps become guards. */
const MAX_WINDOW = 64;

/** One loop of a nest. Its counter keeps within `trips` steps from `first`. */
export interface Level extends Counted {
  readonly first: Expr;
  readonly trips: number;
  /** Puts what stands between this loop and the one around it in front of some code. */
  readonly enter: (body: Block) => Block;
}

export interface NestOptions {
  /** The fewest iterations that an inner level may have. */
  readonly fewest?: number;
  /** Given the forms of the code, it also takes guards between the levels, and loops whose bounds are clamped. */
  readonly affine?: AffineAnalysis;
}

/** The operands of a `min` or a `max`, which may have a constant added to it, and that constant. */
function alternatives(bound: Expr, name: 'min' | 'max', affine: AffineAnalysis): { form: Affine; offset: number }[] {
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
  affine: AffineAnalysis,
): { first: Expr; trips: number } | undefined {
  const windows = alternatives(from, 'max', affine).flatMap((start) =>
    alternatives(to, 'min', affine).flatMap((end) => {
      const trips = constantOf(subtractForms(end.form, start.form)) ?? 0;
      // With other offsets, an operand might wrap round where the bound does not.
      const isSafe = start.offset === 0 && end.offset >= 0 && end.offset <= trips;
      return isSafe && trips > 0 && trips <= MAX_WINDOW ? [{ first: formToExpr(start.form), trips }] : [];
    }),
  );
  return step === 1 ? windows.sort((a, b) => a.trips - b.trips)[0] : undefined;
}

/** The loop that a block ends with, if all before it may as well run in each of its iterations. */
function innerLoopOf(
  block: Block,
  isSteady: (expr: Expr) => boolean,
  takesGuards: boolean,
): (Pick<Level, 'enter'> & { counted: Counted }) | undefined {
  const stmts = block.filter(({ kind }) => kind !== 'comment');
  const last = stmts.at(-1);
  const counted = last && asCounted(last);
  const before = stmts.slice(0, -1).filter((stmt) => stmt.kind !== 'let' || stmt.variable !== counted?.counter);
  const repeats = (stmt: Stmt): boolean =>
    (stmt.kind === 'check' || (stmt.kind === 'let' && !stmt.variable.mutable)) && exprsOf(stmt).every(isSteady);
  if (!before.every(repeats)) return undefined;
  if (counted) {
    const ownsCounter = before.length < stmts.length - 1;
    const isSettled = ownsCounter && [counted.from, counted.to].every(isSteady);
    return isSettled ? { counted, enter: (body) => [...before, ...body] } : undefined;
  }
  if (!takesGuards || last?.kind !== 'if' || last.else.length > 0 || !isSteady(last.condition)) return undefined;
  const inner = innerLoopOf(last.then, isSteady, takesGuards);
  return inner && { ...inner, enter: (body) => [...before, ...guarded(last.condition, inner.enter(body))] };
}

/** The loops of the nest that a loop begins, outermost first. A loop of unknown length stands alone. */
export function nestOf(outer: Counted, memory: Memory, { fewest = MIN_TRIPS, affine }: NestOptions = {}): Level[] {
  const changed = assignedIn([outer.loop]);
  const isSteady = (root: Expr): boolean => memory.isInvariant(root, changed);
  const levels: Level[] = [];
  let next: ReturnType<typeof innerLoopOf> = { counted: outer, enter: (body) => body };
  for (let total = 1; next && runsToEnd(next.counted.loop);) {
    const { counted, enter } = next;
    const known = constantTrips(counted);
    const stretch = known === undefined ? affine && windowOf(counted, affine) : { first: counted.from, trips: known };
    if (!stretch || stretch.trips < (levels.length > 0 ? fewest : 1) || (total *= stretch.trips) > MAX_TRIPS) break;
    levels.push({ ...counted, ...stretch, enter });
    changed.delete(counted.counter);
    next = innerLoopOf(counted.loop.body, isSteady, affine !== undefined);
  }
  return levels.length > 0 ? levels : [{ ...outer, first: outer.from, trips: Infinity, enter: (body) => body }];
}

/** One loop from 0 for the outer levels of a nest. The code ends with it, and the outermost counter's last value. */
export function collapse(nest: readonly Level[]): Block {
  const lengths = nest.map(({ trips }) => trips);
  function each(number: Expr): Block {
    const digits = digitsByQuotients(number, lengths.toReversed()).reverse();
    return nest.reduceRight(
      (body, level, i) => {
        const { counter, from, to, first } = level;
        const isWindow = constantTrips(level) === undefined;
        const isReached = isWindow ? allOf([op('ge', read(counter), from), op('lt', read(counter), to)]) : TRUE;
        return level.enter(
          iteration(guarded(isReached, body), counter, counterAt({ ...level, from: first }, digits[i])),
        );
      },
      bodyWithoutContinue(nest.at(-1)!.loop),
    );
  }
  const [outer] = nest;
  const { counter, from, to, trips } = outer;
  const end = constantTrips(outer) === undefined ? op('max', from, to) : counterAt(outer, int(trips));
  return [...countUp(counter.name, int(0), int(lengths.reduce((a, b) => a * b)), each), assign(counter, end)];
}
