import { Kernel } from 'runwide';
import { expect, test } from 'vitest';
import { printBlock } from '../../packages/compiler/src/ir/print.js';
import { scheduled } from './support.js';

const codeOf = async (kernel: Kernel): Promise<string> => printBlock((await scheduled(kernel, [64])).specialised.body);

test('a total that is proven to have few terms has no guard against 2^53', async () => {
  class Total extends Kernel {
    out = new Int32Array(64);
    constructor(readonly values: Int32Array) {
      super();
    }

    run() {
      let sum = 0;
      for (const value of this.values) sum += value;
      this.out[this.getGlobalId()] = sum;
    }
  }
  expect(await codeOf(new Total(new Int32Array(100_000)))).not.toContain('overflow');
  expect(await codeOf(new Total(new Int32Array(2 ** 21)))).toContain('overflow');
});

test('an index into a short array has no guard against 2^24', async () => {
  class Lookup extends Kernel {
    values = new Float32Array(64);
    out = new Float32Array(64);
    constructor(readonly table: Uint8Array) {
      super();
    }

    run() {
      const i = this.getGlobalId();
      this.out[i] = this.table[Math.floor(this.values[i] * 100)];
    }
  }
  expect(await codeOf(new Lookup(new Uint8Array(100)))).not.toContain('overflow');
  expect(await codeOf(new Lookup(new Uint8Array(2 ** 24 + 1)))).toContain('overflow');
});

test('the guard of an integer product leaves room for the largest tiles', async () => {
  class Product extends Kernel {
    n = 2048;
    a = new Int32Array(this.n * this.n);
    b = new Int32Array(this.n * this.n);
    c = new Int32Array(this.n * this.n);

    run() {
      const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
      let sum = 0;
      for (let k = 0; k < this.n; k++) sum += this.a[y * this.n + k] * this.b[k * this.n + x];
      this.c[y * this.n + x] = sum;
    }
  }
  expect((await scheduled(new Product(), [2048, 2048])).noteOf('coarsen').text).toContain('8 x 8');
});
