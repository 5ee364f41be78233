/** The work of one `gradient` at its turn: the calls, the backward sweep, and the results. */
import { NAN_SITE } from '../../../compiler/src/gradient/entry.js';
import { KernelError } from '../errors.js';
import { findResident, type ResidentArray } from '../memory/registry.js';
import type { Scratch } from '../ops/scratch.js';
import type { Floats } from './arguments.js';
import { onHost, partOf, type Held } from './held.js';
import { Machine, type Setting } from './machine.js';
import { isTyped, type Typed } from './pieces.js';
import type { Node } from './recording.js';
import { Tape } from './tape.js';

export type Located = Typed | number[];

/** At the call. */
export function locate(array: Floats): Located {
  return Array.isArray(array)
    ? array
    : { array, resident: findResident(array) as ResidentArray | undefined, space: array.buffer };
}

export interface Order {
  readonly nodes: readonly Node[];
  readonly loss: Located;
  readonly weights: Located | undefined;
  readonly inputs: readonly Located[];
  readonly results: readonly Located[];
}

/** The losses whose gradients had a NaN that care took away. Their next ones most likely have too. */
const needCare = new WeakSet<object>();

export class Job {
  readonly #subject: object;
  readonly #machine: Machine;
  readonly #tape: Tape;
  readonly #setting: Setting;

  constructor(
    private readonly order: Order,
    scratch: Scratch,
  ) {
    const { nodes, loss, inputs, weights } = order;
    this.#subject = isTyped(loss) ? loss.array : loss;
    this.#machine = new Machine(this.#subject, scratch);
    this.#tape = new Tape(this.#machine, nodes, loss, inputs);
    if (weights) this.#tape.useful.add(weights);
    const backends = nodes.flatMap(({ request }) => request?.options.backend ?? []);
    this.#setting = { backend: backends.findLast((backend) => backend !== 'auto') ?? 'auto' };
  }

  async run(): Promise<void> {
    const { loss, inputs } = this.order;
    const { adjoints } = this.#tape;
    try {
      await this.#tape.forward();
      for (const piece of [loss, ...inputs]) adjoints.want(piece, this.#setting);
      adjoints.allocate();
      // Zero times NaN is NaN, and a NaN reaches the results if it matters at all. So only then is there need for care.
      let hasNaN = await this.#sweep(needCare.has(this.#subject));
      if (hasNaN && !needCare.has(this.#subject) && !(hasNaN = await this.#sweep(true))) needCare.add(this.#subject);
      if (hasNaN || this.#deliversLast) this.#deliver('copy');
      await this.#machine.sequence.flush();
    } finally {
      await this.#machine.close();
    }
  }

  /** A second sweep would read what the results replace. */
  get #deliversLast(): boolean {
    return this.order.results.some((result) => this.#tape.useful.has(result));
  }

  /** Gives whether a result has a NaN. It has then not delivered them all. */
  async #sweep(isCareful: boolean): Promise<boolean> {
    const machine = this.#machine;
    const { adjoints } = this.#tape;
    const { inputs, results } = this.order;
    adjoints.clear();
    this.#seed();
    await this.#tape.backward(isCareful);
    const deliversLast = this.#deliversLast;
    inputs.forEach((input, i) => {
      if (deliversLast || !isTyped(results[i])) machine.chore('checkNumbers', this.#setting, this.#adjointOf(input));
    });
    if (!deliversLast) this.#deliver('checkedCopy');
    try {
      await machine.sequence.flush();
      return false;
    } catch (error) {
      if (error instanceof KernelError && error.file === NAN_SITE.file) return true;
      throw error;
    }
  }

  #adjointOf(piece: Located): Held {
    const { adjoints } = this.#tape;
    return isTyped(piece) ? adjoints.of(piece) : { array: adjoints.ofList(piece), resident: undefined };
  }

  #seed(): void {
    const { loss, weights } = this.order;
    if (isTyped(loss)) this.#tape.adjoints.takeZeros(loss, weights ? loss.array.length : 1);
    const adjoint = this.#adjointOf(loss);
    if (!weights) this.#machine.chore('one', this.#setting, partOf(adjoint, 0, 1));
    else if (isTyped(weights)) this.#machine.chore('copy', this.#setting, adjoint, weights);
    else this.#machine.sequence.add(onHost([adjoint], [], (contents) => contents(adjoint).set(weights)));
  }

  #deliver(chore: 'copy' | 'checkedCopy'): void {
    const { inputs, results } = this.order;
    results.forEach((result, i) => {
      const adjoint = this.#adjointOf(inputs[i]);
      if (!isTyped(result))
        this.#machine.sequence.add(
          onHost([], [adjoint], (contents) => contents(adjoint).forEach((value, at) => (result[at] = value))),
        );
      else this.#machine.chore(chore, this.#setting, result, adjoint);
    });
  }
}
