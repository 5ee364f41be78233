import assert from 'node:assert/strict';
import { Kernel, Kernel as Base, type ExecuteOptions } from 'runwide';
import { midpoint, SCALE, type Point } from './lib/geometry.js';

export class ImportedHelpersAndObjects extends Kernel {
  static want = [21, 26];
  out = new Float32Array(2);
  run() {
    const i = this.getGlobalId();
    const { x, y } = midpoint({ x: i, y: 0 }, { x: 4, y: 2 });
    this.out[i] = x * SCALE + y;
  }
}

function shift(p: Point) {
  p.x += 5;
}
export class ObjectsAreReferences extends Kernel {
  static want = [7];
  out = new Float32Array(1);
  run() {
    const p = { x: 1, y: 0 };
    const q = p;
    shift(q);
    q.x += 1;
    this.out[0] = p.x;
  }
}

abstract class Mapper extends Base {
  out = new Float32Array(3);
  protected f(x: number) {
    return x + 1;
  }
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.f(i);
  }
}
export class OverrideCallsSuper extends Mapper {
  static want = [3, 6, 9];
  #gain = 3;
  get gain() {
    return this.#gain;
  }
  protected override f(x: number) {
    return super.f(x) * this.gain;
  }
}

enum Mode {
  Sum,
  Product,
}
const WEIGHTS = [1, 2, 4];
export class EnumsTablesAndSettings extends Kernel {
  static want = [8.5, 7.5];
  settings = { bias: 0.5, enabled: true };
  out = new Float32Array(2);
  run() {
    const i = this.getGlobalId();
    const mode = i === 0 ? Mode.Product : Mode.Sum;
    let s = mode === Mode.Sum ? 0 : 1;
    for (const w of WEIGHTS) s = mode === Mode.Sum ? s + w : s * w;
    this.out[i] = this.settings.enabled ? s + this.settings.bias : 0;
  }
}

export class PrivateArrayAndSwap extends Kernel {
  static want = [5];
  a = Float32Array.of(9, 1, 5, 7, 3);
  out = new Float32Array(1);
  run() {
    const w = new Float32Array(5);
    const order = (p: number, q: number) => {
      if (w[p] > w[q]) [w[p], w[q]] = [w[q], w[p]];
    };
    for (let j = 0; j < w.length; j++) w[j] = this.a[j];
    for (let p = 0; p < 5; p++) for (let q = p + 1; q < 5; q++) order(p, q);
    this.out[0] = w[2];
  }
}

export async function capturedVariablesChange(options: ExecuteOptions) {
  const a = Float32Array.of(1, 2),
    sum = new Float32Array(2);
  let offset = 10;
  const kernel = new (class extends Kernel {
    run() {
      const i = this.getGlobalId();
      sum[i] = a[i] + offset;
    }
  })();
  await kernel.execute(2, options);
  assert.deepEqual([...sum], [11, 12]);
  a[0] = 5;
  offset = 20;
  await kernel.execute(2, options);
  assert.deepEqual([...sum], [25, 22]);
}

export async function recordsRowsAndPlainArrays(options: ExecuteOptions) {
  const kernel = new (class extends Kernel {
    bodies = [
      { x: 1, speed: 0.5 },
      { x: 2, speed: -1 },
    ];
    rows = [Int32Array.of(1, 2), Int32Array.of(3, 4, 5)];
    steps = [2, 0.5];
    run() {
      const i = this.getGlobalId(),
        body = this.bodies[i],
        row = this.rows[i];
      body.x += body.speed * this.steps[i];
      row[0] = row[row.length - 1];
    }
  })();
  await kernel.execute(2, options);
  assert.deepEqual(kernel.bodies, [
    { x: 2, speed: 0.5 },
    { x: 1.5, speed: -1 },
  ]);
  assert.deepEqual(
    kernel.rows.map((row) => [...row]),
    [
      [2, 2],
      [5, 4, 5],
    ],
  );
}
