/** Kernels that the tests of the runtime share. */
import { Kernel } from 'runwide';

export class Add extends Kernel {
  constructor(
    public a: Float32Array,
    public b: Float32Array,
    public sum: Float32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.sum[i] = this.a[i] + this.b[i];
  }
}

/** In place, and its calls do not commute, so a call that is lost, repeated or out of order shows. */
export class Step extends Kernel {
  constructor(
    public data: Int32Array,
    public salt = 1,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.data[i] = (Math.imul(this.data[i], 31) + this.salt) | 0;
  }
}

export function step(data: Int32Array, salt = 1) {
  for (let i = 0; i < data.length; i++) data[i] = Math.imul(data[i], 31) + salt;
  return data;
}

export class Copy extends Kernel {
  constructor(
    public from: Int32Array,
    public to: Int32Array,
    public shift = 0,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.to[i] = this.from[i + this.shift];
  }
}

/** In place, with as many steps an item as `rounds` says. */
export class Churn extends Kernel {
  constructor(
    public data: Int32Array,
    public rounds: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let x = this.data[i];
    for (let k = 0; k < this.rounds; k++) x = (Math.imul(x, 31) + 1) | 0;
    this.data[i] = x;
  }
}

export function churned(start: number, rounds: number) {
  for (let k = 0; k < rounds; k++) start = (Math.imul(start, 31) + 1) | 0;
  return start;
}

export const ramp = (length: number) => Int32Array.from({ length }, (_, i) => i);
