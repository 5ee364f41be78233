/** Times a call on each processor, on scratch copies of whatever it writes. */
import type { PassNote } from '../../../format/src/contracts/schedule.js';
import type { RuntimeCall } from '../call/call.js';
import { isEngineFailure } from '../engines/failures.js';
import { loadGpuEngine, markPrepared } from '../engines/index.js';
import { prepareOn } from '../engines/prepare.js';
import { gpuFacts, reportFailure, tryToOpen, whyAvoided, whyUnable } from '../choice/availability.js';
import { historyOf } from '../choice/history.js';
import { predict, totalOf, type Parts } from '../choice/model.js';
import { movesOf } from '../choice/moves.js';
import { isCalibrated, PROCESSORS, ratesOf, type Processor } from '../choice/rates.js';
import { sampleTime } from './sampling.js';
import { Scratch } from './scratch.js';
import { runProbes } from './probes.js';
import { arraysOf, type Work } from '../choice/work.js';

export type Bound = 'overhead' | 'copies' | 'memory' | 'arithmetic';

export interface Finding {
  readonly processor: Processor;
  readonly first: number;
  readonly steady: number;
  readonly bound: Bound;
  /** Why `auto` never uses it, although it can run the call. */
  readonly avoided?: string;
  /** The steady time of other work of the same kernel. */
  timeOf(work: Work): number;
}

export interface Findings {
  readonly usable: Finding[];
  /** Why each of the others cannot run the call. */
  readonly unable: Map<Processor, string>;
  device?: string;
  passes: readonly PassNote[];
  /** Why the times come from the machine's rates alone. */
  untimed?: string;
}

/** Until the engine has optimised it, `js` code runs this much more slowly, for at most this long. */
const COLD_JS = { factor: 10, ms: 3 };

function boundOf({ overhead, copies, memory, arithmetic }: Parts): Bound {
  const kernel = Math.max(memory, arithmetic);
  if (overhead >= Math.max(copies, kernel)) return 'overhead';
  return copies >= kernel ? 'copies' : memory > arithmetic ? 'memory' : 'arithmetic';
}

/**
 * Fits the model to a measured time. Overhead and copies are known from the rates, so the kernel's own
 * time takes the correction, unless it is too small a part to tell. `prior` stands in for it then.
 */
function fit(processor: Processor, work: Work, measured: number, prior: number): { kernel: number; rest: number } {
  const { overhead, copies, memory, arithmetic } = predict(processor, work);
  const own = Math.max(memory, arithmetic);
  const left = measured - overhead - copies;
  if (left > 0.5 * measured || own * prior > 0.5 * measured) {
    const time = Math.max(left, 0.5 * measured);
    return { kernel: time / own, rest: (measured - time) / (overhead + copies) };
  }
  return { kernel: prior, rest: (measured - own * prior) / (overhead + copies) };
}

function findingOf(processor: Processor, call: RuntimeCall, work: Work, steady: number, prior: number): Finding {
  const { kernel, rest } = fit(processor, work, steady, prior);
  const partsOf = (each: Work): Parts => {
    const { overhead, copies, memory, arithmetic } = predict(processor, each);
    return {
      overhead: overhead * rest,
      copies: copies * rest,
      memory: memory * kernel,
      arithmetic: arithmetic * kernel,
    };
  };
  const { setup, compile } = ratesOf(processor);
  const { moveTime } = movesOf(call)[processor === 'gpu' ? 'gpu' : 'cpu'];
  const start = processor === 'js' ? Math.min(COLD_JS.factor * steady, COLD_JS.ms) : setup + compile;
  return {
    processor,
    steady,
    first: steady + start + moveTime,
    bound: boundOf(partsOf(work)),
    avoided: whyAvoided(processor, call),
    timeOf: (each) => totalOf(partsOf(each)),
  };
}

class Measurer {
  readonly findings: Findings = { usable: [], unable: new Map(), passes: [] };
  /** True operations over counted ones, as `js` shows them. */
  #scale = 1;

  constructor(
    private readonly call: RuntimeCall,
    private readonly work: Work,
    private readonly scratch: Scratch,
  ) {
    if (call.descriptor.summary.logs) this.findings.untimed = 'the kernel would print its log lines';
  }

  async examine(processor: Processor): Promise<void> {
    const { call, work, findings } = this;
    try {
      if (!whyUnable(processor, call)) await this.#prepare(processor);
      if (!whyUnable(processor, call)) {
        const steady = await this.#time(processor);
        if (processor === 'js' && call.descriptor.summary.cost.dataDependent)
          this.#scale = fit('js', work, steady, 1).kernel;
        findings.usable.push(findingOf(processor, call, work, steady, this.#scale));
      }
    } catch (error) {
      if (processor === 'js' || !isEngineFailure(error)) throw error;
      reportFailure(processor, error, call);
      findings.unable.set(processor, error.message);
    }
    const why = whyUnable(processor, call);
    if (why) findings.unable.set(processor, why);
  }

  async #prepare(processor: Processor): Promise<void> {
    const call = { ...this.scratch.call, profile: [] };
    if (processor !== 'js') await tryToOpen(processor, call);
    if (whyUnable(processor, call)) return;
    await prepareOn(processor, call);
    markPrepared(processor, call.descriptor);
    if (processor === 'gpu') {
      this.findings.device = (await gpuFacts()).name;
      this.findings.passes = await (await loadGpuEngine()).passes(call);
    }
    if (!whyAvoided(processor, call) && !isCalibrated(processor)) await runProbes(processor);
  }

  async #time(processor: Processor): Promise<number> {
    const { call, work, scratch, findings } = this;
    const modelled = totalOf(predict(processor, work), this.#scale);
    if (findings.untimed) return modelled;
    const isInPlace = arraysOf(call).some(({ read, written }) => read && written);
    const reset = isInPlace && call.descriptor.summary.cost.dataDependent ? () => scratch.fill() : undefined;
    // A software adapter has none of a GPU's speed, so a guess from a GPU's rates would be far too bold.
    const guess = whyAvoided(processor, call) ? 4 * findings.usable[0].steady : modelled;
    try {
      if (isInPlace) await scratch.fill();
      const time = await sampleTime(processor, { call: scratch.call, reset }, guess);
      historyOf(call.descriptor).situationOf(work).hint(processor, work, time);
      return time;
    } catch (error) {
      if (isEngineFailure(error) || call.signal?.aborted) throw error;
      findings.untimed = `a trial run failed: ${(error as Error).message}`;
      return modelled;
    }
  }
}

export async function findingsFor(call: RuntimeCall, work: Work): Promise<Findings> {
  const scratch = new Scratch(call);
  try {
    await scratch.fill();
    const measurer = new Measurer(call, work, scratch);
    for (const processor of PROCESSORS) await measurer.examine(processor);
    return measurer.findings;
  } finally {
    scratch.free();
  }
}
