/** Runs a call under `auto`, in steps: the items that `js` is timed on, the rest, and whatever a failure has left. */
import type { Launch } from '../../../format/src/formula.js';
import { checkCanContinue, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { reportOf } from '../call/report.js';
import { isReady, open, reportFailure, warmingProcessor } from '../choice/availability.js';
import { cachedDecision, choose } from '../choice/choose.js';
import type { Decision } from '../choice/decision.js';
import type { Processor } from '../choice/rates.js';
import { Slicer } from '../choice/slicer.js';
import { isEngineFailure, whyAgain } from '../engines/failures.js';
import { loadedEngine, runOn } from '../engines/index.js';
import { SLICE_MS } from '../engines/js/sweep.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import { formatCount } from '../profile/format.js';
import type { Report } from '../types.js';
import { remainderAfter } from './recovery.js';
import { runTimed, steadyPart, timePaidOnce } from './timing.js';

let lastTurn = 0;

class AutoRun {
  #decision: Decision;
  #slicer: Slicer | undefined;
  /** What has yet to run, and the call for it once a processor has begun that. */
  #rest: Launch | undefined;
  #begun: RuntimeCall | undefined;

  constructor(
    private readonly whole: RuntimeCall,
    decision: Decision,
    private readonly avoided: Processor[] = [],
    rest = whole.launch,
  ) {
    this.#rest = rest;
    this.#slicer = avoided.length === 0 ? Slicer.for(whole, decision) : undefined;
    this.#decision = this.#slicer?.decision ?? decision;
  }

  async run(): Promise<Report> {
    const start = performance.now();
    while (this.#rest) await this.#step(this.#rest).catch((error: unknown) => this.#recover(error));
    const warming = warmingProcessor();
    const label = `${warming}, in the background`;
    if (warming) this.whole.profile.push({ type: 'compile', label, start, end: performance.now() });
    return reportOf(this.#decision.backend, this.#decision.reason, this.whole);
  }

  /** For a call that failed as it followed a cached decision. */
  async runAfter(error: unknown): Promise<Report> {
    this.#begun = this.whole;
    this.#recover(error);
    return this.run();
  }

  async #step(rest: Launch): Promise<void> {
    const [whole, decision] = [this.whole, this.#decision];
    const { backend, facts } = decision;
    const done = itemCount(whole.launch) - itemCount(rest);
    const part = done === 0 ? whole : this.#after(done, rest);
    if (!isReady(backend, whole.descriptor) && !(await open(backend, part, facts.situation, 'call')))
      return this.#avoid(backend);
    checkCanContinue(whole);
    const supervisor = backend === 'js' ? this.#slicer : undefined;
    if (done > 0 && backend !== 'js' && this.avoided.length === 0)
      whole.notes.push(`it was placed after timing a first ${formatCount(done)} items on js`);
    const time = await runTimed(backend, (this.#begun = supervisor ? { ...part, supervisor } : part));
    [this.#begun, this.#rest] = [undefined, supervisor?.rest];
    facts.situation.prepared.add(backend);
    // The rest of a call is mostly the start of cold code.
    if (done === 0 && !this.#rest) decision.add(time);
    if (supervisor) this.#decision = supervisor.decision;
  }

  #after(done: number, launch: Launch): RuntimeCall {
    const { onProgress, launch: all } = this.whole;
    const [total, before] = [itemCount(all) * all.passes, done * all.passes];
    return { ...this.whole, launch, onProgress: onProgress && ((more) => onProgress(before + more, total)) };
  }

  #avoid(backend: Processor): void {
    this.avoided.push(backend);
    this.#slicer = undefined;
    this.#decision = choose(this.whole, { avoided: this.avoided });
  }

  /** Throws the error again unless another processor can take over. */
  #recover(error: unknown): void {
    const { backend } = this.#decision;
    if (backend === 'js' || !isEngineFailure(error)) throw error;
    const hasLostData = error.code === 'device-lost' && error.array !== undefined;
    reportFailure(hasLostData ? 'gpu' : backend, error, this.whole);
    if (hasLostData) throw error;
    if (this.#begun) {
      this.#rest = remainderAfter(error, this.#begun, backend);
      if (!this.#rest) throw error;
      this.whole.notes.push(whyAgain(backend, error));
    }
    this.#begun = undefined;
    this.#avoid(backend);
  }
}

/** For a call that a processor has failed. */
export function runElsewhere(call: RuntimeCall, failed: Processor): Promise<Report> {
  return new AutoRun(call, choose(call, { avoided: [failed] }), [failed]).run();
}

function finishCached(call: RuntimeCall, decision: Decision, start: number): Report {
  const elapsed = performance.now() - start;
  decision.add(decision.backend === 'js' ? elapsed : steadyPart(elapsed, timePaidOnce(call)));
  return reportOf(decision.backend, decision.reason, call);
}

/**
 * A call that follows a cached decision goes straight to its engine, and without a promise if it can. If it has begun
 * on `js`, only `rest` is left.
 */
export function runAuto(call: RuntimeCall, rest?: Launch): Report | Promise<Report> {
  // A loop of `await`s never reaches the event loop. A set-up in the background needs many turns of it.
  if (!warmingProcessor() || performance.now() - lastTurn <= SLICE_MS.loading) return runNow(call, rest);
  return yieldToEventLoop().then(() => {
    lastTurn = performance.now();
    checkCanContinue(call);
    return runNow(call, rest);
  });
}

function runNow(call: RuntimeCall, rest?: Launch): Report | Promise<Report> {
  const decision = rest ? undefined : cachedDecision(call);
  if (!decision) return new AutoRun(call, choose(call), [], rest).run();
  const takeOver = (error: unknown): Promise<Report> => new AutoRun(call, decision).runAfter(error);
  const start = performance.now();
  try {
    const running = runOn(loadedEngine(decision.backend)!, call);
    if (!running) return finishCached(call, decision, start);
    return running.then(() => finishCached(call, decision, start), takeOver);
  } catch (error) {
    return takeOver(error);
  }
}
