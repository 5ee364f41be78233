/** Sums, extremes and histograms, written with one atomic for each item. */
import { Kernel } from 'runwide';
import { randomFloats } from '../../harness/data.js';
import { bySize, randomBelow, randomBytes, type Scale, type Workload } from './workload.js';

export abstract class Total extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly result: Float32Array,
  ) {
    super();
  }
}

class Sum extends Total {
  run() {
    this.atomicAdd(this.result, 0, this.a[this.getGlobalId()]);
  }
}

class Dot extends Total {
  run() {
    const i = this.getGlobalId();
    this.atomicAdd(this.result, 0, this.a[i] * this.b[i]);
  }
}

class Extremes extends Total {
  run() {
    const i = this.getGlobalId();
    if (i >= this.a.length) return;
    this.atomicMax(this.result, 0, this.a[i] - 0.5);
    this.atomicMax(this.result, 1, 0.5 - this.a[i]);
  }
}

class RowSums extends Total {
  run() {
    const y = this.getGlobalId(1);
    this.atomicAdd(this.result, y, this.a[y * this.getGlobalSize(0) + this.getGlobalId(0)]);
  }
}

class ColumnSums extends Total {
  run() {
    const x = this.getGlobalId(0);
    this.atomicAdd(this.result, x, this.a[this.getGlobalId(1) * this.getGlobalSize(0) + x]);
  }
}

class WeightedBins extends Total {
  run() {
    const i = this.getGlobalId();
    const bin = Math.min(this.result.length - 1, Math.floor(this.a[i] * this.result.length));
    this.atomicAdd(this.result, bin, this.b[i]);
  }
}

export class Histogram extends Kernel {
  constructor(
    readonly values: Int32Array | Uint8Array,
    readonly bins: Uint32Array,
  ) {
    super();
  }

  run() {
    Atomics.add(this.bins, this.values[this.getGlobalId()], 1);
  }
}

class Statistics extends Kernel {
  constructor(
    readonly values: Int32Array,
    readonly counts: Int32Array,
    readonly least: Int32Array,
    readonly bits: Uint32Array,
  ) {
    super();
  }

  run() {
    const value = this.values[this.getGlobalId()];
    if (value % 2 === 0) Atomics.add(this.counts, 0, 1);
    else Atomics.sub(this.counts, 1, 1);
    this.atomicMin(this.least, 0, value - 500);
    Atomics.xor(this.bits, 0, value);
  }
}

const lengthOf = (scale: Scale) => bySize(scale, 8192, 5003, 2 ** 26);

type TotalClass = new (...args: ConstructorParameters<typeof Sum>) => Total;
type Layout = (scale: Scale) => { range: readonly [number, number?]; results: number };

function total(
  name: string,
  Class: TotalClass,
  arrays: 1 | 2,
  layout: Layout,
  fires = ['reduce', 'vectorise'],
): Workload<Total> {
  return {
    name,
    fires,
    tolerance: 1e-4,
    create(scale) {
      const { range, results } = layout(scale);
      const a = randomFloats(range[0] * (range[1] ?? 1), 1);
      const result = new Float32Array(results);
      return { kernel: new Class(a, arrays === 2 ? randomFloats(a.length, 2) : a, result), range, output: result };
    },
  };
}

const flat =
  (results: number): Layout =>
  (scale) => ({ range: [lengthOf(scale)], results });
const table =
  (kept: 0 | 1): Layout =>
  (scale) => {
    const range = bySize<[number, number]>(scale, [128, 48], [101, 37], [8192, 8192]);
    return { range, results: range[kept] };
  };

function histogram(
  name: string,
  count: number,
  fill: (length: number) => Int32Array | Uint8Array,
): Workload<Histogram> {
  return {
    name,
    fires: ['reduce', 'vectorise'],
    create(scale) {
      const bins = new Uint32Array(count);
      return { kernel: new Histogram(fill(lengthOf(scale)), bins), range: [lengthOf(scale)], output: bins };
    },
  };
}

export const sum = total('sum, 2^26', Sum, 1, flat(1));
export const dot = total('dot product, 2^26', Dot, 2, flat(1));
export const histogram256 = histogram('256-bin histogram, 2^26', 256, (length) => randomBelow(length, 1, 256));

export const otherTotals: readonly Workload[] = [
  total('guarded extremes', Extremes, 1, flat(2)),
  total('row sums', RowSums, 1, table(1)),
  total('column sums', ColumnSums, 1, table(0), ['reduce', 'coarsen']),
  total('weighted bins', WeightedBins, 2, flat(64)),
  histogram('histogram of bytes', 256, (length) => randomBytes(length, 1)),
  histogram('3000-bin histogram', 3000, (length) => randomBelow(length, 1, 3000)),
  {
    name: 'counts, minimum and checksum',
    fires: ['reduce', 'vectorise'],
    create(scale) {
      const counts = new Int32Array(2);
      const kernel = new Statistics(
        randomBelow(lengthOf(scale), 1, 1000),
        counts,
        new Int32Array(1),
        new Uint32Array(1),
      );
      return { kernel, range: [lengthOf(scale)], output: counts };
    },
  },
];
