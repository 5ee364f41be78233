/**
 * Moves a load that is the same in every iteration to before its loop, where it can be shared and
 * vectorised. It takes only loads from arrays that nothing writes, and only as many as registers can hold.
 */
import { ItemAnalysis, withSafeLoads } from './item-analysis.js';
import { declare, read, variable } from '../ir/build.js';
import type { Block, Expr, IrArray, Loop, Stmt } from '../ir/nodes.js';
import { mapBlocks, mapExprs, rewriteExpr } from '../ir/walk.js';
import { type Context, listNames, type Outcome, plural } from './context.js';
import { constantTrips, jumpsOut, definedIn } from '../ir/loops.js';

const MAX_HOISTED = 64;

function hoistFrom(loop: Loop, analysis: ItemAnalysis, { memory }: Context, hoisted: IrArray[]): Block {
  const changed = definedIn([loop]);
  const counted = analysis.loops.get(loop.label);
  const entered = counted !== undefined && (constantTrips(counted) ?? 0) > 0 && !jumpsOut(loop.body);
  const values = new Map<string, Expr>();
  const before: Stmt[] = [];

  function replace(expr: Expr, isCertain: boolean): Expr {
    if (expr.kind !== 'load' || expr.array.space !== 'global') return expr;
    const expanded = analysis.expand(expr);
    const varies = !memory.isInvariant(expanded, changed);
    const key = analysis.affine.keyOf(expr);
    if (!varies && !values.has(key) && hoisted.length < MAX_HOISTED) {
      const held = variable(expr.array.name, expr.type);
      before.push(declare(held, isCertain ? expanded : withSafeLoads(expanded)));
      values.set(key, read(held));
      hoisted.push(expr.array);
    }
    return values.get(key) ?? expr;
  }

  // Loads of inner loops are hoisted already.
  const visit = (block: Block, isCertain: boolean): Block =>
    block.map((source) => {
      const stmt = mapExprs(source, (root) => rewriteExpr(root, (expr) => replace(expr, isCertain)));
      return stmt.kind === 'loop' ? stmt : mapBlocks(stmt, (inner) => visit(inner, false));
    });
  const body = visit(loop.body, entered);
  return [...before, { ...loop, body }];
}

export function hoist(body: Block, context: Context): Outcome {
  const analysis = new ItemAnalysis(body, context);
  const hoisted: IrArray[] = [];
  const visit = (block: Block): Block =>
    block.flatMap((source) => {
      const stmt = mapBlocks(source, visit);
      return stmt.kind === 'loop' ? hoistFrom(stmt, analysis, context, hoisted) : stmt;
    });
  const rewritten = visit(body);
  if (hoisted.length === 0) return 'no loop repeats a load from an array that stays unchanged';
  return { body: rewritten, text: `${plural(hoisted.length, 'load')} of ${listNames(hoisted)} moved out of loops` };
}
