// A texture needs no browser, so these hold `pixelsOf` to the engine's other ways of running a call.
import { get, Kernel, type ExecuteOptions } from 'runwide';
import { pixelsOf } from 'runwide/canvas';
import { beforeAll, describe, expect, test } from 'vitest';
import { backends, hasGpu } from '../support/backends.js';
import { GPU, useWatchedDevice } from './device.js';

const [COPY_DST, TEXTURE_BINDING] = [0x2, 0x4];
const [WIDTH, HEIGHT] = [37, 31];
const bytes = new Uint8ClampedArray(4 * WIDTH * HEIGHT).map((_, i) => (37 * i + (i >> 8)) & 255);

function oddPart(byte: number) {
  while (byte > 0 && byte % 2 === 0) byte >>= 1;
  return byte;
}

class OddPart extends Kernel {
  constructor(readonly data: Uint8ClampedArray) {
    super();
  }

  run() {
    this.data[this.getGlobalId()] = oddPart(this.data[this.getGlobalId()]);
  }
}

describe.runIf(hasGpu)('a picture that nothing has read yet', () => {
  let texture: GPUTexture;
  beforeAll(async () => {
    const { device } = await useWatchedDevice();
    const size = [WIDTH, HEIGHT];
    texture = device.createTexture({ size, format: 'rgba8unorm', usage: COPY_DST | TEXTURE_BINDING });
    device.queue.writeTexture({ texture }, bytes, { bytesPerRow: 4 * WIDTH }, size);
  });

  test.each<[string, ExecuteOptions]>([
    ...backends.map((backend): [string, ExecuteOptions] => [backend, { backend }]),
    ['gpu, with a signal', { ...GPU, signal: new AbortController().signal }],
    ['gpu, unordered', { ...GPU, ordered: false }],
  ])('is changed in place on %s, and replaced in call order', async (_, options) => {
    const pixels = await pixelsOf(texture);
    const kernel = new OddPart(pixels.data);
    await kernel.execute(bytes.length, options);
    expect(await get(pixels.data)).toEqual(bytes.map(oddPart));

    await Promise.all([pixelsOf(texture, pixels), kernel.execute(100, options)]);
    expect(await get(pixels.data)).toEqual(bytes.map((byte, i) => (i < 100 ? oddPart(byte) : byte)));
  });
});
