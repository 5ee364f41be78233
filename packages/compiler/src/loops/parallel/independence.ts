/** Decides whether a loop's iterations may touch memory in any order, or at once. */
import { type Affine, AffineAnalysis, constantOf, subtractForms } from '../../analysis/affine.js';
import { mergeOf } from '../../analysis/atomic-reductions.js';
import { greatestDivisor, rangeOfForm } from '../../analysis/linear.js';
import { analyseUniformity } from '../../analysis/uniformity.js';
import { isCombining } from '../../ir/atomics.js';
import { isRead, read } from '../../ir/build.js';
import { carriedBy, constantTrips, definedIn, hasLoops, jumpsOut, uncounted } from '../../ir/loops.js';
import type { Atomic, Block, Expr, IrArray, Loop, Stmt, StmtOf, Store, Variable } from '../../ir/nodes.js';
import type { Interval } from '../../ir/types.js';
import {
  accessesIn,
  type AccessNode,
  blocksOf,
  exprsOf,
  mapBlocks,
  rewriteExprs,
  rewriteStmts,
  someExpr,
  someStmt,
  visitStmts,
  writes,
} from '../../ir/walk.js';
import { removeDeadCode } from '../../simplify/dead-code.js';
import { countReads } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { counterRanges } from '../item-analysis.js';
import { type Counted, countedLoops } from '../iterations.js';

/** An index as `stride * iteration + base`, plus a number from `window` that inner loops choose. */
interface Walk {
  readonly stride: number;
  readonly base: Affine;
  readonly window: Interval;
}

/** The accesses that outlast an iteration: all but those to the private arrays that it makes. */
export function outerAccesses(body: Block): AccessNode[] {
  const own = new Set<IrArray>();
  visitStmts(body, (stmt) => stmt.kind === 'allocate' && own.add(stmt.array));
  return accessesIn(body).filter(({ array }) => !own.has(array));
}

/** The code without those checks, and without what only they need. */
export function withoutOverflowChecks(block: Block): Block {
  return removeDeadCode(
    rewriteStmts(block, (stmt) => (stmt.kind === 'check' && stmt.fault.code === 'overflow' ? [] : stmt)),
  );
}

/** The innermost block that has the statement. */
export function blockWith(wanted: Stmt, block: Block): Block | undefined {
  if (block.includes(wanted)) return block;
  return block
    .flatMap(blocksOf)
    .reduce<Block | undefined>((found, inner) => found ?? blockWith(wanted, inner), undefined);
}

/** Tells the expressions whose values may differ from one iteration to another. */
export function variationIn(loop: Loop, { definitions }: AffineAnalysis, memory: Memory): (root: Expr) => boolean {
  const defined = definedIn([loop]);
  return function varies(root: Expr): boolean {
    return someExpr(root, (expr) => {
      if (expr.kind === 'load') return !memory.isFixed(expr.array);
      if (expr.kind !== 'variable' || !defined.has(expr.variable)) return false;
      const definition = definitions.get(expr.variable);
      return !definition || varies(definition);
    });
  };
}

class Independence {
  readonly #affine: AffineAnalysis;
  readonly #varies: (root: Expr) => boolean;
  readonly #accesses: readonly AccessNode[];
  readonly #innerRanges: ReadonlyMap<Variable, Interval>;

  constructor(
    private readonly counted: Counted,
    private readonly memory: Memory,
  ) {
    const { loop } = counted;
    this.#affine = new AffineAnalysis([loop], memory.isFixed);
    this.#varies = variationIn(loop, this.#affine, memory);
    this.#accesses = outerAccesses(loop.body);
    this.#innerRanges = counterRanges(loop.body, countedLoops(loop.body).values());
  }

