/** A loop whose carried values are being rewritten, one by one, into forms that can be computed in parts and merged. */
import type { ReducingOperation } from '../../analysis/reductions.js';
import { assign, declare, FALSE, op, read, variable } from '../../ir/build.js';
import { bodyWithoutContinue, hasChecks, jumpsOut, onlyComputes } from '../../ir/loops.js';
import type { Block, Expr, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { rewriteStmts, someStmt } from '../../ir/walk.js';
import { isInvariant } from '../../simplify/induction.js';
import { withSafeExprs } from '../item-analysis.js';
import type { Counted } from '../iterations.js';

export interface Total {
  readonly variable: Variable;
  readonly op: ReducingOperation;
}

/** Variables that end with the values that one iteration gave them, as an extreme and its place do. */
export interface Selection {
  /** An iteration that assigns any of them assigns the first. */
  readonly variables: readonly Variable[];
  /** How a better value of the first compares with a worse. Without it, all iterations that assign are as good. */
  readonly prefers?: 'lt' | 'gt';
  readonly tie: 'first' | 'last';
}

export interface Carried {
  readonly totals: readonly Total[];
  readonly selections: readonly Selection[];
  /** One of the totals. Once it is true, no result of the loop counts. */
  readonly doubt?: Variable;
  /** Totals that the loop uses as they grow: see `running.ts`. */
  readonly running?: readonly Total[];
}

/** Whether code has no effect but its checks, and surely comes to its end. */
export function onlyTests(block: Block): boolean {
  return !jumpsOut(block) && onlyComputes(rewriteStmts(block, (stmt) => (stmt.kind === 'check' ? [] : stmt)));
}

/** Whether the loops inside a loop end, even in an iteration that the source would not have run. */
export function innerLoopsEnd(loop: Loop): boolean {
  const surelyEnds = ({ count }: Loop): boolean =>
    !!count && [count.from, count.to].every((end) => isInvariant(end, loop));
  return !someStmt(loop.body, (stmt) => stmt.kind === 'loop' && !surelyEnds(stmt));
}

export class Carrying implements Carried {
  readonly totals: Total[] = [];
  readonly selections: Selection[] = [];
  readonly before: Stmt[] = [];
  readonly after: Stmt[] = [];
  body: Block;
  /** If it is set after the loop, the rewritten one may have gone wrong, and the source's must run instead. */
  doubt: Variable | undefined;
  /** Some check has become a doubt. Another that fails later must not be reported in its place. */
  hidesChecks = false;

  constructor(readonly counted: Counted) {
    this.body = bodyWithoutContinue(counted.loop);
  }

  get loop(): Loop {
    return { ...this.counted.loop, body: this.body };
  }

  has(target: Variable): boolean {
    return (
      this.totals.some((total) => total.variable === target) ||
      this.selections.some(({ variables }) => variables.includes(target))
    );
  }

  /** A new total, which starts at this value. */
  total(name: string, operation: ReducingOperation, first: Expr): Variable {
    const target = variable(name, first.type, true);
    this.before.push(declare(target, first));
    this.totals.push({ variable: target, op: operation });
    return target;
  }

  doubtIf(condition: Expr): Stmt {
    this.doubt ??= this.total('doubt', 'or', FALSE);
    return assign(this.doubt, op('or', read(this.doubt), condition));
  }

  /** For code that a part of the iterations may reach although the source's loop would not. */
  speculative(block: Block): Block {
    this.hidesChecks ||= hasChecks(block);
    return rewriteStmts(withSafeExprs(block), (stmt) =>
      stmt.kind === 'check' ? this.doubtIf(op('not', stmt.condition)) : stmt,
    );
  }
}
