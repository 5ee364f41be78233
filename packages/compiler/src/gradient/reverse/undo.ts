/**
 * The undo log, which gives arrays their earlier contents. A logged store first pushes its element's index and old value.
 * Until `expandLog`, the log's statements are comments, so that `prune` can tell which of them are needed.
 */
import { uint } from '../../ir/bits.js';
import {
  assign,
  builtin,
  convert,
  countUp,
  declare,
  int,
  load,
  named,
  op,
  plus,
  read,
  store,
  times,
  variable,
  when,
} from '../../ir/build.js';
import { jumpsOut, tripCount } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Loop, Stmt, Store, Variable } from '../../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../../ir/types.js';
import { mapBlocks, someStmt, variablesUsedIn, visitStmts } from '../../ir/walk.js';
import type { Sources } from '../sources.js';

/** The variable that holds the log's height there. */
export type Mark = Variable;

type Undo =
  /** A mark has one rewind, later in the same list of statements. */
  | { readonly is: 'mark'; readonly mark: Mark }
  | { readonly is: 'rewind'; readonly mark: Mark; readonly arrays?: readonly IrArray[] }
  /** Rewinds to a checkpoint's height, for the sake of these arrays. */
  | { readonly is: 'restore'; readonly to: Variable; readonly arrays: readonly IrArray[] }
  /** Keeps only each element's oldest entry above a height. Those are entries of these arrays, and none is longer than `span`. */
  | { readonly is: 'compact'; readonly from: Variable; readonly arrays: readonly IrArray[]; readonly span: number };

/** So few entries are not worth compacting. */
export const FEW_ENTRIES = 64;
/** With a longer log each, not even four items would fit in a gang. */
const MOST_PRIVATE_BYTES = 7 * 2 ** 13;

export function undoStmt(undo: Undo): Stmt {
  return Object.assign({ kind: 'comment', text: undo.is } as const, { undo });
}

export const undoOf = (stmt: Stmt): Undo | undefined => (stmt as { undo?: Undo }).undo;

export function markAndRewind(): [mark: Stmt, rewind: Stmt] {
  const mark = variable('mark', 'i32');
  return [undoStmt({ is: 'mark', mark }), undoStmt({ is: 'rewind', mark })];
}

export const logged = (stmt: Store): Store => Object.assign({ ...stmt }, { isLogged: true });

export const isLogged = (stmt: Stmt): stmt is Store => 'isLogged' in stmt;

/** Stands for the item's place among those that share the log, until the ids are written in terms of that. */
const LOG_ITEM = builtin('localId');
export const isLogItem = (expr: Expr): boolean => expr.kind === 'builtin' && expr.name === 'localId';

export function loggedArrays(block: Block): IrArray[] {
  const arrays = new Set<IrArray>();
  visitStmts(block, (stmt) => isLogged(stmt) && arrays.add(stmt.array));
  return [...arrays];
}

/** Where the entries lie. */
interface Log {
  readonly keys: IrArray;
  readonly olds: IrArray;
  readonly placeOf: (height: Expr) => Expr;
}

const elementOf = (arrays: readonly IrArray[]) => (arrays.every(({ element }) => element === 'f32') ? 'f32' : 'f64');

/** One for the items that run together, whose entries lie side by side. */
export function sharedLog(arrays: readonly IrArray[], sources: Sources): Log {
  const element = elementOf(arrays);
  return {
    keys: sources.array('logKeys', 'u32', { is: 'log', element: 'u32' }),
    olds: sources.array('logValues', element, { is: 'log', element }),
    placeOf: (height) => op('add', op('mul', height, sources.param('itemCount', { is: 'itemCount' })), LOG_ITEM),
  };
}

/** On a CPU, a short one stays in the cache, and a gang whose items agree on the keys restores whole vectors. */
export function privateLog(arrays: readonly IrArray[], entries: number): Log | undefined {
  const element = elementOf(arrays);
  if (entries * (ELEMENT_BYTES.u32 + ELEMENT_BYTES[element]) > MOST_PRIVATE_BYTES) return undefined;
  const own = { space: 'private', length: int(Math.max(1, entries)) } as const;
  return {
    keys: { ...own, name: 'logKeys', element: 'u32' },
    olds: { ...own, name: 'logValues', element },
    placeOf: (height) => height,
  };
}

