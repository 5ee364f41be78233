/** Room for an array whose length only the item knows, as `data.slice(i * 4, i * 4 + 4)` may be cut short. */
import { isLiteral, type Cell } from '../../flat.js';
import { isHostSize } from '../../host-size.js';
import type { Expansion } from '../expansion.js';
import { compute } from '../scalars.js';

interface Term {
  readonly scale: number;
  readonly factors: readonly Cell[];
}

const DEEPEST = 4;

/** A length that the host knows, and that is no less than this one. */
export function capacityOf(x: Expansion, length: Cell): Cell | undefined {
  return isHostSize(length) ? length : x.capacities.get(length);
}

/** Two reads of one variable get the same name. If it changes between them, the array's own length check faults. */
function nameOf(cell: Cell, depth = 0): string {
  if (cell.op === 'merge' || cell.op === 'random' || depth > DEEPEST) return `#${cell.id}`;
  const parts = [
    cell.value,
    cell.input,
    cell.array?.tag,
    cell.builtin,
    ...cell.args.map((arg) => nameOf(arg, depth + 1)),
  ];
  return `${cell.op}(${parts.join()})`;
}

function termsOf(cell: Cell, scale: number, depth = 0): Term[] {
  if (isLiteral(cell)) return [{ scale: scale * cell.value, factors: [] }];
  if (depth > DEEPEST || !['+', '-', '*'].includes(cell.op)) return [{ scale, factors: [cell] }];
  const left = termsOf(cell.args[0], scale, depth + 1);
  if (cell.op !== '*') return [...left, ...termsOf(cell.args[1], cell.op === '+' ? scale : -scale, depth + 1)];
  const right = termsOf(cell.args[1], 1, depth + 1);
  return left.flatMap((a) => right.map((b) => ({ scale: a.scale * b.scale, factors: [...a.factors, ...b.factors] })));
}

/** `end - start`, if all that the host does not know cancels out. */
export function hostDistance(x: Expansion, start: Cell, end: Cell): Cell | undefined {
  const terms = new Map<string, Term>();
  for (const { scale, factors } of [...termsOf(end, 1), ...termsOf(start, -1)]) {
    const name = factors
      .map((factor) => nameOf(factor))
      .sort()
      .join();
    terms.set(name, { scale: scale + (terms.get(name)?.scale ?? 0), factors });
  }
  const left = [...terms.values()].filter(({ scale }) => scale !== 0);
  if (!left.every(({ scale, factors }) => Number.isInteger(scale) && factors.every((factor) => isHostSize(factor))))
    return undefined;
  const distance = left
    .map(({ scale, factors }) =>
      factors.reduce((product, factor) => compute(x, '*', product, factor), x.literal(scale)),
    )
    .reduce((sum, term) => compute(x, '+', sum, term), x.literal(0));
  // A negative end counts from the other side.
  if (isLiteral(distance)) return distance.value > 0 ? distance : undefined;
  return isHostSize(distance) ? distance : undefined;
}
