/** Kernels over many axes: what a card gets for them at full size, and that this same code gives JavaScript's answers. */
import { Kernel } from 'runwide';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { printBlock } from '../../packages/compiler/src/ir/print.js';
import { useWatchedDevice } from '../gpu/device.js';
import { expectToMatchJavaScript, hasGpu, randomFloats } from '../support/index.js';
import { RowOfProduct, Small } from './kernels.js';
import { scheduled } from './support.js';

const CARD = { device: { maxThreads: 1024, maxGroupBytes: 47104 } };
const GPU = { backends: ['gpu'] } as const;
afterEach(() => vi.unstubAllEnvs());

class Layer extends Kernel {
  readonly x: Float32Array;
  readonly out: Float32Array;

  constructor(
    readonly images: number,
    readonly channels: number,
    readonly side: number,
    readonly w = new Float32Array(channels * channels * 9),
  ) {
    super();
    this.x = new Float32Array(images * channels * side * side);
    this.out = new Float32Array(this.x.length);
  }

  run() {
    const { channels, side } = this;
    const [px, py, plane] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    const [image, filter] = [Math.floor(plane / channels), plane % channels];
    let sum = 0;
    for (let c = 0; c < channels; c++) {
      for (let ky = 0; ky < 3; ky++) {
        for (let kx = 0; kx < 3; kx++) {
          const [y, x] = [py + ky - 1, px + kx - 1];
          if (y < 0 || y >= side || x < 0 || x >= side) continue;
          sum +=
            this.x[((image * channels + c) * side + y) * side + x] *
            this.w[((filter * channels + c) * 3 + ky) * 3 + kx];
        }
      }
    }
    this.out[(plane * side + py) * side + px] = sum;
  }
}

/** Weighs the values of each head by a softmax, on a flat range. */
class Attention extends Small {
  run() {
    const id = this.getGlobalId();
    const [d, row] = [id % 8, Math.floor(id / 8)];
    const head = Math.floor(row / 16);
    let [sum, total] = [0, 0];
    for (let j = 0; j < 16; j++) {
      const weight = Math.exp(this.a[row * 16 + j]);
      total += weight;
      sum += weight * this.b[(head * 16 + j) * 8 + d];
    }
    this.out[id] = sum / total;
  }
}

class ChannelsLast extends Small {
  run() {
    const i = this.getGlobalId();
    const [x, y, c, image] = [i % 8, (i >> 3) % 8, (i >> 6) % 32, i >> 11];
    this.out[((image * 8 + y) * 8 + x) * 32 + c] = this.a[i];
  }
}

class Covariances extends Small {
  run() {
    const [i, j] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (i > j + 8) return;
    for (let row = 0; row < this.n; row++) this.out[12 * j + i] += this.a[12 * row + i] * this.b[12 * row + j];
  }
}

class Smoothing extends Small {
  run() {
    const start = this.n * this.getGlobalId();
    let level = 0;
    for (let k = 0; k < this.n; k++) this.out[start + k] = level = 0.5 * level + this.a[start + k];
  }
}

class Threshold extends Kernel {
  readonly pixels = Uint8Array.from({ length: 21 * 16 }, (_, i) => 37 * i);
  readonly out = new Uint8Array(21 * 16);

  run() {
    const i = this.getGlobalId(1) * 21 + this.getGlobalId(0);
    this.out[i] = this.pixels[i] > 100 ? 255 : 0;
  }
}

class Quaternions extends Kernel {
  readonly q = Float64Array.from({ length: 200 }, (_, i) => i / 7);
  readonly out = new Float64Array(200);

  run() {
    const start = 4 * this.getGlobalId();
    for (let part = 0; part < 4; part++) this.out[start + part] = this.q[start + 3 - part] - this.q[start];
  }
}

class Spellings extends Small {
  run() {
    const i = this.getGlobalId();
    let [sum, j, done] = [0, 0, false];
    for (let k = 0; 2 * k < 201; k++) {
      if (k < i || k > i) sum += Math.sqrt(this.a[k] * this.a[k] + this.a[i] * this.b[k]);
    }
    while (!done) {
      sum += this.b[j++];
      done = j >= 100;
    }
    this.out[i] = sum;
  }
}

