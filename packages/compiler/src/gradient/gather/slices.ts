/**
 * The code that computes some sums' terms for one value of each axis, apart from the item that would have made them. What
 * is cheap is computed again. The rest is staged: the item stores it, at the outermost place where it is known.
 */
import { totalOf } from '../../analysis/weight.js';
import { countUp, declare, int, isRead, load, op, plus, read, store, times, variable, when } from '../../ir/build.js';
import { carriedBy, hasLoops } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { isFloat } from '../../ir/types.js';
import { mapBlocks, rewriteAccesses, rewriteExpr, rewriteExprs, someExpr, someStmt } from '../../ir/walk.js';
import { axisVariableOf, type Indexes } from '../indexes.js';
import { layoutOf, MOST_KEPT_ELEMENTS } from '../layout.js';
import { prune } from '../liveness.js';
import { addReads, changedBy, isArray, writtenBy, zero, type Place } from '../places.js';
import { startsByFilling } from '../prepare.js';
import { elementFor, fromElement, toElement } from '../reverse/checkpoints.js';
import type { Sources } from '../sources.js';
import { volumeOf, type Axis } from '../forms.js';
import { statementAt, type Level } from '../sites.js';

const CHEAP = new Set([
  'add',
  'sub',
  'mul',
  'div',
  'divExact',
  'neg',
  'abs',
  'min',
  'max',
  'select',
  'convert',
  'sign',
  'opaque',
]);

export const isCostly = (expr: Expr): boolean => expr.kind === 'op' && isFloat(expr.type) && !CHEAP.has(expr.op);

const isArithmetic = (expr: Expr): boolean => expr.kind === 'op' && isFloat(expr.type) && expr.op !== 'convert';

/** Of a loop whose values are computed again at each load. */
const MOST_INLINED = { statements: 8, loads: 3 };

/** For a loop that gives every element of a private array a value, and does nothing else. */
function fillingOf(stmt: Stmt, array: IrArray, indexes: Indexes): { counter: Variable; value: Expr } | undefined {
  if (stmt.kind !== 'loop' || array.space !== 'private' || stmt.body.length > MOST_INLINED.statements) return undefined;
  const [counter, last] = [axisVariableOf(stmt), stmt.body.at(-1)];
  if (!counter || last?.kind !== 'store' || !isRead(last.index, counter) || last.value.type !== array.element)
    return undefined;
  let value: Expr = last.value;
  for (const each of stmt.body.slice(1, -1).reverse()) {
    if (each.kind !== 'let') return undefined;
    value = rewriteExpr(value, (expr) => (isRead(expr, each.variable) ? each.value : expr));
  }
  return startsByFilling([stmt], array, indexes) ? { counter, value } : undefined;
}

/** Stores that the item makes beside one of its statements. */
export interface Staging {
  readonly anchor: Stmt;
  readonly isBefore: boolean;
  readonly what: Place | Expr;
  /** The loops around it. */
  readonly depth: number;
  readonly stores: Block;
  readonly array: IrArray;
  readonly length: number;
  /** Neighbouring items' values lie side by side. Only an array has more than element 0. */
  readonly indexOf: (element: Expr) => Expr;
}

export interface Slice {
  /** It reads the ids and the axes of the loops around its region. */
  readonly body: Block;
  readonly stagings: readonly Staging[];
}

export interface Cut {
  /** Down to the loop whose body is the region, or to the one sum that is. It is empty if the region is the whole item. */
  readonly path: readonly Level[];
  readonly region: Block;
  /** The places that the region is run for. */
  readonly results: readonly Place[];
  /** The gather runs before the items, so it sees adjoints as they find them, and they can stage nothing. */
  readonly isEarly: boolean;
  readonly mayLoop: boolean;
}

export class Slicer {
  readonly #written: ReadonlySet<IrArray>;
  /** Of each staging that was refused for its size: how many times too large it was. */
  readonly excesses: number[] = [];
  readonly #stagings: Staging[] = [];

  /** `items` are the ids, the one along which memory runs first. */
  constructor(
    main: Block,
    readonly indexes: Indexes,
    private readonly items: readonly Axis[],
    private readonly sources: Sources,
  ) {
    this.#written = writtenBy(main);
  }

  readonly isFixed = (array: IrArray): boolean => array.space !== 'private' && !this.#written.has(array);

  slice(cut: Cut): Slice | undefined {
    return new Walk(this, cut).slice();
  }

