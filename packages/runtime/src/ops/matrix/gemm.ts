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
import { checkMatrix, checkResultShape, describeOperand, newMatrix, shapeOf, type Matrix } from './matrix.js';

export interface Scales {
  /** Default 1. */
  alpha?: number;
  /** Default 0, with which `out` is not read and may hold anything. */
  beta?: number;
}

export interface GemmOptions<Data extends FloatOutput> extends OutputOptions<Matrix<Data>>, Scales {
  transposeA?: boolean;
  transposeB?: boolean;
}

/** The plain triple loop: the compiler's passes tile it. */
class Gemm extends Kernel {
  private readonly addsToOut: boolean;

  constructor(
    protected readonly a: FloatArray,
    protected readonly b: FloatArray,
    private readonly out: FloatArray,
    protected readonly size: { rows: number; columns: number; inner: number },
    private readonly alpha: number,
    private readonly beta: number,
  ) {
    super();
    this.addsToOut = beta !== 0;
  }

  protected left(row: number, k: number): number {
    return this.a[row * this.size.inner + k];
  }

  protected right(k: number, column: number): number {
    return this.b[k * this.size.columns + column];
  }

  run(): void {
    const column = this.getGlobalId(0);
    const row = this.getGlobalId(1);
    let sum = 0;
    for (let k = 0; k < this.size.inner; k++) sum += this.left(row, k) * this.right(k, column);
    const i = row * this.size.columns + column;
    this.out[i] = this.addsToOut ? this.alpha * sum + this.beta * this.out[i] : this.alpha * sum;
  }
}

class GemmTransposeA extends Gemm {
  protected override left(row: number, k: number): number {
    return this.a[k * this.size.rows + row];
  }
}

class GemmTransposeB extends Gemm {
  protected override right(k: number, column: number): number {
    return this.b[column * this.size.inner + k];
  }
}

class GemmTransposeBoth extends GemmTransposeB {
  protected override left(row: number, k: number): number {
    return this.a[k * this.size.rows + row];
  }
}

/** `out = alpha * a × b + beta * out`. */
export function gemm<Data extends FloatArray>(
  a: Matrix<Data>,
  b: Matrix<Data>,
  options?: GemmOptions<Data>,
): Promise<Matrix<Data>>;
export function gemm<A extends FloatInput, B extends FloatInput, Out extends FloatOutput = DefaultOutput<A | B>>(
  a: Matrix<A>,
  b: Matrix<B>,
  options?: GemmOptions<Out>,
): Promise<Matrix<Out>>;
export async function gemm(
  a: Matrix<FloatInput>,
  b: Matrix<FloatInput>,
  options: GemmOptions<FloatOutput> = {},
): Promise<Matrix<FloatOutput>> {
  const check = new Checks('gemm', options, ['out', 'alpha', 'beta', 'transposeA', 'transposeB']);
  const { alpha = 1, beta = 0, transposeA = false, transposeB = false } = options;
  check.numbers({ alpha, beta });
  check.booleans({ transposeA, transposeB });
  const left = checkMatrix(check, 'a', a, FLOAT_TYPES) as FloatArray;
  const right = checkMatrix(check, 'b', b, FLOAT_TYPES) as FloatArray;
  const { rows, columns: inner } = shapeOf(a, transposeA);
  const { rows: innerOfB, columns } = shapeOf(b, transposeB);
  if (inner !== innerOfB) {
    const shapes = `${describeOperand('a', a, transposeA)} and ${describeOperand('b', b, transposeB)}`;
    check.fail(`${shapes}, but the first must have as many columns as the second has rows`);
  }
  const { out: result = newMatrix(floatTypeFor(left, right), { rows, columns }) } = options;
  const out = checkMatrix(check, 'out', result, FLOAT_TYPES, beta !== 0) as FloatArray;
  checkResultShape(check, result, { rows, columns });
  check.apart('out', out, { a: left, b: right });

  const [plainB, transposedB] = transposeA ? [GemmTransposeA, GemmTransposeBoth] : [Gemm, GemmTransposeB];
  const Class = transposeB ? transposedB : plainB;
  const size = { rows, columns, inner };
  await check.run((steps) => steps.run([columns, rows], Class, left, right, out, size, alpha, beta));
  return result as Matrix<FloatOutput>;
}
