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
import { formatCount } from '../profile/format.js';
import type { Report } from '../types.js';
import { remainderAfter } from './recovery.js';
import { runTimed, steadyPart, timePaidOnce } from './timing.js';

/** A loop of `await`s never reaches the event loop. A set-up in the background needs many turns of it. */
const MS_BETWEEN_TURNS = { warming: 0.5, otherwise: 12 };
let lastTurn = 0;

async function giveTurn(): Promise<void> {
  await yieldToEventLoop();
  lastTurn = performance.now();
}

class AutoRun {
  #decision: Decision;
  #slicer: Slicer | undefined;
  /** What has yet to run, and the part of it that a processor has begun. */
  #rest: Launch | undefined;
  #begun: RuntimeCall | undefined;
  /** What has run on the present processor, and for the report on those before it. */
  #items = 0;
  #time = 0;
  readonly #timed: string[] = [];

  constructor(
    private readonly whole: RuntimeCall,
    decision: Decision,
    private readonly avoided: Processor[] = [],
    rest = whole.launch,
  ) {
    this.#rest = rest;
    this.#slicer = avoided.length === 0 ? Slicer.for(whole, decision) : undefined;
    this.#decision = this.#slicer?.decision ?? decision;
    if (rest !== whole.launch && this.#decision.backend !== 'js') this.#noteTimed('js');
  }

  async run(): Promise<Report> {
    const start = performance.now();
    while (this.#rest) {
      if (performance.now() - Math.max(lastTurn, start) > MS_BETWEEN_TURNS.otherwise) await giveTurn();
      await this.#step(this.#rest).catch((error: unknown) => this.#recover(error));
    }
    if (this.#timed.length > 0) this.whole.notes.push(`it was placed after timing ${this.#timed.join(' and ')}`);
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
    const [whole, slicer] = [this.whole, this.#slicer];
    const { backend, facts } = this.#decision;
    const [launch, after] = splitLaunch(rest, slicer?.nextSize() ?? Infinity);
    let part = launch === whole.launch ? whole : this.#partOf(launch, itemCount(rest));
    if (!isReady(backend, whole.descriptor) && !(await open(backend, part, facts.situation, 'call')))
      return this.#avoid(backend);
    checkCanContinue(whole);
    if (backend === 'js' && slicer) part = { ...part, supervisor: slicer };
    const time = await runTimed(backend, (this.#begun = part));
    [this.#begun, this.#rest] = [undefined, part.supervisor?.rest ?? after];
    facts.situation.prepared.add(backend);
    const left = this.#rest ? itemCount(this.#rest) : 0;
    this.#items += itemCount(rest) - left;
    this.#time += time;
    if (left === 0) return this.#learn();
    if (after) slicer!.afterPart(itemCount(launch), time, left);
    this.#decision = slicer!.decision;
    if (this.#decision.backend !== backend) this.#noteTimed(backend);
  }

  #learn(): void {
    const { backend, facts } = this.#decision;
    const total = itemCount(this.whole.launch);
    if (this.#items === total) this.#decision.add(this.#time);
    // Elsewhere, the rest of a call is mostly the start of cold code.
    else if (backend === 'js') facts.situation.hint(backend, facts.work, (this.#time * total) / this.#items);
    // Its later look at the times makes the better reason.
    if (this.#slicer?.decision.backend === backend) this.#decision = this.#slicer.decision;
  }

  #noteTimed(backend: Processor): void {
    const items = this.#timed.length > 0 ? this.#items : itemCount(this.whole.launch) - itemCount(this.#rest!);
    this.#timed.push(`${this.#timed.length > 0 ? '' : 'a first '}${formatCount(items)} items on ${backend}`);
    this.#items = this.#time = 0;
  }

  #partOf(launch: Launch, left: number): RuntimeCall {
    const { onProgress, launch: all } = this.whole;
    const [total, before] = [itemCount(all) * all.passes, (itemCount(all) - left) * all.passes];
    return { ...this.whole, launch, onProgress: onProgress && ((done) => onProgress(before + done, total)) };
  }

  #avoid(backend: Processor): void {
    this.avoided.push(backend);
    [this.#slicer, this.#items, this.#time] = [undefined, 0, 0];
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
  const elapsed = performance.now() - start;
  decision.add(decision.backend === 'js' ? elapsed : steadyPart(elapsed, timePaidOnce(call)));
  return reportOf(decision.backend, decision.reason, call);
}

/**
 * A call that follows a cached decision goes straight to its engine, and without a promise if it can. If it has begun
 * on `js`, only `rest` is left.
 */
export function runAuto(call: RuntimeCall, rest?: Launch): Report | Promise<Report> {
  if (!warmingProcessor() || performance.now() - lastTurn <= MS_BETWEEN_TURNS.warming) return runNow(call, rest);
  return giveTurn().then(() => (checkCanContinue(call), runNow(call, rest)));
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
