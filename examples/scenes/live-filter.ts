// Neon edges on a video. On a GPU, no pixel visits the host.
import { Kernel, put } from 'runwide';
import { draw, pixelsOf, type Pixels } from 'runwide/canvas';

export class Neon extends Kernel {
  static override options = { precision: 'f32' } as const;
  readonly result: Pixels;
  /** Columns to the left of this stay as they are. */
  split = 0;

  constructor(readonly source: Pixels) {
    super();
    this.result = { ...source, data: put(new Uint8ClampedArray(source.data.length)) };
  }

  /** Past the border, the nearest pixel stands in. */
  green(x: number, y: number) {
    const { data, width, height } = this.source;
    const column = Math.min(Math.max(x, 0), width - 1);
    const row = Math.min(Math.max(y, 0), height - 1);
    return data[4 * (row * width + column) + 1];
  }

  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    const near = (dx: number, dy: number) => this.green(x + dx, y + dy);
    const across = near(1, -1) + 2 * near(1, 0) + near(1, 1) - near(-1, -1) - 2 * near(-1, 0) - near(-1, 1);
    const down = near(-1, 1) + 2 * near(0, 1) + near(1, 1) - near(-1, -1) - 2 * near(0, -1) - near(1, -1);
    const glow = 0.15 + Math.sqrt(across * across + down * down) / 100;

    const at = 4 * (y * this.source.width + x);
    for (let c = 0; c < 3; c++) this.result.data[at + c] = this.source.data[at + c] * (x < this.split ? 1 : glow);
    this.result.data[at + 3] = this.source.data[at + 3];
  }
}

/** Gives the function that filters each frame. It starts again if the frames change their size. */
export function filterFrames(canvas: OffscreenCanvas) {
  let neon: Neon | undefined;

  return async (frame: ImageBitmap) => {
    const { width, height } = frame;
    if (neon?.source.width === width && neon.source.height === height) await pixelsOf(frame, neon.source);
    else neon = new Neon(await pixelsOf(frame));
    neon.split = Math.round(width * (0.4 + 0.2 * Math.sin(performance.now() / 2000)));
    await Promise.all([neon.execute([width, height]), draw(canvas, neon.result)]);
  };
}
