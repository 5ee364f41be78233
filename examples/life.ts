// Runs Conway's Life, and draws the last generation into life.png. The kernels are in scenes/.
import assert from 'node:assert/strict';
import { ALIVE, Generation, Paint, soup } from './scenes/life.js';
import { writePicture } from './support/pictures.js';
import { show, small } from './support/show.js';

const [side, generations] = small ? [32, 21] : [512, 400];
const life = new Generation(soup(side), side);
const { cells, next } = life;
// One call runs every generation.
const report = await life.execute([side, side], { passes: generations, swap: [cells, next] });
const paint = new Paint(cells);
await paint.execute(cells.length);

// The same rules by another method: each living cell votes for its neighbours.
let living = soup(side).map((cell) => Number(cell === ALIVE));
for (let generation = 0; generation < generations; generation++) {
  const votes = new Uint8Array(living.length);
  for (let i = living.indexOf(1); i >= 0; i = living.indexOf(1, i + 1)) {
    for (const row of [side - 1, 0, 1].map((dy) => (Math.floor(i / side) + dy) % side)) {
      for (const dx of [side - 1, 0, 1]) votes[row * side + ((i + dx) % side)]++;
    }
  }
  living = living.map((alive, i) => Number(votes[i] === 3 || (votes[i] === 4 && alive)));
}
assert.deepEqual(
  cells.map((cell) => Number(cell === ALIVE)),
  living,
);

show(`Life on ${side}² cells, ${generations} generations`, [report]);
writePicture('life.png', { width: side, height: side, pixels: paint.pixels });
