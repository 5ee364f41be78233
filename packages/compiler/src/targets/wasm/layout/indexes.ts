/**
 * Writes each evenly spaced index as a sum in one order: first the terms that no loop changes, then those of ever deeper
 * loops, and the constant last. Little is then left to compute in the innermost loop, and spellings of one index give one code.
 */
import { AffineAnalysis, formToExpr, type Term } from '../../../analysis/affine.js';
import { read } from '../../../ir/build.js';
import { hasLoops } from '../../../ir/loops.js';
import type { Access, Block, Expr, Stmt, Variable } from '../../../ir/nodes.js';
import { declaredBy, hasExpr, mapBlocks, mapExprs, operandsOf, rewriteExpr, someExpr } from '../../../ir/walk.js';
import type { Memory } from '../../../loops/context.js';
import { asCounted } from '../../../loops/iterations.js';
import { collapse, nestOf } from '../../../loops/collapse.js';
import { removeDeadCode } from '../../../simplify/dead-code.js';
import { Divergence } from './divergence.js';
import type { Spread } from './gang-shape.js';
import { lanesOfBlock } from './loop-roles.js';
import { isVector } from './shapes.js';

export function orderIndexes(body: Block, spread: Spread): Block {
  if (!hasLoops(body)) return body;
  const affine = new AffineAnalysis(body);
  /** The constants that are in scope, by their definitions. Copies of code share such nodes. */
  const names = new Map<Expr, Variable>();
  /** How many loops lie round the innermost place where a variable gets a value. */
  const depths = new Map<Variable, number>();
  const noteDepths = (block: Block, depth: number): Block =>
    block.map((stmt) => {
      for (const variable of stmt.kind === 'assign' ? [stmt.variable] : declaredBy(stmt))
        depths.set(variable, Math.max(depth, depths.get(variable) ?? 0));
      return mapBlocks(stmt, (inner) => noteDepths(inner, depth + Number(stmt.kind === 'loop')));
    });
  noteDepths(body, 0);

  function depthOf(expr: Expr): number {
    if (expr.kind === 'variable') return depths.get(expr.variable) ?? 0;
    return expr.kind === 'load' ? Number.MAX_VALUE : Math.max(0, ...operandsOf(expr).map(depthOf));
  }
  const rankOf = ({ atoms }: Term): number => Math.max(...atoms.map(({ expr }) => depthOf(expr)));

  function ordered<Node extends Access>(access: Node, divergence: Divergence): Node {
    const form = affine.formOf(access.index);
    let repeatsWork = false;
    const terms = form.terms.map((term) => ({
      ...term,
      atoms: term.atoms.map(({ key, expr }) => {
        const name = operandsOf(expr).length > 0 && names.get(expr);
        repeatsWork ||= !name && !isCheap(expr) && !someExpr(access.index, (part) => part === expr);
        return { key, expr: name ? read(name) : expr };
      }),
    }));
    terms.sort((a, b) => rankOf(a) - rankOf(b) || Math.abs(b.coefficient) - Math.abs(a.coefficient));
    const index = formToExpr({ ...form, terms });
    return repeatsWork || isVector(divergence.ofExpr(index)) ? access : { ...access, index };
  }

  function visit(block: Block, divergence: Divergence): Block {
    const own: Expr[] = [];
    const rewritten = block.map((source) => {
      const lanes = lanesOfBlock(source);
      if (lanes) return mapBlocks(source, (inner) => visit(inner, new Divergence(inner, lanes)));
      const stmt = mapExprs(source, (root) =>
        rewriteExpr(root, (expr) => (expr.kind === 'load' ? ordered(expr, divergence) : expr)),
      );
      if (source.kind === 'let' && affine.definitions.has(source.variable) && !names.has(source.value)) {
        names.set(source.value, source.variable);
        own.push(source.value);
      }
      return stmt.kind === 'store' ? ordered(stmt, divergence) : mapBlocks(stmt, (inner) => visit(inner, divergence));
    });
    for (const definition of own) names.delete(definition);
    return rewritten;
  }

  return removeDeadCode(visit(body, new Divergence(body, spread)));
}

/** Makes one loop of each nest whose indexes run straight on from one inner loop to the next, so that no division is left. */
export function collapseNests(body: Block, spread: Spread, memory: Memory): Block {
  return body.flatMap((stmt): Stmt | Block => {
    if (stmt.kind === 'loop' && stmt.label.isRare) return stmt;
    const counted = asCounted(stmt);
    const nest = counted ? nestOf(counted, memory, { fewest: 1 }) : [];
    const collapsed = nest.length > 1 && orderIndexes(collapse(nest), spread);
    const divides = (expr: Expr): boolean => expr.kind === 'op' && expr.op === 'div' && expr.type === 'u32';
    return collapsed && !hasExpr(collapsed, divides)
      ? collapsed
      : mapBlocks(stmt, (inner) => collapseNests(inner, spread, memory));
  });
}

/** A name or a number, or one operation on those. */
function isCheap(expr: Expr): boolean {
  return expr.kind !== 'call' && operandsOf(expr).every((operand) => operandsOf(operand).length === 0);
}
