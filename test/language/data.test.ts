import { expect, test } from 'vitest';
import { Kernel, localArray, type NumberArray, Range } from 'runwide';
import { backends, expectToMatchJavaScript } from '../support/index.js';
import { ITEMS, matches, PerItem } from './support.js';

const TYPES = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
];

class Scale<T extends NumberArray> extends Kernel {
  constructor(readonly data: T) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    this.data[i] = this.data[i] * 37.5 - 100;
  }
}

test.each(TYPES)('a field typed as a union holds a $name', (Type) =>
  expectToMatchJavaScript(() => new Scale(Type.from({ length: ITEMS }, (_, i) => i * 3)), ITEMS),
);

class Particle {
  constructor(
    public x: number,
    public speed: number,
    public alive = true,
    readonly name = 'p',
  ) {}
}

test('a Buffer, and an object shaped as ImageData', () =>
  matches(
    class extends PerItem {
      bytes: Buffer = Buffer.from('twelve bytes');
      image = { width: 2.5, data: new Uint8ClampedArray(ITEMS), colorSpace: 'srgb' };

      value(i: number) {
        const { data, width } = this.image;
        data[i] = this.bytes[i] * width;
        return this.bytes.length;
      }
    },
  ));

test('plain arrays of numbers and booleans', () =>
  matches(
    class extends PerItem {
      list: readonly number[] = Array.from({ length: ITEMS }, (_, i) => i / 2);
      squares = new Array(ITEMS).fill(0);
      flags = new Array<boolean>(ITEMS).fill(false);

      value(i: number) {
        this.squares[i] = this.list[i] ** 2;
        this.flags[i] = this.list[i] > 2;
        return this.list.length;
      }
    },
  ));

test('arrays of arrays, with rows of different lengths', () =>
  matches(
    class extends PerItem {
      rows = [Float32Array.of(1), Float32Array.of(2, 3.5), Float32Array.of(4, 5, 6)];
      grid = [
        [0, 0, 0, 0],
        [0, 0, 0, 0],
        [0, 0, 0, 0],
      ];

      value(i: number) {
        let sum = 0;
        for (const row of this.rows) sum += row[i % row.length];
        this.grid[i >> 2][i & 3] = sum;
        return this.rows.length + this.grid[0].length;
      }
    },
  ));

test('arrays of records', () =>
  matches(
    class extends PerItem {
      particles = Array.from({ length: ITEMS }, (_, i) => new Particle(i, 3 - i));

      value(i: number) {
        const p = this.particles[i];
        p.x += p.speed * 0.5;
        if (p.x > 8) p.alive = false;
        const { speed } = this.particles[0];
        return speed;
      }
    },
  ));

test('nested settings, also passed whole', () =>
  matches(
    class extends PerItem {
      scene = { title: 'dawn', on: true, light: { gain: 1.5, range: [2, 4], table: Int8Array.of(1, -1) } };

      value(i: number) {
        const lit = ({ gain, range }: { gain: number; range: number[] }) => gain * range[1];
        const { light } = this.scene;
        return this.scene.on ? lit(light) * i + light.table[i & 1] : 0;
      }
    },
  ));

test('optional fields', () =>
  matches(
    class extends PerItem {
      mask?: Uint8Array = Uint8Array.from({ length: ITEMS }, (_, i) => i % 3);
      weights?: Float32Array;
      bias: number | null = null;
      limit?: number = 4;
      settings: { gain?: number } = {};

      value(i: number) {
        if (this.mask && !this.mask[i]) return -1;
        const { gain = 2 } = this.settings;
        return (this.bias ?? 0.5) + (this.weights?.[i] ?? 1) * gain + (this.limit !== undefined ? this.limit : 0);
      }
    },
  ));

test.each(backends)('captured variables are read at each call on %s', async (backend) => {
  let out = new Float32Array(2);
  let gain = 2;
  const settings = { bias: 1 };
  const table = [1, 2];
  const scaled = (x: number) => x * gain + settings.bias;
  const kernel = new (class extends Kernel {
    run() {
      out[this.getGlobalId()] = scaled(table[this.getGlobalId()]);
    }
  })();
  await kernel.execute(2, { backend });
  expect([...out]).toEqual([3, 5]);
  [out, gain, settings.bias, table[1]] = [new Float32Array(2), 0.5, 10, 7];
  await kernel.execute(2, { backend });
  expect([...out]).toEqual([10.5, 13.5]);
});

test.each(backends)('each evaluation of a class has its own captures on %s', async (backend) => {
  const make = (out: Int32Array, value: number) =>
    new (class extends Kernel {
      run() {
        out[0] = value;
      }
    })();
  const [a, b] = [new Int32Array(1), new Int32Array(1)];
  await Promise.all([make(a, 3), make(b, 4)].map((kernel) => kernel.execute(1, { backend })));
  expect([a[0], b[0]]).toEqual([3, 4]);
});

test('names that mean something in WGSL or in generated code', () =>
  matches(
    class extends PerItem {
      数 = new Int32Array(ITEMS).fill(2);
      "a b'*/" = 1;
      loop = 2;

      value(i: number) {
        const größe = this.数[i],
          __x = 2,
          _ = 3,
          $ = 4,
          fn = 5,
          f32 = 6,
          main = 7,
          globals = 8,
          part = 9;
        // eslint-disable-next-line no-shadow-restricted-names
        const Infinity = 1;
        return größe + __x + _ + $ + fn + f32 + main + globals + part + Infinity + this["a b'*/"] + this.loop;
      }
    },
  ));

test('absent values that are passed on', () =>
  matches(
    class extends PerItem {
      bias?: number;
      gain?: number = 3;
      settings: { gain?: number; mask?: Float32Array } = {};
      light?: { x: number };
      origin: [number, number] = [3, 4];

      value(i: number) {
        const orSeven = (x = 7) => x;
        const shade = ({ gain = 5, mask }: typeof this.settings) => gain * (mask ? mask[i] : 1);
        const reach = (light?: { x: number }) => (light ? light.x : -1);
        return (
          orSeven(this.bias) + orSeven(this.gain) + shade(this.settings) + reach(this.light) + Math.max(...this.origin)
        );
      }
    },
  ));

test('a local array that the build could not see is an error, not a global array', async () => {
  const kernel = new (class extends Kernel {
    tile = new Float32Array(4);
    run() {
      this.tile[this.getLocalId()] = 1;
    }
  })();
  Object.assign(kernel, { tile: localArray(Float32Array, 4) });
  await expect(kernel.execute(Range.create(8, 4))).rejects.toMatchObject({ code: 'bad-field', array: 'tile' });
});
