/** One thread's code for a loop that it shares. */
import { constantOf, linearIn, termsDivisibleBy } from '../../analysis/affine.js';
import { weightOf } from '../../analysis/weight.js';
import { assign, convert, declare, isRead, named, op, read, variable, when } from '../../ir/build.js';
import { hasLoops } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Label, Stmt, Variable } from '../../ir/nodes.js';
import { rewriteAccesses, rewriteStmts, someStmt, writes } from '../../ir/walk.js';
import type { ItemAnalysis } from '../../loops/item-analysis.js';
import type { Counted } from '../../loops/iterations.js';
import { affordableFactor } from '../../loops/lengthen.js';
import type { Carried } from '../../loops/parallel/carrying.js';
import { outerAccesses } from '../../loops/parallel/independence.js';
import { Partials } from '../../loops/parallel/partials.js';
import type { GpuContext } from '../context.js';
import { takesVectors } from '../vectorise.js';
import { deal, type Dealing, type Share } from './deal.js';
import type { Faults } from './faults.js';
import { NONE, type Parts } from './team.js';

export const VECTOR = 4;
/** The most that the copies of a body between two tests may weigh. */
const MAX_ROUND_WEIGHT = 800;

/** Whether a body may be copied several times over. */
export const isLight = (body: Block): boolean =>
  !hasLoops(body) && !someStmt(body, ({ kind }) => kind === 'allocate') && VECTOR * weightOf(body) <= MAX_ROUND_WEIGHT;

/** Whether four neighbouring iterations touch an aligned vector. */
export function hasVectors(
  { loop, counter, from, step }: Counted,
  { affine }: ItemAnalysis,
  { memory }: GpuContext,
): boolean {
  const isAligned = step === 1 && termsDivisibleBy(affine.formOf(from), VECTOR);
  return (
    isAligned &&
    outerAccesses(loop.body).some(({ kind, array, index }) => {
      const line =
        kind !== 'atomic' &&
        takesVectors(array, memory) &&
        linearIn(affine.formOf(index), (expr) => isRead(expr, counter));
      return line && constantOf(line.coefficient) === 1 && termsDivisibleBy(line.rest, VECTOR);
    })
  );
}

export function dealingOf({ loop: { body } }: Counted, lanes: number, unroll: number): Share {
  return {
    lanes,
    unroll: isLight(body) ? affordableFactor(lanes * weightOf(body), unroll, MAX_ROUND_WEIGHT) : 1,
    mayRepeat: isLight(body) && !outerAccesses(body).some(writes),
  };
}

export class SharedRun implements Parts {
  readonly variables: readonly Variable[];
  readonly opening: Block;
  readonly partials: Partials;
  /** The first iteration that failed a check, if there are checks. */
  readonly firstFault: Variable | undefined;
  /** The same among this thread's own. */
  readonly #ownFault = variable('ownFault', 'u32', true);

  /** `rows` gives the array of slots that stands for each row. */
  constructor(
    private readonly counted: Counted,
    carried: Carried,
    private readonly faults: Faults,
    private readonly rows: ReadonlyMap<IrArray, IrArray>,
  ) {
    const { loop } = counted;
    const next: Label = { name: 'next' };
    const recording = rewriteStmts(loop.body, (stmt) => {
      if (stmt.kind !== 'check') return stmt;
      const fails = op('not', stmt.condition);
      // Wrong values could keep an inner loop going.
      return hasLoops(loop.body)
        ? when(fails, [...faults.record(stmt), { kind: 'break', label: next }])
        : faults.record(stmt, fails);
    });
    const hasChecks = recording !== loop.body;
    const body: Block =
      hasChecks && hasLoops(loop.body) ? [{ kind: 'block', label: next, body: recording }] : recording;
    this.partials = new Partials({ ...counted, loop: { ...loop, body } }, carried);
    this.firstFault = hasChecks ? variable('firstFault', 'u32', true) : undefined;
    const turns = this.firstFault ? [this.firstFault] : [];
    this.variables = [...this.partials.variables, ...turns];
    this.opening = [...this.partials.opening, ...[...turns, this.#ownFault].map((each) => declare(each, NONE))];
  }

  merge(others: readonly Expr[]): Block {
    const { firstFault, partials } = this;
    return [
      ...partials.merge(others),
      ...(firstFault ? [assign(firstFault, op('min', read(firstFault), others.at(-1)!))] : []),
    ];
  }

  /** The thread's share of the iterations. */
  run(dealing: Dealing): Block {
    const { firstFault, faults } = this;
    const own = this.#ownFault;
    const code = deal(
      this.counted,
      { ...dealing, stops: firstFault ? op('not', faults.isClean) : this.partials.isInDoubt },
      (number, slot, isFirst) => {
        const head: Stmt[] = [];
        const at = named('number', number, head);
        // A repetition's fault is left to the thread that has the iteration.
        if (firstFault)
          head.push(
            assign(own, op('select', faults.isClean, op('select', isFirst, convert(at, 'u32'), NONE), read(own))),
          );
        return [...head, ...this.#inSlot(this.partials.iteration(at, isFirst), slot)];
      },
    );
    return firstFault
      ? [...code, assign(own, op('select', faults.isClean, NONE, read(own))), assign(firstFault, read(own))]
      : code;
  }

  /** Takes in the results of another group's threads, and the fault that came with them if it is the earliest. */
  mergeWithFault(others: readonly Expr[], fault: readonly Expr[]): Block {
    if (!this.firstFault) return this.merge(others);
    const head: Stmt[] = [];
    const turn = named('', others.at(-1)!, head);
    const taking = [this.#ownFault, ...this.faults.variables].map((each, i) => assign(each, [turn, ...fault][i]));
    return [...head, when(op('lt', turn, read(this.#ownFault)), taking), ...this.merge(others)];
  }

  /** Once all parts are merged: whether this thread has the fault to report. */
  get holdsFault(): Expr {
    const own = read(this.#ownFault);
    return op('and', op('eq', own, read(this.firstFault!)), op('ne', own, NONE));
  }

  #inSlot(copy: Block, slot: Expr): Block {
    return rewriteAccesses(copy, ({ array }) =>
      this.rows.has(array) ? { array: this.rows.get(array), index: slot, inBounds: true } : {},
    );
  }
}
