/** The reductions that find an index. Ties give the first, a NaN beats every number, and an empty array gives −1. */
import { localArray } from '../../memory/local.js';
import type { NumberArray } from '../../types.js';
import { Checks, typeOf, wordOrWider, type FloatInput, type Input, type OutputOptions } from '../arguments.js';
import { Fill } from '../elementwise/in-place.js';
import { checkCell, LANES, tileCount, TileKernel, tileRange, type Reduction } from './tiles.js';

/** The best value of each tile, and its index in the user's array. */
interface Winners {
  readonly values: NumberArray;
  readonly indexes: Int32Array;
}

abstract class Search extends TileKernel {
  private readonly laneValues: NumberArray;
  private readonly laneIndexes = localArray(Int32Array, LANES);
  private readonly bestValues: NumberArray;
  private readonly bestIndexes: Int32Array;

  /** After the first level, `x` holds winners, and `origins` their indexes. */
  constructor(
    private readonly x: NumberArray,
    private readonly origins: Int32Array,
    private readonly firstLevel: boolean,
    winners: Winners,
  ) {
    super();
    this.laneValues = localArray(typeOf(winners.values), LANES);
    this.bestValues = winners.values;
    this.bestIndexes = winners.indexes;
  }

  /** Whether `a` is no better than `b`. As a comparison, it is false if either is NaN. */
  protected abstract yields(a: number, b: number): boolean;

  private beats(a: number, b: number): boolean {
    return !this.yields(a, b) && !Number.isNaN(b);
  }

  private searchOwn(lane: number): void {
    let best = this.x[0];
    let index = 0;
    const offer = (value: number, i: number): void => {
      if (this.beats(value, best)) {
        best = value;
        index = i;
      }
    };
    const one = (i: number): void => offer(this.x[i], i);
    const four = (i: number): void => {
      const [a, b, c, d] = [this.x[i], this.x[i + LANES], this.x[i + 2 * LANES], this.x[i + 3 * LANES]];
      offer(a, i);
      offer(b, i + LANES);
      offer(c, i + 2 * LANES);
      offer(d, i + 3 * LANES);
    };
    this.visitOwn(lane, this.x.length, four, one);
    this.laneValues[lane] = best;
    this.laneIndexes[lane] = index;
  }

  private mergeInto(lane: number, other: number): void {
    const { laneValues: values, laneIndexes: indexes } = this;
    const wins =
      indexes[other] < indexes[lane]
        ? !this.beats(values[lane], values[other])
        : this.beats(values[other], values[lane]);
    if (wins) {
      values[lane] = values[other];
      indexes[lane] = indexes[other];
    }
  }

  run(): void {
    this.forOwnLanes((lane) => this.searchOwn(lane));
    this.mergeLanes((lane, stride) => {
      for (let k = 1; k < 4; k++) this.mergeInto(lane, lane + k * stride);
    });
    if (this.getLocalId() !== 0) return;
    const index = this.laneIndexes[0];
    this.bestValues[this.getGroupId()] = this.laneValues[0];
    this.bestIndexes[this.getGroupId()] = this.firstLevel ? index : this.origins[index];
  }
}

class Argmin extends Search {
  protected yields(a: number, b: number): boolean {
    return a >= b;
  }
}

class Argmax extends Search {
  protected yields(a: number, b: number): boolean {
    return a <= b;
  }
}

class Iamin extends Search {
  protected yields(a: number, b: number): boolean {
    return Math.abs(a) >= Math.abs(b);
  }
}

class Iamax extends Search {
  protected yields(a: number, b: number): boolean {
    return Math.abs(a) <= Math.abs(b);
  }
}

type SearchClass = new (...args: ConstructorParameters<typeof Argmin>) => Search;

function search<X extends Input>(name: string, Class: SearchClass, accepts: 'arrays' | 'floats') {
  return async function (given: Input, options: OutputOptions<Int32Array> = {}) {
    const check = new Checks(name, options, ['out']);
    const { out = new Int32Array(1) } = options;
    const { x } = check[accepts]({ x: given });
    check.output(out, [Int32Array]);
    checkCell(check, out, { x });
    await check.run((steps) => {
      if (x.length === 0) return steps.run(1, Fill, out, -1);
      let level: Winners = { values: x, indexes: steps.scratch(Int32Array, 1) };
      while (level.indexes !== out) {
        const { values, indexes } = level;
        const tiles = tileCount(values.length);
        level = {
          values: steps.scratch(wordOrWider(x), tiles),
          indexes: tiles === 1 ? out : steps.scratch(Int32Array, tiles),
        };
        steps.run(tileRange(values.length, steps.hasSmallGroups), Class, values, indexes, values === x, level);
      }
    });
    return options.out ?? out[0];
  } as Reduction<[x: X], Int32Array>;
}

/** The index of the least element. */
export const argmin = /* @__PURE__ */ search<Input>('argmin', Argmin, 'arrays');
/** The index of the greatest element. */
export const argmax = /* @__PURE__ */ search<Input>('argmax', Argmax, 'arrays');
/** The index, from 0, of the element with the least absolute value. */
export const iamin = /* @__PURE__ */ search<FloatInput>('iamin', Iamin, 'floats');
/** The index, from 0, of the element with the greatest absolute value. */
export const iamax = /* @__PURE__ */ search<FloatInput>('iamax', Iamax, 'floats');
