/** Runs a call under `auto`: it times what it runs, and finishes elsewhere if a processor fails. */
import { checkCanContinue, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { reportOf, whyAgain } from '../call/report.js';
import { isEngineFailure, loadedEngine, runOn } from '../engines/index.js';
import type { ProfileInfo, Report } from '../types.js';
import { isReady, load, markReady, open, reportFailure } from './availability.js';
import { calibrateIfDue } from './calibration.js';
import { choose, cachedDecision, type Decision } from './choose.js';
import { historyOf } from './history.js';
import type { Processor } from './rates.js';
import { remainderAfter } from './recovery.js';
import { Slicer } from './slicer.js';
import { runTimed } from './timing.js';
import { letWarmUpProceed, warmingProcessor } from './warm-up.js';

const BRIEF_MS = 15;

/** Slices that ran one after another on one processor show as one step. */
function joinLastSteps(profile: ProfileInfo[]): void {
  const [before, last] = profile.slice(-2);
  if (before?.type === 'execute' && last?.type === 'execute') before.end = profile.pop()!.end;
}

function noteRecompile(processor: Processor, { descriptor, profile }: RuntimeCall, firstStep: number): void {
  const step = profile.slice(firstStep).find(({ type, label }) => type === 'compile' && label === descriptor.name);
  if (step) historyOf(descriptor).recompiles[processor] = step.end - step.start;
}

class Placement {
  #decision: Decision;
  #slicer: Slicer | undefined;
  readonly #avoided: Processor[];
  /** What has yet to run, and the part of it that a processor has begun. */
  #rest: RuntimeCall | undefined;
  #begun: RuntimeCall | undefined;

  constructor(
    private readonly whole: RuntimeCall,
    decision: Decision,
    avoided: readonly Processor[] = [],
  ) {
    this.#rest = whole;
    this.#avoided = [...avoided];
    this.#slicer = avoided.length === 0 ? Slicer.for(whole, decision) : undefined;
    this.#decision = this.#slicer?.decision ?? decision;
  }

  async run(): Promise<Report> {
    const { whole } = this;
    if (warmingProcessor()) await letWarmUpProceed(this.#decision.predicted);
    const calibrating = calibrateIfDue(this.#decision.backend, whole);
    if (calibrating) await calibrating;
    while (this.#rest) {
      try {
        await this.#runNext(this.#rest);
      } catch (error) {
        this.#recover(error);
      }
    }
    this.#endSlices();
    return reportOf(this.#decision.backend, this.#decision.reason, whole);
  }

  /** For a call that failed as it followed a cached decision. */
  async runAfter(error: unknown): Promise<Report> {
    this.#begun = this.whole;
    this.#recover(error);
    return this.run();
  }

  async #runNext(rest: RuntimeCall): Promise<void> {
    const { backend, predicted } = this.#decision;
    const isOpen = isReady(backend, rest.descriptor);
    // Preparing waits for the threads, and brief work is done sooner by starting without them.
    const startsAtOnce = !isOpen && backend === 'wasm' && predicted < BRIEF_MS;
    if (startsAtOnce) await load(backend, rest);
    else if (!isOpen && !(await open(backend, rest))) return this.#avoid(backend);
    checkCanContinue(rest);
    const [part, after] = this.#slicer?.split(rest) ?? [rest];
    this.#begun = part;
    const firstStep = rest.profile.length;
    const time = await runTimed(backend, this.#withWholeProgress(part));
    [this.#begun, this.#rest] = [undefined, after];
    if (startsAtOnce) markReady(backend, rest.descriptor);
    else noteRecompile(backend, rest, firstStep);
    if (this.#slicer) {
      if (backend === 'js') joinLastSteps(rest.profile);
      this.#slicer.record(part, time, after);
      this.#decision = this.#slicer.decision;
    } else if (part === this.whole) {
      this.#decision.reuse.add(time);
    }
  }

  #withWholeProgress(part: RuntimeCall): RuntimeCall {
    const { onProgress, launch } = this.whole;
    if (!onProgress || part.launch === launch) return part;
    const total = itemCount(launch) * launch.passes;
    const before = total - itemCount(this.#rest!.launch) * launch.passes;
    return { ...part, onProgress: (done) => onProgress(before + done, total) };
  }

  #endSlices(): void {
    const note = this.#slicer?.note;
    if (note) this.whole.notes.push(note);
    this.#slicer = undefined;
  }

  #avoid(backend: Processor): void {
    this.#avoided.push(backend);
    this.#endSlices();
    this.#decision = choose(this.whole, { avoided: this.#avoided });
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
      const end = this.#begun === this.#rest ? left.launch.end : this.#rest!.launch.end;
      this.#rest = { ...left, launch: { ...left.launch, end } };
      this.whole.notes.push(whyAgain(backend, error));
    }
    this.#begun = undefined;
    this.#avoid(backend);
  }
}

export function runPlaced(call: RuntimeCall, decision: Decision, avoided?: readonly Processor[]): Promise<Report> {
  return new Placement(call, decision, avoided).run();
}

function finishCached(call: RuntimeCall, { backend, reason, reuse }: Decision, start: number): Report {
  reuse.add(performance.now() - start);
  return reportOf(backend, reason, call);
}

/** A call that follows a cached decision goes straight to its engine, and without a promise if it can. */
export function runAuto(call: RuntimeCall): Report | Promise<Report> {
  const decision = cachedDecision(call);
  if (!decision) return runPlaced(call, choose(call));
  const takeOver = (error: unknown): Promise<Report> => new Placement(call, decision).runAfter(error);
  const start = performance.now();
  try {
    const running = runOn(loadedEngine(decision.backend)!, call);
    if (!running) return finishCached(call, decision, start);
    return running.then(() => finishCached(call, decision, start), takeOver);
  } catch (error) {
    return takeOver(error);
  }
}
