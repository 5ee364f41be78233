// Existing code as it stands: the kernel is one call of a ray tracer that also runs in a plain loop.
import { Kernel } from 'runwide';
import { threeSpheres } from './ray-tracer/scene.js';
import { writePicture } from './support/pictures.js';
import { assertClose, show, small } from './support/show.js';

const side = small ? 32 : 1024;

class Render extends Kernel {
  static override options = { recursionDepth: 4 };
  pixels = new Uint8ClampedArray(4 * side * side);

  run() {
    threeSpheres.paint(this.pixels, side, this.getGlobalId(0), this.getGlobalId(1));
  }
}

const render = new Render();
const report = await render.execute([side, side]);

// The same source without runwide. Float32 may put a pixel on the other side of an edge, so the check is of the mean.
const plain = new Uint8ClampedArray(render.pixels.length);
const step = side / 32;
let difference = 0;
for (let y = 0; y < side; y += step) {
  for (let x = 0; x < side; x += step) {
    threeSpheres.paint(plain, side, x, y);
    for (let at = 4 * (y * side + x), end = at + 3; at < end; at++)
      difference += Math.abs(plain[at] - render.pixels[at]);
  }
}
assertClose(1 + difference / (3 * 32 * 32 * 255), 1, 2e-3, 'the picture');

show(`${side} × ${side} pixels`, [report]);
writePicture('ray-tracer.png', { width: side, height: side, pixels: render.pixels });
