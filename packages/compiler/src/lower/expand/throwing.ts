/** `throw`. The item hands the host the numbers in its message, and the host makes the error. */
import {
  MOST_THROWN_VALUES,
  type Thrown,
  type ThrownPart,
  type ThrownText,
} from '../../../../format/src/contracts/values.js';
import type { Piece, Statement, Tabled } from '../../../../format/src/tree/nodes.js';
import type { Cell, FlatArray } from '../flat.js';
import { lengthOfArray, loadElement } from './arrays/array-access.js';
import type { Expansion } from './expansion.js';
import { evaluate } from './expressions.js';
import { toNumber, unwrap } from './scalars.js';
import type { MessageValue, TextValue, Value } from './values.js';

export function joinMessage(x: Expansion, pieces: readonly Piece[]): MessageValue {
  const evaluated = pieces.flatMap((piece): readonly Piece<Value>[] => {
    if (typeof piece === 'string') return [piece];
    const value = evaluate(x, piece.value);
    return value.kind === 'message' ? value.pieces : [{ ...piece, value }];
  });
  return { kind: 'message', pieces: evaluated };
}

function textIn(x: Expansion, { input, values }: FlatArray): ThrownText {
  if (input === undefined) return values!.map((unit) => String.fromCharCode(unit)).join('');
  const { within, single } = x.source.inputs[input] as Tabled;
  return { input, within, single };
}

export function runThrow(x: Expansion, { maker, args, at }: Extract<Statement, { kind: 'throw' }>): void {
  const values: Cell[] = [];
  const numberOf = (cell: Cell): number => (values.includes(cell) ? values.indexOf(cell) : values.push(cell) - 1);
  const textPart = ({ known, units }: TextValue): ThrownPart => {
    const { options, tag, view } = units;
    if (known !== undefined) return known;
    if (!view && options.length === 1) return textIn(x, options[0]);
    if (view?.length.value === 1) return { value: numberOf(loadElement(x, units, x.literal(0))), as: 'character' };
    return {
      texts: Object.fromEntries(options.map((option) => [option.tag, textIn(x, option)])),
      tag: tag && numberOf(tag),
      from: numberOf(view?.offset ?? x.literal(0)),
      length: numberOf(lengthOfArray(x, units)),
    };
  };
  const parts = args.map((pieces) =>
    joinMessage(x, pieces).pieces.map((piece): ThrownPart => {
      if (typeof piece === 'string') return piece;
      const value = unwrap(x, piece.value);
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