  stage(what: Place | Expr, anchor: Stmt, isBefore: boolean, loops: readonly Loop[]): Staging | undefined {
    const known = this.#stagings.find(
      (each) => each.what === what && each.anchor === anchor && each.isBefore === isBefore,
    );
    if (known) return known;
    const whole = 'space' in what ? what : undefined;
    const length = whole ? (whole.space === 'private' && this.indexes.numberOf(whole.length!)) || Infinity : 1;
    const layout = layoutOf([...this.items, ...loops.map((loop) => this.indexes.axisOf(loop)!).reverse()]);
    const excess = (layout.count * length) / MOST_KEPT_ELEMENTS;
    if (!(excess <= 1)) return void this.excesses.push(excess);
    const indexOf = (element: Expr): Expr => plus(times(element, layout.count), layout.index);
    const value = 'space' in what ? undefined : 'kind' in what ? what : read(what);
    const name = `staged_${'name' in what ? what.name : ''}`;
    const scratch = { id: `staged ${this.sources.list.length}`, length: layout.count * length };
    const array = this.sources.scratch(name, whole?.element ?? elementFor(value!.type), scratch);
    const stores = value
      ? [store(array, layout.index, toElement(value), true)]
      : countUp('element', int(0), int(length), (at) => [store(array, indexOf(at), load(whole!, at, true), true)]);
    this.#stagings.push({
      anchor,
      isBefore,
      what,
      depth: loops.length,
      stores,
      array,
      length: scratch.length,
      indexOf,
    });
    return this.#stagings.at(-1);
  }
}

/** Goes from a region out to the kernel's start, and puts before the region what it needs. */
class Walk {
  readonly #stagings: Staging[] = [];
  readonly #loops: Loop[];
  readonly #depth: number;
  #live = new Set<Place>();
  #body: Block = [];

  constructor(
    private readonly slicer: Slicer,
    private readonly cut: Cut,
  ) {
    this.#loops = cut.path.map(statementAt).filter((stmt) => stmt.kind === 'loop');
    this.#depth = this.#loops.length;
  }

