/** What a derived kernel's params and arrays stand for. The runtime supplies a value for each. */
import type { Dimension, ElementType, Expr, IrArray } from '../ir/nodes.js';

/** A memory is the arrays of a call that overlap, as one. */
export type Source =
  /** One of the call's inputs: its value, its length, or where it starts in its memory. */
  | { readonly is: 'scalar' | 'length' | 'offset'; readonly input: number }
  | { readonly is: 'size'; readonly dimension: Dimension }
  | { readonly is: 'pass' }
  /** What a memory held before the call. A kernel that writes it gets a copy. */
  | { readonly is: 'values'; readonly memory: number }
  /** The element at which those values start, where only a part of the memory is kept. */
  | { readonly is: 'start'; readonly memory: number }
  | { readonly is: 'adjoint'; readonly memory: number }
  | Scratch
  /** Where a step takes only a slab of the items: their first id in the last dimension. */
  | { readonly is: 'slabStart' }
  /** The undo log, and the items that share it: the number of the first, and how many there are. */
  | { readonly is: 'log'; readonly element: ElementType }
  | { readonly is: 'firstItem' | 'itemCount' };

/** Memory that the kernels of one derivative share. */
export interface Scratch {
  readonly is: 'scratch';
  /** Equal for the same array in any derivative of one call. */
  readonly id: string;
  readonly element: ElementType;
  readonly length: number | { readonly memory: number };
  /** It must start as zeros. */
  readonly isCleared?: true;
}

/** The value of a source that is a number, at the call in hand. */
export type NumberOf = (source: Source) => number;

export class Sources {
  readonly list: Source[];

  constructor(list: readonly Source[] = []) {
    this.list = [...list];
  }

  param(name: string, source: Source): Expr {
    const key = JSON.stringify(source);
    const known = this.list.findIndex((each) => JSON.stringify(each) === key);
    return { kind: 'param', type: 'i32', name, input: known < 0 ? this.list.push(source) - 1 : known };
  }

  array(name: string, element: ElementType, source: Source): IrArray {
    return { name, element, space: 'global', input: this.list.push(source) - 1 };
  }

  scratch(name: string, element: ElementType, scratch: Omit<Scratch, 'is' | 'element'>): IrArray {
    return this.array(name, element, { is: 'scratch', element, ...scratch });
  }

  of({ input }: IrArray): Source | undefined {
    return input === undefined ? undefined : this.list[input];
  }

  /** For an array that holds a memory's values. */
  memoryOf(array: IrArray): number | undefined {
    const source = this.of(array);
    return source?.is === 'values' ? source.memory : undefined;
  }
}
