// A zoom into the Mandelbrot set, past where float32 can tell one pixel from the next. It writes deep-zoom.png,
// with float32 on the left and doubles on the right. One option is all that differs between them.
import assert from 'node:assert/strict';
import { Kernel } from 'runwide';
import { writePicture } from './support/pictures.js';
import { show, small } from './support/show.js';

const view = { x: -0.743643887037151, y: 0.13182590420533, width: 4e-7 };
const [side, limit] = small ? [48, 1500] : [768, 4000];

class Zoom extends Kernel {
  readonly steps = new Int32Array(side * side);

  escapeTime(column: number, row: number) {
    const cx = view.x + (column / side - 0.5) * view.width;
    const cy = view.y - (row / side - 0.5) * view.width;
    let [x, y, step] = [0, 0, 0];
    for (; step < limit && x * x + y * y <= 4; step++) [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
    return step;
  }

  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.steps[row * side + column] = this.escapeTime(column, row);
  }
}

class FloatZoom extends Zoom {
  static override options = { precision: 'f32' } as const;
}

const [floats, doubles] = [new FloatZoom(), new Zoom()];
show('Mandelbrot zoom in float32', [await floats.execute([side, side])]);
show('Mandelbrot zoom in doubles', [await doubles.execute([side, side])]);

// Thousands of steps magnify any difference in the last bit, and there is none.
for (let i = 0; i < side; i++) assert.equal(doubles.steps[i * side + i], doubles.escapeTime(i, i));

const pixels = new Uint8ClampedArray(4 * 2 * side * side);
[floats, doubles].forEach(({ steps }, half) => {
  steps.forEach((count, i) => {
    const shade = (phase: number) => (count === limit ? 0 : 128 + 127 * Math.sin(4 * Math.log(count) + phase));
    const pixel = i + side * (Math.floor(i / side) + half);
    pixels.set([shade(0), shade(0.7), shade(1.4), 255], 4 * pixel);
  });
});
writePicture('deep-zoom.png', { width: 2 * side, height: side, pixels });
