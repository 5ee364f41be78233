/** What the emitted WGSL looks like. Each kernel is checked against JavaScript too. */
import { Kernel, localArray, Range } from 'runwide';
import { beforeAll, describe, expect, test } from 'vitest';
import { expectToMatchJavaScript, hasGpu } from '../support/index.js';
import { counting, GPU, useWatchedDevice, type Watched } from './device.js';
import { Flip } from './kernels.js';

class Saxpy extends Kernel {
  gain = 0.5;
  x = Float32Array.of(1, 2, 3, 4);
  y = Float32Array.of(5, 6, 7, 8);
  run() {
    const i = this.getGlobalId();
    this.y[i] += this.gain * this.x[i];
  }
}

class Search extends Kernel {
  keys = Int32Array.of(3, 1, 4, 1);
  next = Int32Array.of(1, 2, 3, 0);
  steps = new Int32Array(4);
  run() {
    const start = this.getGlobalId();
    let node = start;
    rows: for (let row = 0; row < this.keys.length; row++) {
      for (let column = 0; column < row; column++) {
        node = this.next[node];
        if (this.keys[node] === 4) break rows;
      }
    }
    this.steps[start] = node;
  }
}

/** Its names are reserved in WGSL, or hide its built-ins, or are not ASCII. */
class AwkwardNames extends Kernel {
  filter = Int32Array.of(1, 2, 3, 4);
  größe = new Int32Array(4);
  $min = 2;
  run() {
    const target = this.getGlobalId();
    const min = Math.min(this.filter[target], this.$min);
    const __main = min ^ target;
    this.größe[target] = __main & (min | __main);
  }
}

describe.runIf(hasGpu)('emitted WGSL', () => {
  let watched: Watched;
  beforeAll(async () => void (watched = await useWatchedDevice()));
  // Line numbers would change with every edit of this file.
  const expectSnapshot = (name) =>
    expect(watched.modules.at(-1)!.replace(/line \d+/g, 'line N')).toMatchFileSnapshot(`wgsl/${name}.wgsl`);

  test.each([
    ['saxpy', () => new Saxpy()],
    ['search', () => new Search()],
    ['awkward-names', () => new AwkwardNames()],
    ['bytes', () => new Flip(Uint8Array.of(1, 2, 3, 4), new Int16Array(4))],
  ])('%s', async (name, create) => {
    await expectToMatchJavaScript(create, 4, { backends: ['gpu'] });
    await expectSnapshot(name);
  });

  test('groups', async () => {
    class Mirror extends Kernel {
      data = counting(8);
      tile = localArray(Int32Array, 4);
      run() {
        const lane = this.getLocalId();
        this.tile[lane] = this.data[this.getGlobalId()];
        this.localBarrier();
        this.data[this.getGlobalId()] = this.tile[3 - lane];
      }
    }
    const kernel = new Mirror();
    await kernel.execute(Range.create(8, 4), GPU);
    expect([...kernel.data]).toEqual([3, 2, 1, 0, 7, 6, 5, 4]);
    await expectSnapshot('groups');
  });
});
