/** An object or array that is made in a loop may outlive its iteration. So it takes a place to which no live reference points. */
import type { Label } from '../../../ir/nodes.js';
import type { Cell, FlatArray } from '../../flat.js';
import type { Expansion } from '../expansion.js';
import { compute } from '../scalars.js';
import type { Key } from '../values.js';

/** A pool's column, a deep pool, or an array that a tag may choose. */
export type Target = FlatArray | Key;

/** A variable that holds an index into a pool or an array's tag, or a copy that was read from one. */
export interface HeldReference {
  readonly cell: Cell;
  readonly targets: readonly Target[];
  /** For a copy: the loop in which it was read, and how many assignments its variable had by then. */
  readonly loop?: Label;
  readonly assignments?: number;
}

/** A copy that still equals its variable. */
function isCurrent(x: Expansion, { cell, loop, assignments }: HeldReference): boolean {
  return cell.op === 'copy' && loop === x.loop && assignments === cell.args[0].args.length;
}

export function holdReference(x: Expansion, cell: Cell, targets: readonly Target[]): void {
  if (!targets.some((target) => typeof target === 'number' || target.space === 'private')) return;
  if (cell.op !== 'copy') return void x.references.push({ cell, targets });
  const [variable] = cell.args;
  if (x.references.some((held) => held.cell.args[0] === variable && isCurrent(x, held))) return;
  x.references.push({ cell, targets, loop: x.loop, assignments: variable.args.length });
}

/** Outside loops, a thing is only made once, so nothing can refer to it yet. */
export function referencesTo(x: Expansion, target: Target): Cell[] {
  if (!x.loop) return [];
  return x.references.filter((held) => held.targets.includes(target) && !isCurrent(x, held)).map(({ cell }) => cell);
}

/** One of the candidates that no reference holds. They must outnumber the references. */
export function chooseFree(x: Expansion, [first, ...others]: readonly Cell[], references: readonly Cell[]): Cell {
  if (others.length === 0) return first;
  const held = references.map((reference) => x.define('copy', [reference]));
  const choice = x.define('merge');
  x.assign(choice, first);
  for (const candidate of others) {
    const free = held.reduce(
      (all, each) => compute(x, 'and', all, compute(x, '!==', each, candidate)),
      x.literal(true),
    );
    x.branch(free, () => x.assign(choice, candidate));
  }
  return x.define('copy', [choice]);
}
