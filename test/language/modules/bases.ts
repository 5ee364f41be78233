import { Kernel } from 'runwide';

export { Kernel as Task };
export * as toning from './tone.js';

const margin = { size: 3 };

export abstract class Framed extends Kernel {
  out = new Float32Array(4);
  #inset: number;
  activation = (x: number) => x * 2;

  constructor(inset: number) {
    super();
    this.#inset = inset;
  }

  abstract inside(i: number): number;

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.activation(this.inside(i)) + this.#inset + margin.size;
  }
}

export class Counting extends Kernel {
  out = new Float32Array(4);

  step() {
    return 1;
  }

  run() {
    this.out[this.getGlobalId()] = this.getGlobalId() * this.step();
  }
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- TypeScript asks this of a mixin
export function doubled<Base extends new (...args: any[]) => Counting>(base: Base) {
  return class extends base {
    override step() {
      return super.step() * 2;
    }
  };
}
