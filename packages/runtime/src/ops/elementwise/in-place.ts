/** The elementwise operations that change an array that the caller names. */
import { Kernel } from '../../kernel.js';
import type { NumberArray } from '../../types.js';
import {
  Checks,
  typeOf,
  type FloatArray,
  type FloatInput,
  type FloatOutput,
  type Input,
  type OperationOptions,
  type Output,
} from '../arguments.js';
import { Copy } from './map.js';

export class Fill extends Kernel {
  private readonly value: number;

  constructor(
    private readonly x: NumberArray,
    value: number,
  ) {
    super();
    // Converted once here, as the array would, and not by each item.
    this.value = new (typeOf(x))(1).fill(value)[0];
  }

  run(): void {
    this.x[this.getGlobalId()] = this.value;
  }
}

class Scal extends Kernel {
  constructor(
    private readonly alpha: number,
    private readonly x: FloatArray,
  ) {
    super();
  }

  run(): void {
    this.x[this.getGlobalId()] *= this.alpha;
  }
}

class Axpy extends Kernel {
  constructor(
    private readonly alpha: number,
    private readonly x: FloatArray,
    private readonly y: FloatArray,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    this.y[i] += this.alpha * this.x[i];
  }
}

/** Sets every element of `x` to `value`. */
export async function fill<X extends Output>(x: X, value: number, options: OperationOptions = {}): Promise<X> {
  const check = new Checks('fill', options, [], [x]);
  const typed = check.arrays({ x }, undefined, false);
  check.numbers({ value });
  await check.run((steps) => steps.run(x.length, Fill, typed.x, value));
  return x;
}

/** Copies `x` into `y`, converting as `y.set(x)` does. */
export async function copy<Y extends Output>(x: Input, y: Y, options: OperationOptions = {}): Promise<Y> {
  const check = new Checks('copy', options, [], [y]);
  const typed = { ...check.arrays({ x }), ...check.arrays({ y }, undefined, false) };
  check.sameLength(typed);
  check.apartOrSame('y', typed.y, { x: typed.x });
  await check.run((steps) => steps.run(x.length, Copy, typed.x, typed.y));
  return y;
}

/** `x *= alpha`. */
export async function scal<X extends FloatOutput>(alpha: number, x: X, options: OperationOptions = {}): Promise<X> {
  const check = new Checks('scal', options, [], [x]);
  check.numbers({ alpha });
  const typed = check.floats({ x: x as FloatOutput });
  await check.run((steps) => steps.run(x.length, Scal, alpha, typed.x));
  return x;
}

/** `y += alpha * x`. */
export async function axpy<Y extends FloatOutput>(
  alpha: number,
  x: FloatInput,
  y: Y,
  options: OperationOptions = {},
): Promise<Y> {
  const check = new Checks('axpy', options, [], [y]);
  check.numbers({ alpha });
  const typed = check.floats({ x, y: y as FloatOutput });
  check.sameLength(typed);
  check.apartOrSame('y', typed.y, { x: typed.x });
  await check.run((steps) => steps.run(x.length, Axpy, alpha, typed.x, typed.y));
  return y;
}
