import { Kernel } from 'runwide';
import { test } from 'vitest';
import { expectToMatchJavaScript } from '../support/index.js';

class HashOfPoints extends Kernel {
  out = new Int32Array(16);

  run() {
    const id = this.getGlobalId();
    let hash = 0;
    const note = (value: number) => (hash = (hash * 31 + value) | 0);
    const [first, second] = [
      { x: 1, y: id },
      { x: 2, y: -id },
    ];
    first.y += 6;
    for (const each of [first, second, id & 1 ? first : second]) note(each.x * 64 + each.y);
    this.out[id] = hash;
  }
}

test('a hash of properties that are counted up does not overflow', () =>
  expectToMatchJavaScript(() => new HashOfPoints(), 16));
