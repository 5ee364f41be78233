/** `explain`: what a call would cost on each back end, why, and what to change. */
import type { UnconvertedDescriptor } from '../../../format/src/descriptor.js';
import { callOf, isEmpty, type Request, type RuntimeCall } from '../call/call.js';
import { checkStillAttached } from '../call/capture.js';
import { idsInRange } from '../call/launch.js';
import { pack } from '../call/pack/index.js';
import { asClause } from '../call/report.js';
import { whyPlain } from '../engines/js/uncompiled.js';
import { formatCount, formatTable, formatTime } from '../profile/format.js';
import { foresee } from '../sharing/foresee.js';
import type { Explanation } from '../types.js';
import { least } from '../choice/policy.js';
import { predict } from '../choice/model.js';
import { arraysOf, workOf, type Work } from '../choice/work.js';
import { adviceFor, gpuAdviceFor } from './advice.js';
import { crossoverOf } from './crossover.js';
import { findingsFor, type Finding, type Findings } from './findings.js';
import { float32GainOf, type Float32Gain } from './float32.js';

function explanationOf(
  best: Explanation['best'],
  estimates: Explanation['estimates'],
  lines: readonly string[],
): Explanation {
  const toString = (): string => lines.join('\n');
  return Object.defineProperties(
    { best, estimates },
    {
      toString: { value: toString },
      [Symbol.for('nodejs.util.inspect.custom')]: { value: toString },
    },
  );
}

function heading({ descriptor, launch: { size, passes } }: RuntimeCall): string {
  const sides = idsInRange(size).map(formatCount);
  return `${descriptor.name}, ${sides.join(' × ')} items${passes === 1 ? '' : `, ${formatCount(passes)} passes`}`;
}

function whenGpuPays(call: RuntimeCall, { usable, unable }: Findings): string {
  const gpu = usable.find(({ processor }) => processor === 'gpu');
  if (!gpu || gpu.avoided)
    return `The GPU never pays on this machine: ${asClause(gpu?.avoided ?? unable.get('gpu')!)}.`;
  const cpus = usable.filter((finding) => finding !== gpu);
  const from = crossoverOf(call, gpu, cpus);
  if (from !== undefined) {
    const cpu = least(cpus, ({ steady }) => steady);
    const calls = Math.ceil((gpu.first - cpu.first) / (cpu.steady - gpu.steady)) + 1;
    const repaid =
      gpu.steady < cpu.steady && calls > 1 ? ` At this size, ${formatCount(calls)} calls repay its set-up.` : '';
    return `The GPU pays from about ${formatCount(from)} items.${repaid}`;
  }
  const resident = crossoverOf(
    call,
    gpu,
    cpus,
    arraysOf(call).map((use) => ({ ...use, home: 'resident' })),
  );
  if (resident === undefined) return 'The GPU never pays for this kernel: the CPU is faster at every size.';
  return `The GPU never pays while the arrays are copied on every call. With resident arrays it pays from about ${formatCount(resident)} items.`;
}

function passLines({ passes, device }: Findings): string[] {
  if (device === undefined) return [];
  const fired = passes.filter((pass) => pass.fired);
  if (fired.length === 0) return ['No optimising pass fired for the GPU.'];
  return ['Passes that fired for the GPU:', ...fired.map(({ pass, text }) => `  ${pass}: ${text}`)];
}

function adviceLines(
  call: RuntimeCall,
  work: Work,
  { usable }: Findings,
  packed: readonly string[],
  packing: number,
  float32: Float32Gain | undefined,
): string[] {
  const [best, ...more] = adviceFor(call, work, usable, packed, packing, float32);
  if (best) return [`What would help most: ${best}`, ...more.map((text) => `Also: ${text}`)];
  const { copies, overhead } = predict('gpu', work);
  const forGpu = copies > overhead && gpuAdviceFor(call, packed);
  return ['No change to the arrays or options would help much here.', ...(forGpu ? [`On a GPU: ${forGpu}.`] : [])];
}

async function explainCall(request: Request): Promise<Explanation> {
  const { descriptor, capture, options } = request;
  options.signal?.throwIfAborted();
  checkStillAttached(descriptor, capture);
  const { inputs, profile } = await pack(request);
  const given = callOf(request, inputs);
  if (isEmpty(request)) {
    return explanationOf('js', { js: { first: 0, steady: 0 } }, [`${heading(given)}: there is nothing to run.`]);
  }
  const { call, inOrder } = await foresee(given);
  if (inOrder) {
    const advice = 'What would help most: write to a second array, so that it can use every core and the GPU.';
    return explanationOf('js', {}, [`${heading(call)}: only js can run it.`, inOrder, advice]);
  }
  const work = workOf(call);
  const findings = await findingsFor(call, work);
  const packed = capture.nested.map(({ input }) => descriptor.inputs[input].name);
  const packing = profile.reduce((sum, { start, end }) => sum + end - start, 0);
  const best = least(
    findings.usable.filter(({ avoided }) => !avoided),
    ({ steady }) => steady,
  );
  const times = ({ first, steady }: Finding) => ({ first: first + packing, steady: steady + packing });
  const rows = findings.usable.map((finding) => {
    const { first, steady } = times(finding);
    return [finding.processor, finding.bound, formatTime(first), formatTime(steady)];
  });
  return explanationOf(
    best.processor,
    Object.fromEntries(findings.usable.map((each) => [each.processor, times(each)])),
    [
      `${heading(call)}: ${best.processor} is the fastest, and is bound by ${best.bound}.`,
      '',
      formatTable([['back end', 'bound by', 'first call', 'later calls'], ...rows], 2),
      '',
      ...(findings.untimed
        ? [`These times come from the machine's rates alone, because ${asClause(findings.untimed)}.`]
        : []),
      ...(findings.unable.has('wasm') ? [`wasm cannot run it: ${asClause(findings.unable.get('wasm')!)}.`] : []),
      whenGpuPays(call, findings),
      ...passLines(findings),
      ...adviceLines(call, work, findings, packed, packing, await float32GainOf(request, call, work, findings)),
    ],
  );
}

/** It must run at a task's turn in the queue. */
export async function explain(subject: Request | UnconvertedDescriptor): Promise<Explanation> {
  if ('descriptor' in subject) return explainCall(subject);
  return explanationOf('js', {}, [
    whyPlain(subject),
    'Its time cannot be predicted, since running it could change anything, and the GPU never pays for it.',
    'What would help most: make it convertible, so that it can use every core and the GPU.',
  ]);
}
