import { Kernel } from 'runwide';

export type Slope = (y: number, t: number) => number;

/** It knows none of the functions that it will get. */
export class Euler extends Kernel {
  y = Float64Array.from({ length: 12 }, (_, i) => i / 4);

  constructor(public slope: Slope) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    for (let t = 0; t < 3; t++) this.y[i] += this.slope(this.y[i], t) / 2;
  }
}

export function decay(rate: number): Slope {
  const table = Int32Array.of(rate, 2 * rate, 1);
  return (y, t) => -y * rate + table[t];
}

export const sumOf =
  (f: Slope, g: Slope): Slope =>
  (y, t) =>
    f(y, t) + g(y, t);
