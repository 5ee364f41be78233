// Heat spreading over a plate. One call runs every step: `swap` trades the two grids between passes, on the device.
import { Kernel } from 'runwide';
import { assertClose, count, show, small } from './support/show.js';

class Diffuse extends Kernel {
  readonly next: Float32Array;

  constructor(
    readonly heat: Float32Array,
    readonly side: number,
    readonly rate: number,
  ) {
    super();
    // The edges are never written, so they stay at zero in both grids.
    this.next = new Float32Array(heat.length);
  }

  run() {
    const { heat, side } = this;
    const i = (this.getGlobalId(1) + 1) * side + this.getGlobalId(0) + 1;
    const around = heat[i - 1] + heat[i + 1] + heat[i - side] + heat[i + side];
    this.next[i] = heat[i] + this.rate * (around - 4 * heat[i]);
  }
}

const [side, passes] = small ? [66, 50] : [514, 2000];
const rate = 0.2;

// This pattern keeps its shape and fades by a known factor at each step, which gives an exact answer to check.
const angle = (5 * Math.PI) / (side - 1);
const wave = (at: number) => (at === side - 1 ? 0 : Math.sin(angle * at));
const pattern = (i: number) => wave(i % side) * wave(Math.floor(i / side));
const fading = (1 - 4 * rate * (1 - Math.cos(angle))) ** passes;

const kernel = new Diffuse(
  new Float32Array(side * side).map((_, i) => pattern(i)),
  side,
  rate,
);
const report = await kernel.execute([side - 2, side - 2], {
  passes,
  swap: [kernel.heat, kernel.next],
  onProgress: (done, total) => process.stderr.isTTY && process.stderr.write(`\r${Math.floor((100 * done) / total)}%`),
});

kernel.heat.forEach((value, i) => assertClose(value, fading * pattern(i), 1e-4, `cell ${i}`));
show(`heat on ${side}² cells, ${count(passes)} passes`, [report]);
