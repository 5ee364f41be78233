/** What it costs to keep shared elements right: totals as people write them, proofs, and checks. */
import { Kernel, type NumberArray } from 'runwide';
import { row, type Row, type Suite, type Trial } from '../harness/suite.js';
import { within } from '../harness/targets.js';
import { residentTrial } from '../harness/trials.js';
import { randomBelow, randomBytes } from '../workloads/plain/workload.js';

class Histogram extends Kernel {
  constructor(
    readonly values: Uint8Array,
    readonly bins: Int32Array,
  ) {
    super();
  }

  run(): void {
    this.bins[this.values[this.getGlobalId()]]++;
  }
}

class AtomicHistogram extends Histogram {
  override run(): void {
    Atomics.add(this.bins, this.values[this.getGlobalId()], 1);
  }
}

class Permuted extends Kernel {
  constructor(
    readonly order: Int32Array,
    readonly a: Int32Array,
  ) {
    super();
  }

  run(): void {
    const at = this.order[this.getGlobalId()];
    this.a[at] = this.a[at] * 5 + 1;
  }
}

class UncheckedPermuted extends Permuted {
  static override options = { unchecked: true };
}

/** Only the guard keeps its items apart. */
class RedBlack extends Kernel {
  constructor(
    readonly side: number,
    readonly a: Int32Array,
  ) {
    super();
  }

  run(): void {
    const { a, side } = this;
    const [x, y] = [this.getGlobalId(0) + 1, this.getGlobalId(1) + 1];
    const at = y * side + x;
    if ((x + y) % 2 === 0) a[at] = a[at - 1] + a[at + 1] + a[at - side] + a[at + side];
  }
}

class UncheckedRedBlack extends RedBlack {
  static override options = { unchecked: true };
}

type Backend = 'gpu' | 'wasm';

/** The result is `out` and the number of calls that went into it. */
function trial(
  kernel: Kernel,
  range: number | [number, number],
  backend: Backend,
  arrays: NumberArray[],
): Trial<Outcome> {
  let calls = 0;
  const call = () => (calls++, kernel.execute(range, { backend }));
  const resident = residentTrial({ arrays, call, result: arrays[0], repeats: backend === 'gpu' ? 20 : 2, warmUp: 400 });
  return { ...resident, result: async () => ({ out: await resident.result(), calls }) };
}

interface Outcome {
  readonly out: NumberArray;
  readonly calls: number;
}

function expectAll(out: NumberArray, wanted: (i: number) => number): void {
  const wrong = out.findIndex((value: number, i: number) => value !== wanted(i));
  if (wrong >= 0) throw new Error(`Element ${wrong} is ${out[wrong]}, not ${wanted(wrong)}`);
}

function histogram(backend: Backend, length: number): Row {
  const contender = (Class: typeof Histogram) => (values: Uint8Array) => {
    const bins = new Int32Array(256);
    return trial(new Class(values, bins), length, backend, [bins, values]);
  };
  return row({
    name: `histogram of ${length.toLocaleString('en-US')} bytes, on ${backend}`,
    data: () => randomBytes(length, 1),
    check({ out, calls }: Outcome, values) {
      const counts = new Int32Array(256);
      for (const value of values) counts[value]++;
      expectAll(out, (bin) => Math.imul(counts[bin], calls));
    },
    contenders: { 'bins[v]++': contender(Histogram), 'Atomics.add': contender(AtomicHistogram) },
    targets: [within('bins[v]++', 'Atomics.add', 1.05)],
  });
}

function shuffled(length: number): Int32Array {
  const order = Int32Array.from({ length }, (_, i) => i);
  randomBelow(length, 2, length).forEach((j, i) => ([order[i], order[j]] = [order[j], order[i]]));
  return order;
}

function permutation(backend: Backend, length: number): Row {
  const contender = (Class: typeof Permuted) => (order: Int32Array) => {
    const a = new Int32Array(length);
    return trial(new Class(order, a), length, backend, [a, order]);
  };
  return row({
    name: `update of ${length.toLocaleString('en-US')} through a permutation, on ${backend}`,
    data: () => shuffled(length),
    check({ out, calls }: Outcome) {
      let value = 0;
      for (let call = 0; call < calls; call++) value = (value * 5 + 1) | 0;
      expectAll(out, () => value);
    },
    contenders: { checked: contender(Permuted), unchecked: contender(UncheckedPermuted) },
    targets: [within('checked', 'unchecked', 2)],
  });
}

function redBlack(backend: Backend, side: number): Row {
  const contender = (Class: typeof RedBlack) => () => {
    const a = new Int32Array(side * side).fill(1);
    return trial(new Class(side, a), [side - 2, side - 2], backend, [a]);
  };
  const isSwept = (x: number, y: number): boolean =>
    (x + y) % 2 === 0 && Math.min(x, y) > 0 && Math.max(x, y) < side - 1;
  return row({
    name: `red-black sweep of ${side}², on ${backend}`,
    data: () => undefined,
    check: ({ out }: Outcome) => expectAll(out, (i) => (isSwept(i % side, Math.floor(i / side)) ? 4 : 1)),
    contenders: { proven: contender(RedBlack), unchecked: contender(UncheckedRedBlack) },
    targets: [within('proven', 'unchecked', 1.05)],
  });
}

export default {
  title: 'Items that share memory',
  seconds: 20,
  keepsGpuBusy: true,
  rows: (small) =>
    (['gpu', 'wasm'] as const).flatMap((backend) => [
      histogram(backend, small ? 2 ** 12 : 2 ** 26),
      redBlack(backend, small ? 66 : 4098),
      ...(small ? [2 ** 12] : [2 ** 20, 2 ** 24]).map((length) => permutation(backend, length)),
    ]),
} satisfies Suite;
