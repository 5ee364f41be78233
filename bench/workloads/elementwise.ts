/** `c[i] = f(a[i], b[i])`, as kernels and as plain loops. */
import { Kernel } from 'runwide';
import { checkSamples, randomFloats } from '../harness/data.js';
import { loopTrial } from '../harness/trials.js';

export interface Vectors {
  readonly a: Float32Array;
  readonly b: Float32Array;
  readonly c: Float32Array;
}

export type Formula = 'add' | 'multiply' | 'trigonometry';

export function randomVectors(length: number): Vectors {
  return { a: randomFloats(length, 1), b: randomFloats(length, 2), c: new Float32Array(length) };
}

abstract class Elementwise extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly c: Float32Array,
  ) {
    super();
  }
}

export class Add extends Elementwise {
  run() {
    const i = this.getGlobalId();
    this.c[i] = this.a[i] + this.b[i];
  }
}

export class Multiply extends Elementwise {
  run() {
    const i = this.getGlobalId();
    this.c[i] = this.a[i] * this.b[i];
  }
}

export class Trigonometry extends Elementwise {
  run() {
    const i = this.getGlobalId();
    this.c[i] = Math.cos(Math.sin(Math.cos(Math.sin(this.a[i] * this.b[i]))));
  }
}

// Each loop is a function of its own with the arrays as parameters, which is what V8 optimises best.
const loops = {
  add(a: Float32Array, b: Float32Array, c: Float32Array, start: number, end: number) {
    for (let i = start; i < end; i++) c[i] = a[i] + b[i];
  },
  multiply(a: Float32Array, b: Float32Array, c: Float32Array, start: number, end: number) {
    for (let i = start; i < end; i++) c[i] = a[i] * b[i];
  },
  trigonometry(a: Float32Array, b: Float32Array, c: Float32Array, start: number, end: number) {
    for (let i = start; i < end; i++) c[i] = Math.cos(Math.sin(Math.cos(Math.sin(Math.fround(a[i] * b[i])))));
  },
};

export function elementwiseLoop(formula: Formula, { a, b, c }: Vectors) {
  const loop = loops[formula];
  return loopTrial(c.length, (start, end) => loop(a, b, c, start, end), c);
}

export function checkElementwise(formula: Formula, result: ArrayLike<number>, { a, b }: Vectors, tolerance = 0): void {
  const one = new Float32Array(1);
  const want = (i: number) => {
    loops[formula](a.subarray(i), b.subarray(i), one, 0, 1);
    return one[0];
  };
  checkSamples(result, a.length, want, { tolerance });
}
