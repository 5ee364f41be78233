/** Runs a call under `auto`, as a series of steps: each is some of its items on one processor, and is timed. */
import type { Launch } from '../../../format/src/formula.js';
import { checkCanContinue, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { reportOf } from '../call/report.js';
import { splitLaunch } from '../call/slices.js';
import { isReady, open, reportFailure, warmingProcessor } from '../choice/availability.js';
import { cachedDecision, choose } from '../choice/choose.js';
import type { Decision } from '../choice/decision.js';
import type { Processor } from '../choice/rates.js';
import { Slicer } from '../choice/slicer.js';
import { isEngineFailure, whyAgain } from '../engines/failures.js';
import { loadedEngine, runOn } from '../engines/index.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import type { ProfileInfo, Report } from '../types.js';
import { remainderAfter } from './recovery.js';
import { runTimed } from './timing.js';

/** A loop of `await`s never reaches the event loop. A set-up in the background needs many turns of it. */
const MS_BETWEEN_TURNS = { warming: 0.5, otherwise: 12 };
let lastTurn = 0;

/** Slices that ran one after another on one processor show as one step. */
function joinLastSteps(profile: ProfileInfo[]): void {
  const [before, last] = profile.slice(-2);
  if (before?.type === 'execute' && last?.type === 'execute') before.end = profile.pop()!.end;
}

class AutoRun {
  #decision: Decision;
  #slicer: Slicer | undefined;
  /** What has yet to run, and the part of it that a processor has begun. */
  #rest: Launch | undefined;
  #begun: RuntimeCall | undefined;

  constructor(
    private readonly whole: RuntimeCall,
    decision: Decision,
    private readonly avoided: Processor[] = [],
  ) {
    this.#rest = whole.launch;
    this.#slicer = avoided.length === 0 ? Slicer.for(whole, decision) : undefined;
    this.#decision = this.#slicer?.decision ?? decision;
  }

  async run(): Promise<Report> {
    const start = performance.now();
    while (this.#rest) {
      const [since, most] = warmingProcessor()
        ? [lastTurn, MS_BETWEEN_TURNS.warming]
        : [Math.max(lastTurn, start), MS_BETWEEN_TURNS.otherwise];
      if (performance.now() - since > most) {
        await yieldToEventLoop();
        lastTurn = performance.now();
      }
      await this.#step(this.#rest).catch((error: unknown) => this.#recover(error));
    }
    this.#endSlices();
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
    const { whole } = this;
    const { backend, facts } = this.#decision;
    const size = this.#slicer?.nextSize(itemCount(rest)) ?? Infinity;
    const [launch, after] = splitLaunch(rest, size);
    const part = launch === whole.launch ? whole : this.#partOf(launch, itemCount(rest));
    if (!isReady(backend, whole.descriptor) && !(await open(backend, part, facts.situation, true)))
      return this.#avoid(backend);
    checkCanContinue(whole);
    const time = await runTimed(backend, (this.#begun = part));
    [this.#begun, this.#rest] = [undefined, after];
    facts.situation.prepared.add(backend);
    if (!this.#slicer) return part === whole ? this.#decision.add(time) : undefined;
    if (backend === 'js') joinLastSteps(whole.profile);
    this.#slicer.record(itemCount(launch), time, after ? itemCount(after) : 0);
    this.#decision = this.#slicer.decision;
  }

  #partOf(launch: Launch, left: number): RuntimeCall {
    const { onProgress, launch: all } = this.whole;
    const [total, before] = [itemCount(all) * all.passes, (itemCount(all) - left) * all.passes];
    return { ...this.whole, launch, onProgress: onProgress && ((done) => onProgress(before + done, total)) };
  }

  #endSlices(): void {
    const note = this.#slicer?.note;
    if (note) this.whole.notes.push(note);
    this.#slicer = undefined;
  }

  #avoid(backend: Processor): void {
    this.avoided.push(backend);
    this.#endSlices();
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
      const left = remainderAfter(error, this.#begun, backend);
      if (!left) throw error;
      const isLastPart = itemCount(this.#begun.launch) === itemCount(this.#rest!);
      this.#rest = isLastPart ? left : { ...left, end: this.#rest!.end };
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
  decision.add(performance.now() - start);
  return reportOf(decision.backend, decision.reason, call);
}

/** A call that follows a cached decision goes straight to its engine, and without a promise if it can. */
export function runAuto(call: RuntimeCall): Report | Promise<Report> {
  const decision = cachedDecision(call);
  if (!decision) return new AutoRun(call, choose(call)).run();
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
