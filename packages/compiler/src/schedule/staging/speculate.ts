/**
 * Takes the loops that a whole tile runs in step out from under guards such as `if (row < n)`, so that
 * they can be shared between items and hold barriers.
 *
 * An item that fails the guard then runs them too. Its loads are made safe, its effects are guarded, and
 * the variables that it changed are put back. Such a loop is counted and has uniform bounds, so it ends.
 */
import { type ItemAnalysis, withSafeLoads } from '../../loops/item-analysis.js';
import {
  allOf,
  assign,
  conjunctsOf,
  constant,
  declare,
  guarded,
  isConstant,
  op,
  read,
  variable,
  when,
} from '../../ir/build.js';
import type { Block, Expr, Label, Stmt, Variable } from '../../ir/nodes.js';
import { mapBlocks, mapExprs, rewriteExpr, rewriteStmts, someStmt } from '../../ir/walk.js';
import { carriedBy, onlyComputes } from '../../ir/loops.js';
import { uniformLoops } from '../../loops/uniform-loops.js';
import { type Corners, mayHold } from './reach.js';

/** A statement without uniform loops, for an item that may be inactive. */
function underMask(stmt: Stmt, active: Expr, makeSafe: (expr: Expr) => Expr): Block {
  if (isConstant(active, 1) || stmt.kind === 'allocate') return [stmt];
  if (onlyComputes([stmt])) {
    return rewriteStmts([stmt], (inner) => mapExprs(inner, makeSafe));
  }
  if (stmt.kind === 'check') {
    const safe = mapExprs(stmt, makeSafe) as typeof stmt;
    return [{ ...safe, condition: op('or', op('not', active), safe.condition) }];
  }
  if (stmt.kind !== 'atomic' || !stmt.result) return [when(active, [stmt])];
  const { name, type } = stmt.result;
  const [old, kept] = [variable(name, type), variable(name, type, true)];
  return [
    declare(kept, constant(type, 0)),
    when(active, [{ ...stmt, result: old }, assign(kept, read(old))]),
    declare(stmt.result, read(kept)),
  ];
}

export interface Speculated {
  readonly body: Block;
  /** Whether a load of the new code is in bounds for all the items of the launch. */
  readonly isProven: (load: Expr) => boolean;
  /** For each uniform loop, the test of the ids that tells the items that would have run it. */
  readonly activeIn: ReadonlyMap<Label, Expr>;
}

/** `inRange` tells the launch's items from those that pad a tile. */
export function speculate(analysis: ItemAnalysis, inRange: Expr, corners: Corners): Speculated {
  const uniform = new Map(uniformLoops(analysis).map((counted) => [counted.loop.label, counted]));
  const holdsUniformLoop = (block: Block): boolean =>
    someStmt(block, (stmt) => stmt.kind === 'loop' && uniform.has(stmt.label));

  const activeIn = new Map<Label, Expr>();
  const provenInRange = new Set<Expr>();
  const makeSafeOutOfRange = (root: Expr): Expr =>
    rewriteExpr(root, (expr) => {
      if (expr.kind !== 'load' || !expr.inBounds) return expr;
      const safe = { ...expr, inBounds: false };
      provenInRange.add(safe);
      return safe;
    });

  function runArm(arm: Block, taken: Expr, active: Expr, outer: readonly Variable[]): Block {
    if (arm.length === 0) return [];
    const inside = allOf([active, taken]);
    if (!holdsUniformLoop(arm)) return [when(inside, arm)];
    const saves: Stmt[] = [];
    const restores = carriedBy(arm).map((changed) => {
      const saved = variable(changed.name, changed.type);
      saves.push(declare(saved, read(changed)));
      return assign(changed, op('select', taken, read(changed), read(saved)));
    });
    return [...saves, ...visit(arm, inside, outer), ...restores];
  }

  function open(stmt: Stmt, active: Expr, outer: readonly Variable[]): Stmt | Block {
    if (!holdsUniformLoop([stmt]))
      return underMask(stmt, active, active === inRange ? makeSafeOutOfRange : withSafeLoads);
    if (stmt.kind === 'loop') {
      activeIn.set(stmt.label, active);
      return { ...stmt, body: visit(stmt.body, active, [...outer, uniform.get(stmt.label)!.counter]) };
    }
    if (stmt.kind !== 'if' || analysis.isUniform(stmt.condition, outer)) {
      return mapBlocks(stmt, (inner) => visit(inner, active, outer));
    }
    // It is a test of the ids alone. Worked out afresh at each use, it holds no register through the loops.
    const taken = analysis.expand(stmt.condition);
    const necessary = conjunctsOf(taken)
      .flatMap((part) => [part, mayHold(part, corners, analysis)])
      .filter((part) => analysis.isUniform(part, outer));
    return [
      ...guarded(allOf(necessary), runArm(stmt.then, taken, active, outer)),
      ...runArm(stmt.else, op('not', taken), active, outer),
    ];
  }

  function visit(block: Block, active: Expr, outer: readonly Variable[]): Block {
    // Nothing after the last loop needs to run for an inactive item.
    const end = outer.length > 0 ? block.length : block.findLastIndex((stmt) => holdsUniformLoop([stmt])) + 1;
    const rest = end < block.length ? guarded(active, block.slice(end)) : [];
    return [...block.slice(0, end).flatMap((stmt) => open(stmt, active, outer)), ...rest];
  }

  const body = visit(analysis.body, inRange, []);
  return {
    body,
    activeIn,
    isProven: (load) => (load.kind === 'load' && load.inBounds === true) || provenInRange.has(load),
  };
}
