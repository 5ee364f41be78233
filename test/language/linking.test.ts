/** Functions that are only known at the call, compared with plain JavaScript. */
import { easeCubic, easePolyIn } from 'd3-ease';
import { Kernel } from 'runwide';
import { createNoise2D } from 'simplex-noise';
import { expect, test, vi } from 'vitest';
import { backends, expectClose, expectToMatchJavaScript, runAsJavaScript } from '../support/index.js';
import { decay, Euler, type Slope, sumOf } from './modules/integrators.js';
import { ITEMS, PerItem, runsPlainly } from './support.js';

const integrates = (slope: Slope, tolerance = 0) =>
  expectToMatchJavaScript(() => new Euler(slope), ITEMS, { tolerance });

function growth(y: number) {
  return y * 3;
}

test('an arrow, a declaration and one of Math', async () => {
  await integrates((y, t) => y + t);
  await integrates(growth);
  await integrates(Math.max);
  expect(growth.name).toBe('growth');
});

test("closures from another module's factories, with what each captured", async () => {
  await integrates(decay(2));
  await integrates(
    sumOf(
      decay(3),
      sumOf(decay(5), (y) => y * y),
    ),
  );
});

test.each(backends)('each call on %s finds its own function and values', async (backend) => {
  let scale = 2;
  const [kernel, plain] = [new Euler((y) => y * scale), new Euler((y) => y * scale)];
  const calls = [];
  for (const change of [() => {}, () => (scale = 0.5), () => (kernel.slope = plain.slope = decay(1))]) {
    change();
    calls.push(kernel.execute(ITEMS, { backend }));
    runAsJavaScript(Object.assign(new Euler(plain.slope), { y: plain.y }), ITEMS);
  }
  await Promise.all(calls);
  expectClose(kernel.y, plain.y);
});

test.each(backends)('a call on %s that differs from the last in its function alone', async (backend) => {
  const [kernel, plain] = [new Euler(Math.max), new Euler(Math.max)];
  for (const slope of [Math.max, Math.max, Math.min, Math.max]) {
    kernel.slope = slope;
    await kernel.execute(ITEMS, { backend });
    runAsJavaScript(Object.assign(new Euler(slope), { y: plain.y }), ITEMS);
    expectClose(kernel.y, plain.y);
  }
});

test('a static method', () => {
  class Laws {
    static cooling(y: number) {
      return 20 - y;
    }
  }
  return integrates(Laws.cooling);
});

test('a list of functions, and one that is absent', () => {
  class Chain extends PerItem {
    constructor(
      readonly steps: ((x: number) => number)[],
      readonly last?: (x: number) => number,
    ) {
      super();
    }
    value(i: number) {
      const x = this.steps.reduce((each, step) => step(each), i);
      return this.steps[i % this.steps.length](x) + (this.last?.(x) ?? 0);
    }
  }
  return expectToMatchJavaScript(() => new Chain([Math.abs, ...[2, 3].map((k) => (x: number) => x * k - 1)]), ITEMS);
});

test('functions in a list of records', async () => {
  interface Layer {
    weight: number;
    activate(x: number): number;
    after?: (x: number) => number;
  }
  class Network extends PerItem {
    constructor(readonly layers: Layer[]) {
      super();
    }
    value(i: number) {
      let x = i - 5;
      for (const layer of this.layers) {
        x = layer.activate(layer.weight * x);
        x = layer.after?.(x) ?? x;
      }
      return x;
    }
  }
  const shift = (by: number) => (x: number) => x - by;
  function lifted(this: Layer, x: number) {
    return x + this.weight;
  }
  const layers: Layer[] = [
    { weight: 2, activate: Math.abs, after: shift(3) },
    { weight: -1, activate: lifted },
    { weight: 3, activate: lifted, after: shift(0.5) },
    { weight: 0.5, activate: Math.abs },
  ];
  await expectToMatchJavaScript(() => new Network(layers), ITEMS);
  await expectToMatchJavaScript(() => new Network([]), ITEMS);
});

test("a model's method, with its own fields and the kernel's objects", async () => {
  class Point {
    constructor(
      readonly x: number,
      readonly y: number,
    ) {}
    get norm() {
      return Math.abs(this.x) + Math.abs(this.y);
    }
  }
  interface Model {
    energy(at: Point): number;
  }
  class Field extends PerItem {
    constructor(readonly model: Model) {
      super();
    }
    value(i: number) {
      return this.model.energy(new Point(i, -2));
    }
  }
  class Spring implements Model {
    stiffness = 3;
    energy(at: Point) {
      return this.stiffness * at.norm + this.rest();
    }
    rest() {
      return this.stiffness / 2;
    }
  }
  await expectToMatchJavaScript(() => new Field(new Spring()), ITEMS);
  const well = {
    depth: 4,
    energy({ x }: Point) {
      return x - this.depth;
    },
  };
  await expectToMatchJavaScript(() => new Field(well), ITEMS);
});

test('a captured function, which may throw', async () => {
  const map = (data: Int32Array, f: (x: number) => number) =>
    new (class extends Kernel {
      run() {
        data[this.getGlobalId()] = f(data[this.getGlobalId()]);
      }
    })().execute(data.length, { backend: backends.at(-1) });
  const data = Int32Array.of(1, 2, 3);
  await map(data, (x) => x ** 2);
  expect([...data]).toEqual([1, 4, 9]);
  const checked = (x: number) => {
    if (x > 5) throw new TypeError(`${x} is too much`);
    return x;
  };
  await expect(map(data, checked)).rejects.toMatchObject({ name: 'TypeError', message: '9 is too much', item: [2] });
});

test("packages' functions, and closures from their factories", async () => {
  await integrates(easeCubic, 1e-12);
  await integrates(easePolyIn, 1e-12);
  await integrates(createNoise2D(), 1e-12);
  const noise = createNoise2D();
  class Terrain extends PerItem {
    value(i: number) {
      return noise(i / 3, 0.7);
    }
  }
  await expectToMatchJavaScript(() => new Terrain(), ITEMS, { tolerance: 1e-6 });
});

test('one that cannot be compiled runs plainly', async () => {
  await runsPlainly(() => new Euler((y) => String(y).length), /`slope` holds a function that no build has compiled/);
  const counter = () => {
    let calls = 0;
    return () => calls++;
  };
  await runsPlainly(() => new Euler(counter()), /`slope`/);
});

test('where no code may be made, auto runs plainly and the others still compile', async () => {
  const slope = (y: number) => y - 7;
  vi.stubGlobal(
    'Function',
    new Proxy(Function, {
      construct() {
        throw new EvalError('Refused');
      },
    }),
  );
  const report = await new Euler(slope).execute(ITEMS).finally(() => vi.unstubAllGlobals());
  expect(report.reason).toMatch(/may not make code/);
  await expectToMatchJavaScript(() => new Euler(slope), ITEMS, {
    backends: backends.filter((each) => each === 'gpu' || each === 'wasm'),
  });
});
