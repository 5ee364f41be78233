/**
 * Puts off the atomic additions whose old value is used, as in `kept[Atomics.add(count, 0, 1)] = i`, together with the
 * code that uses it. A target then adds the amounts of many items at once, and resumes each with its own old value.
 *
 * A target must resume a thread's additions in the order in which it met them. No item can then tell.
 */
import { getOrAdd } from '../../../../format/src/maps.js';
import { constant, declare, op, read, variable } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { carriedBy, constantTrips, jumpsOut } from '../../ir/loops.js';
import type { Atomic, Block, Expr, IrArray, Loop, Stmt } from '../../ir/nodes.js';
import { accessesIn, type AccessNode, mapBlocks, someExpr, someStmt, visitStmts, writes } from '../../ir/walk.js';
import { fold } from '../../simplify/fold.js';
import type { Context } from '../context.js';
import { ItemAnalysis, withSafeLoads } from '../item-analysis.js';
import { type Continuation, continuationOf, dependentRun } from './continuation.js';

/** An element that is the same for all items. */
export interface Cell {
  readonly array: IrArray;
  readonly index: Expr;
}

export interface Site extends Continuation {
  readonly array: IrArray;
  /** Unset where the item chooses the element. */
  readonly cell?: Cell;
  /** If it is a constant. */
  readonly amount?: number;
}

/** An addition that is put off. Its operands are the amount, and then the values of its site's parameters. */
export type Deferred = Atomic & { readonly site: Site };

export const isDeferred = (stmt: Stmt): stmt is Deferred => 'site' in stmt;

export interface Deferral {
  /** The item's code, with a `Deferred` for each site. */
  readonly body: Block;
  readonly sites: readonly Site[];
  readonly cells: readonly Cell[];
  /** The counters whose element the item chooses. */
  readonly scattered: readonly IrArray[];
  /** Some site is in a loop. */
  readonly repeats: boolean;
}

const MOST_SITES = 16;

function isAddition(stmt: Stmt | Expr): stmt is Atomic {
  if (stmt.kind !== 'atomic' || (stmt.op !== 'add' && stmt.op !== 'sub')) return false;
  return stmt.array.space === 'global' && (stmt.array.element === 'i32' || stmt.array.element === 'u32');
}

/** The arrays that an item takes numbers from. */
function countersIn(body: Block): IrArray[] {
  const counters = new Set<IrArray>();
  visitStmts(body, (stmt) => isAddition(stmt) && stmt.result && counters.add(stmt.array));
  return [...counters];
}

/** Whether a loop, once written out, would take numbers in more places than can be put off. */
export function hasTooManySites({ body, count }: Loop): boolean {
  const sites = accessesIn(body).filter((access) => isAddition(access) && access.result);
  return sites.length * ((count && constantTrips(count)) ?? 0) > MOST_SITES;
}

/** The code that follows a site, for one old value. */
export function resume(site: Site, old: Expr, values: readonly Expr[]): Block {
  const given = site.parameters.map((parameter, i) => declare(parameter, values[i]));
  return cloneBlock([...given, declare(site.old, old), ...site.body]);
}

/** The addition as it was written. */
export function undeferred({ site, operands: [amount, ...values], ...rest }: Deferred): Block {
  const old = variable(site.old.name, site.old.type);
  return [{ ...rest, operands: [amount], result: old }, ...resume(site, read(old), values)];
}

class Attempt {
  readonly #sites: Site[] = [];
  readonly #cells = new Map<string, Cell>();
  readonly #analysis: ItemAnalysis;
  #repeats = false;
  #isPossible = true;

  /** With `takesRest`, all that is left of an item goes with a site. That suits code of any shape, but not a loop. */
  constructor(
    private readonly source: Block,
    private readonly counters: readonly IrArray[],
    private readonly takesRest: boolean,
    private readonly context: Context,
  ) {
    if (takesRest) this.source = this.#withSitesLast(source);
    this.#analysis = new ItemAnalysis(this.source, context);
  }

