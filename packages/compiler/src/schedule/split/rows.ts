/**
 * Keeps a row in the registers of a team. Shared loops of one length deal their iterations alike, so what a thread has
 * loaded or computed in one is still at hand in the next. A row is a private array with a slot for each of its iterations.
 */
import { measureOf } from '../../analysis/weight.js';
import { int, isRead, load, named, read, store, variable } from '../../ir/build.js';
import { constantTrips, counterAt, definedIn } from '../../ir/loops.js';
import type { Block, ElementType, Expr, IrArray, Label, Stmt } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import {
  assignedIn,
  blocksOf,
  mapBlocks,
  mapExprs,
  mapOperands,
  rewriteExpr,
  rewriteStmts,
  someExpr,
  usesVariable,
  visitAccesses,
  withoutBlocks,
  writes,
} from '../../ir/walk.js';
import type { Context } from '../../loops/context.js';
import { ItemAnalysis } from '../../loops/item-analysis.js';
import { asCounted, type Counted } from '../../loops/iterations.js';
import type { Carried } from '../../loops/parallel/carrying.js';
import { outerAccesses } from '../../loops/parallel/independence.js';

/** The most values that a thread keeps, and the most of one row. */
const REGISTERS = 64;
export const MAX_SLOTS = 32;
const NUMBER = variable('number', 'i32');

/** Each row's length: that of the loops which use it. */
export type Rows = ReadonlyMap<IrArray, number>;

type Shared = ReadonlyMap<Label, Carried>;

/**
 * Sorts the item's own arrays that shared loops use. One is a row if each iteration keeps to its own element, and no other
 * code touches it. The threads need any other in `common`.
 */
export function ownArrays(item: Block, shared: Shared, context: Context): { rows: Rows; common: IrArray[] } {
  const { affine } = new ItemAnalysis(item, context);
  const rows = new Map<IrArray, number>();
  const [misused, outside] = [new Set<IrArray>(), new Set<IrArray>()];
  const visit = (stmt: Stmt): void => {
    const counted = stmt.kind === 'loop' && shared.has(stmt.label) && asCounted(stmt);
    if (!counted) {
      visitAccesses([withoutBlocks(stmt)], ({ array }) => outside.add(array));
      return blocksOf(stmt).flat().forEach(visit);
    }
    const trips =
      counted.from.kind === 'const' && counted.from.value === 0 && counted.step === 1 && constantTrips(counted);
    for (const { array, index, kind } of outerAccesses(counted.loop.body).filter(
      ({ array }) => array.space === 'private',
    )) {
      const isOwn =
        kind !== 'atomic' &&
        !shared.get(counted.loop.label)!.running &&
        affine.keyOf(index) === affine.keyOf(read(counted.counter));
      if (!trips || !isOwn || (rows.get(array) ?? trips) !== trips) misused.add(array);
      else rows.set(array, trips);
    }
  };
  item.forEach(visit);
  for (const array of outside) if (rows.has(array)) misused.add(array);
  for (const array of misused) rows.delete(array);
  return { rows, common: [...misused] };
}

/** A value of each iteration of an earlier loop. */
interface Held {
  /** Counts the values in the order in which a walk meets them. */
  readonly ordinal: number;
  readonly value: Expr;
  readonly loop: Label;
  readonly trips: number;
}

type Available = Map<string, Held>;

/** It walks the item twice: to learn which values are wanted again, and then to keep those. */
class Holder {
  readonly rows = new Map<number, { readonly array: IrArray; readonly trips: number }>();
  readonly #analysis: ItemAnalysis;
  #ordinal = 0;
  #free = REGISTERS;

  constructor(
    private readonly item: Block,
    private readonly shared: Shared,
    private readonly context: Context,
    private readonly slotsFor: (trips: number) => number,
  ) {
    this.#analysis = new ItemAnalysis(item, context);
  }

  walk(): Block {
    this.#ordinal = 0;
    return this.#block(this.item, new Map());
  }

  #block(block: Block, outer: Available): Block {
    const available = new Map(outer);
    return block.map((stmt) => {
      const counted = stmt.kind === 'loop' && this.shared.has(stmt.label) && asCounted(stmt);
      const trips = counted && constantTrips(counted);
      if (counted && trips && !this.shared.get(counted.loop.label)!.running && this.slotsFor(trips) <= MAX_SLOTS)
        return this.#loop(counted, trips, available);
      if (stmt.kind === 'loop') this.#forget(stmt, available);
      const rewritten = counted ? stmt : mapBlocks(stmt, (inner) => this.#block(inner, available));
      this.#forget(stmt, available);
      return rewritten;
    });
  }

