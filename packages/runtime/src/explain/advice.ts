/** The changes that would make a call faster, best first. */
import type { RuntimeCall } from '../call/call.js';
import { formatBytes, formatTime } from '../profile/format.js';
import { least } from '../choice/policy.js';
import { arraysOf, workOf, type ArrayUse, type Work } from '../choice/work.js';
import type { Finding } from './findings.js';
import type { Float32Gain } from './float32.js';

/** A change must save this share of the time to be worth naming. */
const NOTICEABLE = 0.1;
/** What `fastMath` leaves of the cost of a function on the GPU. */
const FAST_FUNCTION_SHARE = 0.2;

interface Change {
  readonly text: string;
  /** The work after it, and any time outside the back ends that it saves. */
  readonly work: Work;
  readonly saved?: number;
  /** It helps no other processor. */
  readonly only?: Finding['processor'];
}

function list(uses: readonly ArrayUse[], form: (name: string) => string): string {
  const names = uses.map(({ name }) => `\`${form(name)}\``);
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names[0];
}

function memoryChanges(call: RuntimeCall, packed: readonly string[]): Change[] {
  const arrays = arraysOf(call);
  const moved = (uses: readonly ArrayUse[], home: ArrayUse['home']): Work =>
    workOf(
      call,
      false,
      arrays.map((use) => (uses.includes(use) ? { ...use, home } : use)),
    );
  const bytes = (uses: readonly ArrayUse[]): number => uses.reduce((sum, { array }) => sum + array.byteLength, 0);
  const copied = arrays.filter(({ home, name }) => home !== 'resident' && !packed.includes(name));
  const large = copied
    .filter((use) => bytes([use]) >= bytes(copied) / 20)
    .sort((a, b) => bytes([b]) - bytes([a]) || Number(a.written) - Number(b.written));
  const constant = large.filter(({ written }) => !written);
  const plain = large.filter(({ home }) => home === 'plain');
  const put = (uses: readonly ArrayUse[]): string => list(uses, (name) => `put(${name})`);
  const changes: Change[] = [];
  if (constant.length > 0) {
    const [it, is] = constant.length > 1 ? ['they', 'are'] : ['it', 'is'];
    const text = `${put(constant)}: ${it} ${is} uploaded unchanged on every call (${formatBytes(bytes(constant))}), unless you rewrite ${it === 'it' ? it : 'them'} between calls`;
    changes.push({ text, work: moved(constant, 'resident') });
  }
  if (large.length > constant.length) {
    const text = `${put(large)}, and \`get\` results only when you need them: ${formatBytes(bytes(large))} are copied on every call`;
    changes.push({ text, work: moved(copied, 'resident') });
  }
  if (plain.length > 0) {
    const text = `make ${list(plain, String)} with \`alloc\`: threads then need no copy`;
    changes.push({ text, work: moved(plain, 'shared'), only: 'wasm' });
  }
  return changes;
}

function kernelChanges({ descriptor }: RuntimeCall, work: Work): Change[] {
  const changes: Change[] = [];
  const { functions } = work.counts;
  if (functions > 0 && !descriptor.options.fastMath) {
    const text = "set `static options = { fastMath: true }`, if the hardware's less exact `Math` functions will do";
    changes.push({
      text,
      work: { ...work, counts: { ...work.counts, functions: functions * FAST_FUNCTION_SHARE } },
      only: 'gpu',
    });
  }
  if (work.gpuBytes === 0) {
    const text = 'use `passes`, or queue many calls and await only the last: they then share one round trip';
    changes.push({ text, work: { ...work, isQueued: true }, only: 'gpu' });
  }
  return changes;
}

/** `packed` names the lists and rows, and `packing` is the time that they take to convert at each call. */
export function adviceFor(
  call: RuntimeCall,
  work: Work,
  usable: readonly Finding[],
  packed: readonly string[],
  packing: number,
  float32: Float32Gain | undefined,
): string[] {
  const changes = [...memoryChanges(call, packed), ...kernelChanges(call, work)];
  if (packed.length > 0) {
    const text = `keep ${packed.map((name) => `\`${name}\``).join(', ')} in flat typed arrays: converting takes ${formatTime(packing)} on every call`;
    changes.push({ text, work, saved: packing });
  }
  const candidates = usable.filter(({ avoided }) => !avoided);
  const now = least(candidates, ({ steady }) => steady).steady + packing;
  const outcomes = changes.map(({ text, work: after, saved = 0, only }) => {
    const timeOn = (finding: Finding): number =>
      only && only !== finding.processor ? finding.steady : finding.timeOf(after);
    const best = least(candidates, timeOn);
    return { text, processor: best.processor, time: timeOn(best) + packing - saved };
  });
  if (float32) outcomes.push({ ...float32, time: float32.time + packing });
  // Of two changes that save about as much, the earlier asks less of the program.
  const rank = (time: number): number => Math.round(time / now / NOTICEABLE / 2);
  return outcomes
    .filter(({ time }) => time < now * (1 - NOTICEABLE))
    .sort((a, b) => rank(a.time) - rank(b.time))
    .map(({ text, time, processor }) => `${text}. A call would take about ${formatTime(time)}, on ${processor}.`);
}

/** For a machine where the GPU is missing or loses: the copy that costs it most. */
export function gpuAdviceFor(call: RuntimeCall, packed: readonly string[]): string | undefined {
  return memoryChanges(call, packed).find(({ only }) => !only)?.text;
}
