// Draws the Mandelbrot set into mandelbrot.png. The kernel is in scenes/.
import assert from 'node:assert/strict';
import draw from './scenes/mandelbrot.js';
import { writePicture } from './support/pictures.js';
import { show, small } from './support/show.js';

const { kernel, reports, ...picture } = await draw(small ? 48 : 1536);
const { side } = kernel;

// A kernel's methods are plain JavaScript too. Near the set's edge, float32 and doubles soon part ways.
const diagonal = Array.from({ length: side }, (_, i) => ({ i, time: kernel.escapeTime(i, i) }));
const calm = diagonal.filter(({ time }) => time > 0 && time < 60);
assert(calm.length > 0);
for (const { i, time } of calm) {
  assert(Math.abs(picture.pixels[4 * (i * side + i)] - kernel.shade(time, 0)) <= 3, `pixel ${i}, ${i} is wrong`);
}
show(`Mandelbrot set, ${side}² pixels`, reports);
writePicture('mandelbrot.png', picture);
