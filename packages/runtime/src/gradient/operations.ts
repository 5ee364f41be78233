/**
 * The reductions and matrix operations are shaped for speed, with group memory and partial results. Each is differentiated
 * as the plain loop that gives the same result, and which never runs itself.
 */
import { requestOf, type Request } from '../call/call.js';
import { definitionOf, type Compiled } from '../call/descriptors.js';
import type { Options } from '../call/options.js';
import type { RangeLike } from '../call/range.js';
import { Kernel } from '../kernel.js';
import { typeOf } from '../ops/arguments.js';
import type { NumberArray } from '../types.js';

/** What some steps of an operation compute together. */
export type Meaning = { readonly out: NumberArray } & (
  | { readonly name: 'sum' | 'dot' | 'nrm2' | 'min' | 'max'; readonly x: NumberArray; readonly y?: NumberArray }
  | { readonly name: 'transpose'; readonly a: NumberArray; readonly rows: number; readonly columns: number }
  | {
      readonly name: 'gemv';
      readonly a: NumberArray;
      readonly x: NumberArray;
      readonly scales: Scales;
      readonly transpose: boolean;
    }
);

interface Scales {
  readonly alpha: number;
  readonly beta: number;
}

abstract class Plain extends Kernel {
  constructor(
    protected readonly out: NumberArray,
    protected readonly x: NumberArray,
    protected readonly y: NumberArray = x,
  ) {
    super();
  }
}

class Sum extends Plain {
  run(): void {
    let sum = 0;
    for (let i = 0; i < this.x.length; i++) sum += this.x[i];
    this.out[0] = sum;
  }
}

class Dot extends Plain {
  run(): void {
    let sum = 0;
    for (let i = 0; i < this.x.length; i++) sum += this.x[i] * this.y[i];
    this.out[0] = sum;
  }
}

/** It has the derivative of the norm, given that as `y[0]`. */
class Norm extends Plain {
  run(): void {
    let squares = 0;
    for (let i = 0; i < this.x.length; i++) squares += this.x[i] * this.x[i];
    this.out[0] = this.y[0] > 0 ? (squares * 0.5) / this.y[0] : 0;
  }
}

class CopyFirst extends Plain {
  run(): void {
    this.out[0] = this.x[0];
  }
}

class Least extends Plain {
  run(): void {
    this.atomicMin(this.out, 0, this.x[this.getGlobalId()]);
  }
}

class Greatest extends Plain {
  run(): void {
    this.atomicMax(this.out, 0, this.x[this.getGlobalId()]);
  }
}

/** Finds the first element that equals `y[0]`. */
class Find extends Plain {
  run(): void {
    const i = this.getGlobalId();
    if (this.x[i] === this.y[0]) this.atomicMin(this.out, 0, i);
  }
}

class Pick extends Plain {
  run(): void {
    this.out[0] = this.x[this.y[0]];
  }
}

class Transpose extends Plain {
  run(): void {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.out[column * this.getGlobalSize(1) + row] = this.x[row * this.getGlobalSize(0) + column];
  }
}

class Gemv extends Kernel {
  constructor(
    private readonly out: NumberArray,
    private readonly a: NumberArray,
    private readonly x: NumberArray,
    private readonly scales: Scales,
    private readonly strides: { readonly output: number; readonly term: number },
  ) {
    super();
  }

  run(): void {
    const { alpha, beta } = this.scales;
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < this.x.length; k++) sum += this.a[i * this.strides.output + k * this.strides.term] * this.x[k];
    this.out[i] = beta === 0 ? alpha * sum : alpha * sum + beta * this.out[i];
  }
}

type Call = readonly [Kernel, RangeLike];

/** The call to differentiate, and then those that must run after the operation to find what it reads. */
function callsFor(meaning: Meaning): Call[] {
  const { out } = meaning;
  switch (meaning.name) {
    case 'sum':
      return [[new Sum(out, meaning.x), 1]];
    case 'dot':
      return [[new Dot(out, meaning.x, meaning.y), 1]];
    case 'nrm2': {
      const norm = new (typeOf(meaning.x))(1);
      return [
        [new Norm(out, meaning.x, norm), 1],
        [new CopyFirst(norm, out), 1],
      ];
    }
    case 'min':
    case 'max': {
      const { name, x } = meaning;
      const [best, place] = [
        new (typeOf(x))(1).fill(name === 'min' ? Infinity : -Infinity),
        Int32Array.of(x.length - 1),
      ];
      return [
        [new Pick(out, x, place), 1],
        [name === 'min' ? new Least(best, x) : new Greatest(best, x), x.length],
        [new Find(place, x, best), x.length],
      ];
    }
    case 'transpose':
      return [[new Transpose(out, meaning.a), [meaning.columns, meaning.rows]]];
    case 'gemv': {
      const { a, x, scales, transpose } = meaning;
      const strides = transpose ? { output: 1, term: out.length } : { output: x.length, term: 1 };
      return [[new Gemv(out, a, x, scales, strides), out.length]];
    }
  }
}

export function requestsFor(meaning: Meaning, options: Options): Request[] {
  return callsFor(meaning).map(([kernel, range]) =>
    requestOf(definitionOf(kernel) as Compiled, kernel, range, options),
  );
}