  #forget(stmt: Stmt, available: Available, alsoMemory = true): void {
    const [assigned, written] = [assignedIn([stmt]), alsoMemory ? outerAccesses([stmt]).filter(writes) : []];
    const isChanged = (expr: Expr): boolean =>
      expr.kind === 'load'
        ? written.some(({ array }) => this.context.memory.mayOverlap(array, expr.array))
        : expr.kind === 'variable' && assigned.has(expr.variable);
    for (const [key, { value }] of available) if (someExpr(value, isChanged)) available.delete(key);
  }

  #rowOf({ ordinal, value, trips }: Held): IrArray | undefined {
    if (!this.rows.has(ordinal) && this.#free >= this.slotsFor(trips)) {
      this.#free -= this.slotsFor(trips);
      const name = value.kind === 'load' ? value.array.name : value.kind === 'op' ? value.op : 'value';
      this.rows.set(ordinal, {
        array: { name, element: value.type as ElementType, space: 'private', length: int(trips) },
        trips,
      });
    }
    return this.rows.get(ordinal)?.array;
  }

  #loop(counted: Counted, trips: number, available: Available): Stmt {
    const { loop, counter } = counted;
    const defined = definedIn([loop]);
    this.#forget(loop, available, false);

    /** The expression as a function of the iteration's number, if it is one that is worth keeping. */
    const describe = (expr: Expr): { key: string; value: Expr } | undefined => {
      const isDear = expr.kind === 'load' ? expr.array.space === 'global' : measureOf(expr)?.match(/functions/i);
      if (!isDear || expr.type === 'bool' || expr.type === 'i64') return undefined;
      const value = rewriteExpr(this.#analysis.expand(expr), (part) =>
        isRead(part, counter) ? counterAt(counted, read(NUMBER)) : part,
      );
      const isClosed =
        !usesVariable(value, (used) => defined.has(used)) &&
        !someExpr(value, (part) => part.kind === 'load' && part.array.space === 'private');
      return isClosed && usesVariable(value, (used) => used === NUMBER)
        ? { key: `${trips} ${this.#analysis.affine.keyOf(value)}`, value }
        : undefined;
    };
    const offer = (found: ReturnType<typeof describe>, value: Expr, into: Stmt[]): Expr => {
      if (!found) return value;
      const ordinal = this.#ordinal++;
      if (!available.has(found.key)) available.set(found.key, { ordinal, value: found.value, loop: loop.label, trips });
      const row = this.rows.get(ordinal)?.array;
      if (!row) return value;
      const held = named(row.name, value, into);
      into.push(store(row, read(counter), held, true));
      return held;
    };
    /** Only a statement at the top of the body, which every iteration runs, has `into`. */
    const rewrite = (expr: Expr, into?: Stmt[]): Expr => {
      const found = describe(expr);
      const held = found && available.get(found.key);
      const row = held && held.loop !== loop.label && this.#rowOf(held);
      if (row) return load(row, read(counter), true);
      const rewritten = mapOperands(expr, (operand) => rewrite(operand, into));
      return into ? offer(found, rewritten, into) : rewritten;
    };

    const body = loop.body.flatMap((source) => {
      const head: Stmt[] = [];
      let stmt = source.kind === 'loop' ? source : mapExprs(source, (root) => rewrite(root, head));
      this.#forget(source, available);
      stmt = mapBlocks(stmt, (inner) =>
        rewriteStmts(inner, (each) => (each.kind === 'loop' ? each : mapExprs(each, (root) => rewrite(root)))),
      );
      if (source.kind === 'store' && stmt.kind === 'store' && ELEMENT_BYTES[source.array.element] >= 4) {
        const found = describe(load(source.array, source.index));
        const isSettled =
          found &&
          !someExpr(
            found.value,
            (part) => part !== found.value && part.kind === 'load' && !this.context.memory.isFixed(part.array),
          );
        if (isSettled) stmt = { ...stmt, value: offer(found, stmt.value, head) };
      }
      return [...head, stmt];
    });
    return { ...loop, body };
  }
}

/** The item with rows for what its shared loops would otherwise load or compute again, and those rows. */
export function holdRows(
  item: Block,
  shared: Shared,
  context: Context,
  slotsFor: (trips: number) => number,
): { item: Block; rows: Rows } {
  const holder = new Holder(item, shared, context, slotsFor);
  holder.walk();
  const rows = new Map([...holder.rows.values()].map(({ array, trips }) => [array, trips]));
  if (rows.size === 0) return { item, rows };
  return { item: [...[...rows.keys()].map((array): Stmt => ({ kind: 'allocate', array })), ...holder.walk()], rows };
}
