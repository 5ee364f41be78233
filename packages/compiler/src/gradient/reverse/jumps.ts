/**
 * Turns jumps into flags, so that control flows through `if` and loops alone. One jump remains: a loop's body may end with
 * `if (…) break`, its exit. Only a counted loop keeps an update.
 */
import { getOrAdd } from '../../../../format/src/maps.js';
import { assign, declare, FALSE, op, read, TRUE, variable, when } from '../../ir/build.js';
import type { Block, Expr, Jump, Label, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { rewriteStmts } from '../../ir/walk.js';
import { alwaysJumps } from '../../simplify/shared.js';

export function exitOf({ body }: Loop): Expr | undefined {
  const last = body.at(-1);
  return last?.kind === 'if' && last.then[0]?.kind === 'break' ? last.condition : undefined;
}

export function withoutExit(loop: Loop): Block {
  return exitOf(loop) ? loop.body.slice(0, -1) : loop.body;
}

/** The loop with more properties on its label. */
export function withLabel(loop: Loop, properties: object): Loop {
  const label: Label = { ...loop.label, ...properties };
  const relabel = (stmt: Stmt): Stmt =>
    stmt.kind === 'break' && stmt.label === loop.label ? { ...stmt, label } : stmt;
  return { ...loop, label, body: rewriteStmts(loop.body, relabel) };
}

const anyOf = (flags: Iterable<Variable>): Expr => [...flags].map(read).reduce((a, b) => op('or', a, b));

function unless(flags: ReadonlySet<Variable>, block: Block): Block {
  return flags.size === 0 || block.length === 0 ? block : [when(op('not', anyOf(flags)), block)];
}

class Structurer {
  readonly #flags = { break: new Map<Label, Variable>(), continue: new Map<Label, Variable>() };

  #flagOf({ kind, label }: Jump): Variable {
    const flags = this.#flags[kind];
    return getOrAdd(flags, label, () => variable(kind === 'break' ? 'done' : 'skips', 'bool', true));
  }

  /** Ends a flag's life, and gives its declaration. */
  #close(kind: Jump['kind'], label: Label, raised: Set<Variable>): Stmt[] {
    const flag = this.#flags[kind].get(label);
    return flag && raised.delete(flag) ? [declare(flag, FALSE)] : [];
  }

  /** `raised` gains the flags of the jumps that leave the block. */
  block(block: Block, raised: Set<Variable>): Block {
    const out: Stmt[] = [];
    for (const [position, stmt] of block.entries()) {
      if (stmt.kind === 'break' || stmt.kind === 'continue') {
        raised.add(this.#flagOf(stmt));
        return [...out, assign(this.#flagOf(stmt), TRUE)];
      }
      const own = new Set<Variable>();
      if (stmt.kind === 'if' && (alwaysJumps(stmt.then) || alwaysJumps(stmt.else))) {
        const [then, otherwise] = [stmt.then, stmt.else].map((side) =>
          this.block(alwaysJumps(side) ? side : [...side, ...block.slice(position + 1)], raised),
        );
        return [...out, { ...stmt, then, else: otherwise }];
      }
      out.push(...this.#stmt(stmt, own));
      if (own.size === 0) continue;
      for (const flag of own) raised.add(flag);
      return [...out, ...unless(own, this.block(block.slice(position + 1), raised))];
    }
    return out;
  }

  #stmt(stmt: Stmt, raised: Set<Variable>): Block {
    if (stmt.kind === 'if')
      return [{ ...stmt, then: this.block(stmt.then, raised), else: this.block(stmt.else, raised) }];
    if (stmt.kind === 'loop') return [this.#loop(stmt, raised)];
    if (stmt.kind !== 'block') return [stmt];
    const body = this.block(stmt.body, raised);
    return [...this.#close('break', stmt.label, raised), ...body];
  }

  #loop(loop: Loop, raised: Set<Variable>): Loop {
    const { label } = loop;
    const isCounted = loop.count?.counter.type === 'i32';
    const body = [...this.block(loop.body, raised)];
    const head = this.#close('continue', label, raised);
    if (!isCounted) body.push(...unless(new Set(raised), this.block(loop.update, raised)));
    if (raised.size > 0) body.push(when(anyOf(raised), [{ kind: 'break', label }]));
    head.push(...this.#close('break', label, raised));
    // An outer flag is down whenever an iteration starts. Saying so keeps it out of the loop's state.
    head.push(...[...raised].map((flag) => assign(flag, FALSE)));
    return { ...loop, body: [...head, ...body], ...(!isCounted && { update: [], count: undefined }) };
  }
}

export function structured(body: Block): Block {
  return new Structurer().block(body, new Set());
}
