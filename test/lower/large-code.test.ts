// Large literals and nested loops over literals must not multiply the code.
import { Kernel } from 'runwide';
import { test, expect } from 'vitest';
import { DESCRIPTOR_KEY } from '../../packages/format/src/descriptor.js';
import { compile } from '../../packages/tools/src/compiler.js';
import { LARGE_KERNELS } from '../../bench/workloads/large-kernels.js';
import { expectToMatchJavaScript } from '../support/index.js';

function scramble(x: number) {
  x = (Math.imul(x ^ (x >>> 3), 12345) + 0) | 0;
  x = (Math.imul(x ^ (x >>> 4), 12347) + 1) | 0;
  x = (Math.imul(x ^ (x >>> 5), 12349) + 2) | 0;
  x = (Math.imul(x ^ (x >>> 6), 12351) + 3) | 0;
  x = (Math.imul(x ^ (x >>> 7), 12353) + 4) | 0;
  x = (Math.imul(x ^ (x >>> 8), 12355) + 5) | 0;
  x = (Math.imul(x ^ (x >>> 9), 12357) + 6) | 0;
  x = (Math.imul(x ^ (x >>> 10), 12359) + 7) | 0;
  x = (Math.imul(x ^ (x >>> 11), 12361) + 8) | 0;
  x = (Math.imul(x ^ (x >>> 12), 12363) + 9) | 0;
  x = (Math.imul(x ^ (x >>> 13), 12365) + 10) | 0;
  x = (Math.imul(x ^ (x >>> 14), 12367) + 11) | 0;
  x = (Math.imul(x ^ (x >>> 15), 12369) + 12) | 0;
  x = (Math.imul(x ^ (x >>> 3), 12371) + 13) | 0;
  x = (Math.imul(x ^ (x >>> 4), 12373) + 14) | 0;
  x = (Math.imul(x ^ (x >>> 5), 12375) + 15) | 0;
  x = (Math.imul(x ^ (x >>> 6), 12377) + 16) | 0;
  x = (Math.imul(x ^ (x >>> 7), 12379) + 17) | 0;
  x = (Math.imul(x ^ (x >>> 8), 12381) + 18) | 0;
  x = (Math.imul(x ^ (x >>> 9), 12383) + 19) | 0;
  x = (Math.imul(x ^ (x >>> 10), 12385) + 20) | 0;
  x = (Math.imul(x ^ (x >>> 11), 12387) + 21) | 0;
  x = (Math.imul(x ^ (x >>> 12), 12389) + 22) | 0;
  x = (Math.imul(x ^ (x >>> 13), 12391) + 23) | 0;
  return x;
}

class Nested extends Kernel {
  out = new Int32Array(8);

  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (const a of [-1, 0, 1]) {
      for (const b of [-1, 0, 1]) {
        if (a === b) continue;
        for (const c of [-1, 0, 1]) sum ^= scramble(i + 9 * a + 3 * b + c);
      }
    }
    this.out[i] = sum;
  }
}

class Literal extends Kernel {
  out = new Float64Array(8);

  run() {
    const i = this.getGlobalId();
    const table = [
      0, 919, 838, 757, 676, 595, 514, 433, 352, 271, 190, 109, 28, 947, 866, 785, 704, 623, 542, 461, 380, 299, 218,
      137, 56, 975, 894, 813, 732, 651, 570, 489, 408, 327, 246, 165, 84, 3, 922, 841, 760, 679, 598, 517, 436, 355,
      274, 193, 112, 31, 237.5, 869, 788, 707, 626, 545, 464, 383, 302, 221, 140, 59, 978, 897, 816, 735, 654, 573, 492,
      411, 330, 249, 168, 87, 6, 925, 844, 763, 682, 601, 520, 439, 358, 277, 196, 115, 34, 953, 872, 791, 710, 629,
      548, 467, 386, 305, 224, 143, 62, 981, 225, 819, 738, 657, 576, 495, 414, 333, 252, 171, 90, 9, 928, 847, 766,
      685, 604, 523, 442, 361, 280, 199, 118, 37, 956, 875, 794, 713, 632, 551, 470, 389, 308, 227, 146, 65, 984, 903,
      822, 741,
    ];
    table[i] += 0.1;
    this.out[i] = table[i] + table[50 * (i % 3)] + table[139 - i];
  }
}

const timesIn = (Class, text) => String(Class[DESCRIPTOR_KEY]().js.general).split(text).length - 1;

test('nested loops over literals keep one copy of a large body', async () => {
  expect(timesIn(Nested, '12347')).toBe(1);
  await expectToMatchJavaScript(() => new Nested(), 8);
});

test('a long literal is copied from a table, and each item has its own', async () => {
  expect(timesIn(Literal, '] = ')).toBeLessThan(20);
  await expectToMatchJavaScript(() => new Literal(), 8);
});

test('many copies of a modest body are not made either', () => {
  expect(compile(LARGE_KERNELS['nested for…of'](10)).code.split('12347').length).toBeLessThan(8);
});

test('a local table that is only read is shared by the items, however long it is', async () => {
  const { code } = await compile(LARGE_KERNELS['local table'](1100)).kernels[0].wgsl();
  expect(code).not.toMatch(/1100>|\bfor \(|\bloop \{/);
});
