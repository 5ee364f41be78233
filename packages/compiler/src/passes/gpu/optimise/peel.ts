/**
 * Splits a loop whose bounds move with the ids, such as `for (j = i + 1; j < n; j++)`. The iterations that
 * all the items of a tile have in common become a loop of their own, which they can run in step. Each item
 * runs its few others alone, before and after it.
 */
import { type Affine, formToExpr } from '../../../analysis/affine.js';
import { assign, builtin, countUp, int, op } from '../../../ir/build.js';
import type { Block, Expr, Stmt } from '../../../ir/nodes.js';
import { arraysOf, rewriteStmts } from '../../../ir/walk.js';
import { bodyWithoutContinue, type Counted, hasLoops, iteration, runsToEnd } from '../../iterations.js';
import { isGlobalId } from '../axes.js';
import { named } from '../direct.js';
import { type Context, type Outcome, plural } from './context.js';
import { steadyLoops } from './speculate.js';
import { Survey } from './survey.js';

/** With fewer iterations, or a bound that moves faster, a tile's items have too little in common. */
const MIN_TRIPS = 384;
const MAX_SLOPE = 2;
/** Within this, a bound cannot wrap round even for the items that pad a tile. */
const MAX_BOUND = 2 ** 30;

interface Bound {
  readonly own: Expr;
  /** The greatest start, or the least end, of the tile's items. Absent if they all agree. */
  readonly common?: Expr;
}

function boundOf(expr: Expr, extreme: 'min' | 'max', survey: Survey, { axes, shape }: Context): Bound | undefined {
  if (survey.isUniform(expr, [])) return { own: expr };
  const form = survey.affine.formOf(expr);
  if (!survey.rangeOf(form, true)?.every((end) => Math.abs(end) <= MAX_BOUND)) return undefined;
  const spanned = axes.slice(0, 2).filter((d) => shape.extent[d] > 1);
  let slope = 0;
  const terms = form.terms.map((term): Affine['terms'][number] => {
    const [atom] = term.atoms;
    const dimension = spanned.find((d) => isGlobalId(atom.expr, d));
    if (dimension === undefined) return term;
    slope += Math.abs(term.coefficient);
    const corner = term.coefficient > 0 === (extreme === 'max') ? 'tileLast' : 'tileFirst';
    return { ...term, atoms: [{ ...atom, expr: builtin(corner, dimension) }] };
  });
  if (slope > MAX_SLOPE) return undefined;
  return { own: formToExpr(form), common: slope > 0 ? formToExpr({ ...form, terms }) : undefined };
}

function split(counted: Counted, survey: Survey, context: Context): { block: Block; middle: Stmt } | undefined {
  const { loop, counter, step } = counted;
  if (Math.abs(step) !== 1 || hasLoops(loop.body) || !runsToEnd(loop)) return undefined;
  if (!arraysOf(loop.body).some(({ space }) => space === 'global')) return undefined;
  // A loop that counts down is taken as counting its complement up, which cannot wrap round.
  const upward = (value: Expr): Expr => (step > 0 ? value : op('sub', int(-1), value));
  const from = boundOf(upward(counted.from), 'max', survey, context);
  const to = boundOf(upward(counted.to), 'min', survey, context);
  if (!from || !to || !(from.common || to.common)) return undefined;
  if (!context.eager && !survey.sample(op('sub', to.own, from.own)).some((trips = 0) => trips >= MIN_TRIPS)) {
    return undefined;
  }

  const head: Stmt[] = [];
  const [start, end] = [named('start', from.common ?? from.own, head), named('end', to.common ?? to.own, head)];
  const run = (first: Expr, last: Expr): Block =>
    countUp(counter.name, first, last, (at) => iteration(bodyWithoutContinue(loop), counter, upward(at)));
  const middle = run(start, end);
  const block = [
    ...head,
    ...(from.common ? run(from.own, op('min', start, to.own)) : []),
    ...middle,
    ...(to.common ? run(op('max', start, end), to.own) : []),
    assign(counter, upward(op('max', from.own, to.own))),
  ];
  return { block, middle: middle.at(-1)! };
}

export function peel(body: Block, context: Context): Outcome {
  const survey = new Survey(body, context);
  const splits = [...survey.loops.values()].flatMap((counted) => {
    const parts = split(counted, survey, context);
    return parts ? [{ loop: counted.loop, ...parts }] : [];
  });
  const withSplits = (chosen: typeof splits): Block =>
    rewriteStmts(body, (stmt) => chosen.find(({ loop }) => loop === stmt)?.block ?? stmt);
  const steady = splits.length > 0 ? steadyLoops(new Survey(withSplits(splits), context)) : [];
  const useful = splits.filter(({ middle }) => steady.some(({ loop }) => loop === middle));
  if (useful.length === 0) return 'no long innermost loop starts or ends at an id';
  const text = `a tile runs the iterations that its items have in common together, in ${plural(useful.length, 'loop')}`;
  return { body: withSplits(useful), text };
}
