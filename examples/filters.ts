// `npm run example -- filters photo.png` writes photo-blur.png and photo-edges.png. The kernels are in scenes/.
import assert from 'node:assert/strict';
import { parse } from 'node:path';
import { Blur, Edges, testCard } from './scenes/filters.js';
import { readPicture, writePicture, type Picture } from './support/pictures.js';
import { show, small } from './support/show.js';

function open(path: string): Picture {
  try {
    return readPicture(path);
  } catch (error) {
    console.error(`Cannot read ${path} as a PNG: ${(error as Error).message}`);
    process.exit(1);
  }
}

const path = process.argv.slice(2).find((argument) => argument !== '--small');
if (!path) console.log('No PNG was named, so this filters a test card.');
const source = path ? open(path) : testCard(small ? 48 : 1024);
const { width, height } = source;

for (const [name, kernel] of Object.entries({ blur: new Blur(source), edges: new Edges(source) })) {
  const report = await kernel.execute([width, height]);
  for (let y = 0; y < height; y++) {
    const x = y % width;
    const want = Math.min(kernel.filter(x, y, 1), 255);
    assert(Math.abs(kernel.pixels[4 * (y * width + x) + 1] - want) < 0.501, `pixel ${x}, ${y} of the ${name} is wrong`);
  }
  show(`${name}, ${width} × ${height} pixels`, [report]);
  writePicture(`${parse(path ?? 'card').name}-${name}.png`, { width, height, pixels: kernel.pixels });
}
