/** What one small call costs when many are queued, and whether memory grows with their number. */
import { execFileSync } from 'node:child_process';
import { get, Kernel, put } from 'runwide';
import { checkSamples } from '../harness/data.js';
import { row, type Row, type RowResults, type Target, type Trial } from '../harness/suite.js';
import { figure, timeOf } from '../harness/targets.js';

const ITEMS = 512;
const CALLS = 1000;

class Increment extends Kernel {
  readonly counts = put(new Int32Array(ITEMS));

  run() {
    this.counts[this.getGlobalId()] += 1;
  }
}

interface Counted {
  readonly counts: Int32Array;
  readonly calls: number;
}

/** `queue` has the kernel run `CALLS` times. */
function countingTrial(queue: (kernel: Increment) => Promise<unknown>): Trial<Counted> {
  const kernel = new Increment();
  let calls = 0;
  return {
    repeats: CALLS,
    warmUp: 300,
    run() {
      calls += CALLS;
      return queue(kernel);
    },
    result: async () => ({ counts: await get(kernel.counts), calls }),
  };
}

const queueCalls = (kernel: Increment) =>
  Promise.all(Array.from({ length: CALLS }, () => kernel.execute(ITEMS, { backend: 'gpu' })));
const queuePasses = (kernel: Increment) => kernel.execute(ITEMS, { backend: 'gpu', passes: CALLS });

/** The MiB in use on an NVIDIA card, by all processes. WebGPU has no such figure. */
function deviceMemory(): number {
  try {
    const query = ['--query-gpu=memory.used', '--format=csv,noheader,nounits'];
    return parseFloat(execFileSync('nvidia-smi', query, { encoding: 'utf8' }));
  } catch {
    return NaN;
  }
}

function hostMemory(): number {
  globalThis.gc?.();
  return process.memoryUsage.rss() / 2 ** 20;
}

const HOST_GROWTH = 'growth of host memory';
const DEVICE_GROWTH = 'growth of device memory';

/** As many calls go first, so that pools and the engine's heap have reached their sizes. */
async function soakTrial(calls: number): Promise<Trial<Counted>> {
  const trial = countingTrial(queueCalls);
  const run = async () => {
    for (let done = 0; done < calls; done += CALLS) await trial.run();
  };
  await run();
  const [device, host] = [deviceMemory(), hostMemory()];
  const figures = () => ({ [HOST_GROWTH]: hostMemory() - host, [DEVICE_GROWTH]: deviceMemory() - device });
  return { run, figures, result: trial.result, repeats: calls, once: true };
}

export function queueRows(small: boolean): Row[] {
  const soak = small ? 2000 : 100_000;
  const each: Target<RowResults> = {
    label: 'time for each',
    value: (results) => 1000 * timeOf(results, 'runwide'),
    atMost: 8,
    unit: ' µs',
  };
  const flat = [HOST_GROWTH, DEVICE_GROWTH].map((name) => figure('runwide', name, { atMost: 8, unit: ' MiB' }));
  const counted = (
    name: string,
    runwide: () => Trial<Counted> | Promise<Trial<Counted>>,
    targets: Target<RowResults>[],
  ) =>
    row<undefined, Counted>({
      name,
      data: () => undefined,
      check: ({ counts, calls }) => checkSamples(counts, ITEMS, () => calls),
      contenders: { runwide },
      targets,
    });
  return [
    counted('one of 1,000 queued calls', () => countingTrial(queueCalls), [each]),
    counted('one of 1,000 passes', () => countingTrial(queuePasses), [each]),
    counted(`one of ${soak.toLocaleString('en-US')} calls`, () => soakTrial(soak), flat),
  ];
}
