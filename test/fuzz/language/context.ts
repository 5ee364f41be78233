/** What a program has declared so far, and where in it the generator stands. */
import type { Dice } from '../../support/dice.js';
import { optional, type Piece, type Program } from '../program.js';
import type { Sort } from './sorts.js';

/** Something to read, and perhaps to assign: a variable, a property or an element. */
export interface Place {
  readonly sort: Sort;
  /** Each use may index it anew. */
  readonly text: () => Piece;
  readonly name?: string;
  readonly writable?: boolean;
  /** For a loop counter or a fixed field: its greatest magnitude. */
  readonly bound?: number;
  /** What compound assignments may still add to it, and how often its declaration runs. */
  readonly growth?: { left: number; readonly repeats: number };
}

/** A private array. */
export interface Row {
  readonly name: string;
  readonly sort: 'int' | 'real';
  readonly length: number;
  readonly isTyped?: boolean;
}

export interface Callable {
  readonly result: Sort;
  readonly call: (depth: number) => Piece;
}

export interface Jump {
  readonly text: () => Piece;
  /** The keyword of one without a label, which an inner loop would capture. */
  readonly bare?: string;
  /** It leaves code that the whole group runs. */
  readonly together: boolean;
}

export interface Scope {
  readonly places: Place[];
  readonly rows: Row[];
  /** The names of `{ x, y, n }` objects. */
  readonly points: string[];
  readonly callables: Callable[];
  readonly jumps: readonly Jump[];
  /** The most times that this code runs, in one item. */
  readonly repeats: number;
  /** Whether `this` is the kernel. */
  readonly hasThis: boolean;
  /** It is `run()` itself, and the whole group gets here. */
  readonly together: boolean;
}

export type Section = 'outer' | 'base' | 'members' | 'vary';

export class Context {
  scope: Scope = {
    places: [],
    rows: [],
    points: [],
    callables: [],
    jumps: [],
    repeats: 1,
    hasThis: true,
    together: true,
  };
  readonly sections: Record<Section, Piece[]> = { outer: [], base: [], members: [], vary: [] };
  readonly mayFault = new Set<NonNullable<Program['mayFault']>[number]>();
  /** How many more statements and helpers to write. */
  fuel: number;
  /** The output slots that each item has, by array. */
  readonly slots = new Map<string, number>();
  readonly #declared = new Set<string>();
  #names = 0;

  constructor(
    readonly dice: Dice,
    readonly traits: { fuel: number; items: number; groupItems?: number; reckless: boolean },
  ) {
    this.fuel = traits.fuel;
  }

  name(hint: string): string {
    return `${hint}${this.#names++}`;
  }

  /** Adds a declaration the first time that its name is used. */
  declare(section: Section, name: string, declaration: () => Piece): string {
    if (!this.#declared.has(name)) {
      this.#declared.add(name);
      const piece = optional(declaration());
      this.sections[section].push(piece);
    }
    return name;
  }

  /** Writes in an inner scope. */
  within<T>(changes: Partial<Scope>, write: () => T): T {
    const outer = this.scope;
    const { places, rows, points, callables } = outer;
    this.scope = {
      ...outer,
      places: [...places],
      rows: [...rows],
      points: [...points],
      callables: [...callables],
      ...changes,
    };
    const result = write();
    this.scope = outer;
    return result;
  }

  /** Later ones are likelier. */
  recent<T>(items: readonly T[]): T {
    return items[items.length - 1 - Math.floor(this.dice.fraction() ** 2 * items.length)];
  }
}
