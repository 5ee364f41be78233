// Conway's Life. The cells and the picture stay on the processor that computes them.
import { Kernel, put } from 'runwide';
import { draw } from 'runwide/canvas';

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

export class Paint extends Kernel {
  readonly pixels: Uint8ClampedArray;

  constructor(readonly cells: Uint8Array) {
    super();
    this.pixels = new Uint8ClampedArray(4 * cells.length);
  }

  run() {
    const i = this.getGlobalId();
    const glow = this.cells[i];
    const lives = glow === ALIVE;
    this.pixels[4 * i] = lives ? 255 : 10 + ((3 * glow * glow * glow) >> 18);
    this.pixels[4 * i + 1] = lives ? 240 : 12 + (glow >> 2);
    this.pixels[4 * i + 2] = lives ? 190 : 28 + ((5 * glow) >> 3);
    this.pixels[4 * i + 3] = 255;
  }
}

/** A disc of scrambled cells. */
export function soup(side: number) {
  return new Uint8Array(side * side).map((_, i) => {
    const inside = Math.hypot((i % side) - side / 2, i / side - side / 2) < 0.36 * side;
    return inside && (Math.sin(i) * 1e4) % 1 > 0.3 ? ALIVE : 0;
  });
}

/** Gives the function that draws each frame. */
export function animate(canvas: OffscreenCanvas, side = 256) {
  const life = new Generation(put(soup(side)), side);
  const paint = new Paint(life.cells);
  const swap = [life.cells, put(life.next)] as const;
  const picture = { data: put(paint.pixels), width: side, height: side };

  return async () => {
    // One call runs two generations: `swap` trades the grids between passes.
    await Promise.all([
      life.execute([side, side], { passes: 2, swap }),
      paint.execute(side * side),
      draw(canvas, picture),
    ]);
  };
}
