/**
 * Splits a loop such as `for (k = id; k < n; k += step)`, which neighbouring items leave within a round of
 * each other. A first copy runs while the whole gang goes on, so it needs no masks and its indexes stay
 * evenly spaced. The loop itself then runs what is left.
 */
import { declare, isRead, read, variable } from '../../../ir/build.js';
import { cloneBlock } from '../../../ir/clone.js';
import { MIRRORED } from '../../../ir/comparisons.js';
import { uncounted, runsToEnd } from '../../../ir/loops.js';
import type { Block, Label, Loop, Stmt, Variable } from '../../../ir/nodes.js';
import { assignedIn, hasExpr, mapBlocks, orUnchanged } from '../../../ir/walk.js';
import { incrementOf } from '../../../simplify/induction.js';
import { Divergence } from './divergence.js';
import type { Spread } from './gang-shape.js';
import { roleOf, type Role } from './loop-roles.js';
import { isUniform } from './shapes.js';

function mentions(block: Block, target: Variable): boolean {
  return hasExpr(block, (expr) => isRead(expr, target)) || assignedIn(block).has(target);
}

function withRole(loop: Loop, role: Role): Loop {
  const [copy] = cloneBlock([uncounted(loop)]) as Loop[];
  Object.assign<Label, { role: Role }>(copy.label, { role });
  return copy;
}

export function splitAgreedRounds(body: Block, spread: Spread): Block {
  const divergence = new Divergence(body, spread);

  /** The counter, if the items step it alike and compare it with one limit. */
  function counterOf(loop: Loop): Variable | undefined {
    const { condition } = loop;
    if (condition.kind !== 'op' || !MIRRORED[condition.op] || !runsToEnd(loop) || roleOf(loop.label)) return undefined;
    const [counter, limit] = condition.args;
    if (counter.kind !== 'variable') return undefined;
    const step = incrementOf(loop, counter.variable);
    return step && [step, limit].every((each) => isUniform(divergence.ofExpr(each))) ? counter.variable : undefined;
  }

  function split(block: Block): Block {
    const result: Stmt[] = [];
    for (const source of block) {
      const counter = source.kind === 'loop' && counterOf(source);
      const position = result.findLastIndex((stmt) => stmt.kind === 'let' && stmt.variable === counter);
      const declaration = result[position];
      const isSpaced = declaration?.kind === 'let' && !!divergence.ofExpr(declaration.value).stride;
      if (!counter || !isSpaced || mentions(result.slice(position + 1), counter)) {
        result.push(mapBlocks(source, split));
        continue;
      }
      const early = variable(counter.name, counter.type, true);
      result[position] = { ...declaration, variable: early };
      const [agreed] = cloneBlock([withRole(source, 'agreed')], undefined, new Map([[counter, early]]));
      result.push(agreed, declare(counter, read(early)), withRole(source, 'rest'));
    }
    return orUnchanged(block, result);
  }

  return split(body);
}
