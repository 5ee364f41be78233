/** Counts a loop such as `for (j = i - 2; j <= i + 2; j++)` from 0, so that its length shows and all items share it. */
import { constantOf, subtractForms } from '../analysis/affine.js';
import { Survey } from '../analysis/survey.js';
import { assign, countUp, declare, guarded, int, read, TRUE, variable } from '../ir/build.js';
import type { Block, Expr } from '../ir/nodes.js';
import { fitsType } from '../ir/types.js';
import type { Context } from './context.js';
import { bodyWithoutContinue, counterAt, isEntered, iteration, rewriteCounted, runsToEnd } from './iterations.js';

export function rebaseLoops(body: Block, context: Context): Block {
  const survey = new Survey(body, context);
  return rewriteCounted(body, (counted) => {
    const { loop, counter, from, to, step } = counted;
    if (from.kind === 'const' || !runsToEnd(loop)) return undefined;
    const start = survey.affine.formOf(from);
    const length = constantOf(subtractForms(survey.affine.formOf(to), start));
    if (length === undefined || length * step <= 0) return undefined;

    // Forms are exact only modulo 2^32, and a loop whose end has wrapped round does not run.
    const range = survey.rangeOf(start, true);
    const neverWraps = range?.every((end) => fitsType(end, 'i32') && fitsType(end + length, 'i32'));
    const first = variable(counter.name, 'i32');
    const at = (done: Expr): Expr => counterAt({ ...counted, from: read(first) }, done);
    const trips = int(Math.ceil(length / step));
    const rebased = countUp('step', int(0), trips, (done) => iteration(bodyWithoutContinue(loop), counter, at(done)));
    const entered = neverWraps ? TRUE : isEntered(counted);
    return [declare(first, from), ...guarded(entered, [...rebased, assign(counter, at(trips))])];
  });
}
