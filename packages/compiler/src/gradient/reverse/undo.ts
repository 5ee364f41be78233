/**
 * The undo log, which gives arrays their earlier contents. A logged store first pushes its element's index and old value.
 * Until `expandLog`, the log's statements are comments, so that `prune` can tell which of them are needed.
 */
import {
  assign,
  convert,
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
import type { Block, Expr, IrArray, Stmt, Store, Variable } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import { mapBlocks, visitStmts } from '../../ir/walk.js';
import type { Sources } from '../sources.js';

/** The variable that holds the log's height there. */
export type Mark = Variable;

type Undo =
  /** A mark has one rewind, later in the same list of statements. */
  | { readonly is: 'mark'; readonly mark: Mark }
  | { readonly is: 'rewind'; readonly mark: Mark; readonly arrays?: readonly IrArray[] }
  /** Rewinds to a checkpoint's height, for the sake of these arrays. */
  | { readonly is: 'restore'; readonly to: Variable; readonly arrays: readonly IrArray[] };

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

export function loggedArrays(block: Block): IrArray[] {
  const arrays = new Set<IrArray>();
  visitStmts(block, (stmt) => isLogged(stmt) && arrays.add(stmt.array));
  return [...arrays];
}

/** Writes the log's statements out. `item` numbers the items that run together, whose entries lie side by side. */
export function expandLog(body: Block, top: Variable, item: Expr, sources: Sources): Block {
  const all = loggedArrays(body);
  const element = all.every((array) => array.element === 'f32') ? 'f32' : 'f64';
  const keys = sources.array('logKeys', 'u32', { is: 'log', element: 'u32' });
  const olds = sources.array('logValues', element, { is: 'log', element });
  const entry = op('add', op('mul', read(top), sources.param('itemCount', { is: 'itemCount' })), item);
  const count = convert(int(all.length), 'u32');

  function push({ array, index, value, inBounds }: Store): Block {
    const head: Stmt[] = [];
    const [at, place] = [named('', index, head), named('', entry, head)];
    const key = plus(times(at, all.length), int(all.indexOf(array)));
    return [
      ...head,
      store(keys, place, convert(key, 'u32'), true),
      store(olds, place, convert(load(array, at, inBounds), element), true),
      assign(top, op('add', read(top), int(1))),
      store(array, at, value, inBounds),
    ];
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

  function expand(block: Block, outer: readonly IrArray[]): Block {
    const inScope = [...outer];
    return block.flatMap((stmt) => {
      const undo = undoOf(stmt);
      if (stmt.kind === 'allocate' && all.includes(stmt.array)) inScope.push(stmt.array);
      if (isLogged(stmt)) return push(stmt);
      if (!undo) return mapBlocks(stmt, (inner) => expand(inner, inScope));
      if (undo.is === 'mark') return declare(undo.mark, read(top));
      if (undo.is === 'restore') return pop(undo.to, inScope);
      return pop(
        undo.mark,
        inScope.filter((array) => undo.arrays!.includes(array)),
      );
    });
  }

  return expand(
    body,
    all.filter(({ space }) => space === 'global'),
  );
}
