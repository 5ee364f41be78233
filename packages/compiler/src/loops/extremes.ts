/**
 * Runs `least = Math.min(least, x)` in a loop on the hardware's own `min`, which is several times cheaper
 * than JavaScript's, but may drop a NaN or the sign of a zero. Two more variables keep those, and put them
 * right after the loop: a sum of magnitudes is NaN only if a term is, and the least has a sign if any has.
 */
import { derivationOf, isReorderable, reductionsOf } from '../analysis/reductions.js';
import { assign, constant, declare, isRead, named, op, read, typedOp, variable } from '../ir/build.js';
import { carriedBy, jumpsOut } from '../ir/loops.js';
import type { Block, Expr, Loop, Stmt, Variable } from '../ir/nodes.js';
import { mapBlocks, rewriteStmts, someStmt } from '../ir/walk.js';
import { type Context, listNames, type Outcome } from './context.js';

const SIGN = 2 ** 31;
const EXTREMES = {
  min: { native: 'nativeMin', join: 'or', pick: 'and', mask: SIGN },
  max: { native: 'nativeMax', join: 'and', pick: 'or', mask: SIGN - 1 },
} as const;

type Extreme = keyof typeof EXTREMES;

const bitsOf = (value: Expr): Expr => typedOp('bitcast', 'u32', value);

/** The values that an assignment takes the extreme of, if it does so whatever happens. */
function candidatesOf(stmt: Stmt, target: Variable): readonly Expr[] | undefined {
  const derivation = stmt.kind === 'assign' && derivationOf(stmt.value, (expr) => isRead(expr, target));
  return derivation && derivation.sources.length === 1 ? derivation.others : undefined;
}

function extremesOf(loop: Loop, done: readonly Variable[]): { extreme: Extreme; target: Variable }[] {
  const open = jumpsOut([loop]) ? [] : carriedBy([loop]).filter((each) => each.type === 'f32' && !done.includes(each));
  return reductionsOf(loop, open).flatMap((reduction) => {
    const { op: extreme, variable: target } = reduction;
    const isIndirect = someStmt(
      [loop],
      (stmt) => stmt.kind === 'assign' && stmt.variable === target && !candidatesOf(stmt, target),
    );
    return (extreme === 'min' || extreme === 'max') && isReorderable(reduction) && !isIndirect
      ? [{ extreme, target }]
      : [];
  });
}

function inHardware(extreme: Extreme, target: Variable, block: Block): Block {
  const { native, join, pick, mask } = EXTREMES[extreme];
  const [sizes, signs] = [variable(`${target.name}_sizes`, 'f32', true), variable(`${target.name}_signs`, 'u32', true)];
  const update = (candidate: Expr): Block => {
    const head: Stmt[] = [];
    const value = named('', candidate, head);
    return [
      ...head,
      assign(target, op(native, read(target), value)),
      assign(sizes, op('add', read(sizes), op('abs', value))),
      assign(signs, op(join, read(signs), bitsOf(value))),
    ];
  };
  const signed = op(join, bitsOf(read(target)), op(pick, read(signs), constant('u32', mask)));
  return [
    // A driver that saw a constant Infinity here could fold the NaN away.
    declare(sizes, op('opaque', op('abs', read(target)))),
    declare(signs, bitsOf(read(target))),
    ...rewriteStmts(block, (stmt) =>
      stmt.kind === 'assign' && stmt.variable === target ? candidatesOf(stmt, target)!.flatMap(update) : stmt,
    ),
    assign(target, op('select', op('isNaN', read(sizes)), read(sizes), typedOp('bitcast', 'f32', signed))),
  ];
}

export function extremes(body: Block, { fastMath }: Context): Outcome {
  if (fastMath) return 'fastMath leaves all of them to the hardware';
  const done: Variable[] = [];
  const visit = (block: Block): Block =>
    block.flatMap((stmt) => {
      const found = stmt.kind === 'loop' ? extremesOf(stmt, done) : [];
      done.push(...found.map(({ target }) => target));
      const inner: Block = [mapBlocks(stmt, visit)];
      return found.reduce((code, { extreme, target }) => inHardware(extreme, target, code), inner);
    });
  const rewritten = visit(body);
  if (done.length === 0) return 'no loop only takes the least or the greatest of floats';
  return { body: rewritten, text: `${listNames(done)} kept by the hardware, and put right for NaN and −0 afterwards` };
}
