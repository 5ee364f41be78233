// One item a pixel. Some pixels take 2 steps and some take 600.
import { Kernel } from 'runwide';

export class Mandelbrot extends Kernel {
  static override options = { precision: 'f32' } as const;
  readonly pixels: Uint8ClampedArray;
  view = { x: -0.7453, y: 0.1127, width: 0.0065 };
  limit = 600;

  constructor(readonly side: number) {
    super();
    this.pixels = new Uint8ClampedArray(4 * side * side);
  }

  /** The steps to escape, smoothed for colour. 0 is inside the set. */
  escapeTime(column: number, row: number) {
    const { view, side } = this;
    const cx = view.x + (column / side - 0.5) * view.width;
    const cy = view.y - (row / side - 0.5) * view.width;
    let [x, y] = [0, 0];
    for (let step = 0; step < this.limit; step++) {
      [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
      const size = x * x + y * y;
      if (size > 256) return step + 4 - Math.log2(Math.log2(size));
    }
    return 0;
  }

  shade(time: number, channel: number) {
    const wave = Math.cos(3.4 * Math.log(time) + 0.6 * channel + 1.2);
    return time > 0 ? 128 + 127 * wave : 0;
  }

  run() {
    const column = this.getGlobalId(0);
    const row = this.getGlobalId(1);
    const time = this.escapeTime(column, row);
    const at = 4 * (row * this.side + column);
    for (let c = 0; c < 3; c++) this.pixels[at + c] = this.shade(time, c);
    this.pixels[at + 3] = 255;
  }
}

export default async function draw(side = 768) {
  const kernel = new Mandelbrot(side);
  const report = await kernel.execute([side, side]);
  return { width: side, height: side, pixels: kernel.pixels, reports: [report], kernel };
}
