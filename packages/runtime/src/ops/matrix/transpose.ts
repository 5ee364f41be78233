import { Range } from '../../call/range.js';
import { Kernel } from '../../kernel.js';
import { localArray } from '../../memory/local.js';
import type { NumberArray } from '../../types.js';
import { Checks, typeOf, wordOrWider, type Input, type Output, type OutputOptions, type Typed } from '../arguments.js';
import { checkMatrix, checkResultShape, newMatrix, shapeOf, type Matrix } from './matrix.js';

const SIDE = 32;
const ITEM_ROWS = 8;
/** One more than a row, so that the elements of a column lie in different banks of a GPU's group memory. */
const PITCH = SIDE + 1;

/** Turns a square tile in a local array, so that reads and writes both run along rows. */
class TransposeTiles extends Kernel {
  private readonly tile: NumberArray;

  constructor(
    private readonly a: NumberArray,
    private readonly out: NumberArray,
    private readonly rows: number,
    private readonly columns: number,
  ) {
    super();
    this.tile = localArray(wordOrWider(a), SIDE * PITCH);
  }

  run(): void {
    const { rows, columns } = this;
    const left = this.getGroupId(0) * SIDE;
    const top = this.getGroupId(1) * SIDE;
    const x = this.getLocalId(0);
    for (let step = 0; step < SIDE; step += ITEM_ROWS) {
      const y = step + this.getLocalId(1);
      if (top + y < rows && left + x < columns) this.tile[y * PITCH + x] = this.a[(top + y) * columns + left + x];
    }
    this.localBarrier();
    for (let step = 0; step < SIDE; step += ITEM_ROWS) {
      const y = step + this.getLocalId(1);
      if (left + y < columns && top + x < rows) this.out[(left + y) * rows + top + x] = this.tile[x * PITCH + y];
    }
  }
}

/** For a matrix so thin that tiles would be mostly empty. */
class TransposeElements extends Kernel {
  constructor(
    private readonly a: NumberArray,
    private readonly out: NumberArray,
    private readonly rows: number,
    private readonly columns: number,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    this.out[i] = this.a[(i % this.rows) * this.columns + Math.floor(i / this.rows)];
  }
}

export async function transpose<Data extends Input, Out extends Output = Typed<Data>>(
  a: Matrix<Data>,
  options: OutputOptions<Matrix<Out>> = {},
): Promise<Matrix<Out>> {
  const check = new Checks('transpose', options, ['out']);
  const data = checkMatrix(check, 'a', a);
  const { out: result = newMatrix(typeOf(data), shapeOf(a, true)) } = options;
  const out = checkMatrix(check, 'out', result, undefined, false);
  checkResultShape(check, result, shapeOf(a, true));
  check.sameType({ a: data, out });
  check.apart('out', out, { a: data });

  const { rows, columns } = a;
  await check.run((steps) => {
    if (Math.min(rows, columns) < SIDE / 2 || steps.hasSmallGroups) {
      return steps.run(data.length, TransposeElements, data, out, rows, columns);
    }
    const range = Range.create2D(Math.ceil(columns / SIDE) * SIDE, Math.ceil(rows / SIDE) * ITEM_ROWS, SIDE, ITEM_ROWS);
    steps.together({ name: 'transpose', a: data, out, rows, columns }, () =>
      steps.run(range, TransposeTiles, data, out, rows, columns),
    );
  });
  return result as Matrix<Out>;
}
