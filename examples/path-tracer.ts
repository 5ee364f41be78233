// Traces light among some spheres into path-tracer.png. The kernel is in scenes/.
import draw, { PathTracer } from './scenes/path-tracer.js';
import { writePicture } from './support/pictures.js';
import { assertClose, show, small } from './support/show.js';

const [side, samples] = small ? [32, 24] : [768, 128];
const { reports, ...picture } = await draw(side, samples);

// The same source as plain JavaScript, with other random numbers, finds the same light on average.
const plain = new PathTracer(side, samples);
const rays = 40_000;
let want = 0;
for (let ray = 0; ray < rays; ray++) {
  const [x, y] = [Math.random() - 0.5, 0.42 - Math.random()];
  const length = Math.hypot(x, y, 1);
  want += plain.trace({ x: x / length, y: y / length, z: 1 / length }).z / rays;
}
const blue = picture.pixels.reduce((sum, byte, i) => (i % 4 === 2 ? sum + (byte / 255) ** 2 : sum), 0) / side ** 2;
assertClose(blue, want, 0.025, 'the mean blue light');

show(`path tracing, ${side}² pixels of ${samples} samples`, reports);
writePicture('path-tracer.png', picture);
