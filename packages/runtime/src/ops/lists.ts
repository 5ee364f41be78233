/** An operation works on a `Float64Array` in place of a `number[]`. Steps of its own convert, so they keep their turn. */
import { Kernel } from '../kernel.js';
import type { Steps } from './steps.js';

class ReadList extends Kernel {
  constructor(
    private readonly list: readonly number[],
    private readonly doubles: Float64Array,
  ) {
    super();
  }

  run(): void {
    this.doubles[this.getGlobalId()] = this.list[this.getGlobalId()];
  }
}

class WriteList extends Kernel {
  constructor(
    private readonly list: number[],
    private readonly doubles: Float64Array,
  ) {
    super();
  }

  run(): void {
    this.list[this.getGlobalId()] = this.doubles[this.getGlobalId()];
  }
}

/** The lists among one operation's arguments. */
export class Lists {
  readonly #doubles = new Map<readonly number[], Float64Array>();
  readonly #read = new Set<readonly number[]>();

  /** The same array for the same list, so that an output can be an input. */
  doublesFor(list: readonly number[], isRead: boolean): Float64Array {
    if (isRead) this.#read.add(list);
    if (!this.#doubles.has(list)) this.#doubles.set(list, new Float64Array(list.length));
    return this.#doubles.get(list)!;
  }

  read(steps: Steps): void {
    for (const list of this.#read) steps.convert(list.length, new ReadList(list, this.#doubles.get(list)!));
  }

  write(steps: Steps, outputs: readonly unknown[]): void {
    for (const [list, doubles] of this.#doubles) {
      if (outputs.includes(list)) steps.convert(list.length, new WriteList(list as number[], doubles));
    }
  }
}
