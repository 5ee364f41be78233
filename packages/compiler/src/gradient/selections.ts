/**
 * A loop that only picks a value, such as the least distance, passes its adjoint to one iteration. This has the loop note
 * which that is. The derivative then takes the loop for a constant, and computes that iteration once more.
 */
import { assign, constant, declare, int, isRead, named, op, read, variable, when } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { carriedBy, jumpsOut, jumpsOutOf } from '../ir/loops.js';
import type { Block, Expr, Loop, Stmt, Variable } from '../ir/nodes.js';
import { isFloat } from '../ir/types.js';
import { mapBlocks, rewriteExprs, rewriteStmts, someStmt } from '../ir/walk.js';
import { carries } from './activity.js';
import { extentOf } from './forms.js';
import { sitesOf } from './sites.js';
import type { Indexes } from './indexes.js';
import { prune } from './liveness.js';
import { changedBy, writtenBy } from './places.js';
import { isReport, SHORT_LOOP } from './prepare.js';

type Assign = Extract<Stmt, { kind: 'assign' }>;

/** How an assignment chooses between its variable and a candidate. Without `test` or `order`, it takes the candidate. */
interface Choice {
  readonly candidate: Expr;
  readonly test?: Expr;
  /** For `min` and `max`: how a candidate that wins compares with the variable. */
  readonly order?: 'lt' | 'le' | 'gt' | 'ge';
}

function choiceOf({ variable: target, value }: Assign): Choice {
  const side = value.kind === 'op' ? value.args.findIndex((arg) => isRead(arg, target)) : -1;
  if (value.kind !== 'op' || side < 0) return { candidate: value };
  const { op: name, args } = value;
  if (name === 'select') return { candidate: args[3 - side], test: side === 2 ? args[0] : op('not', args[0]) };
  if (name !== 'min' && name !== 'max') return { candidate: value };
  // A tie goes to the first operand.
  return { candidate: args[1 - side], order: `${name === 'min' ? 'l' : 'g'}${side === 0 ? 't' : 'e'}` };
}

interface Selection extends Choice {
  readonly setter: Assign;
  /** It gives the variable the candidate of an iteration that reached the setter, from the counter alone. */
  readonly again: Block;
}

function selectionOf(loop: Loop, target: Variable): Selection | undefined {
  const isSetter = (stmt: Stmt): stmt is Assign => stmt.kind === 'assign' && stmt.variable === target;
  const [site, other] = sitesOf(loop.body, isSetter);
  if (other || site.loops.length > 0) return undefined;
  const choice = choiceOf(site.stmt);
  // That iteration took the way to the setter, and so none of the jumps before it.
  const way = site.path.flatMap(({ block, position }) => block.slice(0, position));
  const jumps = new Set<Stmt>(jumpsOutOf(way));
  const straight = rewriteStmts(way, (stmt) => (jumps.has(stmt) || isReport(stmt) ? [] : stmt));
  const { body, live } = prune([...straight, assign(target, choice.candidate)], [target]);
  const needsState = changedBy(loop.body).some((place) => live.has(place));
  return needsState || carriedBy(body).length > 1 ? undefined : { ...choice, setter: site.stmt, again: body };
}

function selectionsOf(loop: Loop): Selection[] {
  const floats = carriedBy(loop.body).filter(({ type }) => isFloat(type));
  const isUsed = (stmt: Stmt): boolean =>
    (stmt.kind === 'let' || stmt.kind === 'assign' || stmt.kind === 'store') &&
    carries(stmt.kind === 'assign' ? choiceOf(stmt).candidate : stmt.value, new Set(floats));
  // Behind a jump that leaves more than the loop, the variables would miss their values.
  if (writtenBy([loop]).size > 0 || jumpsOut([loop]) || someStmt(loop.body, isUsed)) return [];
  const selections = floats.map((target) => selectionOf(loop, target));
  return selections.every((each) => !!each) ? selections : [];
}

interface Selecting {
  readonly body: Block;
  /** What the derivative takes in the place of some statements. */
  readonly standIns: ReadonlyMap<Stmt, Block>;
}

function rewritten(loop: Loop, selections: readonly Selection[], standIns: Map<Stmt, Block>): Block {
  const { counter, from, step } = loop.count!;
  const [head, foot]: Stmt[][] = [[], []];
  const none = named('', op('sub', from, int(step)), head);
  const setters = new Map<Stmt, Block>();
  const holders = new Map<Variable, Variable>();
  for (const { setter, candidate, test, order, again } of selections) {
    const { variable: target } = setter;
    const [held, best, winner] = [{ ...target }, { ...target }, variable('winner', 'i32', true)];
    holders.set(target, held);
    head.push(declare(held, read(target)), declare(winner, none));
    const take = (into: Variable, value: Expr): Block => [assign(into, value), assign(winner, read(counter))];
    const finish = assign(target, read(held));
    foot.push(finish);
    const iteration = cloneBlock(again, (expr) => (isRead(expr, counter) ? read(winner) : expr));
    const recomputed = when(op('ne', read(winner), none), iteration);
    if (!order) {
      setters.set(setter, test ? [when(test, take(held, candidate))] : take(held, candidate));
      standIns.set(finish, [recomputed]);
      continue;
    }
    // The loop keeps its own `min` or `max` beside the search, for the sake of NaN.
    const own: Stmt[] = [];
    const value = named('', candidate, own);
    const extreme = op(order[0] === 'l' ? 'min' : 'max', read(held), value);
    head.push(declare(best, read(target)));
    setters.set(setter, [...own, assign(held, extreme), when(op(order, value, read(best)), take(best, value))]);
    const factor = op('select', op('isNaN', read(held)), constant(target.type, NaN), constant(target.type, 1));
    standIns.set(finish, [recomputed, assign(target, op('mul', read(target), factor))]);
  }
  const searching = rewriteExprs(
    rewriteStmts([loop], (stmt) => setters.get(stmt) ?? stmt),
    (expr) => (expr.kind === 'variable' && holders.has(expr.variable) ? read(holders.get(expr.variable)!) : expr),
  );
  return [...head, ...searching, ...foot];
}

/** The body must have been through `withAxes`. It computes what it did. */
export function withSelections(body: Block, indexes: Indexes): Selecting {
  const standIns = new Map<Stmt, Block>();
  const visit = (block: Block): Block =>
    block.flatMap((stmt) => {
      const axis = stmt.kind === 'loop' && indexes.axisOf(stmt);
      const selections = axis ? selectionsOf(stmt) : [];
      const pays = axis && selections.length > 0 && extentOf(axis) > SHORT_LOOP;
      return pays ? rewritten(stmt, selections, standIns) : mapBlocks(stmt, visit);
    });
  return { body: visit(body), standIns };
}