const random =
  <K extends Small>(Class: new (...args: ConstructorParameters<typeof Small>) => K, n?: number) =>
  () =>
    new Class(randomFloats(4096, 1), randomFloats(4096, 2), undefined, n);

describe('on a card', () => {
  it('a convolution layer is a product of pixels and filters, whose loop only multiplies', async () => {
    const { noteOf, kernel, tiling } = await scheduled(new Layer(32, 64, 56), [56, 56, 32 * 64], CARD);
    expect(tiling).toMatchObject({ tile: [128, 64, 1], launch: { size: [32 * 56 * 56, 64, 1] } });
    expect(noteOf('collapse').text).toMatch(/one of 576/);
    expect(noteOf('coarsen').text).toMatch(/8 x 8/);
    expect(noteOf('vectorise').text).toMatch(/loads of .*\bw\b.* stores to out/);
    expect(printBlock(kernel.body).match(/^ {2}sum_part\S* = sum_part\S* \+ \(\S+ \* \S+\)$/gm)).toHaveLength(16 * 64);
  });

  it('loops with a scaled test or a flag are counted, and `k < i || k > i` skips one iteration', async () => {
    const { specialised, noteOf } = await scheduled(new Spellings(), [256]);
    expect(printBlock(specialised.body).match(/from 0 to \d+/g)).toEqual(['from 0 to 101', 'from 0 to 100']);
    expect(noteOf('unbranch').fired).toBe(true);
  });
});

describe.runIf(hasGpu)("a card's schedules give the answers of JavaScript", () => {
  async function watch() {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    return (await useWatchedDevice({ asHardware: true })).modules;
  }

  function layer(w: Float32Array<ArrayBuffer>) {
    const kernel = new Layer(2, 4, 4, w);
    kernel.x.set(randomFloats(kernel.x.length, 1, -1, 1));
    return kernel;
  }

  it('leaves an infinite weight out of the pixels whose padding it meets', async () => {
    const modules = await watch();
    const create = () => layer(randomFloats(144, 2, -1, 1).with(0, Infinity).with(44, NaN));
    await expectToMatchJavaScript(create, [4, 4, 8], { ...GPU, tolerance: 1e-5 });
    expect(modules.join()).toMatch(/\/\/ pad: /);
  });

  it('names a bad index that the staged loop no longer checks', async () => {
    const modules = await watch();
    const fault = { code: 'out-of-bounds', array: 'w', index: 143 };
    await expect(layer(new Float32Array(143)).execute([4, 4, 8], { backend: 'gpu' })).rejects.toMatchObject(fault);
    expect(modules.join()).toMatch(/\/\/ pad: /);
  });

  it.each<[string, () => Kernel, [number, number?], RegExp]>([
    ['attention', random(Attention), [3 * 16 * 8], /runs as 8 x 16 x 3[^]*next_a\S* = expF32/],
    ['a product with an item for each row', random(RowOfProduct, 20), [19], /lift: .* runs as 12 x 19/],
    ['a small product of many terms', random(Covariances, 301), [12, 11], /summed in \d+ runs/],
    ['a change of layout', random(ChannelsLast), [4096], /runs as 32 x 64 x 2[^]*loads of a and stores to out/],
    ['rows that are written in order', random(Smoothing, 75), [37], /a and the rows of out/],
    ['bytes in rows of an odd length', () => new Threshold(), [21, 16], /runs as 336[^]*stores to out, four/],
    ['records of doubles', () => new Quaternions(), [50], /out: array<vec4<u32>>/],
    ['loops in other spellings', random(Spellings), [40], /main/],
  ])('%s', async (_, create, range, shader) => {
    const modules = await watch();
    await expectToMatchJavaScript(create, range, { ...GPU, tolerance: 1e-5 });
    expect(modules.join()).toMatch(shader);
  });
});
