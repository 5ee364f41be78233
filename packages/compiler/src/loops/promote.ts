/**
 * Keeps an element that a loop updates, as in `c[i] += x`, in a variable, and stores it once after the loop.
 *
 * Every iteration must store to it, the loop must touch its memory through that one index alone, and no
 * barrier may lie inside: then no other item can tell, short of a race.
 */
import { ItemAnalysis, withSafeLoads } from './item-analysis.js';
import { assign, constant, declare, load, named, read, store, variable, when } from '../ir/build.js';
import type { Block, Expr, IrArray, Loop, Stmt, Store } from '../ir/nodes.js';
import { ELEMENT_BYTES } from '../ir/types.js';
import { arraysOf, mapBlocks, rewriteExprs, rewriteStmts, someStmt, visitAccesses } from '../ir/walk.js';
import { type Context, listNames, type Outcome } from './context.js';
import type { Counted } from './iterations.js';
import { hasLoops, isEntered, jumpsOut, definedIn } from '../ir/loops.js';

class Promotion {
  readonly promoted: IrArray[] = [];
  readonly #analysis: ItemAnalysis;

  constructor(
    body: Block,
    private readonly context: Context,
  ) {
    this.#analysis = new ItemAnalysis(body, context);
  }

  block(block: Block): Block {
    const out: Stmt[] = [];
    for (const source of block) {
      const stmt = mapBlocks(source, (inner) => this.block(inner));
      const counted = stmt.kind === 'loop' && this.#analysis.loops.get(stmt.label);
      if (counted) this.#promoteIn({ ...counted, loop: stmt }, out);
      else out.push(...this.#withOneStore(stmt));
    }
    return out;
  }

  /** Where a loop stands in one arm of a branch and both arms end by storing one element, the store moves after them. */
  #withOneStore(stmt: Stmt): Block {
    if (stmt.kind !== 'if' || !hasLoops([stmt])) return [stmt];
    const [a, b] = [stmt.then.at(-1), stmt.else.at(-1)];
    if (a?.kind !== 'store' || b?.kind !== 'store' || a.array.space !== 'global' || !this.#isSameElement(a, b))
      return [stmt];
    const [index, other] = [a, b].map((each) => this.#analysis.closed(each.index));
    if (!index || !other) return [stmt];
    const held = variable(a.array.name, a.value.type, true);
    this.promoted.push(a.array);
    return [
      declare(held, constant(held.type, 0)),
      { ...stmt, then: stmt.then.with(-1, assign(held, a.value)), else: stmt.else.with(-1, assign(held, b.value)) },
      store(a.array, withSafeLoads(index), read(held), a.inBounds && b.inBounds),
    ];
  }

  #isSameElement(a: Store, b: { array: IrArray; index: Expr }): boolean {
    return a.array === b.array && this.#analysis.affine.keyOf(a.index) === this.#analysis.affine.keyOf(b.index);
  }

  /** The store's index, as it can be computed before the loop, if the loop touches no other element. */
  #fixedIndex(loop: Loop, stmt: Store): Expr | undefined {
    const { memory } = this.context;
    let isAlone = stmt.array.space === 'global' && ELEMENT_BYTES[stmt.array.element] >= 4;
    visitAccesses([loop], (access) => {
      if (memory.mayOverlap(access.array, stmt.array))
        isAlone &&= access.kind !== 'atomic' && this.#isSameElement(stmt, access);
    });
    if (!isAlone) return undefined;
    const index = withSafeLoads(this.#analysis.expand(stmt.index));
    return memory.isInvariant(index, definedIn([loop])) ? index : undefined;
  }

  /** Takes out the store that gives the element its first value, as in `c[i] = 0`, and gives that value. */
  #takeFirstValue(stmt: Store, before: Stmt[]): Expr | undefined {
    const touches = (other: Stmt): boolean =>
      arraysOf([other]).some((array) => this.context.memory.mayOverlap(array, stmt.array));
    const position = before.findLastIndex((other) => other.kind !== 'let' || touches(other));
    const first = before[position];
    if (first?.kind !== 'store' || !this.#isSameElement(stmt, first)) return undefined;
    const value = variable('', first.value.type);
    before[position] = declare(value, first.value);
    return read(value);
  }

  #promoteIn(counted: Counted, out: Stmt[]): void {
    let { loop } = counted;
    const mayWait = !jumpsOut(loop.body) && !someStmt(loop.body, ({ kind }) => kind === 'barrier' || kind === 'vote');
    const after: Stmt[] = [];
    const done = new Set<IrArray>();
    for (const stmt of mayWait ? counted.loop.body : []) {
      if (stmt.kind !== 'store' || done.has(stmt.array)) continue;
      const index = this.#fixedIndex(loop, stmt);
      if (!index) continue;
      const { array } = stmt;
      const held = variable(array.name, stmt.value.type, true);
      const withoutLoads = rewriteExprs(loop.body, (expr) =>
        expr.kind === 'load' && expr.array === array ? read(held) : expr,
      );
      const body = rewriteStmts(withoutLoads, (inner) =>
        inner.kind === 'store' && inner.array === array ? assign(held, inner.value) : inner,
      );
      loop = { ...loop, body };

      const first = this.#takeFirstValue(stmt, out);
      out.push(declare(held, first ?? load(array, index)));
      const entered = named('entered', isEntered(counted), out);
      const last = [store(array, index, read(held), stmt.inBounds)];
      after.push(when(entered, last, first ? [store(array, index, read(held))] : []));
      done.add(array);
    }
    this.promoted.push(...done);
    out.push(loop, ...after);
  }
}

export function promote(body: Block, context: Context): Outcome {
  const promotion = new Promotion(body, context);
  const rewritten = promotion.block(body);
  if (promotion.promoted.length === 0) return 'no loop updates one element that nothing else in it can touch';
  return { body: rewritten, text: `${listNames(promotion.promoted)} stored once, after the loop` };
}
