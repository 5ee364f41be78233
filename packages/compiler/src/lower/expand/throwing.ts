/** `throw`. The item hands the host the numbers in its message, and the host makes the error. */
import { MOST_THROWN_VALUES, type Thrown, type ThrownPart } from '../../../../format/src/contracts/values.js';
import type { Statement } from '../../../../format/src/tree/nodes.js';
import type { Cell } from '../flat.js';
import { loadElement } from './array-access.js';
import type { Expansion } from './expansion.js';
import { evaluate } from './expressions.js';
import { toNumber, unwrap } from './scalars.js';
import type { TextValue } from './values.js';

export function runThrow(x: Expansion, { maker, args, at }: Extract<Statement, { kind: 'throw' }>): void {
  const values: Cell[] = [];
  const numberOf = (cell: Cell): number => (values.includes(cell) ? values.indexOf(cell) : values.push(cell) - 1);
  const textPart = ({ known, units }: TextValue): ThrownPart => {
    const { options, view } = units;
    if (known !== undefined) return known;
    if (!view && options.length === 1) return { input: options[0].input! };
    if (view?.length.value === 1) return { value: numberOf(loadElement(x, units, x.literal(0))), as: 'character' };
    x.refuse('string', 'put a part of one, or one from a list, into an error');
    return '';
  };
  const parts = args.map((pieces) =>
    pieces.map((piece): ThrownPart => {
      if (typeof piece === 'string') return piece;
      const value = unwrap(x, evaluate(x, piece.value));
      if (value.kind === 'text') return textPart(value);
      const as = value.kind === 'scalar' && value.cell.boolean ? 'boolean' : piece.format;
      return { value: numberOf(toNumber(x, value)), ...(as && { as }) };
    }),
  );
  x.at(at);
  if (values.length > MOST_THROWN_VALUES)
    x.refuse('too-large', `An error can take at most ${MOST_THROWN_VALUES} numbers from an item.`);
  x.throws = true;
  x.emit({ kind: 'throw', what: JSON.stringify({ maker, args: parts } satisfies Thrown), values });
}