/** Writes the log's statements out. */
export function expandLog(body: Block, top: Variable, { keys, olds, placeOf }: Log): Block {
  const all = loggedArrays(body);
  const element = valueType(olds.element);
  const entry = placeOf(read(top));
  const count = convert(int(all.length), 'u32');

  /** It leaves the log's height to the caller. */
  function logAt(height: Expr, { array, index, value, inBounds }: Store): Block {
    const head: Stmt[] = [];
    const [at, place] = [named('', index, head), named('', placeOf(height), head)];
    const key = plus(times(at, all.length), int(all.indexOf(array)));
    return [
      ...head,
      store(keys, place, convert(key, 'u32'), true),
      store(olds, place, convert(load(array, at, inBounds), element), true),
      store(array, at, value, inBounds),
    ];
  }

  const raise = (entries: Expr): Stmt => assign(top, op('add', read(top), entries));

  /** Where each iteration logs as many entries, their places follow from the counter. The iterations are then independent. */
  function logByCounter(loop: Loop): Block | undefined {
    const stores = loop.body.filter(isLogged);
    const others = loop.body.filter((stmt) => !isLogged(stmt));
    const usesLog = someStmt(others, (stmt) => isLogged(stmt) || !!undoOf(stmt)) || variablesUsedIn(others).has(top);
    if (stores.length === 0 || loop.count?.step !== 1 || jumpsOut(loop.body) || usesLog) return undefined;
    const head: Stmt[] = [];
    const [from, trips] = [loop.count.from, tripCount(loop.count)].map((value) => named('', value, head));
    const first = op('add', read(top), times(op('sub', read(loop.count.counter), from), stores.length));
    let done = 0;
    const body = loop.body.flatMap((stmt) => (isLogged(stmt) ? logAt(plus(first, int(done++)), stmt) : stmt));
    return [...head, { ...loop, body }, raise(times(trips, stores.length))];
  }

  function pop(height: Variable, arrays: readonly IrArray[]): Stmt {
    const head: Stmt[] = [assign(top, op('sub', read(top), int(1)))];
    const place = named('', entry, head);
    const key = named('key', load(keys, place, true), head);
    const at = named('', convert(op('div', key, count), 'i32'), head);
    const restores = arrays.map((array) => {
      const restore = store(array, at, convert(load(olds, place, true), valueType(array.element)));
      const isOwn = op('eq', op('rem', key, count), convert(int(all.indexOf(array)), 'u32'));
      return all.length === 1 ? restore : when(isOwn, [restore]);
    });
    const condition = op('gt', read(top), read(height));
    return {
      kind: 'loop',
      label: { name: 'undo', restores: true },
      condition,
      body: [...head, ...restores],
      update: [],
    };
  }

  let span = 0;
  visitStmts(body, (stmt) => {
    const undo = undoOf(stmt);
    if (undo?.is === 'compact') span = Math.max(span, undo.span);
  });
  /** A bit for each key. All are clear between compactions. */
  const length = int(Math.ceil((span * all.length) / 32));
  const seen: IrArray = { name: 'logSeen', element: 'u32', space: 'private', length };

  function compact(from: Variable): Stmt {
    const end = variable('end', 'i32');
    const eachEntry = (to: Expr, visit: (place: Expr, key: Expr, word: Expr) => Block): Block =>
      countUp('entry', read(from), to, (height) => {
        const head: Stmt[] = [];
        const place = named('', placeOf(height), head);
        const key = named('key', load(keys, place, true), head);
        const word = named('', convert(op('shr', key, uint(5)), 'i32'), head);
        return [...head, ...visit(place, key, word)];
      });
    const keepOldest = eachEntry(read(end), (place, key, word) => {
      const head: Stmt[] = [];
      const [bits, bit] = [load(seen, word), op('shl', uint(1), key)].map((value) => named('', value, head));
      const keep = [
        store(seen, word, op('or', bits, bit)),
        store(keys, entry, key, true),
        store(olds, entry, load(olds, place, true), true),
        raise(int(1)),
      ];
      return [...head, when(op('eq', op('and', bits, bit), uint(0)), keep)];
    });
    return when(op('gt', op('sub', read(top), read(from)), int(FEW_ENTRIES)), [
      declare(end, read(top)),
      assign(top, read(from)),
      ...keepOldest,
      ...eachEntry(read(top), (_, __, word) => [store(seen, word, uint(0))]),
    ]);
  }

  function expand(block: Block, outer: readonly IrArray[]): Block {
    const inScope = [...outer];
    return block.flatMap((stmt) => {
      const undo = undoOf(stmt);
      if (stmt.kind === 'allocate' && all.includes(stmt.array)) inScope.push(stmt.array);
      if (isLogged(stmt)) return [...logAt(read(top), stmt), raise(int(1))];
      if (!undo)
        return (stmt.kind === 'loop' && logByCounter(stmt)) || mapBlocks(stmt, (inner) => expand(inner, inScope));
      if (undo.is === 'mark') return declare(undo.mark, read(top));
      if (undo.is === 'compact') return compact(undo.from);
      if (undo.is === 'restore') return pop(undo.to, inScope);
      return pop(
        undo.mark,
        inScope.filter((array) => undo.arrays!.includes(array)),
      );
    });
  }

  const globals = all.filter(({ space }) => space === 'global');
  const own = [keys, olds, ...(span > 0 ? [seen] : [])].filter(({ space }) => space === 'private');
  return [...own.map((array): Stmt => ({ kind: 'allocate', array })), ...expand(body, globals)];
}
