/** Sends consecutive calls on resident arrays to the GPU as one piece of work. */
import { mayUseGpu, reportFailure } from '../choice/availability.js';
import { choose, lastChoice } from '../choice/choose.js';
import { remainderOf, type KernelError } from '../errors.js';
import type { ResidentArray } from '../memory/registry.js';
import { runPlaced } from './auto.js';
import { residentsUsed, writesInput, type RuntimeCall } from './call.js';
import { isEngineFailure, loadEngine, markPrepared, namingLostData } from './engines.js';
import type { Options } from './options.js';
import type { Outcome } from './queue.js';
import { reasonForNamed, reportOf } from './report.js';

/** Bounds the memory that a batch takes, and how long its first call waits for its result. */
const MAX_CALLS = 4096;
const FOLLOWS = 'It went out with the calls before it, whose data is on the GPU.';

interface Member {
  readonly call: RuntimeCall;
  readonly isAuto: boolean;
  readonly reason: string;
}

export class Batch {
  readonly #members: Member[] = [];
  /** The residents that the batch writes, and whether the host had their contents before it. */
  readonly #written = new Map<ResidentArray, boolean>();

  get size(): number {
    return this.#members.length;
  }

  /** Whether a call under `auto` belongs on the GPU after those already here. */
  #follows(call: RuntimeCall): boolean {
    if (!mayUseGpu(call.descriptor)) return false;
    const isOnGpu = (resident?: ResidentArray): boolean =>
      !!resident && (resident.newest === 'device' || this.#written.has(resident));
    return call.residents.some(isOnGpu) || lastChoice(call.descriptor) === 'gpu';
  }

  /** `reason` is for the first call, which the choice has placed. */
  add(call: RuntimeCall, options: Options, reason?: string): boolean {
    const isAuto = options.backend === 'auto';
    if (this.size === MAX_CALLS || (isAuto ? !reason && !this.#follows(call) : options.backend !== 'gpu')) return false;
    this.#members.push({ call, isAuto, reason: isAuto ? (reason ?? FOLLOWS) : reasonForNamed(options) });
    call.residents.forEach((resident, i) => {
      if (!resident || this.#written.has(resident) || !writesInput(call, i)) return;
      this.#written.set(resident, resident.newest !== 'device');
    });
    return true;
  }

  async run(): Promise<Outcome[]> {
    const calls = this.#members.map(({ call }) => call);
    const engine = await loadEngine('gpu');
    const errors = await engine.runBatch!(calls).catch((error: Error) => calls.map(() => error));
    const outcomes = this.#members.map(({ call, reason }, i): Outcome => {
      if (errors[i]) return { error: namingLostData(errors[i], residentsUsed(call).filter(isDeviceOnly)) };
      markPrepared('gpu', call.descriptor);
      return { value: reportOf('gpu', reason, call) };
    });
    const failed = errors.findIndex(isEngineFailure);
    if (failed >= 0) await this.#recover(errors, failed, outcomes);
    return outcomes;
  }

  /** Runs again on the CPU whatever can be run exactly once. */
  async #recover(errors: readonly (Error | undefined)[], failed: number, outcomes: Outcome[]): Promise<void> {
    const error = errors[failed] as KernelError;
    const members = this.#members;
    reportFailure('gpu', error, members[failed].call);
    const canRestart = members.every(({ isAuto }) => isAuto) && [...this.#written.values()].every(Boolean);
    const canResume = members.every(({ isAuto }, i) => i < failed || (isAuto && errors[i] && remainderOf(errors[i])));
    if (!canRestart && !canResume) return;
    if (canRestart) for (const resident of this.#written.keys()) resident.newest = 'host';
    for (let i = canRestart ? 0 : failed; i < members.length; i++) {
      const call = { ...members[i].call, profile: [], notes: [`it ran again after gpu failed (${error.code})`] };
      outcomes[i] = await runPlaced(call, choose(call, ['gpu']), ['gpu']).then(
        (value) => ({ value }),
        (again: unknown) => ({ error: again }),
      );
    }
  }
}

function isDeviceOnly(resident: ResidentArray): boolean {
  return resident.newest === 'device';
}
