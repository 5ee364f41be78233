/** Measures a back end for `runwide doctor`. Unlike `explain`'s probes, it goes through the public API and checks results. */
import { type Backend, get, Kernel, put, release } from 'runwide';

export interface Rates {
  /** One call of 64 items on plain arrays. */
  callMilliseconds: number;
  /** Bytes in and out, for a copy between plain arrays. */
  copyBytesPerSecond: number;
  /** Float additions and multiplications, on resident data. */
  operationsPerSecond: number;
}

const COPY_LENGTH = 2 ** 22;
const CHAIN_STEPS = 128;
const OPERATIONS_PER_ITEM = 4 * 2 * CHAIN_STEPS;
const MAX_ITEMS = 2 ** 24;
const ENOUGH_MS = 20;

class Copy extends Kernel {
  readonly from: Float32Array;
  readonly to: Float32Array;

  constructor(length: number) {
    super();
    this.from = new Float32Array(length).fill(1);
    this.to = new Float32Array(length);
  }

  run(): void {
    const i = this.getGlobalId();
    this.to[i] = this.from[i];
  }
}

/** Four independent chains, each of which settles at 2. */
class Arithmetic extends Kernel {
  constructor(readonly values: Float32Array) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    let a = this.values[i];
    let [b, c, d] = [a + 1, a + 2, a + 3];
    for (let step = 0; step < CHAIN_STEPS; step++) {
      a = a * 0.75 + 0.5;
      b = b * 0.75 + 0.5;
      c = c * 0.75 + 0.5;
      d = d * 0.75 + 0.5;
    }
    this.values[i] = a + b + c + d;
  }
}

/** The first runs compile, so the best one counts. */
async function bestTime(runs: number, work: () => Promise<unknown>): Promise<number> {
  let best = Infinity;
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

function expectValue(backend: Backend, got: number, want: number): void {
  if (!(Math.abs(got - want) < 1e-4)) throw new Error(`The ${backend} back end gave ${got} where ${want} is right.`);
}

async function timeCopy(backend: Backend, length: number, runs: number): Promise<number> {
  const kernel = new Copy(length);
  const time = await bestTime(runs, () => kernel.execute(length, { backend }));
  kernel.dispose();
  expectValue(backend, kernel.to[length - 1], 1);
  return time;
}

/** Grows the work until it hides the cost of a call. */
async function arithmeticRate(backend: Backend): Promise<number> {
  for (let items = 2 ** 12; ; items *= 4) {
    const kernel = new Arithmetic(put(new Float32Array(items)));
    const time = await bestTime(3, () => kernel.execute(items, { backend }));
    expectValue(backend, (await get(kernel.values))[items - 1], 8);
    release(kernel.values);
    if (time >= ENOUGH_MS || items >= MAX_ITEMS) return (items * OPERATIONS_PER_ITEM) / (time / 1000);
  }
}

/** Rejects if the back end fails, or gives a wrong result. */
export async function measureRates(backend: Backend): Promise<Rates> {
  return {
    callMilliseconds: await timeCopy(backend, 64, 50),
    copyBytesPerSecond: (2 * 4 * COPY_LENGTH) / ((await timeCopy(backend, COPY_LENGTH, 5)) / 1000),
    operationsPerSecond: await arithmeticRate(backend),
  };
}
