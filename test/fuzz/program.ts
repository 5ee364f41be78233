/** Random programs, as trees of text that know how to get simpler. */
import type { Dice } from '../support/dice.js';

export interface Piece {
  readonly parts: readonly (string | Piece)[];
  /** What may stand in its place, and leave the program's answer well defined. */
  readonly simpler?: readonly Piece[];
}

export interface Program {
  /**
   * The body of a function that returns a kernel, and may use `Kernel` and `localArray`. Only `run()` itself
   * may hold barriers. If the kernel has a method `vary`, it is called between a first run and a second.
   */
  readonly body: Piece;
  readonly size: readonly [number, number?, number?];
  readonly localSize?: readonly [number, number?, number?];
  readonly passes?: number;
  /** Faults that the language allows in place of JavaScript's answer. */
  readonly mayFault?: readonly ('overflow' | 'divergent-barrier')[];
  /** By field, the error allowed: relative above 1, and absolute below. Others must be equal, but for a zero's sign. */
  readonly tolerances?: Readonly<Record<string, number>>;
}

export type Family = (dice: Dice) => Program;

export const NOTHING: Piece = { parts: [] };

type Part = string | number | Piece | readonly Piece[];

/** A template whose holes are text or pieces. */
export function code(strings: TemplateStringsArray, ...holes: Part[]): Piece {
  return {
    parts: strings.flatMap((text, i) =>
      [text, holes[i] ?? []].flat().map((part) => (typeof part === 'number' ? `${part}` : part)),
    ),
  };
}

export function commas(pieces: readonly Piece[]): Piece {
  return { parts: pieces.flatMap((piece, i) => (i > 0 ? [', ', piece] : [piece])) };
}

/** A line, or several, that shrinking may drop or replace by one of `inner`. */
export function optional(piece: Piece, ...inner: Piece[]): Piece {
  return { parts: [piece, '\n'], simpler: [NOTHING, ...inner] };
}

export function textOf({ parts }: Piece): string {
  return parts.map((part) => (typeof part === 'string' ? part : textOf(part))).join('');
}

/** Every tree that is one step simpler, the greater steps first. */
export function simplifications(root: Piece): Piece[] {
  const found: { saved: number; result: Piece }[] = [];
  function visit(piece: Piece, rebuild: (replacement: Piece) => Piece): void {
    for (const other of piece.simpler ?? []) {
      const saved = textOf(piece).length - textOf(other).length;
      if (saved > 0) found.push({ saved, result: rebuild(other) });
    }
    piece.parts.forEach((part, i) => {
      if (typeof part !== 'string') visit(part, (other) => rebuild({ ...piece, parts: piece.parts.with(i, other) }));
    });
  }
  visit(root, (other) => other);
  return found.sort((a, b) => b.saved - a.saved).map(({ result }) => result);
}
