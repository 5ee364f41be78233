/**
 * Asks about a pair of accesses for one pass at a time, with the pass as a number that the host knows. An index such
 * as a butterfly's is then linear, though its stride is `1 << pass`.
 */
import type { Input } from '../../../../format/src/tree/nodes.js';
import { replaceBuiltins } from '../../ir/ids.js';
import type { IrKernel } from '../../ir/nodes.js';
import { accessesIn, type AccessNode } from '../../ir/walk.js';
import { Proofs, type Reached } from '../proofs.js';
import { Elements } from './elements.js';
import { type Analyses, neverMeet, Numbers, type Question } from './overlap.js';
import { Separation } from './separation.js';

/** Enough for a stride that doubles, and few enough that a first call hardly waits. */
export const MOST_PASSES = 64;

export class ByPass {
  readonly #analyses: Analyses;
  /** By the access in the kernel's own analysis. */
  readonly #reached = new Map<AccessNode, Reached | undefined>();
  readonly #passes = new WeakMap<Numbers, Numbers[]>();

  constructor(kernel: IrKernel, inputs: readonly Input[], { proofs: own, isWritten }: Analyses) {
    const pass = { kind: 'param', type: 'i32', input: inputs.length, name: 'pass' } as const;
    const proofs = new Proofs({ ...kernel, body: replaceBuiltins(own.body, { passId: [pass] }) });
    const elements = new Elements(proofs, inputs);
    this.#analyses = { proofs, elements, separation: new Separation(proofs, elements), isWritten };
    const reached = new Map(proofs.accesses.map((access) => [access.node, access]));
    const copies = accessesIn(proofs.body);
    accessesIn(own.body).forEach((node, i) => this.#reached.set(node, reached.get(copies[i])));
  }

  /** True only if it is proven. */
  neverMeet(numbers: Numbers, a: Reached, b: Reached, question: Question): boolean {
    const { values, launch, consulted } = numbers;
    if (!this.#passes.has(numbers))
      this.#passes.set(
        numbers,
        Array.from({ length: launch.passes }, (_, pass) => new Numbers([...values, pass], launch)),
      );
    const [first, second] = [a, b].map(({ node }) => this.#reached.get(node));
    return this.#passes.get(numbers)!.every((each) => {
      const isProven = !!first && !!second && neverMeet(this.#analyses, each, first, second, question);
      for (const input of each.consulted) if (input < values.length) consulted.add(input);
      return isProven;
    });
  }
}
