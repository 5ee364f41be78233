// A Gaussian blur and Sobel's edges, on bytes laid out as in an ImageData.
import { Kernel } from 'runwide';

export interface Picture {
  width: number;
  height: number;
  pixels: Uint8ClampedArray;
}

abstract class Filter extends Kernel {
  readonly pixels: Uint8ClampedArray;

  constructor(readonly source: Picture) {
    super();
    this.pixels = new Uint8ClampedArray(source.pixels.length);
  }

  /** Past the border, the nearest pixel stands in. */
  sample(x: number, y: number, channel: number) {
    const { width, height, pixels } = this.source;
    const column = Math.min(Math.max(x, 0), width - 1);
    const row = Math.min(Math.max(y, 0), height - 1);
    return pixels[4 * (row * width + column) + channel];
  }

  abstract filter(x: number, y: number, channel: number): number;

  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    const at = 4 * (y * this.source.width + x);
    for (let c = 0; c < 3; c++) this.pixels[at + c] = this.filter(x, y, c);
    this.pixels[at + 3] = this.sample(x, y, 3);
  }
}

const WEIGHTS = [1, 8, 28, 56, 70, 56, 28, 8, 1];

export class Blur extends Filter {
  filter(x: number, y: number, channel: number) {
    let sum = 0;
    for (let down = 0; down < 9; down++) {
      for (let across = 0; across < 9; across++) {
        sum += WEIGHTS[down] * WEIGHTS[across] * this.sample(x + across - 4, y + down - 4, channel);
      }
    }
    return Math.round(sum / 256 ** 2);
  }
}

export class Edges extends Filter {
  filter(x: number, y: number, channel: number) {
    const at = (dx: number, dy: number) => this.sample(x + dx, y + dy, channel);
    const across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    return Math.hypot(across, down);
  }
}

/** Overlapping rings of colour, for when there is no photograph to hand. */
export function testCard(side: number): Picture {
  const pixels = new Uint8ClampedArray(4 * side * side).fill(255);
  for (let i = 0; i < side * side; i++) {
    for (let c = 0; c < 3; c++) {
      const x = (i % side) / side - 0.5 - 0.17 * Math.sin(2.1 * c);
      const y = Math.floor(i / side) / side - 0.5 + 0.17 * Math.cos(2.1 * c);
      pixels[4 * i + c] = Math.floor(Math.hypot(x, y) * 18) % 2 ? 40 : 225;
    }
  }
  return { width: side, height: side, pixels };
}

/** The card on top, its blur in the middle and its edges below. */
export default async function draw(side = 512) {
  const card = testCard(side);
  const [blur, edges] = [new Blur(card), new Edges(card)];
  await blur.execute([side, side]);
  await edges.execute([side, side]);
  const third = 4 * side * Math.floor(side / 3);
  card.pixels.set(blur.pixels.subarray(third), third);
  card.pixels.set(edges.pixels.subarray(2 * third), 2 * third);
  return card;
}
