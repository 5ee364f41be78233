/**
 * Makes loops of constant length count 0, 1, 2…, so that their length shows, all items share them, and their indexes line up
 * with vectors. `for (j = i - 2; j <= i + 2; j++)` and `for (k = n - 1; k >= 0; k--) sum += …` both become such loops.
 */
import { AffineAnalysis, constantOf, formToExpr, subtractForms } from '../analysis/affine.js';
import { isReorderable, reductionsOf } from '../analysis/reductions.js';
import { ItemAnalysis } from './item-analysis.js';
import { assign, countUp, declare, guarded, int, op, read, TRUE, variable } from '../ir/build.js';
import { bodyWithoutContinue, carriedBy, counterAt, hasLoops, runsToEnd } from '../ir/loops.js';
import type { Block, Expr, Loop } from '../ir/nodes.js';
import { fitsType, rangeOf } from '../ir/types.js';
import { operandsOf, rewriteExprs, someStmt } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import type { Context } from './context.js';
import { iteration, rewriteCounted } from './iterations.js';
import { writeOutTurns } from './turns.js';

/** A loop with constant bounds that is no longer than this may be unrolled as it is. */
const SHORT_TRIPS = 64;

/** Whether nothing can tell in which order the iterations run. */
function isOrderFree(loop: Loop): boolean {
  const hasEffects = someStmt(
    loop.body,
    ({ kind }) => !['let', 'assign', 'if', 'loop', 'block', 'break', 'continue', 'comment'].includes(kind),
  );
  return !hasEffects && reductionsOf(loop).filter(isReorderable).length === carriedBy(loop.body).length;
}

/** Drops the terms that cancel, as in `(x + 1) - (x - 2)` and `(row * n + k) - row * n`. */
export function cancelTerms(body: Block): Block {
  const affine = new AffineAnalysis(body);
  const masks = new Map<Expr, number>();
  /** A bit for each global id that the expression reads. */
  const idsIn = (source: Expr): number => {
    const expr = affine.resolve(source);
    if (expr.kind === 'builtin') return expr.name === 'globalId' ? 1 << expr.dimension : 0;
    if (!masks.has(expr))
      masks.set(
        expr,
        operandsOf(expr).reduce((mask, operand) => mask | idsIn(operand), 0),
      );
    return masks.get(expr)!;
  };
  return rewriteExprs(body, (expr) => {
    if (expr.kind !== 'op' || expr.type !== 'i32') return expr;
    const form = affine.formOf(expr);
    const left = form.terms.flatMap(({ atoms }) => atoms).reduce((mask, atom) => mask | idsIn(atom.expr), 0);
    return form.terms.length === 0 || left !== idsIn(expr) ? formToExpr(form) : expr;
  });
}

function rebaseLoops(body: Block, context: Context): Block {
  const analysis = new ItemAnalysis(body, context);
  return rewriteCounted(body, (counted) => {
    const { loop, counter, from, to, step } = counted;
    const start = analysis.affine.formOf(from);
    const length = constantOf(subtractForms(analysis.affine.formOf(to), start));
    if (length === undefined || length * step <= 0 || !runsToEnd(loop)) return undefined;
    const trips = Math.ceil(length / step);
    const isLong = trips > SHORT_TRIPS;
    if (from.kind === 'const' && ((from.value === 0 && step === 1) || !isLong)) return undefined;

    // Forms are exact only modulo 2^32, and a loop whose end has wrapped round does not run.
    const neverWraps = analysis
      .rangeOf(start, true)
      ?.every((end) => fitsType(end, 'i32') && fitsType(end + length, 'i32'));
    const first = variable(counter.name, 'i32');
    const at = (done: Expr): Expr => counterAt({ ...counted, from: read(first) }, done);
    const last = at(int(trips - 1));
    const isReversed = step < 0 && isLong && isOrderFree(loop);
    const valueAt = isReversed ? (done: Expr) => op('add', last, op('mul', done, int(-step))) : at;
    const rebased = countUp({ name: counter.name, restores: loop.label.restores }, int(0), int(trips), (done) =>
      iteration(bodyWithoutContinue(loop), counter, valueAt(done)),
    );
    // Against a constant, the test is one that `interior` can drop.
    const [least, most] = rangeOf('i32');
    const isEntered = op(step > 0 ? 'le' : 'ge', read(first), int((step > 0 ? most : least) - length));
    return [
      declare(first, from),
      ...guarded(neverWraps ? TRUE : isEntered, [...rebased, assign(counter, at(int(trips)))]),
    ];
  });
}

export function normaliseLoops(source: Block, context: Context): Block {
  if (!hasLoops(source)) return source;
  const passes = [cancelTerms, (body: Block) => rebaseLoops(body, context), cancelTerms, writeOutTurns];
  return passes.reduce((body, pass) => {
    const next = pass(body);
    return next === body ? body : simplifyBlock(next);
  }, source);
}
