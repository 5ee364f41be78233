/** How long one call can hold up another, and whether failures cost more as they multiply. */
import { Kernel, put, release, type Backend } from 'runwide';
import { checkClose } from '../harness/data.js';
import { row, type Row, type Suite } from '../harness/suite.js';
import { figure } from '../harness/targets.js';

const BACKENDS = ['auto', 'js', 'wasm', 'gpu'] as const;
type Options = { backend: Backend | 'auto' };

class Stir extends Kernel {
  constructor(
    readonly data: Int32Array,
    readonly offset = 0,
  ) {
    super();
  }

  /** It never ends for an odd element. */
  run() {
    const i = this.getGlobalId() + this.offset;
    let steps = 0;
    for (let x = this.data[i]; x !== 0; x = (x - 2) & 0xffff) steps = (steps + 1) & 0xffff;
    this.data[i] = 2 * steps;
  }
}

async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** `measure` gives the figure, and how many calls ended as they should have over how many there were. */
function measured(
  name: string,
  label: string,
  atMost: number,
  unit: string,
  measure: (options: Options) => Promise<[number, number]>,
): Row {
  const contender = (backend: Options['backend']) => () => {
    let [value, share] = [NaN, 0];
    const run = async () => ([value, share] = await measure({ backend }));
    return { run, once: true, result: () => share, figures: () => ({ [label]: value }) };
  };
  return row({
    name,
    data() {},
    check: (share: number) => checkClose(share, 1, 0, 'the share of calls that ended rightly'),
    contenders: Object.fromEntries(BACKENDS.map((backend) => [backend, contender(backend)])),
    targets: BACKENDS.map((backend) => figure(backend, label, { atMost, unit })),
  });
}

const wasAborted = (call: Promise<unknown>) =>
  call.then(
    () => 0,
    (error) => Number(/Abort|Timeout/.test(error.name)),
  );

async function besideLongCall(options: Options): Promise<[number, number]> {
  const small = () => new Stir(new Int32Array(8)).execute(8, { ...options, ordered: false });
  await small();
  const controller = new AbortController();
  const kernel = new Stir(new Int32Array(2 ** 14).fill(2000));
  await kernel.compile({ ...options, range: 2 ** 14, passes: 2 ** 30 });
  const long = wasAborted(kernel.execute(2 ** 14, { ...options, passes: 2 ** 30, signal: controller.signal }));
  await new Promise((resolve) => setTimeout(resolve, 300));
  let longest = 0;
  for (let call = 0; call < 5; call++) longest = Math.max(longest, await timeOf(small));
  controller.abort();
  return [longest, await long];
}

async function endlessLoop(options: Options): Promise<[number, number]> {
  const start = performance.now();
  const share = await wasAborted(
    new Stir(Int32Array.of(1)).execute(1, { ...options, signal: AbortSignal.timeout(300) }),
  );
  return [performance.now() - start - 300, share];
}

/** It counts processor time, which other programs disturb less. The arrays are views of one buffer, the hardest case. */
async function failingCalls(options: Options, count: number): Promise<[number, number]> {
  let share = 1;
  const fail = async (calls: number): Promise<number> => {
    const all = new Int32Array(4 * calls);
    const arrays = Array.from({ length: calls }, (_, i) => put(all.subarray(4 * i, 4 * i + 4)));
    const before = process.cpuUsage();
    const outcomes = await Promise.allSettled(arrays.map((data) => new Stir(data, 1).execute(4, options)));
    const { user, system } = process.cpuUsage(before);
    share *= outcomes.filter(({ status }) => status === 'rejected').length / calls;
    arrays.forEach(release);
    return user + system;
  };
  await fail(count / 4);
  const few = await fail(count / 4);
  return [(await fail(count)) / few, share];
}

export default {
  title: 'Waits',
  seconds: 15,
  rows: (small) => [
    measured('8 unordered items beside a long call', 'longest wait', 100, ' ms', besideLongCall),
    measured('an endless loop', 'time from the abort to the rejection', 1000, ' ms', endlessLoop),
    measured('queued calls that fail', 'processor time of four times as many', 5, '×', (options) =>
      failingCalls(options, small ? 800 : 8000),
    ),
  ],
} satisfies Suite;
