/** Statements, mostly the sums into adjoints' elements, and the code around each. */
import type { Atomic, Block, Loop, Stmt } from '../ir/nodes.js';
import { blocksOf } from '../ir/walk.js';
import type { Form } from './forms.js';
import type { Indexes } from './indexes.js';

/** A statement in its list. */
export interface Level {
  readonly block: Block;
  readonly position: number;
}

export interface Site<Own extends Stmt = Atomic> {
  readonly stmt: Own;
  /** From the outermost statement that holds it, down to itself. */
  readonly path: readonly Level[];
  readonly loops: readonly Loop[];
}

export const statementAt = ({ block, position }: Level) => block[position];

export function sitesOf<Own extends Stmt>(body: Block, isMeant: (stmt: Stmt) => stmt is Own): Site<Own>[] {
  const visit = (block: Block, path: readonly Level[], loops: readonly Loop[]): Site<Own>[] =>
    block.flatMap((stmt, position) => {
      const own = [...path, { block, position }];
      if (isMeant(stmt)) return { stmt, path: own, loops };
      return blocksOf(stmt).flatMap((inner) => visit(inner, own, stmt.kind === 'loop' ? [...loops, stmt] : loops));
    });
  return visit(body, [], []);
}

/** Forms that are not negative wherever the site runs. */
export function guardsOf({ path }: Site, indexes: Indexes): Form[] {
  return path.flatMap((level, depth) => {
    const stmt = statementAt(level);
    return stmt.kind === 'if' ? indexes.constraints(stmt.condition, path[depth + 1].block === stmt.then).forms : [];
  });
}
