/** What the default checks cost on the first four examples. Resident arrays keep copies from hiding it. */
import { Range, type Kernel, type RangeLike } from 'runwide';
import { row, type Row, type Suite } from '../harness/suite.js';
import { within } from '../harness/targets.js';
import { kernelTrial, residentTrial } from '../harness/trials.js';
import {
  Add,
  checkElementwise,
  Multiply,
  randomVectors,
  Trigonometry,
  type Vectors,
} from '../workloads/elementwise.js';
import { checkMatrixProduct, MatrixProduct, randomMatrices } from '../workloads/matrix-product.js';

class UncheckedAdd extends Add {
  static override options = { unchecked: true };
}

class UncheckedMultiply extends Multiply {
  static override options = { unchecked: true };
}

class UncheckedTrigonometry extends Trigonometry {
  static override options = { unchecked: true };
}

class UncheckedMatrixProduct extends MatrixProduct {
  static override options = { unchecked: true };
}

type KernelClass = new (a: Float32Array, b: Float32Array, c: Float32Array, n: number) => Kernel;

interface Comparison<Data extends Vectors> {
  readonly name: string;
  readonly classes: readonly [checked: KernelClass, unchecked: KernelClass];
  readonly range: RangeLike;
  /** The small addition runs as `auto` places it, on plain arrays; the others are resident on the GPU. */
  readonly onHost?: boolean;
  data(): Data;
  check(result: Float32Array, data: Data): void;
}

function compare<Data extends Vectors>({ classes, range, onHost, ...rest }: Comparison<Data>): Row {
  const [checked, unchecked] = classes.map((Class) => ({ a, b, c }: Data) => {
    const kernel = new Class(a, b, c, Math.sqrt(c.length));
    if (onHost) return kernelTrial(kernel, range, 'auto', c);
    const call = () => kernel.execute(range, { backend: 'gpu' });
    return residentTrial({ arrays: [a, b, c], call, result: c, warmUp: 400 });
  });
  return row({ ...rest, contenders: { checked, unchecked }, targets: [within('checked', 'unchecked', 1.05)] });
}

function squares(length: number): Vectors {
  const a = Float32Array.from({ length }, (_, i) => i);
  return { a, b: a.slice(), c: new Float32Array(length) };
}

export default {
  title: 'The cost of checks',
  seconds: 12,
  keepsGpuBusy: true,
  rows(small) {
    const [products, angles, n] = small ? [14_447, 1_000, 64] : [14_447_777, 100_000, 4096];
    return [
      compare({
        name: 'add 512, on the CPU',
        classes: [Add, UncheckedAdd],
        range: 512,
        onHost: true,
        data: () => randomVectors(512),
        check: (result, data) => checkElementwise('add', result, data),
      }),
      compare({
        name: `multiply ${products.toLocaleString('en-US')}`,
        classes: [Multiply, UncheckedMultiply],
        range: Range.create(products, 256),
        data: () => randomVectors(products),
        check: (result, data) => checkElementwise('multiply', result, data),
      }),
      compare({
        name: `trigonometry ${angles.toLocaleString('en-US')}`,
        classes: [Trigonometry, UncheckedTrigonometry],
        range: angles,
        data: () => squares(angles),
        check: (result, data) => checkElementwise('trigonometry', result, data, 5e-7),
      }),
      compare({
        name: `matrix product ${n}²`,
        classes: [MatrixProduct, UncheckedMatrixProduct],
        range: [n, n],
        data: () => randomMatrices(n),
        check: checkMatrixProduct,
      }),
    ];
  },
} satisfies Suite;
