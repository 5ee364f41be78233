/** Drops the overflow checks, and the 64-bit arithmetic, that the integers in private arrays are too small to need. */
import { applyProofs } from '../analysis/apply-proofs.js';
import { Growth } from '../analysis/growth.js';
import { NARROWABLE, type Subject } from '../analysis/proofs.js';
import type { Block, Op } from '../ir/nodes.js';
import { contains, isFloat, isInteger, rangeOf } from '../ir/types.js';
import { arraysOf } from '../ir/walk.js';
import { listNames, type Outcome } from './context.js';

const CHECKED: Partial<Record<Op['op'], Op['op']>> = { addFits: 'add', subFits: 'sub', mulFits: 'mul' };

export function bound(body: Block): Outcome {
  const arrays = arraysOf(body).filter(({ space, element }) => space === 'private' && !isFloat(element));
  if (arrays.length === 0) return 'no private array holds integers';
  const growth = new Growth(body);

  function holds({ op, args, type }: Op): boolean {
    const values = op === 'select' ? args.slice(1) : args;
    if (!values.every((value) => isInteger(value.type))) return false;
    const [a, low, high] = values.map((value) => growth.rangeOf(value));
    if (op === 'within') return contains([low[1], high[0]], a);
    if (CHECKED[op]) {
      const result = growth.resultOf({ op: CHECKED[op], args, type: args[0].type });
      return !!result && contains(rangeOf(args[0].type), result);
    }
    const result = type === 'i64' ? growth.resultOf({ op, args, type }) : a;
    const wide = [result, ...values.flatMap((value) => (value.type === 'i64' ? [growth.rangeOf(value)] : []))];
    return NARROWABLE.has(op) && wide.length > 1 && wide.every((range) => range && contains(rangeOf('i32'), range));
  }

  let isChanged = false;
  function isProven(subject: Subject): boolean {
    const proven =
      'kind' in subject
        ? subject.kind === 'op' && holds(subject)
        : subject.type === 'i64' && contains(rangeOf('i32'), growth.ofHolder(subject));
    isChanged ||= proven;
    return proven;
  }

  const rewritten = applyProofs(body, { isProven, isUnsigned: () => false });
  const names = listNames(arrays);
  return isChanged
    ? { body: rewritten, text: `arithmetic on ${names} fits in 32 bits` }
    : `nothing limits what ${names} holds`;
}
