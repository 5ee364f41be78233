/** The shapes of one `if`. */
import { op } from '../../ir/build.js';
import type { Block, Expr, Stmt, Variable } from '../../ir/nodes.js';
import { fold } from './fold.js';
import { argsOf } from './rules/rule.js';
import { alwaysJumps, isJump, type Of } from './shared.js';

export const negated = (condition: Expr): Expr => fold(op('not', condition));

/** Leaves no side empty but the second, and no `else` after a side that jumps. */
export function branch(stmt: Of<'if'>): Block {
  const { condition, then, else: otherwise } = stmt;
  if (otherwise.length === 0) return then.length === 0 ? [] : [stmt];
  const inverse = (): Stmt => ({ ...stmt, condition: negated(condition), then: otherwise, else: [] });
  if (then.length === 0) return [inverse()];
  if (alwaysJumps(then)) return [{ ...stmt, else: [] }, ...otherwise];
  return alwaysJumps(otherwise) ? [inverse(), ...then] : [stmt];
}

/** Whether a block is short, and can stand in two places because it declares nothing. */
function canCopy(block: Block): boolean {
  return block.length <= 2 && block.every((stmt) => isJump(stmt) || stmt.kind === 'assign');
}

/**
 * Joins an `if` that sets a flag with the `if` that tests it, which is how `a && b` arrives when `b` needs statements:
 * `if (a) { …; t = b } else t = false; if (t) work` becomes `if (a) { …; if (b) work }`.
 */
export function threadFlag(
  first: Of<'if'>,
  second: Of<'if'>,
  isReadOnce: (flag: Variable) => boolean,
): Of<'if'> | undefined {
  const [inverted] = argsOf(second.condition, 'not') ?? [];
  const tested = inverted ?? second.condition;
  if (tested.kind !== 'variable' || !isReadOnce(tested.variable)) return undefined;
  const sides = [first.then, first.else];
  const values = sides.map((side) => {
    const last = side.at(-1);
    return last?.kind === 'assign' && last.variable === tested.variable ? last.value : undefined;
  });
  if (!values.every((value) => value !== undefined)) return undefined;

  const conditions = values.map((value) => (inverted ? negated(value) : value));
  const settled = conditions.map((each) =>
    each.kind === 'const' ? (each.value ? second.then : second.else) : undefined,
  );
  if (!settled.some((block) => block && canCopy(block))) return undefined;
  const [then, otherwise] = sides.map((side, i) => [
    ...side,
    ...(settled[i]?.map((stmt) => ({ ...stmt })) ?? branch({ ...second, condition: conditions[i] })),
  ]);
  return { ...first, then, else: otherwise };
}
