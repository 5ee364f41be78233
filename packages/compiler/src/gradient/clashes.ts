/**
 * The backward items can run at once only if no item touched an element that another changed. The analysis of sharing
 * allows some such meetings, as at an index from data, since the answer is then that of the items in some order. Here that
 * order matters. So a trial of the call looks for a meeting, and if it finds one, the call runs in order.
 */
import { isUniform, Sources as Origins } from '../analysis/sharing/sources.js';
import { allOf, builtin, convert, int, load, op, store, when } from '../ir/build.js';
import type { Access, Block, Expr, IrArray, Stmt } from '../ir/nodes.js';
import { exprsOf, rewriteStmts, someStmt, visitAccesses, visitExpr, type AccessNode } from '../ir/walk.js';
import { carries } from './activity.js';
import { prune } from './liveness.js';
import { writtenBy, type Place } from './places.js';
import type { Sources } from './sources.js';

const TOUCH = { read: 1, write: 2, add: 4, min: 8, max: 16 } as const;

function touchOf(access: AccessNode): number {
  if (access.kind !== 'atomic') return access.kind === 'load' ? TOUCH.read : TOUCH.write;
  const name = access.op === 'sub' ? 'add' : access.op;
  if (name === 'load') return TOUCH.read;
  return !access.result && (name === 'add' || name === 'min' || name === 'max')
    ? TOUCH[name]
    : TOUCH.read | TOUCH.write;
}

const isHarmless = (touches: number): boolean =>
  [TOUCH.read, TOUCH.add, TOUCH.min, TOUCH.max].some((each) => each === touches);

/** The global arrays for which the verdict on a call does not rule a meeting out. `isShape` names the bounds of rows. */
export function doubtfulArrays(
  body: Block,
  varied: ReadonlySet<Place>,
  isShape: (array: IrArray) => boolean,
): IrArray[] {
  const written = writtenBy(body);
  const origins = new Origins(body, (array) => written.has(array), isShape);
  const touches = new Map<IrArray, number>();
  const open = new Set<IrArray>();
  visitAccesses(body, (access) => {
    const { array, index } = access;
    touches.set(array, (touches.get(array) ?? 0) | touchOf(access));
    const isFromData = origins.of(index).has('data') || origins.of(index).has('table');
    const isOneValue = access.kind === 'store' && isUniform(origins.of(access.value)) && carries(access.value, varied);
    if (isFromData || isOneValue || access.kind === 'atomic') open.add(array);
  });
  return [...written].filter((array) => open.has(array) && !isHarmless(touches.get(array)!));
}

/** Whether the order of one group's items may show. No trial can tell, since it takes the group as one item. */
export function showsOrderInGroup(body: Block): boolean {
  const written = writtenBy(body);
  const origins = new Origins(
    body,
    (array) => written.has(array),
    () => false,
  );
  return someStmt(body, (stmt) =>
    stmt.kind === 'atomic'
      ? !!stmt.result && stmt.op !== 'load'
      : stmt.kind === 'store' && stmt.array.space !== 'private' && origins.of(stmt.index).has('data'),
  );
}

interface Stamps {
  readonly array: IrArray;
  readonly memory: number;
  /** The greatest number of an item that touched each element, the greatest complement of one, and how they touched it. */
  readonly cells: readonly IrArray[];
}

export interface Trial {
  /** The call, as far as it decides what it touches. */
  readonly stamping: Block;
  /** Each has an item for each element of a memory, and raises the flag at a meeting. */
  readonly scans: readonly { readonly memory: number; readonly body: Block }[];
}

export function trialOf(body: Block, arrays: readonly IrArray[], item: Expr, flag: IrArray, sources: Sources): Trial {
  const all = arrays.map((array): Stamps => {
    const memory = sources.memoryOf(array)!;
    const cell = (name: string): IrArray =>
      sources.scratch(name, 'u32', { id: `${name} ${memory}`, length: { memory }, isCleared: true });
    return { array, memory, cells: ['last', 'first', 'touches'].map(cell) };
  });
  const number = convert(item, 'u32');

  function stamp({ array, index }: Access, touch: number): Block {
    const operands = [number, op('not', number), convert(int(touch), 'u32')];
    const cells = all.find((each) => each.array === array)?.cells ?? [];
    return cells.map((cell, i) => ({
      kind: 'atomic',
      op: i < 2 ? 'max' : 'or',
      array: cell,
      index,
      operands: [operands[i]],
    }));
  }

  function stampsOf(stmt: Stmt): Block {
    const out: Stmt[] = [];
    for (const root of exprsOf(stmt))
      visitExpr(root, (expr) => expr.kind === 'load' && out.push(...stamp(expr, TOUCH.read)));
    return stmt.kind === 'store' || stmt.kind === 'atomic' ? [...out, ...stamp(stmt, touchOf(stmt))] : out;
  }

  const stamped = rewriteStmts(body, (stmt) => {
    const isTestedAgain = stmt.kind === 'loop' && !stmt.count;
    return [...stampsOf(stmt), isTestedAgain ? { ...stmt, update: [...stmt.update, ...stampsOf(stmt)] } : stmt];
  });

  const scans = all.map(({ memory, cells }) => {
    const [last, first, touches] = cells.map((cell) => load(cell, builtin('globalId'), true));
    const isNot = (touch: number): Expr => op('ne', touches, convert(int(touch), 'u32'));
    const areSeveral = allOf([op('ne', last, op('not', first)), ...[0, TOUCH.read, TOUCH.add].map(isNot)]);
    // An extreme's winner is found from the element's last value, so nothing else may touch that.
    const hasExtreme = op('ge', touches, convert(int(TOUCH.min), 'u32'));
    const clashes = allOf([op('or', areSeveral, hasExtreme), isNot(TOUCH.min), isNot(TOUCH.max)]);
    return { memory, body: [when(clashes, [store(flag, int(0), int(1), true)])] };
  });
  return {
    stamping: prune(
      stamped,
      all.flatMap(({ cells }) => cells),
    ).body,
    scans,
  };
}
