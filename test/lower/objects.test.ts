import { Kernel } from 'runwide';
import { expect, test } from 'vitest';
import { backends, expectToMatchJavaScript } from '../support/index.js';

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

check(
  'objects that hold objects are changed through any reference',
  class extends Case {
    f(i: number) {
      const shared = { x: 1 };
      let a = { point: shared, hits: 0 };
      const b = { point: shared, hits: 5 };
      for (let k = 0; k < 5; k++) {
        const near = (i + k) % 3 ? a : b;
        near.hits++;
        near.point.x += k;
        if (k === i) near.point = { x: 100 };
        if (k === 3) a = { point: { x: a.point.x + 1 }, hits: b.hits };
      }
      return a.point.x + 200 * b.point.x + 7 * shared.x + a.hits / 16;
    }
  },
);

check(
  'objects are compared by identity',
  class extends Case {
    f(i: number) {
      const [a, b, other] = [{ n: 1 }, { n: 1 }, { n: 1 }];
      const all = [a, b, { n: 3 }];
      const me = all[i % 3];
      let sum = 0;
      for (const each of all) if (each !== me) sum += each.n;
      return sum + 10 * +(a === b) + 100 * all.indexOf(me) + 1000 * +(other === me);
    }
  },
);

test('records hold small objects and tuples', async () => {
  type Vector = { x: number; y: number };
  const along = ({ x, y }: Vector) => x + 2 * y;
  class Bodies extends Kernel {
    bodies = [0, 1, 2, 3].map((k) => ({
      at: { x: k, y: 0.5 },
      speed: { x: 1, y: -k },
      tint: [k, 2] as [number, number],
    }));
    run() {
      const { at, speed, tint } = this.bodies[this.getGlobalId()];
      at.x += speed.x / 2;
      at.y = along(speed);
      tint[this.getGlobalId() % tint.length] += tint.reduce((a, b) => a + b);
    }
  }
  await expectToMatchJavaScript(() => new Bodies(), 4);

  const sharing = new Bodies();
  sharing.bodies[2].at = sharing.bodies[0].at;
  await expect(sharing.execute(4, { backend: 'debug' })).rejects.toThrow(
    '`bodies[0].at` and `bodies[2].at` are one object',
  );
});

test.each(backends)('a value that is undefined is a fault on %s, with a cure that fits', async (backend) => {
  class Absent extends Case {
    f(i: number) {
      return [1, 2].find((each) => each > i)! + 1;
    }
  }
  await expect(new Absent().execute(4, { backend })).rejects.toThrow(
    /a value is undefined at .*default with `\?\?`\.$/,
  );
});
