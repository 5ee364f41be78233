/** Kernels that the tests of the pool share, in Node and in the browser. */
import { Kernel } from 'runwide';

/** In place, so an item that is lost or runs twice shows. Its cost is known beforehand. */
export class Stir extends Kernel {
  constructor(
    public data: Int32Array,
    public rounds: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let value = this.data[i];
    for (let round = 0; round < this.rounds; round++) value = (Math.imul(value, 31) + i + round) | 0;
    this.data[i] = value;
  }
}

/** What `Stir` makes of zeros, at every 997th element. */
export function isStirred(data: Int32Array, rounds: number, times = 1): boolean {
  for (let i = 0; i < data.length; i += 997) {
    let value = 0;
    for (let step = 0; step < rounds * times; step++) value = (Math.imul(value, 31) + i + (step % rounds)) | 0;
    if (data[i] !== value) return false;
  }
  return true;
}

/** Each item goes round until it meets its goal, so data decides its cost. An odd goal is never met. */
export class Chase extends Kernel {
  constructor(
    public goals: Int32Array,
    public steps = new Int32Array(goals.length),
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let position = 0;
    while (position !== this.goals[i]) position = (position + 2) | 0;
    this.steps[i] += position >> 1;
  }
}
