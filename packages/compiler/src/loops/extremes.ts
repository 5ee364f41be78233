/**
 * Runs `least = Math.min(least, x)` in a loop on the hardware's own `min`, which is several times cheaper
 * than JavaScript's, but may drop a NaN or the sign of a zero. Two more variables keep those, and put them
 * right after the loop: a sum of magnitudes is NaN only if a term is, and the least has a sign if any has.
 */
import { assign, constant, declare, isRead, named, op, read, typedOp, variable } from '../ir/build.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { mapBlocks, rewriteStmts, visitExprs, visitStmts } from '../ir/walk.js';
import { carriedBy } from './carried.js';
import { type Context, listNames, type Outcome } from './context.js';
import { jumpsOut } from './iterations.js';

const SIGN = 2 ** 31;
const EXTREMES = {
  min: { native: 'nativeMin', join: 'or', pick: 'and', mask: SIGN },
  max: { native: 'nativeMax', join: 'and', pick: 'or', mask: SIGN - 1 },
} as const;

type Extreme = keyof typeof EXTREMES;

const bitsOf = (value: Expr): Expr => typedOp('bitcast', 'u32', value);

function candidatesIn(value: Expr, extreme: Extreme): Expr[] {
  return value.kind === 'op' && value.op === extreme
    ? value.args.flatMap((arg) => candidatesIn(arg, extreme))
    : [value];
}

/** Whether the loop does nothing with the variable but take this extreme of it and other values. */
function onlyTakes(extreme: Extreme, target: Variable, loop: Stmt): boolean {
  let [updates, reads, isPlain] = [0, 0, true];
  visitExprs([loop], (expr) => (reads += +isRead(expr, target)));
  visitStmts([loop], (stmt) => {
    if (stmt.kind !== 'assign' || stmt.variable !== target) return;
    updates++;
    isPlain &&= candidatesIn(stmt.value, extreme).some((candidate) => isRead(candidate, target));
  });
  return isPlain && reads === updates;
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
    // A driver that saw Infinity here would not wait for a NaN.
    declare(sizes, op('opaque', op('abs', read(target)))),
    declare(signs, bitsOf(read(target))),
    ...rewriteStmts(block, (stmt) =>
      stmt.kind === 'assign' && stmt.variable === target
        ? candidatesIn(stmt.value, extreme).flatMap((each) => (isRead(each, target) ? [] : update(each)))
        : stmt,
    ),
    assign(target, op('select', op('isNaN', read(sizes)), read(sizes), typedOp('bitcast', 'f32', signed))),
  ];
}

export function extremes(body: Block, { fastMath }: Context): Outcome {
  if (fastMath) return 'fastMath leaves all of them to the hardware';
  const done: Variable[] = [];
  const visit = (block: Block): Block =>
    block.flatMap((stmt) => {
      const carried = stmt.kind === 'loop' && !jumpsOut([stmt]) ? carriedBy([stmt]) : [];
      const found = carried.flatMap((target) => {
        const isOpen = target.type === 'f32' && !done.includes(target);
        const extreme = isOpen && (['min', 'max'] as const).find((each) => onlyTakes(each, target, stmt));
        return extreme ? [{ extreme, target }] : [];
      });
      done.push(...found.map(({ target }) => target));
      const inner: Block = [mapBlocks(stmt, visit)];
      return found.reduce((code, { extreme, target }) => inHardware(extreme, target, code), inner);
    });
  const rewritten = visit(body);
  if (done.length === 0) return 'no loop only takes the least or the greatest of floats';
  return { body: rewritten, text: `${listNames(done)} kept by the hardware, and put right for NaN and −0 afterwards` };
}
