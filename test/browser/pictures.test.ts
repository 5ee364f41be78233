import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasBrowser } from '../support/browser.js';
import { openPage, serve } from './site.js';

const textOf = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8');
const origin = serve({ 'page.ts': textOf('pictures.page.ts'), 'canvases.ts': textOf('canvases.ts') }, ['page.ts']);

const HUES = ['g', 'r', 'r', 'b'];

describe.runIf(hasBrowser)('with WebGPU', () => {
  const inPage = openPage(origin, true);

  test.each([false, true])(
    'no pixel of a video visits the host (the canvas has a WebGPU context: %s)',
    async (direct) => {
      expect(await inPage('filterVideo', 'gpu', direct)).toEqual({ visits: [], hues: HUES });
    },
  );

  test('work on the CPU sends no pixel to the GPU', async () => {
    expect(await inPage('filterVideo', 'js', false)).toEqual({ visits: ['getImageData', 'putImageData'], hues: HUES });
  });

  test.each([
    [5, 3],
    [67, 41],
  ])('every kind of source keeps its bytes, at %i × %i', async (width, height) => {
    expect(await inPage('wrongSources', 'gpu', width, height)).toEqual([]);
  });

  test.each([0, 8, 3])('frames keep their order as the processor changes, in a view from byte %i', async (skip) => {
    expect(await inPage('wrongFrames', ['gpu', 'gpu', 'js', 'js', 'gpu', 'js'], skip)).toEqual([]);
    expect(await inPage('wrongFrames', ['js', 'gpu'], skip)).toEqual([]);
  });

  test('plain arrays and translucent pixels are drawn', async () => {
    expect(await inPage('drawPlain', 'gpu')).toEqual({ isShared: false, distances: [0, 0] });
    expect(await inPage('translucentDistance', 'gpu')).toBeLessThanOrEqual(2);
  });

  test('bad input is refused with its cause', async () => {
    const refusal = (text: string) => expect.stringMatching(new RegExp(`^bad-field: .*${text}`));
    expect(await inPage('refusals')).toEqual({
      ownSvg: [255, 0, 0, 255, 0, 0, 0, 0],
      messages: {
        text: refusal('not "photo.png"'),
        video: refusal('no frame yet'),
        closed: refusal('cannot read its source'),
        foreign: refusal('another origin'),
        size: refusal('3 × 2 pixels, and `into` has 2 × 3'),
        length: refusal('needs 24 bytes'),
        floats: refusal('not a Float32Array'),
        context: refusal('takes a canvas, not a CanvasRenderingContext2D'),
        taken: refusal('neither "2d" nor "webgpu"'),
        transferred: refusal('transferred'),
      },
    });
  });

  test('a texture is read as it was at the call', async () => {
    expect(await inPage('wrongTextures')).toEqual([]);
  });

  test('a picture keeps its buffer, and a canvas moves to the next device', async () => {
    expect(await inPage('acrossDevices')).toEqual({ keepsBuffer: true, distance: 0 });
  });
});

describe.runIf(hasBrowser)('isolated, and without WebGPU', () => {
  const inPage = openPage(() => `${origin()}/isolated`, false);

  test.each(['auto', 'wasm'])('the same programs run on %s', async (backend) => {
    expect(await inPage('filterVideo', backend, false)).toMatchObject({ hues: HUES });
    expect(await inPage('wrongSources', backend, 67, 41)).toEqual([]);
    expect(await inPage('translucentDistance', backend)).toBeLessThanOrEqual(2);
  });

  test('frames keep their order, and debug finds no forgotten put', async () => {
    expect(await inPage('wrongFrames', ['debug', 'wasm', 'js', 'debug'], 0)).toEqual([]);
  });

  test('a video that has loaded, but never played, gives its first frame', async () => {
    expect(await inPage('hueOfUnplayedVideo')).toBe('b');
  });

  test('an array in shared memory is drawn', async () => {
    expect(await inPage('drawPlain', 'wasm')).toEqual({ isShared: true, distances: [0, 0] });
  });

  test('a put on part of a picture keeps the rest', async () => {
    expect(await inPage('putOverPicture')).toBe(0);
  });
});
