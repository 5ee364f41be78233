// Collides two galaxies, and draws them into n-body.png. The kernels are in scenes/.
import draw, { galaxies } from './scenes/n-body.js';
import { writePicture } from './support/pictures.js';
import { assertClose, count, show, small } from './support/show.js';

const [side, bodies, steps] = small ? [48, 128, 12] : [1024, 8192, 90];
const { stars, reports, ...picture } = await draw(side, bodies, steps);

// The stars only pull on one another, so their angular momentum cannot change.
function spin({ position, velocity }: typeof stars): number {
  return position.x.reduce((sum, x, i) => sum + x * velocity.y[i] - position.y[i] * velocity.x[i], 0) / bodies;
}
assertClose(spin(stars), spin(galaxies(bodies)), 1e-4, 'the angular momentum');

show(`${count(bodies)} bodies, ${steps} steps`, reports);
writePicture('n-body.png', picture);
