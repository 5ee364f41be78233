/** The code that uses an atomic's old value, closed over what it needs from the item. */
import { getOrAdd } from '../../../../format/src/maps.js';
import { weightOf } from '../../analysis/weight.js';
import { declare, int, read, variable } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { jumpsOutOf } from '../../ir/loops.js';
import type { Atomic, Block, BuiltinName, Expr, Stmt, Variable } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import {
  arraysOf,
  assignedIn,
  declaredBy,
  rewriteStmts,
  someStmt,
  variablesUsedIn,
  visitStmts,
} from '../../ir/walk.js';
import type { Context } from '../context.js';
import type { ItemAnalysis } from '../item-analysis.js';

export interface Continuation {
  readonly old: Variable;
  readonly parameters: readonly Variable[];
  /** It reads no other variable, and no id. */
  readonly body: Block;
}

/** Each of a thread's items holds its own parameters, and gets its own copy of the code. */
const MOST_PARAMETERS = 10;
const MOST_WEIGHT = 400;
const SAME_FOR_ALL: readonly BuiltinName[] = ['globalSize', 'start', 'end', 'passId', 'seed'];

/** The shortest start of `rest` after which nothing depends on the atomic's old value, or on that start itself. */
export function dependentRun({ result }: Atomic, rest: Block): Block {
  const tainted = new Set(result ? [result] : []);
  let end = 0;
  rest.forEach((stmt, at) => {
    if (![...variablesUsedIn([stmt])].some((used) => tainted.has(used))) return;
    const added = rest.slice(end, at + 1);
    for (const changed of [...added.flatMap(declaredBy), ...assignedIn(added)]) tainted.add(changed);
    end = at + 1;
  });
  return rest.slice(0, end);
}

/** The jumps that leave the run end the item. */
function withOwnEnd(run: Block): Block {
  const [jumps, label] = [new Set<Stmt>(jumpsOutOf(run)), { name: 'item' }];
  if (jumps.size === 0) return run;
  return [
    { kind: 'block', label, body: rewriteStmts(run, (stmt) => (jumps.has(stmt) ? { kind: 'break', label } : stmt)) },
  ];
}

/** Gives the values of the parameters too, as they can be computed at the atomic. */
export function continuationOf(
  atomic: Atomic,
  run: Block,
  { affine }: ItemAnalysis,
  { shape }: Context,
): { continuation: Continuation; values: Expr[] } | undefined {
  const isTied =
    arraysOf(run).some(({ space }) => space === 'private' || space === 'group') ||
    someStmt(run, ({ kind }) => kind === 'log' || kind === 'allocate');
  if (isTied || weightOf(run) > MOST_WEIGHT) return undefined;

  const old = { ...(atomic.result ?? variable('', valueType(atomic.array.element))) };
  const standIns = new Map(atomic.result ? [[atomic.result, old]] : []);
  const captured = new Map<unknown, { parameter: Variable; value: Expr }>();
  const capture = (key: unknown, parameter: Variable, value: Expr): Variable => {
    return getOrAdd(captured, key, () => ({ parameter, value })).parameter;
  };

  const free = variablesUsedIn(run);
  visitStmts([atomic, ...run], (stmt) => declaredBy(stmt).forEach((declared) => free.delete(declared)));
  const head: Stmt[] = [];
  for (const each of free) {
    const source = affine.resolve(read(each));
    if (['builtin', 'param', 'length', 'const'].includes(source.kind)) head.push(declare(each, source));
    else standIns.set(each, capture(each, { ...each }, read(each)));
  }
  const withoutIds = (expr: Expr): Expr => {
    if (expr.kind !== 'builtin' || SAME_FOR_ALL.includes(expr.name)) return expr;
    if (expr.name === 'globalId' && shape.whole && shape.extent[expr.dimension] === 1) return int(0);
    return read(capture(expr.name + expr.dimension, variable('id', expr.type), expr));
  };
  const body = cloneBlock([...head, ...withOwnEnd(run)], withoutIds, standIns);
  if (captured.size > MOST_PARAMETERS) return undefined;
  const [parameters, values] = [
    [...captured.values()].map((each) => each.parameter),
    [...captured.values()].map((each) => each.value),
  ];
  return { continuation: { old, parameters, body }, values };
}
