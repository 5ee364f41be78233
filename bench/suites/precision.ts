/** What JavaScript's numbers cost: each kernel by default, over the same with `precision: 'f32'`. */
import { get, Kernel, put, release, type Backend, type NumberArray, type RangeLike } from 'runwide';
import { checkClose, checkSamples, randomWords } from '../harness/data.js';
import { row, type Row, type Suite, type Trial } from '../harness/suite.js';
import { figure, within } from '../harness/targets.js';
import * as work from '../workloads/precision.js';

const FIRST_CALL = 'first call, ms';
const FIRST_CALL_MS = 600;

/** Opens the device and loads the compiler, which any kernel's first call would. */
class Opener extends Kernel {
  out = new Float32Array(64);

  run() {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.out[8 * y + x] = x;
  }
}

interface Workload<K extends Kernel & { out: NumberArray }> {
  readonly name: string;
  readonly kinds: readonly [plain: () => K, float32: () => K];
  readonly range: RangeLike;
  /** The most that the default may cost on the GPU. */
  readonly target: number;
  /** Throws unless `out` is what the kernel's own code gives as JavaScript. */
  readonly check: (out: NumberArray, plain: K) => void;
}

function precisionRow<K extends Kernel & { out: NumberArray }>({
  name,
  kinds,
  range,
  target,
  check,
}: Workload<K>): Row {
  const contender = (backend: Backend, isDefault: boolean) => async (): Promise<Trial<NumberArray | undefined>> => {
    await new Opener().execute([8, 8], { backend });
    const kernel = kinds[isDefault ? 0 : 1]();
    const arrays = Object.values(kernel).filter((value) => ArrayBuffer.isView(value)) as NumberArray[];
    for (const array of arrays) put(array);
    const call = () => kernel.execute(range, { backend });
    const start = performance.now();
    await call();
    const firstMs = performance.now() - start;
    const repeats = backend === 'gpu' && target < 10 ? 20 : 1;
    return {
      repeats,
      warmUp: 400,
      run: () => Promise.all(Array.from({ length: repeats }, call)),
      // Float32 does not promise JavaScript's results.
      result: () => (isDefault ? get(kernel.out) : undefined),
      figures: () => ({ [FIRST_CALL]: firstMs }),
      dispose: () => arrays.forEach((array) => release(array)),
    };
  };
  return row({
    name,
    data: () => undefined,
    check: (out: NumberArray | undefined) => out && check(out, kinds[0]()),
    contenders: {
      gpu: contender('gpu', true),
      'gpu float32': contender('gpu', false),
      wasm: contender('wasm', true),
      'wasm float32': contender('wasm', false),
    },
    targets: [within('gpu', 'gpu float32', target), figure('gpu', FIRST_CALL, { atMost: FIRST_CALL_MS, unit: ' ms' })],
  });
}

type Pair<Class> = readonly [Class, Class];

function imageRow(
  name: string,
  classes: Pair<new (...args: ConstructorParameters<typeof work.Grey>) => work.ImageFilter>,
  side: number,
): Row {
  const make = (which: number) => () =>
    new classes[which](
      new Uint8ClampedArray(randomWords(side * side, 1).buffer),
      new Uint8ClampedArray(4 * side * side),
      side,
    );
  return precisionRow({
    name,
    kinds: [make(0), make(1)],
    range: [side, side],
    target: 2,
    check(out, plain) {
      const want = (i: number) => (plain.pixel((i >> 2) % side, Math.floor((i >> 2) / side)), plain.out[i]);
      checkSamples(out, 4 * side * side, want, { samples: 50_000 });
    },
  });
}

function sequenceRow(
  name: string,
  classes: Pair<new (out: Float32Array) => work.Sequence>,
  length: number,
  target: number,
  check: Workload<work.Sequence>['check'],
): Row {
  const make = (which: number) => () => new classes[which](new Float32Array(length));
  return precisionRow({ name, kinds: [make(0), make(1)], range: length, target, check });
}

const isWithin = (tolerance: number) => (out: NumberArray, plain: work.Sequence) =>
  checkSamples(out, plain.out.length, (i) => plain.term(i), { tolerance });

function isStandardNormal(out: NumberArray): void {
  const draws = out as Float32Array;
  const meanOf = (term: (x: number) => number) => draws.reduce((sum, x) => sum + term(x), 0) / draws.length;
  const tolerance = 8 / Math.sqrt(draws.length);
  checkClose(meanOf(Number), 0, tolerance, 'the mean');
  checkClose(
    meanOf((x) => x * x),
    1,
    tolerance,
    'the variance',
  );
}

function mandelbrotRow(side: number): Row {
  const make = (Class: typeof work.Mandelbrot) => () => new Class(new Int32Array(side * side), side);
  return precisionRow({
    name: 'Mandelbrot, 500 steps',
    kinds: [make(work.Mandelbrot), make(work.Mandelbrot32)],
    range: [side, side],
    target: 40,
    check: (out, plain) =>
      checkSamples(out, side * side, (i) => plain.escapeTime(i % side, Math.floor(i / side)), { samples: 20_000 }),
  });
}

export default {
  title: "JavaScript's numbers",
  note: '2048² items on resident arrays. Bytes and counts are compared with JavaScript exactly. A first call has the device open.',
  seconds: 60,
  keepsGpuBusy: true,
  rows(small) {
    const side = small ? 16 : 2048;
    const length = side * side;
    return [
      sequenceRow('floats, faded by their index', [work.Fade, work.Fade32], length, 1.1, isWithin(1e-6)),
      sequenceRow('floats, relaxed in 64 steps', [work.Relaxation, work.Relaxation32], length, 1.1, isWithin(1e-5)),
      imageRow('grey', [work.Grey, work.Grey32], side),
      imageRow('gamma', [work.Gamma, work.Gamma32], side),
      imageRow('box blur 3×3', [work.BoxBlur, work.BoxBlur32], side),
      imageRow('binomial blur 3×3', [work.BinomialBlur, work.BinomialBlur32], side),
      imageRow('blur 5×5, weights in a list', [work.Blur, work.Blur32], side),
      sequenceRow(
        'sin(i * 0.001) * exp(-i * 1e-7)',
        [work.FadingWave, work.FadingWave32],
        length,
        4,
        isWithin(2 ** -22),
      ),
      sequenceRow('16 normal draws', [work.NormalDraws, work.NormalDraws32], length, 15, isStandardNormal),
      mandelbrotRow(side),
    ];
  },
} satisfies Suite;
