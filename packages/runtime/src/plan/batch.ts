/** Sends consecutive calls on resident arrays to the GPU as one piece of work. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { writesInput, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import type { Options } from '../call/options.js';
import { reasonForNamed, reportOf } from '../call/report.js';
import { isReady, reportFailure } from '../choice/availability.js';
import { cachedDecision, choose } from '../choice/choose.js';
import type { Decision } from '../choice/decision.js';
import { historyOf } from '../choice/history.js';
import type { Call } from '../engines/engine.js';
import { isEngineFailure, whyAgain } from '../engines/failures.js';
import { loadedEngine, loadEngine, markPrepared } from '../engines/index.js';
import type { KernelError } from '../errors.js';
import type { ResidentArray } from '../memory/registry.js';
import { namingLostData } from '../memory/transfer.js';
import { timeOfItems } from '../profile/pace.js';
import { outcomeOf, type Outcome } from '../queue/task.js';
import { residentsUsed } from '../residents/of-call.js';
import { isIndependent } from '../sharing/independent.js';
import { loadedSharing } from '../sharing/load.js';
import { runElsewhere } from './auto.js';
import { restartAfter } from './recovery.js';
import { steadyPart, timePaidOnce } from './timing.js';

/** Bounds the memory that a batch takes, and how long its first call waits for its result. */
const MAX_CALLS = 4096;

interface Member {
  readonly call: RuntimeCall;
  readonly reason: string;
  /** For a call under `auto`. */
  readonly decision?: Decision;
}

export function wasLastOnGpu(descriptor: ConvertedDescriptor): boolean {
  return historyOf(descriptor).latest?.backend === 'gpu';
}

const msPerCall = new WeakMap<ConvertedDescriptor, number>();

/** What the device took over each call of the last batch that began with this kernel. */
export function lastMsPerCall(descriptor: ConvertedDescriptor): number {
  return msPerCall.get(descriptor) ?? 0;
}

export class Batch {
  readonly #members: Member[] = [];
  /** As the engine takes them. */
  readonly #calls: Call[] = [];
  /** The residents that the batch writes, and whether the host had their contents before it. */
  readonly #written = new Map<ResidentArray, boolean>();
  /** The latest member of each kernel under `auto`. Its later calls of the same size go the same way. */
  readonly #placed = new Map<ConvertedDescriptor, Member>();

  get size(): number {
    return this.#members.length;
  }

  #decide(call: RuntimeCall): Decision | undefined {
    if (!isReady('gpu', call.descriptor)) return undefined;
    const earlier = this.#placed.get(call.descriptor);
    if (earlier && itemCount(earlier.call.launch) === itemCount(call.launch)) return earlier.decision;
    const decision =
      cachedDecision(call, this.size) ?? choose(call, { batch: { size: this.size, written: this.#written } });
    if (decision.backend !== 'gpu') return void (decision.isPending = this.size === 0 && decision.followed === 0);
    this.#placed.set(call.descriptor, { call, decision, reason: decision.reason });
    return decision;
  }

  /** Gives whether the call belongs on the GPU and has joined. */
  add(given: RuntimeCall, options: Options): boolean {
    if (this.size === MAX_CALLS) return false;
    const call = isIndependent(given) ? given : loadedSharing()?.forBatch(given, options);
    if (!call) return false;
    const decision = options.backend === 'auto' ? this.#decide(call) : undefined;
    if (!decision && options.backend !== 'gpu') return false;
    this.#members.push({ call, decision, reason: decision?.reason ?? reasonForNamed(options) });
    this.#calls.push(call.sharing?.inBatch ?? call);
    for (let i = 0; i < call.residents.length; i++) {
      const resident = call.residents[i];
      if (!resident || this.#written.has(resident) || !writesInput(call, i)) continue;
      this.#written.set(resident, resident.newest !== 'device');
    }
    return true;
  }

  /** Lets the GPU start on the calls that have joined. `run` must follow. */
  start(): void {
    loadedEngine('gpu')?.startBatch?.(this.#calls);
  }

  /** It may end early, with the outcomes of the calls that it came to. */
  async run(): Promise<Outcome[]> {
    const calls = this.#members.map(({ call }) => call);
    const engine = loadedEngine('gpu') ?? (await loadEngine('gpu'));
    const start = performance.now();
    const errors = await engine.runBatch!(this.#calls).catch((error: Error) => calls.map(() => error));
    this.#members.length = errors.length;
    // Some of the work may have run before this began.
    const deviceMs = calls.reduce((sum, call) => sum + timeOfItems(call), 0);
    msPerCall.set(calls[0].descriptor, deviceMs / calls.length);
    if (this.#placed.size > 0 && !errors.some(Boolean)) this.#learn(Math.max(performance.now() - start, deviceMs));
    const outcomes = this.#members.map(({ call, reason }, i): Outcome => {
      if (errors[i]) return { error: namingLostData(errors[i], residentsUsed(call).filter(this.#wasOnlyOnDevice)) };
      if (call.descriptor !== calls[i - 1]?.descriptor) markPrepared('gpu', call.descriptor);
      return { value: reportOf('gpu', reason, call) };
    });
    const failed = errors.findIndex(isEngineFailure);
    if (failed >= 0) await this.#recover(errors[failed] as KernelError, failed, outcomes);
    return outcomes;
  }

  readonly #wasOnlyOnDevice = (resident: ResidentArray): boolean => resident.newest === 'device';

  /** Shares the batch's time among its calls, in proportion to what was expected of each. */
  #learn(elapsed: number): void {
    const counts = new Map<Decision, number>();
    let [expected, paidOnce] = [0, 0];
    for (const { call, decision } of this.#members) {
      if (!decision) return;
      counts.set(decision, (counts.get(decision) ?? 0) + 1);
      expected += decision.quote.steady;
      paidOnce += timePaidOnce(call);
    }
    const ratio = steadyPart(elapsed, paidOnce) / expected;
    for (const [decision, calls] of counts) decision.add(decision.quote.steady * ratio, calls);
  }

  /** Runs again on the CPU whatever can be run exactly once. The calls from `failed` on have met the error. */
  async #recover(error: KernelError, failed: number, outcomes: Outcome[]): Promise<void> {
    const members = this.#members;
    reportFailure('gpu', error, members[failed].call);
    const isAllAuto = members.every(({ decision }) => decision);
    const calls = members.map(({ call }) => call);
    const first = restartAfter(error, calls, failed, (resident) => isAllAuto && !!this.#written.get(resident));
    for (let i = first ?? members.length; i < members.length; i++) {
      if (!members[i].decision) continue;
      [outcomes[i]] = await outcomeOf(
        runElsewhere({ ...calls[i], profile: [], notes: [whyAgain('gpu', error)] }, 'gpu'),
      );
    }
  }
}
