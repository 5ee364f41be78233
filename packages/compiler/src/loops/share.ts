/** Loads each element once, and keeps it in a register for the later loads that must find the same value. */
import { AffineAnalysis } from '../analysis/affine.js';
import { declare, read, variable } from '../ir/build.js';
import type { Block, Expr, IrArray, Stmt } from '../ir/nodes.js';
import { mapBlocks, mapExprs, mapOperands } from '../ir/walk.js';
import { LastWrites } from './last-writes.js';
import { type Context, listNames, type Outcome, plural } from './context.js';

export function share(body: Block, { memory }: Context): Outcome {
  const affine = new AffineAnalysis(body, memory.isFixed);
  const lastWrites = new LastWrites(memory, affine);
  const saved: IrArray[] = [];

  function visit(block: Block, outer: ReadonlyMap<string, Expr>): Block {
    const held = new Map(outer);
    const out: Stmt[] = [];

    function replace(expr: Expr): Expr {
      if (expr.kind !== 'load' || expr.array.space === 'private') return mapOperands(expr, replace);
      const key = `${affine.keyOf(expr)} ${lastWrites.stamp(expr)}`;
      if (held.has(key)) {
        saved.push(expr.array);
      } else {
        const value = variable(expr.array.name, expr.type);
        out.push(declare(value, mapOperands(expr, replace)));
        held.set(key, read(value));
      }
      return held.get(key)!;
    }

    for (const source of block) {
      // A loop's test runs many times, and its update must stay one statement.
      if (source.kind === 'loop') {
        lastWrites.pass(source);
        out.push({ ...source, body: visit(source.body, held) });
      } else {
        out.push(mapBlocks(mapExprs(source, replace), (inner) => visit(inner, held)));
      }
      lastWrites.pass(source);
    }
    return out;
  }

  const rewritten = visit(body, new Map());
  if (saved.length === 0) return 'no element is loaded twice';
  return { body: rewritten, text: `${plural(saved.length, 'load')} of ${listNames(saved)} served from registers` };
}
