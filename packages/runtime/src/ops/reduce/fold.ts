/** The reductions that combine values: sums, extremes and the norm. */
import { localArray } from '../../memory/local.js';
import type { f64, NumberArray } from '../../types.js';
import {
  Checks,
  floatTypeFor,
  isFloatArray,
  typeOf,
  wordOrWider,
  type FloatArray,
  type FloatInput,
  type Input,
  type Output,
  type OutputOptions,
} from '../arguments.js';
import { Fill } from '../elementwise/in-place.js';
import { checkCell, LANES, tileCount, TileKernel, tileRange, type Reduction } from './tiles.js';

type ArrayClass = new (length: number) => NumberArray;

abstract class Fold extends TileKernel {
  private readonly lanes: NumberArray;

  constructor(
    protected readonly x: NumberArray,
    private readonly out: NumberArray,
    type: ArrayClass,
  ) {
    super();
    this.lanes = localArray(type, LANES);
  }

  protected abstract combine(a: number, b: number): number;

  /** A value that changes no result when it is combined in. */
  protected start(): number {
    return 0;
  }

  protected term(i: number): number {
    return this.x[i];
  }

  private combineFour(value: (i: number) => number, i: number, stride: number): number {
    const low = this.combine(value(i), value(i + stride));
    return this.combine(low, this.combine(value(i + 2 * stride), value(i + 3 * stride)));
  }

  protected foldOwn(lane: number): number {
    let result = this.start();
    this.visitOwn(
      lane,
      this.x.length,
      (i) => {
        result = this.combine(
          result,
          this.combineFour((j) => this.term(j), i, LANES),
        );
      },
      (i) => {
        result = this.combine(result, this.term(i));
      },
    );
    return result;
  }

  run(): void {
    this.forOwnLanes((lane) => {
      this.lanes[lane] = this.foldOwn(lane);
    });
    this.mergeLanes((lane, stride) => {
      this.lanes[lane] = this.combineFour((j) => this.lanes[j], lane, stride);
    });
    if (this.getLocalId() === 0) this.out[this.getGroupId()] = this.lanes[0];
  }
}

class Sum extends Fold {
  protected combine(a: number, b: number): number {
    return a + b;
  }
}

/** Sums in doubles, which is exact up to 2^53. */
class IntegerSum extends Sum {
  protected override term(i: number): f64 {
    return this.x[i];
  }
}

class Dot extends Sum {
  constructor(
    x: NumberArray,
    out: NumberArray,
    type: ArrayClass,
    private readonly y: FloatArray,
  ) {
    super(x, out, type);
  }

  protected override term(i: number): number {
    return this.x[i] * this.y[i];
  }
}

class Min extends Fold {
  protected combine(a: number, b: number): number {
    return Math.min(a, b);
  }

  protected override start(): number {
    return this.x[0];
  }
}

class Max extends Min {
  protected override combine(a: number, b: number): number {
    return Math.max(a, b);
  }
}

/** A float32 sum of squares between these has neither overflowed nor lost digits to underflow. */
const SAFE_SQUARES = { least: 1e-28, most: 1e38 };

/** Every partial result is a norm, never a square, so nothing overflows unless the result does. */
class Norm extends Fold {
  protected combine(a: number, b: number): number {
    return Math.hypot(a, b);
  }

  protected override foldOwn(lane: number): number {
    let squares = 0;
    let allZero = true;
    const one = (i: number): void => {
      const value = this.x[i];
      squares += value * value;
      if (value !== 0) allZero = false;
    };
    const four = (i: number): void => {
      for (let k = 0; k < 4; k++) one(i + k * LANES);
    };
    this.visitOwn(lane, this.x.length, four, one);
    const safe = allZero || (squares > SAFE_SQUARES.least && squares < SAFE_SQUARES.most);
    return safe ? Math.sqrt(squares) : super.foldOwn(lane);
  }
}

interface Levels {
  readonly name: 'sum' | 'dot' | 'nrm2' | 'min' | 'max';
  /** The type of the partial results. */
  readonly type: ArrayClass;
  /** The result for an empty array. */
  readonly empty: number;
  readonly Kernel: new (x: NumberArray, out: NumberArray, type: ArrayClass) => Fold;
  /** The first level's kernel, where it differs from the rest. */
  readonly First?: new (x: NumberArray, out: NumberArray, type: ArrayClass, y: FloatArray) => Fold;
}

type Options = OutputOptions<Output>;

async function fold(
  check: Checks,
  inputs: { x: NumberArray; y?: FloatArray },
  options: Options,
  { name, type, empty, Kernel, First }: Levels,
): Promise<Output | number> {
  const { x, y } = inputs;
  const { out: result = new (x.length > 0 ? type : Float32Array)(1) } = options;
  const out = check.output(result);
  checkCell(check, out, inputs);
  await check.run((steps) => {
    if (x.length === 0) return steps.run(1, Fill, out, empty);
    steps.together({ name, x, y, out }, () => {
      for (let level = x; level !== out;) {
        const tiles = tileCount(level.length);
        const partials = tiles === 1 ? out : steps.scratch(type, tiles);
        const range = tileRange(level.length, steps.hasSmallGroups);
        if (level === x && First) steps.run(range, First, x, partials, type, y!);
        else steps.run(range, Kernel, level, partials, type);
        level = partials;
      }
    });
  });
  return options.out ?? out[0];
}

/** The sum, pairwise for floats and exact for integers. */
export const sum = async function (given: Input, options: Options = {}) {
  const check = new Checks('sum', options, ['out']);
  const { x } = check.arrays({ x: given });
  if (isFloatArray(x)) return fold(check, { x }, options, { name: 'sum', type: typeOf(x), empty: 0, Kernel: Sum });
  return fold(check, { x }, options, { name: 'sum', type: Float64Array, empty: 0, Kernel: Sum, First: IntegerSum });
} as Reduction<[x: Input]>;

/** The sum of `x[i] * y[i]`, pairwise. */
export const dot = async function (x: FloatInput, y: FloatInput, options: Options = {}) {
  const check = new Checks('dot', options, ['out']);
  const inputs = check.floats({ x, y });
  check.sameLength(inputs);
  return fold(check, inputs, options, {
    name: 'dot',
    type: floatTypeFor(inputs.x, inputs.y),
    empty: 0,
    Kernel: Sum,
    First: Dot,
  });
} as Reduction<[x: FloatInput, y: FloatInput]>;

/** The Euclidean length, with no overflow or underflow on the way. */
export const nrm2 = async function (given: FloatInput, options: Options = {}) {
  const check = new Checks('nrm2', options, ['out']);
  const { x } = check.floats({ x: given });
  return fold(check, { x }, options, { name: 'nrm2', type: typeOf(x), empty: 0, Kernel: Norm });
} as Reduction<[x: FloatInput]>;

/** As `Math.min(...x)`. */
export const min = async function (given: Input, options: Options = {}) {
  const check = new Checks('min', options, ['out']);
  const { x } = check.arrays({ x: given });
  return fold(check, { x }, options, { name: 'min', type: wordOrWider(x), empty: Infinity, Kernel: Min });
} as Reduction<[x: Input]>;

/** As `Math.max(...x)`. */
export const max = async function (given: Input, options: Options = {}) {
  const check = new Checks('max', options, ['out']);
  const { x } = check.arrays({ x: given });
  return fold(check, { x }, options, { name: 'max', type: wordOrWider(x), empty: -Infinity, Kernel: Max });
} as Reduction<[x: Input]>;
