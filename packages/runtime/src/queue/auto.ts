/** Runs a call under `auto`: it times what it runs, and finishes elsewhere if a processor fails. */
import { open, reportFailure } from '../choice/availability.js';
import { choose, learn, type Decision } from '../choice/choose.js';
import type { Processor } from '../choice/rates.js';
import { Slicer } from '../choice/slicer.js';
import { isWarming, letWarmUpProceed } from '../choice/warm-up.js';
import { remainderOf, type KernelError } from '../errors.js';
import { overlaps } from '../memory/arrays.js';
import { bringToHost } from '../memory/transfer.js';
import { formatCount } from '../profile/format.js';
import type { NumberArray, Report } from '../types.js';
import { readsInput, residentsUsed, residentsWritten, writesInput, type RuntimeCall } from './call.js';
import { isEngineFailure, isPrepared, loadedEngine, runOn } from './engines.js';
import { itemCount } from './launch.js';
import { asClause, reportOf } from './report.js';

/** Whether running it twice gives what running it once does: it reads nothing that it writes. */
function isRepeatable(call: RuntimeCall): boolean {
  const arrays = (uses: typeof readsInput): NumberArray[] =>
    call.values.filter((value, i): value is NumberArray => typeof value !== 'number' && uses(call, i));
  const read = arrays(readsInput);
  return !arrays(writesInput).some((written) => read.some((array) => overlaps(array, written)));
}

/** What is left to run after a processor failed, or `undefined` if an item might then be applied twice. */
function remainderAfter(error: KernelError, call: RuntimeCall, backend: Processor): RuntimeCall | undefined {
  const rest = remainderOf(error);
  if (rest && itemCount(rest) === itemCount(call.launch)) return call;
  // What finished items wrote to resident arrays went with the device.
  if (rest && (backend !== 'gpu' || residentsWritten(call).length === 0)) return { ...call, launch: rest };
  return error.code === 'unsupported' || isRepeatable(call) ? call : undefined;
}

/** Progress counts from the start of the whole call. */
function asPartOf(whole: RuntimeCall, rest: RuntimeCall, part: RuntimeCall): RuntimeCall {
  const { onProgress, launch } = whole;
  if (!onProgress || part.launch === launch) return part;
  const total = itemCount(launch) * launch.passes;
  const before = total - itemCount(rest.launch) * launch.passes;
  return { ...part, onProgress: (done) => onProgress(before + done, total) };
}

/** The time since `start`, without what is paid only once. */
function steadyTime({ profile }: RuntimeCall, firstStep: number, start: number): number {
  const elapsed = performance.now() - start;
  let once = 0;
  for (let i = firstStep; i < profile.length; i++) {
    if (profile[i].type === 'setup' || profile[i].type === 'compile') once += profile[i].end - profile[i].start;
  }
  return Math.max(elapsed - once, elapsed / 100);
}

export async function runPlaced(whole: RuntimeCall, first: Decision, avoided: Processor[] = []): Promise<Report> {
  const slicer = first.needsSlices ? new Slicer(whole) : undefined;
  let [rest, decision] = [whole, first];
  if (isWarming()) await letWarmUpProceed(decision.predicted);
  for (;;) {
    const { backend } = decision;
    if (backend !== 'gpu') {
      const arriving = bringToHost(residentsUsed(rest), rest.profile);
      if (arriving) await arriving;
    }
    const [part, after] = slicer && backend !== 'gpu' && avoided.length === 0 ? slicer.split(rest) : [rest];
    let hasStarted = false;
    try {
      if (!isPrepared(backend, rest.descriptor) && !(await open(backend, rest))) {
        decision = choose(rest, avoided, whole);
        continue;
      }
      rest.signal?.throwIfAborted();
      hasStarted = true;
      const [firstStep, start] = [rest.profile.length, performance.now()];
      const running = runOn(loadedEngine(backend)!, asPartOf(whole, rest, part));
      if (running) await running;
      const time = steadyTime(rest, firstStep, start);
      if (part.launch === whole.launch) learn(whole, decision, time);
      else if (backend !== 'gpu') slicer?.record(part, backend, time);
      if (!after) break;
      rest = after;
      if (slicer!.isReliable) decision = choose(rest, avoided, whole);
    } catch (error) {
      if (backend === 'js' || !isEngineFailure(error) || (error.code === 'device-lost' && error.array)) throw error;
      reportFailure(backend, error, rest);
      const left = hasStarted ? remainderAfter(error, part, backend) : part;
      if (!left) throw error;
      rest = { ...rest, launch: { ...rest.launch, start: left.launch.start, end: (after ?? left).launch.end } };
      if (hasStarted) rest.notes.push(`it ran again after ${backend} failed (${asClause(error.message)})`);
      avoided = [...avoided, backend];
      decision = choose(rest, avoided, whole);
    }
  }
  if (slicer?.finish()) whole.notes.push(`a first ${formatCount(slicer.firstItems)} items were timed on js, as its loops depend on data`);
  return reportOf(decision.backend, decision.reason, whole);
}
