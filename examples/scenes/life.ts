// Conway's Life. One call runs every generation: `swap` trades the grids between passes.
import { Kernel } from 'runwide';

export const ALIVE = 255;

export class Generation extends Kernel {
  readonly next: Uint8Array;

  constructor(
    readonly cells: Uint8Array,
    readonly side: number,
  ) {
    super();
    this.next = new Uint8Array(cells.length);
  }

  alive(x: number, y: number) {
    const { side } = this;
    return this.cells[((y + side) % side) * side + ((x + side) % side)] === ALIVE ? 1 : 0;
  }

  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let around = -this.alive(x, y);
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) around += this.alive(x + dx, y + dy);
    }
    const i = y * this.side + x;
    const lives = around === 3 || (around === 2 && this.cells[i] === ALIVE);
    // The dead fade slowly, which leaves trails.
    this.next[i] = lives ? ALIVE : Math.max(this.cells[i] - 3, 0);
  }
}

/** A disc of scrambled cells. */
export function soup(side: number) {
  return new Uint8Array(side * side).map((_, i) => {
    const inside = Math.hypot((i % side) - side / 2, i / side - side / 2) < 0.36 * side;
    return inside && (Math.sin(i) * 1e4) % 1 > 0.3 ? ALIVE : 0;
  });
}

export default async function draw(side = 256, generations = 300) {
  const kernel = new Generation(soup(side), side);
  const { cells, next } = kernel;
  const report = await kernel.execute([side, side], { passes: generations, swap: [cells, next] });

  const pixels = new Uint8ClampedArray(4 * cells.length);
  cells.forEach((glow, i) => {
    const trail = [10 + glow ** 3 / 8e4, 12 + glow / 4, 28 + glow * 0.6, 255];
    pixels.set(glow === ALIVE ? [255, 240, 190, 255] : trail, 4 * i);
  });
  return { width: side, height: side, pixels, reports: [report], cells };
}