  slice(): Slice | undefined {
    const { path, region, results, mayLoop } = this.cut;
    const { body, live } = prune(region, results);
    if ((!mayLoop && hasLoops(body)) || [...writtenBy(body)].some((array) => !results.includes(array)))
      return undefined;
    for (const result of results) live.delete(result);
    const own = carriedBy(body).filter((target) => !live.has(target) && !results.includes(target));
    [this.#live, this.#body] = [live, [...own.map((target) => declare(target, zero(target.type))), ...body]];
    const isWhole = path.toReversed().every((level, i) => this.#leave(level, path[path.length - i]));
    const isReadable = [...live].every((place) => isArray(place) && this.#canLoad(place));
    return isWhole && isReadable ? { body: this.#body, stagings: this.#stagings } : undefined;
  }

  #canLoad(array: IrArray): boolean {
    return this.cut.isEarly ? array.space !== 'private' : this.slicer.isFixed(array);
  }

  /** Gives whether it could. `inner` is the level that it has come from. */
  #leave(level: Level, inner: Level | undefined): boolean {
    const stmt = statementAt(level);
    if (stmt.kind === 'loop' && !this.#leaveLoop(stmt, !inner)) return false;
    if (stmt.kind === 'if') {
      const taken = variable('', 'bool');
      this.#body = [when(inner!.block === stmt.then ? read(taken) : op('not', read(taken)), this.#body)];
      if (!this.#define(taken, stmt.condition, stmt)) return false;
    }
    return level.block
      .slice(0, level.position)
      .reverse()
      .every((earlier) => this.#pass(earlier));
  }

  #leaveLoop(loop: Loop, isRegion: boolean): boolean {
    const changed = changedBy([loop]).filter((place) => this.#live.has(place));
    if (isRegion ? changed.length > 0 : !changed.every((place) => this.#stage(place, loop.body[0]))) return false;
    const axis = axisVariableOf(loop)!;
    this.#live.delete(axis);
    this.#loops.pop();
    const { from, to, step } = loop.count!;
    const [first, end] = [variable('', 'i32'), variable('', 'i32')];
    const [started, unfinished] = step > 0 ? (['ge', 'lt'] as const) : (['le', 'gt'] as const);
    this.#body = [
      when(op('and', op(started, read(axis), read(first)), op(unfinished, read(axis), read(end))), this.#body),
    ];
    return this.#define(first, from, loop) && this.#define(end, to, loop);
  }

  #pass(stmt: Stmt): boolean {
    const isAxis = stmt === this.#loops.at(-1)?.body[0];
    if (stmt.kind === 'let')
      return isAxis || !this.#live.delete(stmt.variable) || this.#define(stmt.variable, stmt.value, stmt);
    const changed = stmt.kind === 'allocate' ? [stmt.array] : changedBy([stmt]);
    return changed.every((place) => !this.#live.has(place) || this.#inline(place, stmt) || this.#stage(place, stmt));
  }

  /** For an array whose elements are cheap to compute, as a point less a mean: has each load do that. */
  #inline(place: Place, stmt: Stmt): boolean {
    const filling = isArray(place) && fillingOf(stmt, place, this.slicer.indexes);
    if (!filling) return false;
    const { counter, value } = filling;
    const isDear = (expr: Expr): boolean =>
      isCostly(expr) ||
      (expr.kind === 'load' && !this.#canLoad(expr.array)) ||
      (expr.kind === 'variable' && expr.variable.mutable);
    const loads = totalOf([declare(counter, value)], (expr) => Number(expr.kind === 'load'));
    if (loads > MOST_INLINED.loads || someExpr(value, isDear)) return false;
    this.#body = rewriteExprs(this.#body, (expr) =>
      expr.kind === 'load' && expr.array === place
        ? rewriteExpr(value, (part) => (isRead(part, counter) ? expr.index : part))
        : expr,
    );
    addReads(value, this.#live);
    for (const gone of [place, counter]) this.#live.delete(gone);
    return true;
  }

  /** Whether the loops in hand leave a private array alone for as many iterations as it has elements. Other sums may then share its staging. */
  #isBetterWhole(array: IrArray): boolean {
    const { indexes } = this.slicer;
    const changes = (loop: Loop): boolean => someStmt([loop], (stmt) => 'array' in stmt && stmt.array === array);
    const loops = array.space === 'private' ? this.#loops.slice(this.#loops.findLastIndex(changes) + 1) : [];
    const trips = volumeOf(loops.map((loop) => indexes.axisOf(loop)!));
    return loops.length > 0 && (indexes.numberOf(array.length!) ?? Infinity) <= trips;
  }

  /** Declares a variable with the value that an expression has just before a statement. */
  #define(target: Variable, value: Expr, anchor: Stmt): boolean {
    const { indexes } = this.slicer;
    const isLost = (expr: Expr): boolean =>
      expr.kind === 'load' && !this.#canLoad(expr.array) && !this.#isBetterWhole(expr.array);
    const canRepeat = !someExpr(value, isLost);
    // Outside the region's own loop, it would be computed again for each of that loop's iterations.
    const isDear =
      someExpr(value, this.#loops.length < this.#depth ? isArithmetic : isCostly) && indexes.variesByItem(value);
    if (!canRepeat || isDear) {
      if (this.cut.isEarly) return false;
      const staging = this.slicer.stage(value, anchor, true, this.#loops);
      if (staging) return this.#recall(target, staging);
    }
    addReads(value, this.#live);
    this.#body = [declare(target, value), ...this.#body];
    return canRepeat;
  }

  /** For a place as a statement leaves it. */
  #stage(place: Place, anchor: Stmt): boolean {
    const staging = !this.cut.isEarly && this.slicer.stage(place, anchor, false, this.#loops);
    if (!staging) return false;
    this.#live.delete(place);
    return this.#recall(place, staging);
  }

  #recall(place: Place, staging: Staging): true {
    const { array, indexOf } = staging;
    this.#stagings.push(staging);
    this.#body = isArray(place)
      ? rewriteAccesses(this.#body, (access) => (access.array === place ? { array, index: indexOf(access.index) } : {}))
      : [declare(place, fromElement(load(array, indexOf(int(0)), true), place.type)), ...this.#body];
    return true;
  }
}

/** The item's code with its stagings, and with other statements in the place of some. */
export function withStagings(block: Block, stagings: ReadonlySet<Staging>, replaced: ReadonlyMap<Stmt, Block>): Block {
  return block.flatMap((stmt) => {
    const beside = (isBefore: boolean): Block =>
      [...stagings].flatMap((each) => (each.anchor === stmt && each.isBefore === isBefore ? each.stores : []));
    const own = replaced.get(stmt) ?? [mapBlocks(stmt, (inner) => withStagings(inner, stagings, replaced))];
    return [...beside(true), ...own, ...beside(false)];
  });
}
