/** Measures what `precision: 'f32'` would do to a call: to its results, and to its time. */
import { callOf, type Request, type RuntimeCall } from '../call/call.js';
import { loadEngine, runOn } from '../engines/index.js';
import { threadCount } from '../platform/threads.js';
import { formatTime } from '../profile/format.js';
import { pack } from '../call/pack/index.js';
import { least } from '../choice/policy.js';
import { hostView } from '../residents/host-view.js';
import { sampleOf, sampleTime, sizeOf } from './sampling.js';
import { Scratch } from './scratch.js';
import type { Work } from '../choice/work.js';
import { differenceOf, formatRatio, type Difference } from './difference.js';
import type { Finding, Findings } from './findings.js';

/** Timing is noisy, so a smaller gain may be none. */
const LEAST_GAIN = 1.25;
/** Results that change by more than this have lost over half of float32's digits. An integer may move by one. */
const MOST_CHANGE = 1e-3;
/** The results are compared on this much work, from this many places in the range. */
const SAMPLE_MS = 100;
const PLACES = 16;
/** A loop may never end in float32. */
const PATIENCE_MS = 3000;

export interface Float32Gain {
  readonly text: string;
  readonly processor: Finding['processor'];
  readonly time: number;
}

interface Output {
  readonly name: string;
  readonly isInteger: boolean;
  readonly values: Float64Array;
}

function outputsOf({ descriptor, values, residents, kinds }: RuntimeCall): Output[] {
  return values.flatMap((array, i) => {
    if (typeof array === 'number' || !descriptor.summary.uses[i].written) return [];
    const isInteger = kinds[i] !== 'f32' && kinds[i] !== 'f64' && descriptor.inputs[i].shape === 'array';
    return [{ name: descriptor.inputs[i].name, isInteger, values: new Float64Array(hostView(array, residents[i])) }];
  });
}

async function withScratch<T>(call: RuntimeCall, work: (twin: RuntimeCall) => Promise<T>): Promise<T> {
  const scratch = new Scratch(call);
  try {
    await scratch.fill();
    return await work(scratch.call);
  } finally {
    scratch.free();
  }
}

/** The outputs before and after some of the items have run on `wasm`, whose threads can be stopped in a loop. */
function runSample(call: RuntimeCall, items: number): Promise<[before: Output[], after: Output[]]> {
  return withScratch(call, async (twin) => {
    const before = outputsOf(twin);
    for (const launch of sampleOf(call.launch, items, PLACES)) {
      await runOn(await loadEngine('wasm'), { ...twin, launch, profile: [], signal: AbortSignal.timeout(PATIENCE_MS) });
    }
    return [before, outputsOf(twin)];
  });
}

function isHarmless({ relative, got, want }: Difference, { isInteger, values }: Output, changed: Output): boolean {
  if (relative <= MOST_CHANGE) return true;
  return isInteger && Math.abs(got - want) <= 1 && values.every((value, i) => Math.abs(value - changed.values[i]) <= 1);
}

function describeChange({ name, relative, got, want }: Difference): string {
  if (relative === 0) return 'the sampled results did not change';
  return `the sampled results changed by at most ${formatRatio(relative)} of their size (\`${name}\`: ${got} for ${want})`;
}

async function measure(request: Request, call: RuntimeCall, usable: readonly Finding[]) {
  const { descriptor } = request;
  const options = { ...descriptor.options, precision: 'f32' } as const;
  const narrow = { ...request, descriptor: { ...descriptor, options, shader: undefined } };
  const inFloat32 = { ...callOf(narrow, (await pack(narrow)).inputs), seed: call.seed };
  const onWasm = usable.find(({ processor }) => processor === 'wasm')!.steady;
  const items = Math.max(PLACES, sizeOf([call.launch]) * Math.min(1, SAMPLE_MS / onWasm));
  const [before, want] = await runSample(call, items);
  const [, got] = await runSample(inFloat32, items);
  const differences = want.map(({ name, values }, i) => differenceOf(name, before[i].values, values, got[i].values));
  if (want.length === 0 || !differences.every((each, i) => isHarmless(each, want[i], got[i]))) return undefined;

  const timings = [];
  for (const { processor, steady } of usable.filter(({ processor }) => processor !== 'js')) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const time = await withScratch(inFloat32, (twin) => sampleTime(processor, { call: { ...twin, signal } }, steady));
    timings.push({ processor, time });
  }
  return { worst: least(differences, ({ relative }) => -relative), ...least(timings, ({ time }) => time) };
}

/** Gives nothing if float32 would gain little here, or would spoil the results. */
export async function float32GainOf(
  request: Request,
  call: RuntimeCall,
  work: Work,
  findings: Findings,
): Promise<Float32Gain | undefined> {
  const { options, summary } = request.descriptor;
  const usable = findings.usable.filter(({ avoided }) => !avoided);
  const canStop = threadCount() > 1 || !summary.cost.dataDependent;
  const canMeasure = !findings.untimed && canStop && usable.some(({ processor }) => processor === 'wasm');
  if (options.precision === 'f32' || !work.hasDoubles || !canMeasure) return undefined;
  const best = least(usable, ({ steady }) => steady);
  // Less arithmetic would change nothing, and a measured gain could only be noise.
  if (usable.every(({ bound }) => bound === 'overhead' || bound === 'copies')) return undefined;
  // A fault or an endless loop in float32 is a reason against it, and no failure of `explain`.
  const measured = await measure(request, call, usable).catch(() => undefined);
  if (!measured || best.steady < LEAST_GAIN * measured.time) return undefined;
  const gain = `${formatRatio(best.steady / measured.time)} times as fast as the ${formatTime(best.steady)} of now`;
  const text = `set \`static options = { precision: 'f32' }\`: it ran ${gain}, and ${describeChange(measured.worst)}`;
  return { text, processor: measured.processor, time: measured.time };
}
