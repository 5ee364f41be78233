/**
 * One item for each output would leave most of a GPU idle, so each output's sum is divided into slices,
 * and a second kernel adds them up. That also keeps the chains of additions short.
 */
import { Kernel } from '../../kernel.js';
import {
  Checks,
  FLOAT_TYPES,
  floatTypeFor,
  type DefaultOutput,
  type FloatArray,
  type FloatInput,
  type FloatOutput,
  type OutputOptions,
} from '../arguments.js';
import type { Scales } from './gemm.js';
import { checkMatrix, describeOperand, shapeOf, type Matrix } from './matrix.js';

export interface GemvOptions<Data extends FloatOutput> extends OutputOptions<Data>, Scales {
  transpose?: boolean;
}

abstract class SliceSums extends Kernel {
  constructor(
    protected readonly a: FloatArray,
    protected readonly x: FloatArray,
    protected readonly partials: FloatArray,
    protected readonly outputs: number,
    protected readonly slices: number,
  ) {
    super();
  }

  /** Sums every `slices`th product, where the output's elements of `a` begin at `first` and lie `step` apart. */
  protected sumSlice(output: number, slice: number, first: number, step: number): void {
    let sum = 0;
    for (let k = slice; k < this.x.length; k += this.slices) sum += this.a[first + k * step] * this.x[k];
    this.partials[slice * this.outputs + output] = sum;
  }
}

// In both, neighbouring items read neighbouring elements of `a`.
class RowSlices extends SliceSums {
  run(): void {
    const row = this.getGlobalId(1);
    this.sumSlice(row, this.getGlobalId(0), row * this.x.length, 1);
  }
}

class ColumnSlices extends SliceSums {
  run(): void {
    const column = this.getGlobalId(0);
    this.sumSlice(column, this.getGlobalId(1), column, this.outputs);
  }
}

class AddSlices extends Kernel {
  constructor(
    private readonly partials: FloatArray,
    private readonly out: FloatArray,
    private readonly slices: number,
    private readonly alpha: number,
    private readonly beta: number,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    let sum = 0;
    for (let slice = 0; slice < this.slices; slice++) sum += this.partials[slice * this.out.length + i];
    this.out[i] = this.beta === 0 ? this.alpha * sum : this.alpha * sum + this.beta * this.out[i];
  }
}

/** A power of two near the square root, which balances the two kernels' loops. */
function sliceCount(inner: number): number {
  return inner <= 16 ? 1 : 2 ** Math.floor(Math.log2(inner) / 2);
}

/** `out = alpha * a × x + beta * out`. */
export function gemv<Data extends FloatArray>(a: Matrix<Data>, x: Data, options?: GemvOptions<Data>): Promise<Data>;
export function gemv<A extends FloatInput, X extends FloatInput, Out extends FloatOutput = DefaultOutput<A | X>>(
  a: Matrix<A>,
  x: X,
  options?: GemvOptions<Out>,
): Promise<Out>;
export async function gemv(
  a: Matrix<FloatInput>,
  vector: FloatInput,
  options: GemvOptions<FloatOutput> = {},
): Promise<FloatOutput> {
  const check = new Checks('gemv', options, ['out', 'alpha', 'beta', 'transpose']);
  const { alpha = 1, beta = 0, transpose = false } = options;
  check.numbers({ alpha, beta });
  check.booleans({ transpose });
  const data = checkMatrix(check, 'a', a, FLOAT_TYPES) as FloatArray;
  const { x } = check.floats({ x: vector });
  const { rows, columns } = shapeOf(a, transpose);
  const { out: result = new (floatTypeFor(data, x))(rows) } = options;
  const { out } = check.arrays({ out: result }, FLOAT_TYPES, beta !== 0);
  if (x.length !== columns) check.fail(`${describeOperand('a', a, transpose)} but x has length ${x.length}`);
  if (out.length !== rows) check.fail(`${describeOperand('a', a, transpose)} but out has length ${out.length}`);
  check.apart('out', out, { a: data, x });

  const slices = sliceCount(columns);
  await check.run((steps) => {
    const partials = steps.scratch(floatTypeFor(data, x, out), slices * rows);
    steps.together({ name: 'gemv', a: data, x, out, scales: { alpha, beta }, transpose }, () => {
      if (transpose) steps.run([rows, slices], ColumnSlices, data, x, partials, rows, slices);
      else steps.run([slices, rows], RowSlices, data, x, partials, rows, slices);
      steps.run(rows, AddSlices, partials, out, slices, alpha, beta);
    });
  });
  return result;
}
