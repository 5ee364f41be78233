import { Kernel } from 'runwide';
import { test } from 'vitest';
import { expectToMatchJavaScript } from '../support/index.js';

abstract class Case extends Kernel {
  out = new Float32Array(4);
  abstract f(i: number): number;
  run() {
    this.out[this.getGlobalId()] = this.f(this.getGlobalId());
  }
}

const check = (name: string, kernel: new () => Case) =>
  test(name, () => expectToMatchJavaScript(() => new kernel(), 4));

check(
  'a nested object that is filled in and then kept',
  class extends Case {
    f(i: number) {
      let best = { distance: 1e9, point: { x: 0, y: 0 } };
      for (let k = 0; k < 5; k++) {
        const hit = { distance: 0, point: { x: k, y: i } };
        hit.distance = Math.abs(k - i - 0.25);
        hit.point.x += 1;
        if (hit.distance < best.distance) best = hit;
      }
      return best.point.x * 10 + best.point.y;
    }
  },
);

check(
  'a change that comes round again, after the object is kept',
  class extends Case {
    f(i: number) {
      const counter = { n: 0 };
      let kept = { n: -1 };
      for (let k = 0; k < 3; k++) {
        counter.n++;
        if (k === i) kept = counter;
      }
      return kept.n;
    }
  },
);

check(
  'changes through references that are chosen at run time',
  class extends Case {
    f(i: number) {
      const [a, b] = [{ n: 1 }, { n: 2 }];
      let chosen = i & 1 ? a : b;
      chosen.n += 10;
      const first = chosen;
      chosen = a;
      chosen.n *= 2;
      const all = [a, b, { n: 5 }];
      all[i % 3].n++;
      return a.n * 10000 + b.n * 100 + first.n + all[2].n / 2;
    }
  },
);

check(
  'an object of an earlier iteration keeps its own values',
  class extends Case {
    f(i: number) {
      let previous = { n: 100 };
      let kept = previous;
      for (let k = 0; k < 4; k++) {
        const current = { n: k };
        previous.n += 10;
        if (k === i) kept = current;
        previous = current;
      }
      return kept.n;
    }
  },
);
