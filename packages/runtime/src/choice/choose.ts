/** Chooses the processor for a call under `auto`, and learns from how long it then takes. */
import type { Launch } from '../../../compiler/src/analysis/formula.js';
import type { ResidentArray } from '../memory/registry.js';
import { residentsUsed, type RuntimeCall } from '../queue/call.js';
import { waitingCount } from '../queue/queue.js';
import { availabilityVersion, unpaidTime, whyAvoided } from './availability.js';
import { costNow, least, type Quote } from './contest.js';
import { historyOf, type Situation } from './history.js';
import { movesOf, weighMoves, type Moves } from './moves.js';
import { PROCESSORS, type Processor } from './rates.js';
import { reasonFor, type Ground } from './reasons.js';
import { warmUp } from './warm-up.js';
import { workOf, type Work } from './work.js';

/** Deciding and timing take microseconds, so a decision for quick calls stands for this long. */
const STANDS_FOR_MS = 0.4;
/** With this many tasks around it, a call would share its round trip to the GPU. */
const LONG_QUEUE = 4;

export interface Decision {
  readonly backend: Processor;
  readonly reason: string;
  readonly work: Work;
  readonly situation: Situation;
  readonly quotes: readonly Quote[];
  /** The steady time that is expected. */
  readonly predicted: number;
}

/** Kept with a call's inputs, which stay one object for as long as the kernel's fields do not change. */
export interface Assessment {
  readonly launch: Launch;
  readonly decision: Decision;
  readonly version: number;
  /** How many more calls may follow the decision, and how many have. */
  readonly allowed: number;
  followed: number;
}

export interface Circumstances {
  /** Processors that have failed this call. */
  readonly avoided?: readonly Processor[];
  /** For a call that would join a batch: how many calls that has, and the residents that they write. */
  readonly batch?: { readonly size: number; readonly written: ReadonlyMap<ResidentArray, unknown> };
}

export function quotesFor(
  call: RuntimeCall,
  work: Work,
  situation: Situation,
  avoided: readonly Processor[] = [],
  moves: Moves = movesOf(call),
): Quote[] {
  const usable = PROCESSORS.filter((processor) => !avoided.includes(processor) && !whyAvoided(processor, call));
  return usable.map((processor) => {
    const { steady, bestCase } = situation.estimate(processor, work);
    const [traffic, toll] = processor === 'gpu' ? [moves.gpuTraffic, moves.gpuToll] : [moves.cpuTraffic, moves.cpuToll];
    const unpaid = unpaidTime(processor, call.descriptor);
    return { processor, steady: steady + traffic, bestCase: bestCase + traffic, unpaid, toll };
  });
}

export function decisionFor(
  call: RuntimeCall,
  { work, situation, quotes }: Pick<Decision, 'work' | 'situation' | 'quotes'>,
  quote: Quote,
  ground: Ground = 'speed',
): Decision {
  historyOf(call.descriptor).last = quote.processor;
  const reason = reasonFor(call, work, quote, quotes, ground);
  return { backend: quote.processor, reason, work, situation, quotes, predicted: quote.steady };
}

/** The decision on the CPU that was made for an earlier call like this one, if it still stands. */
export function standingDecision({ inputs, launch, residents }: RuntimeCall): Decision | undefined {
  const { assessment } = inputs;
  if (assessment?.launch !== launch || assessment.followed >= assessment.allowed) return undefined;
  if (assessment.version !== availabilityVersion()) return undefined;
  if (inputs.hasResidents && residents.some((resident) => resident && resident.newest !== 'host')) return undefined;
  assessment.followed++;
  return assessment.decision;
}

export function choose(call: RuntimeCall, { avoided, batch }: Circumstances = {}): Decision {
  const { inputs, launch, descriptor } = call;
  const earlier = inputs.assessment;
  if (earlier?.followed) {
    const { situation, backend, predicted } = earlier.decision;
    situation.contest.ran(backend, earlier.followed, earlier.followed * predicted);
  }
  const work = workOf(call, (batch?.size ?? 0) + waitingCount() >= LONG_QUEUE);
  const situation = historyOf(descriptor).situationOf(work);
  const moves = movesOf(call, batch?.written);
  const quotes = quotesFor(call, work, situation, avoided, moves);
  const facts = { work, situation, quotes };
  inputs.assessment = undefined;
  if (avoided?.length) return decisionFor(call, facts, least(quotes, costNow));

  const { quote: wanted, isTrial, isFresh, warm } = situation.contest.decide(quotes, 1 + (earlier?.followed ?? 0));
  const quote = isTrial || !inputs.hasResidents ? wanted : weighMoves(call, wanted, quotes, moves);
  for (const resident of residentsUsed(call)) resident.exchanged = 0;
  if (isFresh) situation.restart(quote.processor);
  if (warm) warmUp(warm, call);
  const isAhead = quotes.every(({ steady }) => steady >= quote.steady);
  const decision = decisionFor(call, facts, quote, quote !== wanted ? 'data' : isTrial && !isAhead ? 'trial' : 'speed');
  const stands = quote.processor !== 'gpu' && situation.isMeasured(quote.processor);
  const allowed = stands ? Math.floor(STANDS_FOR_MS / (quote.steady + 0.005)) : 0;
  inputs.assessment = { launch, decision, version: availabilityVersion(), allowed, followed: 0 };
  return decision;
}

/** `time` is the steady time of each of `calls` calls. */
export function learn({ situation, backend, work }: Decision, time: number, calls = 1): void {
  situation.record(backend, work, time);
  situation.contest.ran(backend, calls, calls * time);
}