  /** The first array whose accesses must keep their order. */
  ordered(isFree: (array: IrArray) => boolean): IrArray | undefined {
    const written = new Set(this.#accesses.filter(writes).map(({ array }) => array));
    return [...written].find((array) => {
      const all = this.#touching(array);
      if (all.some((access) => access.array !== array)) return true;
      return !this.#accumulates(all) && !this.#stayApart(all) && !this.#marks(all) && !isFree(array);
    });
  }

  staysApart(array: IrArray): boolean {
    return this.#stayApart(this.#touching(array));
  }

  #touching(array: IrArray): AccessNode[] {
    return this.#accesses.filter((access) => this.memory.mayOverlap(access.array, array));
  }

  /** Atomics of one kind whose results no one sees. One element's sum of doubles keeps its order. */
  #accumulates(accesses: readonly AccessNode[]): boolean {
    const merges = accesses.map((access) => {
      if (access.kind !== 'atomic' || this.#isSeen(access) || !isCombining(access.op)) return undefined;
      const [merge, { element }] = [mergeOf(access.op), access.array];
      const isOrdered = merge === 'add' && (element === 'u8c' || (element === 'f64' && !this.#varies(access.index)));
      return isOrdered ? undefined : merge;
    });
    return merges.every((merge) => merge && merge === merges[0]);
  }

  /** A sum in the item's own array that overflows in no order's checks is exact. */
  #isSeen({ array, result }: Atomic): boolean {
    if (!result) return false;
    return array.space !== 'private' || countReads(withoutOverflowChecks(this.counted.loop.body)).has(result);
  }

  #walkOf({ index }: AccessNode): Walk | undefined {
    const { constant, terms } = this.#affine.formOf(index);
    const { counter, step } = this.counted;
    const fixed = terms.filter(({ atoms }) => !atoms.some(({ expr }) => this.#varies(expr)));
    const own = terms.find(({ atoms }) => atoms.length === 1 && isRead(atoms[0].expr, counter));
    const inner = { constant, terms: terms.filter((term) => term !== own && !fixed.includes(term)) };
    const window = rangeOfForm(inner, ({ atoms: [{ expr }, other] }) =>
      !other && expr.kind === 'variable' ? this.#innerRanges.get(expr.variable) : undefined,
    );
    return own && window && { stride: own.coefficient * step, base: { constant: 0, terms: fixed }, window };
  }

  /** Whether no two iterations reach one element, where one of them writes it. */
  #stayApart(accesses: readonly AccessNode[]): boolean {
    const walks = accesses.map((access) => this.#walkOf(access));
    if (!walks.every((walk) => walk !== undefined)) return false;
    return walks.every((write, i) => !writes(accesses[i]) || walks.every((other) => !this.#mayMeet(write, other)));
  }

  #mayMeet(a: Walk, b: Walk): boolean {
    if (a.stride !== b.stride) return true;
    const stride = Math.abs(a.stride);
    const reach = stride * ((constantTrips(this.counted) ?? Infinity) - 1);
    const [low, high] = [a.window[0] - b.window[1], a.window[1] - b.window[0]];
    // The bases differ by some multiple of this, as two rows of a matrix do.
    const spacing = subtractForms(a.base, b.base).terms.reduce((d, term) => greatestDivisor(d, term.coefficient), 0);
    if (spacing > 0) return reach + Math.max(-low, high) >= spacing || Math.max(-low, high) >= stride;
    const holdsMultiple = (from: number, to: number): boolean =>
      stride * Math.ceil(Math.max(from, stride) / stride) <= Math.min(to, reach);
    return holdsMultiple(low, high) || holdsMultiple(-high, -low);
  }

  /**
   * Stores of one value, such as `if (level[v] < 0) level[v] = next`. An iteration may test the element that it is about to
   * mark, so long as that decides only marks that the first iteration to reach the element would make as well.
   */
  #marks(accesses: readonly AccessNode[]): boolean {
    const affine = this.#affine;
    const stores = accesses.filter((access): access is Store => access.kind === 'store');
    const loads = accesses.filter(({ kind }) => kind === 'load');
    const [mark] = stores;
    if (!mark || stores.length + loads.length < accesses.length) return false;
    if (stores.some(({ value }) => this.#varies(value) || affine.keyOf(value) !== affine.keyOf(mark.value)))
      return false;
    if (loads.length === 0) return true;

    const { counter, loop } = this.counted;
    const isSameElement = ({ index }: AccessNode): boolean =>
      affine.keyOf(index) === affine.keyOf(mark.index) &&
      this.memory.isInvariant(index, { has: (used) => used.mutable && used !== counter });
    const beside = blockWith(mark, loop.body)!;
    const isStraight = beside.every(({ kind }) => ['let', 'check', 'store', 'comment'].includes(kind));
    if (stores.length > 1 || hasLoops(loop.body) || !isStraight || !loads.every(isSameElement)) return false;

    const isMark = (stmt: Store): boolean =>
      stmt === mark ||
      (beside.includes(stmt) &&
        !this.#varies(stmt.value) &&
        (isSameElement(stmt) || !this.#varies(stmt.index)) &&
        this.#touching(stmt.array).length === 1);
    const untested = analyseUniformity(loop.body, (expr) => expr.kind === 'load' && expr.array === mark.array);
    const carried = carriedBy(loop.body);
    return !someStmt(loop.body, (stmt) => {
      const lasts = stmt.kind === 'assign' ? carried.includes(stmt.variable) : 'array' in stmt;
      if (!lasts || (untested.isUniformControl(stmt) && exprsOf(stmt).every((root) => untested.isUniform(root))))
        return false;
      return stmt.kind !== 'store' || !isMark(stmt);
    });
  }
}

/** The array that makes a loop's iterations depend on each other, if there is one. */
export function orderedArrayOf(
  counted: Counted,
  memory: Memory,
  isFree = (_: IrArray): boolean => false,
): IrArray | undefined {
  return new Independence(counted, memory).ordered(isFree);
}

/** Whether the counter gives each iteration elements of its own in the array. */
export function staysApart(counted: Counted, array: IrArray, memory: Memory): boolean {
  return new Independence(counted, memory).staysApart(array);
}

/** The same for a variable that only some iterations step, as in `if (test) kept[n++] = x`. */
export function followsCursor({ loop }: Counted, cursor: Variable, array: IrArray, memory: Memory): boolean {
  const steps: StmtOf<'assign'>[] = [];
  visitStmts(loop.body, (stmt) => stmt.kind === 'assign' && stmt.variable === cursor && steps.push(stmt));
  const [step] = steps;
  const beside = blockWith(step, loop.body)!;
  const uses = (block: Block): number => accessesIn(block).filter((access) => access.array === array).length;
  const repeats = someStmt(loop.body, (stmt) => stmt.kind === 'loop' && !!blockWith(step, stmt.body));
  if (steps.length > 1 || repeats || jumpsOut(beside) || uses(beside) < uses(loop.body)) return false;

  // The iterations that reach the step form a loop of their own, which the cursor counts.
  const later = new Set(beside.slice(beside.indexOf(step) + 1));
  const withoutStep = (block: Block): Block =>
    block.flatMap((stmt) => {
      if (later.has(stmt)) return rewriteExprs([stmt], (expr) => (isRead(expr, cursor) ? step.value : expr));
      return stmt === step ? [] : mapBlocks(stmt, withoutStep);
    });
  const stepping = { ...uncounted(loop), body: withoutStep(loop.body), update: [...loop.update, step] };
  const affine = new AffineAnalysis([stepping], memory.isFixed);
  const stride = constantOf(subtractForms(affine.formOf(step.value), affine.formOf(read(cursor))));
  const bounds = { counter: cursor, from: read(cursor), to: read(cursor) };
  return !!stride && staysApart({ ...bounds, step: stride, loop: stepping }, array, memory);
}
