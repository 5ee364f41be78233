/**
 * Keeps the code on which some places depend. Unlike `removeDeadCode` it follows the order of statements, and it drops
 * loops: these have run once already, so they are known to end.
 *
 * It also decides what the undo log must hold. An array that is live after a rewind is live at that rewind's mark, and not
 * between the two. So a store there stays only if a load there needs it, and is then logged.
 */
import { jumpsOut } from '../ir/loops.js';
import type { Block, IrArray, Label, Loop, Stmt, Variable } from '../ir/nodes.js';
import { someStmt } from '../ir/walk.js';
import { addReads, addReadsOf, changedBy, isArray, zero, type Place } from './places.js';
import { isLogged, logged, undoOf, undoStmt, type Mark } from './reverse/undo.js';

/** What is special to code that has an undo log. */
export interface Undoing {
  readonly top: Variable;
  /** Whether a rewind gives this array its earlier contents. */
  readonly restores: (array: IrArray) => boolean;
}

type Live = Set<Place>;

function addAll(live: Live, more: Iterable<Place>): void {
  for (const place of more) live.add(place);
}

class Pruner {
  readonly #targets = new Map<Label, Partial<Record<'break' | 'continue', Live>>>();
  /** What was live at each loop's head when it was last visited. Liveness only grows, so the next visit starts there. */
  readonly #heads = new Map<Stmt, Live>();
  readonly #assigned = new Set<Variable>();
  /** The array of each logged store, in the order of their visits. */
  readonly #logs: IrArray[] = [];

  constructor(private readonly undoing: Undoing | undefined) {}

  /** `live` turns from what is live after the block into what is live before it. Stores to `outer` must be logged. */
  block(block: Block, live: Live, outer: ReadonlySet<IrArray>): Block {
    const kept: (Stmt | undefined)[] = [];
    const open = new Map<Mark, { arrays: IrArray[]; position: number; logs: number }>();
    let undone = outer;
    for (const stmt of block.toReversed()) {
      const undo = undoOf(stmt);
      if (undo?.is === 'rewind') {
        const arrays = [...live].filter(isArray).filter(this.undoing!.restores);
        for (const array of arrays) live.delete(array);
        open.set(undo.mark, { arrays, position: kept.push(undefined) - 1, logs: this.#logs.length });
      } else if (undo?.is === 'mark') {
        const { arrays, position, logs } = open.get(undo.mark)!;
        open.delete(undo.mark);
        addAll(live, arrays);
        if (this.#logs.length > logs) {
          kept[position] = undoStmt({ is: 'rewind', mark: undo.mark, arrays: [...new Set(this.#logs.slice(logs))] });
          kept.push(stmt);
        }
      } else {
        kept.push(this.#stmt(stmt, live, undone));
        continue;
      }
      undone = new Set([...outer, ...[...open.values()].flatMap(({ arrays }) => arrays)]);
    }
    return kept.filter((stmt) => stmt !== undefined).reverse();
  }

  #stmt(stmt: Stmt, live: Live, undone: ReadonlySet<IrArray>): Stmt | undefined {
    switch (stmt.kind) {
      case 'let':
        if (live.delete(stmt.variable)) break;
        return this.#assigned.has(stmt.variable) ? { ...stmt, value: zero(stmt.variable.type) } : undefined;
      case 'assign':
        if (stmt.variable === this.undoing?.top ? !live.has(stmt.variable) : !live.delete(stmt.variable))
          return undefined;
        this.#assigned.add(stmt.variable);
        break;
      case 'allocate':
        return live.delete(stmt.array) ? stmt : undefined;
      case 'atomic':
        if (stmt.result && live.delete(stmt.result)) live.add(stmt.array);
        if (!live.has(stmt.array)) return undefined;
        break;
      case 'store':
        if (!live.has(stmt.array)) return undefined;
        if (!undone.has(stmt.array) && !isLogged(stmt)) break;
        this.#logs.push(stmt.array);
        addReadsOf(stmt, live.add(this.undoing!.top));
        return logged(stmt);
      case 'if': {
        const other = new Set(live);
        const [then, otherwise] = [this.block(stmt.then, live, undone), this.block(stmt.else, other, undone)];
        if (then.length + otherwise.length === 0) return undefined;
        addAll(live, other);
        addReads(stmt.condition, live);
        return { ...stmt, then, else: otherwise };
      }
      case 'loop':
        return this.#loop(stmt, live, undone);
      case 'break':
      case 'continue':
        addAll(live, this.#targets.get(stmt.label)?.[stmt.kind] ?? []);
        return stmt;
      case 'block': {
        this.#targets.set(stmt.label, { break: new Set(live) });
        const body = this.block(stmt.body, live, undone);
        return this.#matters(body, this.#targets.get(stmt.label)!.break!, { ...stmt, body })
          ? { ...stmt, body }
          : undefined;
      }
      case 'comment': {
        const undo = undoOf(stmt);
        if (undo?.is !== 'restore' && undo?.is !== 'compact') return undefined;
        if (!this.undoing || !undo.arrays.some((array) => live.has(array))) return undefined;
        // Nothing is logged here, or later.
        if (undo.is === 'compact' && !live.has(this.undoing.top)) return undefined;
        live.add(undo.is === 'restore' ? undo.to : undo.from).add(this.undoing.top);
        return stmt;
      }
    }
    addReadsOf(stmt, live);
    return stmt;
  }

  /** Whether what follows a loop or a block can tell that its contents ran. */
  #matters(contents: Block, after: Live, whole: Stmt): boolean {
    return (
      changedBy(contents).some((place) => after.has(place) && place !== this.undoing?.top) ||
      jumpsOut([whole]) ||
      someStmt(contents, ({ kind }) => kind === 'check')
    );
  }

  #loop(loop: Loop, live: Live, undone: ReadonlySet<IrArray>): Stmt | undefined {
    if (!this.#matters([loop], live, loop)) return undefined;
    const head = new Set([...live, ...(this.#heads.get(loop) ?? [])]);
    addReadsOf(loop, head);
    this.#heads.set(loop, head);
    for (;;) {
      const inner = new Set(head);
      this.#targets.set(loop.label, { break: live });
      const update = this.block(loop.update, inner, undone);
      this.#targets.set(loop.label, { break: live, continue: new Set(inner) });
      const pruned = { ...loop, body: this.block(loop.body, inner, undone), update };
      const known = head.size;
      addAll(head, inner);
      if (head.size > known) continue;
      if (!this.#matters([pruned], live, pruned)) return undefined;
      addAll(live, head);
      return pruned;
    }
  }
}

/** Gives the code that the places in `wanted` need, and what that needs in turn. */
export function prune(block: Block, wanted: Iterable<Place>, undoing?: Undoing): { body: Block; live: Set<Place> } {
  const live = new Set(wanted);
  return { body: new Pruner(undoing).block(block, live, new Set()), live };
}
