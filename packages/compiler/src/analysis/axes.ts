/** Chooses which id neighbouring threads differ in, so that they touch neighbouring memory. */
import type { RangeShape } from '../../../format/src/contracts/schedule.js';
import type { Block, Dimension, Expr, Variable } from '../ir/nodes.js';
import { blocksOf, operandsOf, visitAccesses, visitStmts, withoutBlocks } from '../ir/walk.js';
import { likelyTrips } from './weight.js';

/** The range's dimensions, the contiguous one first. */
export type Axes = readonly [Dimension, Dimension, Dimension];

/** From this stride on, every thread's access is a memory transaction of its own. */
export const FAR = 32;

/**
 * Estimates how many elements an index moves when `unknown` grows by one, up to `FAR`. Unlike an affine
 * form it sees through clamps, wrapping and mutable variables, since a wrong guess costs only speed.
 */
export function strideEstimator(block: Block, isUnknown: (expr: Expr) => boolean): (index: Expr) => number {
  const strides = new Map<Variable, number>();

  function stride(expr: Expr): number {
    if (isUnknown(expr)) return 1;
    if (expr.kind === 'variable') return strides.get(expr.variable) ?? 0;
    const operands = operandsOf(expr).filter((operand) => operand.type !== 'bool');
    const widest = Math.max(0, ...operands.map(stride));
    if (expr.kind === 'load') return widest && FAR;
    if (expr.kind !== 'op' || (expr.op !== 'mul' && expr.op !== 'shl')) return widest;
    const factor = operands.find((operand) => operand.kind === 'const')?.value ?? FAR;
    return Math.min(FAR, widest * (expr.op === 'shl' ? 2 ** factor : Math.abs(factor)));
  }

  visitStmts(block, (stmt) => {
    if (stmt.kind !== 'let' && stmt.kind !== 'assign') return;
    strides.set(stmt.variable, Math.max(strides.get(stmt.variable) ?? 0, stride(stmt.value)));
  });
  return stride;
}

export function isGlobalId(expr: Expr, dimension: Dimension): boolean {
  return expr.kind === 'builtin' && expr.name === 'globalId' && expr.dimension === dimension;
}

function memoryCost(block: Block, stride: (index: Expr) => number): number {
  let cost = 0;
  for (const stmt of block) {
    visitAccesses([withoutBlocks(stmt)], (access) => {
      // A scattered store costs more than a scattered load, which the cache may serve.
      if (access.array.space === 'global') cost += stride(access.index) * (access.kind === 'load' ? 1 : 2);
    });
    for (const inner of blocksOf(stmt))
      cost += memoryCost(inner, stride) * (stmt.kind === 'loop' ? likelyTrips(stmt) : 1);
  }
  return cost;
}

export function chooseAxes(block: Block, shape: Pick<RangeShape, 'extent'>): Axes {
  const dimensions: [Dimension, Dimension, Dimension] = [0, 1, 2];
  const costs = dimensions.map((d) => {
    const stride = strideEstimator(block, (expr) => isGlobalId(expr, d));
    return shape.extent[d] === 1 ? Number.MAX_VALUE : memoryCost(block, stride);
  });
  return dimensions.sort((a, b) => costs[a] - costs[b]);
}