  result(): Deferral | undefined {
    const body = this.#block(this.source, true, false, []);
    const [sites, cells] = [this.#sites, [...this.#cells.values()]];
    if (!this.#isPossible || sites.length > MOST_SITES || this.#wouldShow(body)) return undefined;
    const scattered = [...new Set(sites.flatMap(({ array, cell }) => (cell ? [] : array)))];
    return { body, sites, cells, scattered, repeats: this.#repeats };
  }

  readonly #isSite = (stmt: Stmt | Expr): stmt is Atomic => isAddition(stmt) && this.counters.includes(stmt.array);

  /** Moves what follows a branch with a site into its arms. */
  #withSitesLast(block: Block): Block {
    const at = block.findIndex((stmt) => someStmt([stmt], this.#isSite));
    if (at < 0) return block;
    const [stmt, ...rest] = block.slice(at);
    if (stmt.kind !== 'if' && (stmt.kind !== 'block' || rest.length > 0)) return block;
    this.#isPossible &&= !someStmt(rest, this.#isSite);
    if (!this.#isPossible) return block;
    return [...block.slice(0, at), mapBlocks(stmt, (arm) => this.#withSitesLast([...arm, ...cloneBlock(rest)]))];
  }

  /** `isLast` says that the item ends with the block, and `written` what it may have written before. */
  #block(block: Block, isLast: boolean, inLoop: boolean, written: readonly AccessNode[]): Block {
    const [out, stores]: [Stmt[], AccessNode[]] = [[], [...written]];
    for (let at = 0; at < block.length && this.#isPossible; at++) {
      const stmt = block[at];
      if (!this.#isSite(stmt)) {
        const repeats = inLoop || stmt.kind === 'loop';
        const endsItem = isLast && !repeats && at === block.length - 1;
        out.push(mapBlocks(stmt, (inner) => this.#block(inner, endsItem, repeats, stores)));
        if (this.takesRest) stores.push(...accessesIn([stmt]).filter(writes));
        continue;
      }
      const rest = block.slice(at + 1);
      const run = this.takesRest ? rest : dependentRun(stmt, rest);
      const isOwn = (changed: object): boolean =>
        block.some((each) => each.kind === 'let' && each.variable === changed);
      // A schedule does not see the deferred code, and may have another thread make an earlier store.
      this.#isPossible &&= this.takesRest
        ? isLast && !this.#conflict(accessesIn(run), stores)
        : !jumpsOut(run) && carriedBy(run).every(isOwn);
      this.#repeats ||= inLoop;
      out.push(...this.#defer(stmt, run));
      at += run.length;
    }
    return out;
  }

  #defer(atomic: Atomic, run: Block): Block {
    const found = continuationOf(atomic, run, this.#analysis, this.context);
    this.#isPossible &&= found !== undefined;
    if (!found) return [];
    const [operand] = atomic.operands;
    const amount = atomic.op === 'sub' ? fold(op('sub', constant(operand.type, 0), operand)) : operand;
    const site: Site = {
      ...found.continuation,
      array: atomic.array,
      cell: this.#cellOf(atomic),
      amount: amount.kind === 'const' ? amount.value : undefined,
    };
    this.#sites.push(site);
    const deferred: Deferred = { ...atomic, op: 'add', operands: [amount, ...found.values], result: undefined, site };
    return [deferred];
  }

  /** Two cells of one array are never the same element. */
  #cellOf({ array, index }: Atomic): Cell | undefined {
    const { affine } = this.#analysis;
    const indexes = accessesIn(this.source).flatMap((each) =>
      this.#isSite(each) && each.array === array ? each.index : [],
    );
    const areApart = indexes.every(({ kind }) => kind === 'const');
    const isSingle = indexes.every((other) => affine.keyOf(other) === affine.keyOf(index));
    const closed = areApart || isSingle ? this.#analysis.closed(index) : undefined;
    const isId = (part: Expr): boolean => part.kind === 'builtin' && ['globalId', 'tileFirst'].includes(part.name);
    if (!closed || someExpr(closed, isId)) return undefined;
    const key = `${this.counters.indexOf(array)} ${affine.keyOf(index)}`;
    return getOrAdd(this.#cells, key, () => ({ array, index: withSafeLoads(closed) }));
  }

  /** Whether the order of some pair, one from each list, could matter. */
  #conflict(first: readonly AccessNode[], second: readonly AccessNode[]): boolean {
    return first.some((a) => second.some((b) => (writes(a) || writes(b)) && this.context.memory.mayMeet(a, b)));
  }

  /** Whether an item's other accesses could see that some code ran late. */
  #wouldShow(body: Block): boolean {
    const [early, late] = [accessesIn(body), this.#sites.flatMap((site) => accessesIn(site.body))];
    const additions = early.filter(this.#isSite);
    const others = early.filter((access) => !this.#isSite(access));
    const isAliased = (a: Atomic): boolean =>
      this.#conflict(
        [a],
        additions.filter(({ array }) => array !== a.array),
      );
    return (
      this.#conflict(additions, [...others, ...late]) ||
      additions.some(isAliased) ||
      (!this.takesRest && this.#conflict(late, others))
    );
  }
}

/** Defers as many of the counters as `accepts` allows. */
export function deferAdditions(
  body: Block,
  context: Context,
  accepts: (deferral: Deferral) => boolean = () => true,
): Deferral | undefined {
  let counters: IrArray[] = [];
  let best: Deferral | undefined;
  for (const counter of countersIn(body).slice(0, MOST_SITES)) {
    const more = [...counters, counter];
    const found = new Attempt(body, more, false, context).result() ?? new Attempt(body, more, true, context).result();
    if (found && accepts(found)) [counters, best] = [more, found];
  }
  return best;
}
