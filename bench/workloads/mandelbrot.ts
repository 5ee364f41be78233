/** Escape times over the whole Mandelbrot set: items of very different lengths. */
import { Kernel } from 'runwide';
import { loopTrial } from '../harness/trials.js';

export interface Picture {
  readonly steps: Int32Array;
  readonly side: number;
  readonly limit: number;
}

export class Mandelbrot extends Kernel {
  // As the peers compute.
  static override options = { precision: 'f32' } as const;

  constructor(readonly picture: Picture) {
    super();
  }

  run() {
    const { steps, side, limit } = this.picture;
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    const [re, im] = [(column * 3) / side - 2, (row * 3) / side - 1.5];
    let [x, y, step] = [0, 0, 0];
    while (step < limit && x * x + y * y <= 4) {
      [x, y] = [x * x - y * y + re, 2 * x * y + im];
      step++;
    }
    steps[row * side + column] = step;
  }
}

function escapeTime(column: number, row: number, side: number, limit: number): number {
  const re = (column * 3) / side - 2;
  const im = (row * 3) / side - 1.5;
  let x = 0;
  let y = 0;
  let step = 0;
  for (; step < limit && x * x + y * y <= 4; step++) {
    const next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  return step;
}

export function mandelbrotLoop({ steps, side, limit }: Picture) {
  const computeRow = (row: number) => {
    for (let column = 0; column < side; column++) steps[row * side + column] = escapeTime(column, row, side, limit);
  };
  return loopTrial(side, computeRow, steps, 1);
}

/** Near the boundary, floats and doubles part ways, so a few points may differ. */
export function checkMandelbrot(result: ArrayLike<number>, { side, limit }: Picture): void {
  let [samples, wrong] = [0, 0];
  for (let i = 0; i < side * side; i += 101, samples++) {
    if (result[i] !== escapeTime(i % side, Math.floor(i / side), side, limit)) wrong++;
  }
  if (wrong > samples / 50) throw new Error(`${wrong} of ${samples} escape times are wrong`);
}

export const MANDELBROT_FOR_GPU_JS = `function (side, limit) {
  const re = (this.thread.x * 3) / side - 2;
  const im = (this.thread.y * 3) / side - 1.5;
  let x = 0;
  let y = 0;
  let step = 0;
  while (step < limit && x * x + y * y <= 4) {
    const next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    step++;
  }
  return step;
}`;
