/** Reads and writes the examples' pictures as PNG files. */
import { readFileSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';

export interface Picture {
  width: number;
  height: number;
  /** Red, green, blue and alpha, row by row. */
  pixels: Uint8ClampedArray;
}

export function readPicture(path: string): Picture {
  const { width, height, data } = PNG.sync.read(readFileSync(path));
  return { width, height, pixels: new Uint8ClampedArray(data) };
}

export function writePicture(path: string, { width, height, pixels }: Picture): void {
  const png = new PNG({ width, height });
  png.data.set(pixels);
  writeFileSync(path, PNG.sync.write(png));
  console.log(`\nWrote ${path}`);
}
