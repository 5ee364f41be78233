/**
 * Joins an `if` that sets a flag with the `if` that tests it, which is how `a && b` arrives when `b` needs statements:
 * `let t = false; if (a) { …; t = b } if (t) work` becomes `if (a) { …; if (b) work }`. So `a` guards the work again.
 */
import type { Block, Expr, StmtOf, Variable } from '../ir/nodes.js';
import { assignedIn, isJump } from '../ir/walk.js';
import { branch, negated } from './branches.js';
import { argsOf } from './rules/rule.js';
import { alwaysJumps } from './shared.js';

/** Bounds both the copying and the nesting. */
const MOST_PATHS = 10;

/** Whether a block is short, and can stand in two places because it declares nothing. */
function canCopy(block: Block): boolean {
  return block.length <= 2 && block.every((stmt) => isJump(stmt) || stmt.kind === 'assign');
}

export function testedFlag({ condition }: StmtOf<'if'>): Variable | undefined {
  const tested = argsOf(condition, 'not')?.[0] ?? condition;
  return tested.kind === 'variable' && tested.variable.mutable ? tested.variable : undefined;
}

/** Only `test` may read the flag. `initial` is the constant that it holds before `setter`, if that is known. */
export function threadFlag(
  setter: StmtOf<'if'>,
  test: StmtOf<'if'>,
  flag: Variable,
  initial: Expr | undefined,
): StmtOf<'if'> | undefined {
  const placed = new Set<Block>();
  let paths = 0;

  function place(block: Block): Block | undefined {
    if (placed.has(block) && !canCopy(block)) return undefined;
    placed.add(block);
    return block.map((stmt) => ({ ...stmt }));
  }

  function testOf(value: Expr): Block | undefined {
    if (++paths > MOST_PATHS) return undefined;
    const condition = test.condition.kind === 'variable' ? value : negated(value);
    if (condition.kind === 'const') return place(condition.value ? test.then : test.else);
    const [then, otherwise] = [place(test.then), place(test.else)];
    return then && otherwise && branch({ ...test, condition, then, else: otherwise });
  }

  function threadSide(side: Block, before: Expr | undefined): Block | undefined {
    if (alwaysJumps(side)) return side;
    const last = side.at(-1);
    const value = assignedIn(side.slice(0, -1)).has(flag) ? undefined : before;
    if (last && assignedIn([last]).has(flag) && last.kind !== 'assign') {
      const inner = last.kind === 'if' ? threadSides(last, value) : undefined;
      return inner && [...side.slice(0, -1), inner];
    }
    const final = last?.kind === 'assign' && last.variable === flag ? last.value : value;
    const rest = final && testOf(final);
    return rest && [...side, ...rest];
  }

  function threadSides(stmt: StmtOf<'if'>, before: Expr | undefined): StmtOf<'if'> | undefined {
    const then = threadSide(stmt.then, before);
    const otherwise = then && threadSide(stmt.else, before);
    return otherwise && { ...stmt, then, else: otherwise };
  }

  return threadSides(setter, initial);
}
