/**
 * The work of one `gradient` at its turn: the calls, the backward sweep, and the results. A fit asks for the same at each
 * step, so a job keeps its tasks, and runs them again for the next order that is like its own.
 */
import { NAN_SITE } from '../../../compiler/src/gradient/entry.js';
import { isPrepared } from '../engines/index.js';
import { KernelError } from '../errors.js';
import type { Resident } from '../memory/resident.js';
import { onHost, partOf, type Held } from './held.js';
import { Machine, type Setting } from './machine.js';
import { isSameKey, keyOf, keyOfArrays, type Located, type Order } from './order.js';
import { isTyped } from './pieces.js';
import type { Plan } from './sequence.js';
import { Tape } from './tape.js';

/** By loss. */
const lastJobs = new WeakMap<object, Job>();

export class Job {
  readonly #machine: Machine;
  readonly #tape: Tape;
  readonly #setting: Setting;
  /** The calls and the backward sweep, if they may run again. */
  #plan: Plan | undefined;
  /** The adjoints of the inputs, as the sweep leaves them. */
  #slopes: readonly Held[] = [];
  /** The tasks that check those and deliver them, and the results that they are for. */
  #delivery: { readonly key: readonly unknown[]; readonly plan: Plan | undefined } | undefined;
  /** A gradient of this loss had a NaN that care took away. The next most likely has too. */
  #needsCare: boolean;

  static for(order: Order): Job {
    const subject = isTyped(order.loss) ? order.loss.array : order.loss;
    const [last, key] = [lastJobs.get(subject), keyOf(order)];
    // Under `auto`, a derivative is shaped for the GPU once that is in use.
    key?.push(isPrepared('gpu'));
    const job = last && last.#takeOn(order, key) ? last : new Job(order, key, last);
    lastJobs.set(subject, job);
    return job;
  }

  private constructor(
    private order: Order,
    private readonly key: readonly unknown[] | undefined,
    last: Job | undefined,
  ) {
    this.#machine = new Machine(order.entries, last && last.#machine);
    this.#needsCare = !!last && last.#needsCare;
    this.#tape = new Tape(this.#machine, order);
    const backends = order.nodes.flatMap(({ request }) => request?.options.backend ?? []);
    this.#setting = { backend: backends.findLast((backend) => backend !== 'auto') ?? 'auto' };
  }

  /** Gives whether its plan serves another order. */
  #takeOn(order: Order, key: readonly unknown[] | undefined): boolean {
    if (!this.#plan || !isSameKey(this.key, key) || !this.#machine.scratch.takeAgain()) return false;
    // The adjoints know the first order's pieces.
    this.order = { ...this.order, nodes: order.nodes, results: order.results };
    this.#machine.sequence.startAgain(order.entries);
    return true;
  }

  residents(): Resident[] {
    return this.#machine.scratch.residents();
  }

  async run(): Promise<void> {
    let plan = this.#plan;
    // A failure leaves the tape in any state.
    this.#plan = undefined;
    try {
      this.#tape.checkInputs(this.order);
      if (plan) this.#machine.sequence.repeat(plan);
      else plan = await this.#makePlan();
      // Zero times NaN is NaN, and a NaN reaches the results if it matters at all. So only then is there need for care.
      let hasNaN = await this.#check();
      if (hasNaN && !this.#needsCare) {
        plan = undefined;
        await this.#sweep(true);
        hasNaN = await this.#check();
        this.#needsCare = !hasNaN;
      }
      if (hasNaN || this.#deliversLast) {
        this.#deliver('copy');
        await this.#machine.sequence.flush();
      }
      this.#plan = plan;
    } finally {
      await this.#machine.close();
    }
  }

  async #makePlan(): Promise<Plan | undefined> {
    const { loss, inputs } = this.order;
    const { adjoints } = this.#tape;
    await this.#tape.forward();
    for (const piece of [loss, ...inputs]) adjoints.want(piece, this.#setting);
    adjoints.allocate();
    return this.#sweep(this.#needsCare);
  }

  async #sweep(isCareful: boolean): Promise<Plan | undefined> {
    this.#tape.adjoints.clear();
    this.#seed();
    await this.#tape.backward(isCareful);
    this.#slopes = this.order.inputs.map((input) => this.#adjointOf(input));
    this.#delivery = undefined;
    return this.#machine.sequence.takePlan();
  }

  /** A second sweep would read what the results replace. */
  get #deliversLast(): boolean {
    return this.order.results.some((result) => this.#tape.useful.has(result));
  }

  #addDelivery(): void {
    const { results } = this.order;
    const { sequence } = this.#machine;
    const key = keyOfArrays(results);
    if (this.#delivery?.plan && isSameKey(this.#delivery.key, key)) return sequence.repeat(this.#delivery.plan);
    const deliversLast = this.#deliversLast;
    results.forEach((result, i) => {
      if (deliversLast || !isTyped(result)) this.#machine.chore('checkNumbers', this.#setting, this.#slopes[i]);
    });
    if (!deliversLast) this.#deliver('checkedCopy');
    this.#delivery = { key, plan: sequence.takePlan() };
  }

  /** Runs all that is pending, and gives whether a result has a NaN. It has then not delivered them all. */
  async #check(): Promise<boolean> {
    this.#addDelivery();
    try {
      await this.#machine.sequence.flush();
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
    this.order.results.forEach((result, i) => {
      const adjoint = this.#slopes[i];
      if (!isTyped(result))
        this.#machine.sequence.add(
          onHost([], [adjoint], (contents) => contents(adjoint).forEach((value, at) => (result[at] = value))),
        );
      else this.#machine.chore(chore, this.#setting, result, adjoint);
    });
  }
}
