/** What doubles cost on a GPU that builds them from integers. */
import { Kernel, type Backend } from 'runwide';
import { axpy, gemm } from 'runwide/ops';
import { checkSamples, randomDoubles, randomFloats } from '../harness/data.js';
import { row, type Row, type Suite } from '../harness/suite.js';
import { faster, timeOf } from '../harness/targets.js';
import { residentTrial } from '../harness/trials.js';

const ALPHA = 1 / 3;
/** The inputs repeat with this period, so that making them takes little of the suite's time. */
const PERIOD = 4099;

function tiled<T extends Float32Array | Float64Array>(array: T, pattern: ArrayLike<number>): T {
  array.set(pattern);
  for (let filled = PERIOD; filled < array.length; filled *= 2) array.copyWithin(filled, 0, filled);
  return array;
}

function axpyRow(length: number): Row {
  const contender = (Type: Float32ArrayConstructor | Float64ArrayConstructor) => (pattern: Float32Array) => {
    const [x, y] = [tiled(new Type(length), pattern), new Type(length)];
    let calls = 0;
    const trial = residentTrial({
      arrays: [x, y],
      call: () => (calls++, axpy(ALPHA, x, y, { backend: 'gpu' })),
      result: y,
    });
    return { ...trial, result: async () => ({ y: await trial.result(), calls }) };
  };
  return row({
    name: `axpy ${length.toLocaleString('en-US')}`,
    data: () => randomFloats(PERIOD, 1),
    check({ y, calls }, pattern) {
      const want = (i: number) => {
        let sum = 0;
        for (let call = 0; call < calls; call++) sum += ALPHA * pattern[i % PERIOD];
        return sum;
      };
      checkSamples(y, length, want, { tolerance: y instanceof Float64Array ? 0 : 1e-3 });
    },
    contenders: { gpu: contender(Float64Array), 'gpu float32': contender(Float32Array) },
    targets: [
      {
        label: 'bandwidth of doubles against float32',
        value: (results) => (2 * timeOf(results, 'gpu float32')) / timeOf(results, 'gpu'),
        atLeast: 0.5,
        unit: '%',
      },
    ],
  });
}

function gemmRow(n: number): Row {
  const matrix = (data: Float64Array) => ({ data, rows: n, columns: n });
  const data = () => ({ a: randomDoubles(n * n, 1), b: randomDoubles(n * n, 2), c: new Float64Array(n * n), n });
  const contender =
    (backend: Backend) =>
    ({ a, b, c }: ReturnType<typeof data>) => {
      const call = () => gemm(matrix(a), matrix(b), { out: matrix(c), backend });
      return residentTrial({ arrays: [a, b, c], call, result: c, repeats: 1, warmUp: 800 });
    };
  return row({
    name: `gemm ${n}²`,
    data,
    check(result, { a, b }) {
      const want = (i: number) => {
        let sum = 0;
        for (let k = 0; k < n; k++) sum += a[i - (i % n) + k] * b[k * n + (i % n)];
        return sum;
      };
      checkSamples(result, n * n, want, { samples: 200 });
    },
    contenders: { gpu: contender('gpu'), wasm: contender('wasm') },
    targets: [faster('gpu', 'wasm', 1)],
  });
}

class Zoom extends Kernel {
  static override options = { precision: 'f64' } as const;
  readonly view = { x: -0.743643887037151, y: 0.13182590420533, width: 4e-7 };

  constructor(
    readonly steps: Int32Array,
    readonly side: number,
    readonly limit: number,
  ) {
    super();
  }

  escapeTime(column: number, row: number) {
    const cx = this.view.x + (column / this.side - 0.5) * this.view.width;
    const cy = this.view.y - (row / this.side - 0.5) * this.view.width;
    let [x, y, step] = [0, 0, 0];
    for (; step < this.limit && x * x + y * y <= 4; step++) [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
    return step;
  }

  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.steps[row * this.side + column] = this.escapeTime(column, row);
  }
}

function zoomRow(side: number, limit: number): Row {
  const contender = (backend: Backend) => (kernel: Zoom) => {
    const call = () => kernel.execute([side, side], { backend });
    return residentTrial({ arrays: [kernel.steps], call, result: kernel.steps, repeats: 1, warmUp: 500 });
  };
  return row({
    name: `Mandelbrot zoom ${side}², ${limit.toLocaleString('en-US')} steps`,
    data: () => new Zoom(new Int32Array(side * side), side, limit),
    check: (steps, kernel) =>
      checkSamples(steps, side * side, (i) => kernel.escapeTime(i % side, Math.floor(i / side))),
    contenders: { gpu: contender('gpu'), wasm: contender('wasm') },
    targets: [faster('gpu', 'wasm', 2)],
  });
}

export default {
  title: 'Doubles',
  note: 'Arrays are resident. Results in doubles are compared with JavaScript bit for bit.',
  seconds: 20,
  keepsGpuBusy: true,
  rows: (small) =>
    small ? [axpyRow(2 ** 14), gemmRow(64), zoomRow(16, 1000)] : [axpyRow(2 ** 26), gemmRow(2048), zoomRow(768, 4000)],
} satisfies Suite;
