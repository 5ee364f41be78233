/** Reads and writes the examples' pictures as PNG files. */
import { readFileSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';

export interface Picture {
  width: number;
  height: number;
  /** Red, green, blue and alpha, row by row. */
  pixels: Uint8ClampedArray;
}

/** The last chunk's type and checksum. Some programs write more after it, which the decoder would refuse. */
const END = Buffer.from('IEND\xae\x42\x60\x82', 'latin1');

export function readPicture(path: string): Picture {
  const bytes = readFileSync(path);
  if (bytes.toString('latin1', 0, 4) !== '\x89PNG') throw new Error('it is another kind of file. Convert it first.');
  if (!bytes.includes(END)) throw new Error('its end is missing.');
  const { width, height, data } = PNG.sync.read(bytes.subarray(0, bytes.indexOf(END) + END.length));
  return { width, height, pixels: new Uint8ClampedArray(data) };
}

export function writePicture(path: string, { width, height, pixels }: Picture): void {
  const png = new PNG({ width, height });
  png.data.set(pixels);
  writeFileSync(path, PNG.sync.write(png));
  console.log(`\nWrote ${path}`);
}
