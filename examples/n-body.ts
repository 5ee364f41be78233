// Collides two galaxies, and draws them into n-body.png. The kernels are in scenes/.
import { get, put } from 'runwide';
import { Develop, galaxies, Move, Pull } from './scenes/n-body.js';
import { writePicture } from './support/pictures.js';
import { assertClose, count, show, small } from './support/show.js';

const [side, bodies, steps] = small ? [48, 128, 12] : [1024, 8192, 180];
const stars = galaxies(bodies);
const pull = new Pull(stars.position, stars.velocity, stars.dt);
const move = new Move(stars, side);
const develop = new Develop(move.exposure);
const arrays = [...Object.values(stars.position), ...Object.values(stars.velocity), move.exposure, develop.pixels];
arrays.forEach(put);

// Calls take effect in order, so none needs an `await` of its own.
const calls = [];
for (let step = 0; step < steps; step++) {
  calls.push(pull.execute(bodies), move.execute(bodies), develop.execute(side * side));
}
const reports = await Promise.all(calls);
await Promise.all(arrays.map(get));

// The stars only pull on one another, so their angular momentum cannot change.
function spin({ position, velocity }: typeof stars): number {
  return position.x.reduce((sum, x, i) => sum + x * velocity.y[i] - position.y[i] * velocity.x[i], 0) / bodies;
}
assertClose(spin(stars), spin(galaxies(bodies)), 1e-4, 'the angular momentum');

show(`${count(bodies)} bodies, ${steps} steps`, reports);
writePicture('n-body.png', { width: side, height: side, pixels: develop.pixels });
