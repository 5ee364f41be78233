/** Rebuilds control flow from the inside out: loop conditions, `if` and `else` for jumps, selects and late declarations. */
import { isConstant } from '../ir/build.js';
import { changedIn, dependsOn } from '../ir/effects.js';
import type { Block, Stmt, StmtOf, Variable } from '../ir/nodes.js';
import { assignedIn, exprsOf, mapBlocks, orUnchanged, visitStmts } from '../ir/walk.js';
import { branch, negated } from './branches.js';
import { withoutExits } from './exits.js';
import { testedFlag, threadFlag } from './flags.js';
import { isExit } from './induction.js';
import { toSelects } from './selects.js';
import { countReads, visitReads, type Settings } from './shared.js';

/** Makes a leading `if (…) break` the loop's condition. What it needs goes before the loop, if it is the same each time. */
function withCondition(loop: StmtOf<'loop'>): Block {
  if (!isConstant(loop.condition, 1)) return [loop];
  const position = loop.body.findIndex(
    (stmt) => stmt.kind !== 'check' && stmt.kind !== 'comment' && (stmt.kind !== 'let' || stmt.variable.mutable),
  );
  const test = loop.body[position];
  if (!test || !isExit(test, loop)) return [loop];

  const before = loop.body.slice(0, position);
  const changed = before.length > 0 ? changedIn([loop]) : undefined;
  if (changed && before.some((stmt) => exprsOf(stmt).some((expr) => dependsOn(expr, changed)))) return [loop];
  return [...before, { ...loop, condition: negated(test.condition), body: loop.body.slice(position + 1) }];
}

function withoutLastBreak(block: StmtOf<'block'>): Stmt {
  const last = block.body.at(-1);
  return last?.kind === 'break' && last.label === block.label ? { ...block, body: block.body.slice(0, -1) } : block;
}

/** `let x = 0; …; x = a` becomes `…; let x = a` if nothing between mentions `x`. */
function declareLate(block: Block): Block {
  const out: (Stmt | undefined)[] = [];
  const untouched = new Map<Variable, number>();
  const touch = (variable: Variable): unknown => untouched.delete(variable);
  for (const stmt of block) {
    if (untouched.size > 0) {
      visitStmts([stmt], (inner) => {
        visitReads(inner, touch);
        if (inner.kind === 'assign' && inner !== stmt) touch(inner.variable);
      });
    }
    const position = stmt.kind === 'assign' ? untouched.get(stmt.variable) : undefined;
    if (position !== undefined) out[position] = undefined;
    const next: Stmt = stmt.kind === 'assign' && position !== undefined ? { ...stmt, kind: 'let' } : stmt;
    if (next.kind === 'let' && next.variable.mutable) {
      if (next.value.kind === 'const' && next === stmt) untouched.set(next.variable, out.length);
      else touch(next.variable);
    }
    out.push(next);
  }
  return out.filter((stmt) => stmt !== undefined);
}

/** The last position before `end` whose statement does more than give a new variable a constant. */
function beforeBlanks(block: Block, end: number): number {
  let position = end - 1;
  while (isBlank(block[position])) position--;
  return position;
}

function isBlank(stmt: Stmt | undefined): stmt is StmtOf<'let'> {
  return stmt?.kind === 'let' && stmt.value.kind === 'const';
}

export function restructure(body: Block, settings: Settings): Block {
  const reads = countReads(body);

  /** Takes the `if` that sets this one's flag off the list, and gives the two as one. */
  function joinWithSetter(test: StmtOf<'if'>, out: Stmt[]): StmtOf<'if'> | undefined {
    const flag = testedFlag(test);
    if (!flag || reads.get(flag) !== 1) return undefined;
    const position = beforeBlanks(out, out.length);
    const setter = out[position];
    if (setter?.kind !== 'if' || !assignedIn([setter]).has(flag)) return undefined;
    const blanks = out.slice(beforeBlanks(out, position) + 1, position).filter(isBlank);
    const joined = threadFlag(setter, test, flag, blanks.find(({ variable }) => variable === flag)?.value);
    if (joined) out.splice(position, 1);
    return joined;
  }

  function appendIf(stmt: StmtOf<'if'>, out: Stmt[]): void {
    const joined = joinWithSetter(stmt, out);
    if (joined) return appendIf(joined, out);
    for (const each of toSelects(stmt, out.at(-1), settings) ?? branch(stmt)) out.push(each);
  }

  function reshape(stmt: Stmt): Block {
    if (stmt.kind === 'block') return withoutExits(stmt.body, stmt.label, 'break') ?? [withoutLastBreak(stmt)];
    if (stmt.kind !== 'loop') return [stmt];
    const inner = withoutExits(stmt.body, stmt.label, 'continue') ?? stmt.body;
    return withCondition(inner === stmt.body ? stmt : { ...stmt, body: inner });
  }

  function visit(block: Block): Block {
    const out: Stmt[] = [];
    for (const source of declareLate(block)) {
      const stmt = mapBlocks(source, visit);
      if (stmt.kind === 'if') appendIf(stmt, out);
      else for (const each of reshape(stmt)) out.push(each);
    }
    return orUnchanged(block, out) === block ? block : declareLate(out);
  }

  return visit(body);
}
