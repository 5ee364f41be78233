/**
 * Splits a loop whose bounds move with the ids, such as `for (j = i + 1; j < n; j++)`. The iterations that
 * all the items of a tile have in common become a loop of their own, which they can run in step. So do the
 * few before it and after it, in which each item drops those that are not its own.
 */
import { atCorner, formToExpr } from '../analysis/affine.js';
import { isGlobalId } from '../analysis/axes.js';
import { ItemAnalysis } from './item-analysis.js';
import { allOf, assign, builtin, countUp, int, named, op } from '../ir/build.js';
import type { Block, Dimension, Expr, Stmt } from '../ir/nodes.js';
import { arraysOf, rewriteStmts } from '../ir/walk.js';
import { type Context, type Outcome, plural } from './context.js';
import { bodyWithoutContinue, hasLoops, runsToEnd } from '../ir/loops.js';
import { type Counted, iteration } from './iterations.js';
import { uniformLoops } from './uniform-loops.js';
import { withoutBranch } from './without-branch.js';

/** With fewer iterations, or a bound that moves faster, a tile's items have too little in common. */
const MIN_TRIPS = 384;
const MAX_SLOPE = 2;
/** Within this, a bound cannot wrap round even for the items that pad a tile. */
const MAX_BOUND = 2 ** 30;

interface Bound {
  readonly own: Expr;
  /** Over the items of a tile. */
  readonly least: Expr;
  readonly greatest: Expr;
  readonly moves: boolean;
}

function boundOf(expr: Expr, analysis: ItemAnalysis, { axes, shape }: Context): Bound | undefined {
  if (analysis.isUniform(expr, [])) return { own: expr, least: expr, greatest: expr, moves: false };
  const form = analysis.affine.formOf(expr);
  if (!analysis.rangeOf(form, true)?.every((end) => Math.abs(end) <= MAX_BOUND)) return undefined;
  const spanned = axes.slice(0, 2).filter((d) => shape.extent[d] > 1);
  const moving = form.terms.filter(({ atoms }) => spanned.some((d) => isGlobalId(atoms[0].expr, d)));
  if (moving.some(({ coefficient }) => Math.abs(coefficient) > MAX_SLOPE)) return undefined;
  const corner = (d: Dimension, isLast: boolean): Expr | undefined =>
    spanned.includes(d) ? builtin(isLast ? 'tileLast' : 'tileFirst', d) : undefined;
  const extreme = (sign: number): Expr => formToExpr(atCorner(form, sign, corner));
  return { own: formToExpr(form), least: extreme(-1), greatest: extreme(1), moves: moving.length > 0 };
}

function split(counted: Counted, analysis: ItemAnalysis, context: Context): { block: Block; middle: Stmt } | undefined {
  const { loop, counter, step } = counted;
  if (Math.abs(step) !== 1 || hasLoops(loop.body) || !runsToEnd(loop)) return undefined;
  if (!arraysOf(loop.body).some(({ space }) => space === 'global')) return undefined;
  // A loop that counts down is taken as counting its complement up, which cannot wrap round.
  const upward = (value: Expr): Expr => (step > 0 ? value : op('sub', int(-1), value));
  const from = boundOf(upward(counted.from), analysis, context);
  const to = boundOf(upward(counted.to), analysis, context);
  if (!from || !to || !(from.moves || to.moves)) return undefined;
  if (!context.eager && !analysis.sample(op('sub', to.own, from.own)).some((trips = 0) => trips >= MIN_TRIPS)) {
    return undefined;
  }

  const head: Stmt[] = [];
  const [start, end] = [named('start', from.greatest, head), named('end', to.least, head)];
  const each = (at: Expr): Block => iteration(bodyWithoutContinue(loop), counter, upward(at));
  const fringe = (first: Expr, last: Expr): Block =>
    countUp({ name: 'fringe', isShort: true }, first, last, (at) => {
      const test: Stmt[] = [];
      const isOwn = named('own', allOf([op('ge', at, from.own), op('lt', at, to.own)]), test);
      return [...test, ...withoutBranch(each(at), isOwn)];
    });
  const middle = countUp(counter.name, start, end, each);
  const block = [
    ...head,
    ...(from.moves ? fringe(from.least, start) : []),
    ...middle,
    ...(to.moves ? fringe(op('max', start, end), to.greatest) : []),
    assign(counter, upward(op('max', from.own, to.own))),
  ];
  return { block, middle: middle.at(-1)! };
}

export function peel(body: Block, context: Context): Outcome {
  const analysis = new ItemAnalysis(body, context);
  const splits = [...analysis.loops.values()].flatMap((counted) => {
    const parts = split(counted, analysis, context);
    return parts ? [{ loop: counted.loop, ...parts }] : [];
  });
  const withSplits = (chosen: typeof splits): Block =>
    rewriteStmts(body, (stmt) => chosen.find(({ loop }) => loop === stmt)?.block ?? stmt);
  const uniform = splits.length > 0 ? uniformLoops(new ItemAnalysis(withSplits(splits), context)) : [];
  const useful = splits.filter(({ middle }) => uniform.some(({ loop }) => loop === middle));
  if (useful.length === 0) return 'no long innermost loop starts or ends at an id';
  const text = `a tile runs the iterations that its items have in common together, in ${plural(useful.length, 'loop')}`;
  return { body: withSplits(useful), text };
}
