/** Many calls of every sort, against a plain model of their results, while watching the process's memory. */
import { get, Kernel, put, release, type ExecuteOptions } from 'runwide';
import { checkClose, checkSamples, randomWords } from '../harness/data.js';
import { row, type Suite } from '../harness/suite.js';
import { figure } from '../harness/targets.js';

const LENGTH = 256;
const CALLS_IN_FLIGHT = 50;
const READINGS = 20;
const GROWTHS = ['growth of memory over the second half', 'growth of objects and buffers over the second half'];
const BACKENDS: readonly ExecuteOptions['backend'][] = ['auto', 'auto', 'js', 'js', 'js', 'wasm', 'wasm', 'gpu'];

class Mix extends Kernel {
  constructor(
    readonly from: Int32Array,
    readonly to: Int32Array,
    readonly salt: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.to[i] = Math.imul(this.to[i], 31) + this.from[i] + this.salt;
  }
}

class Soak {
  /** Two plain arrays and two resident ones. */
  readonly arrays = [0, 1, 2, 3].map((k) => (k < 2 ? new Int32Array(LENGTH) : put(new Int32Array(LENGTH))));
  readonly model = this.arrays.map((array) => array.slice());
  faults = { expected: 0, seen: 0 };

  #call(dice: number): Promise<unknown> {
    const backend = BACKENDS[dice & 7];
    const [from, to, size, salt] = [(dice >> 3) & 3, (dice >> 5) & 3, 1 + ((dice >> 7) & 255), (dice >> 15) & 255];
    const rare = dice >>> 23;
    if (rare === 0) {
      this.faults.expected++;
      const faulty = new Mix(this.arrays[from], new Int32Array(1), 0).execute(2, { backend });
      return faulty.catch((error) => (this.faults.seen += Number(error.code === 'out-of-bounds')));
    }
    // Short-lived residents: some are released, and the others are left to the collector.
    const fleeting = rare < 16 ? put(new Int32Array(LENGTH).fill(rare)) : undefined;
    const source = fleeting ?? this.model[from];
    for (let i = 0; i < size; i++) this.model[to][i] = Math.imul(this.model[to][i], 31) + source[i] + salt;
    const call = new Mix(fleeting ?? this.arrays[from], this.arrays[to], salt).execute(size, { backend });
    if (fleeting && rare < 8) release(fleeting);
    return call;
  }

  async run(calls: number, seed: number): Promise<void> {
    const dice = randomWords(calls, seed);
    for (let done = 0; done < calls; done += CALLS_IN_FLIGHT) {
      await Promise.all(Array.from(dice.subarray(done, done + CALLS_IN_FLIGHT), (each) => this.#call(each)));
    }
  }
}

/** In MiB: all of the process, and JavaScript's objects and buffers. */
async function memoryInUse(): Promise<[process: number, objects: number]> {
  for (let round = 0; round < 2; round++) {
    globalThis.gc?.();
    await new Promise(setImmediate);
  }
  const { rss, heapUsed, external } = process.memoryUsage();
  return [rss / 2 ** 20, (heapUsed + external) / 2 ** 20];
}

/** The allocators hold and return tens of megabytes from moment to moment. A leak raises the least that they hold. */
function growthOf(readings: readonly number[]): number {
  const leastUpTo = (end: number): number => Math.min(...readings.slice(end - READINGS / 5, end));
  return leastUpTo(READINGS) - leastUpTo(READINGS / 2);
}

export default {
  title: 'Soak',
  seconds: 25,
  note: 'Calls on `js`, `wasm`, `gpu` and `auto` at random, 50 in flight, on shared plain and resident arrays, with faults among them.',
  rows(small) {
    const calls = small ? 2000 : 200_000;
    const runwide = (soak: Soak) => {
      const readings: [number, number][] = [];
      const run = async () => {
        for (let stretch = 1; stretch <= READINGS; stretch++) {
          await soak.run(calls / READINGS, stretch);
          readings.push(await memoryInUse());
        }
      };
      const figures = () =>
        Object.fromEntries(GROWTHS.map((name, k) => [name, growthOf(readings.map((each) => each[k]))]));
      const result = () => Promise.all(soak.arrays.map(get));
      return { run, result, once: true, repeats: calls, figures };
    };
    return [
      row({
        name: `one of ${calls.toLocaleString('en-US')} mixed calls`,
        data: () => new Soak(),
        check(arrays: Int32Array[], { model, faults }) {
          arrays.forEach((array, k) => checkSamples(array, LENGTH, (i) => model[k][i]));
          checkClose(faults.seen, faults.expected, 0, 'the number of faults');
        },
        contenders: { runwide },
        targets: [16, 1].map((atMost, k) => figure('runwide', GROWTHS[k], { atMost, unit: ' MiB' })),
      }),
    ];
  },
} satisfies Suite;
