/**
 * Opens up control flow: every thread walks through the statements that `opens` picks, and a `live` flag
 * says whether it does their work. The flag is uniform wherever the control flow was.
 */
import { assign, constant, convert, declare, FALSE, op, read, TRUE, variable, when } from '../../../ir/build.js';
import { jumpsOutOf } from '../../../ir/loops.js';
import type { Block, Expr, Jump, Label, Stmt, Variable } from '../../../ir/nodes.js';
import { declaredBy, isJump, rewriteStmts } from '../../../ir/walk.js';
import { groupOr } from './context.js';
import { leave } from './control.js';
import { uint } from '../../../ir/bits.js';

export interface Opening {
  /** An opened loop runs until no thread of the group is live, which takes barriers. */
  opens(stmt: Stmt): boolean;
  /** The code for a statement that all threads must run, live or not. */
  replace?(stmt: Stmt, live: Expr): Block | undefined;
}

export function predicate(root: Stmt, opening: Opening): Block {
  const predication = new Predication(opening);
  return [declare(predication.live, TRUE), ...predication.block([root])];
}

class Predication {
  readonly live = variable('live', 'bool', true);
  /** For each opened label, the flags of threads that wait for its end, and for its next iteration. */
  private readonly waiting = new Map<Label, Record<Jump['kind'], Variable>>();

  constructor(private readonly opening: Opening) {}

  block(block: Block): Block {
    const out: Stmt[] = [];
    let run: Stmt[] = [];
    const flush = (): void => {
      if (run.length > 0) out.push(when(read(this.live), run));
      run = [];
    };
    for (const stmt of block) {
      const opened = this.opening.replace?.(stmt, read(this.live)) ?? this.open(stmt);
      if (opened || stmt.kind === 'allocate') {
        flush();
        out.push(...(opened ?? [stmt]));
        continue;
      }
      out.push(...declaredBy(stmt).map((declared) => declare(declared, constant(declared.type, 0))));
      const jumps = this.jumpsToOpened(stmt);
      run.push(...(jumps ? [this.redirect(stmt)] : assigning(stmt)));
      if (jumps) flush();
    }
    flush();
    return out;
  }

  private jumpsToOpened(stmt: Stmt): boolean {
    return jumpsOutOf([stmt]).some((jump) => this.waiting.has(jump.label));
  }

  /** Turns jumps to opened labels into flags. */
  private redirect(stmt: Stmt): Stmt {
    const label = { name: 'rest' };
    const body = rewriteStmts([stmt], (inner) => {
      const flag = isJump(inner) && this.waiting.get(inner.label)?.[inner.kind];
      return flag ? [assign(flag, TRUE), assign(this.live, FALSE), leave(label)] : inner;
    });
    return { kind: 'block', label, body };
  }

  private open(stmt: Stmt): Block | undefined {
    if (!this.opening.opens(stmt)) return undefined;
    const escapes = this.jumpsToOpened(stmt);
    const entered = variable('entered', 'bool');
    const left = variable('left', 'bool', true);
    return [
      declare(entered, read(this.live)),
      declare(left, FALSE),
      ...this.inside(stmt, left, read(entered)),
      assign(this.live, escapes ? op('or', read(this.live), read(left)) : read(entered)),
    ];
  }

  /** Threads that reach the statement's end finish with `live` or `left` set. */
  private inside(stmt: Stmt, left: Variable, entered: Expr): Block {
    const live = read(this.live);
    if (stmt.kind === 'if') {
      const taken = variable('taken', 'bool', true);
      return [
        declare(taken, FALSE),
        when(live, [assign(taken, stmt.condition)]),
        assign(this.live, read(taken)),
        ...this.block(stmt.then),
        assign(left, live),
        assign(this.live, op('and', entered, op('not', read(taken)))),
        ...this.block(stmt.else),
      ];
    }
    if (stmt.kind !== 'block' && stmt.kind !== 'loop') throw new Error(`A ${stmt.kind} has no inside.`);
    const continued = variable('continued', 'bool', true);
    this.waiting.set(stmt.label, { break: left, continue: continued });
    if (stmt.kind === 'block') return this.block(stmt.body);

    const label = { name: stmt.label.name };
    const anyLive = variable('anyLive', 'u32');
    const body = [
      when(live, [this.redirect(when(op('not', stmt.condition), [leave(stmt.label)]))]),
      declare(anyLive, groupOr(convert(live, 'u32'))),
      when(op('eq', read(anyLive), uint(0)), [leave(label)]),
      declare(continued, FALSE),
      ...this.block(stmt.body),
      assign(this.live, op('or', live, read(continued))),
      ...this.block(stmt.update),
    ];
    return [{ kind: 'loop', label, condition: TRUE, body, update: [] }];
  }
}

/** The statement with assignments in place of its declarations. */
function assigning(stmt: Stmt): Block {
  if (stmt.kind === 'let') return [assign(stmt.variable, stmt.value)];
  const declared = declaredBy(stmt);
  if (declared.length === 0) return [stmt];
  const copies = declared.map(({ type }) => variable('', type));
  const renamed = stmt.kind === 'loadVector' ? { ...stmt, results: copies } : { ...stmt, result: copies[0] };
  return [renamed, ...declared.map((target, i) => assign(target, read(copies[i])))];
}
