/** Which part of each memory a call touches. A program that keeps every time step in one array so costs no copy of it. */
import type { Primal } from '../../../compiler/src/gradient/entry.js';
import { hull, type Span } from '../memory/spans.js';
import type { Operands } from './operands.js';

export interface Spans {
  readonly written: Span | undefined;
  /** All that the derivative may look at. */
  readonly needed: Span;
  /** Nothing that the call reads is overwritten by that pass or a later one. */
  readonly isApart: boolean;
  /** Every pass overwrites all of it, and reads none. */
  readonly isDead: boolean;
}

/** By memory. */
export function spansOf(primal: Primal, { call, memories, numberOf }: Operands): Spans[] {
  const { launch, swap } = call;
  const seen = memories.map(() => ({
    read: undefined as Span | undefined,
    written: undefined as Span | undefined,
    meets: false,
    isDead: false,
  }));
  for (let pass = 0; pass < (primal.usesPass ? launch.passes : 1); pass++) {
    const footprints = primal.footprints((source) => (source.is === 'pass' ? pass : numberOf(source)), {
      ...launch,
      passes: 1,
    });
    seen.forEach((own, memory) => {
      const { read, written, covered = false } = footprints[memory] ?? {};
      own.read = hull(own.read, read);
      own.written = hull(own.written, written);
      own.meets ||= !!own.read && !!written && own.read[0] < written[1] && written[0] < own.read[1];
      const isWhole = covered && written![1] - written![0] === memories[memory].whole.array.length;
      own.isDead = isWhole && !read && (pass === 0 || own.isDead);
    });
  }
  return seen.map(({ read, written, meets, isDead }, memory) => {
    const all: Span = [0, memories[memory].whole.array.length];
    if (memories[memory].inputs.some((input) => swap?.includes(call.values[input] as never)))
      return { written: all, needed: all, isApart: false, isDead };
    // The call packs lists anew, so what one pass writes for the next never reaches the derivative's copy.
    const isCopy = launch.passes > 1 && memories[memory].links.length > 0;
    const isApart = !!read && !!written && !meets && !isCopy;
    return { written, needed: (isApart ? read : hull(read, written)) ?? [0, 0], isApart, isDead };
  });
}
