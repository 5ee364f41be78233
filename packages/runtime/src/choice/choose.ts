/** Chooses the processor for a call under `auto`, and learns from how long it then takes. */
import { residentsUsed, type RuntimeCall } from '../call/call.js';
import type { ResidentArray } from '../memory/registry.js';
import { waitingCount } from '../queue/queue.js';
import { unpaidTime, whyAvoided } from './availability.js';
import { costNow, EAGERNESS, least, type Quote } from './contest.js';
import { historyOf, type History, type Situation } from './history.js';
import { movesOf, weighMoves, type Moves } from './moves.js';
import { PROCESSORS, type Processor } from './rates.js';
import { reasonFor, type Ground } from './reasons.js';
import { isInPlace, LONGEST_REUSE_MS, SHORTEST_REUSE_MS, signatureOf, Reuse } from './cached.js';
import { warmingProcessor, warmUp } from './warm-up.js';
import { workOf, type Work } from './work.js';

/** A kernel keeps this many decisions, for calls of different sizes. */
const MOST_DECISIONS = 64;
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
  /** Takes the times of the calls that it places. */
  readonly reuse: Reuse;
}

export interface Circumstances {
  /** Processors that have failed this call. */
  readonly avoided?: readonly Processor[];
  /** For a call that would join a batch: how many calls that has, and the residents that they write. */
  readonly batch?: { readonly size: number; readonly written: ReadonlyMap<ResidentArray, unknown> };
}

/** A pass must end before the next begins, and log lines are ordered and capped by the call. */
export function canSlice({ launch, descriptor, sharing }: RuntimeCall): boolean {
  return launch.passes === 1 && !sharing?.inOrder && !descriptor.summary.logs;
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
    const [traffic, moveTime] =
      processor === 'gpu' ? [moves.gpuTraffic, moves.gpuMoveTime] : [moves.cpuTraffic, moves.cpuMoveTime];
    const unpaid = unpaidTime(processor, call.descriptor);
    const isGuessed = call.descriptor.summary.cost.dataDependent && !situation.isMeasured(processor);
    const isCheapToTry = processor === 'js' && isGuessed && canSlice(call);
    const recompile =
      unpaid > 0 || situation.isMeasured(processor) ? 0 : historyOf(call.descriptor).recompileTime(processor);
    return {
      processor,
      steady: steady + traffic,
      bestCase: bestCase + traffic,
      unpaid,
      recompile,
      moveTime,
      isCheapToTry,
    };
  });
}

export function decisionFor(
  call: RuntimeCall,
  { work, situation, quotes }: Pick<Decision, 'work' | 'situation' | 'quotes'>,
  quote: Quote,
  ground: Ground = 'speed',
  span = 0,
): Decision {
  historyOf(call.descriptor).last = quote.processor;
  const reason = reasonFor(call, work, quote, quotes, ground);
  const reuse = new Reuse(situation, quote.processor, work, span, quote.steady);
  return { backend: quote.processor, reason, work, situation, quotes, predicted: quote.steady, reuse };
}

function isQueued(batchSize = 0): boolean {
  return batchSize + waitingCount() >= LONG_QUEUE;
}

/** The decision that was made for an earlier call like this one, if it still stands. */
export function cachedDecision(call: RuntimeCall, batchSize?: number): Decision | undefined {
  const history = historyOf(call.descriptor);
  const decision = history.decisions.get(signatureOf(call, isQueued(batchSize)));
  if (!decision?.reuse.covers(call)) return undefined;
  history.last = decision.backend;
  return decision;
}

function spanAfter(earlier: Decision | undefined, { processor }: Quote, isTrial: boolean): number {
  if (isTrial || warmingProcessor() || earlier?.backend !== processor) return SHORTEST_REUSE_MS;
  return Math.min(LONGEST_REUSE_MS, Math.max(SHORTEST_REUSE_MS, 1.25 * earlier.reuse.span));
}

/** A kernel that keeps fetching its data from the GPU earns its compilation there, however slow it would be alone. */
function processorToSpareMoves(history: History, chosen: Quote, quotes: readonly Quote[]): Processor | undefined {
  const gpu = chosen.moveTime > 0 && quotes.find(({ processor, unpaid }) => processor === 'gpu' && unpaid > 0);
  if (!gpu || gpu === chosen) return undefined;
  history.moveTimeSpent += Math.max(0, chosen.steady + chosen.moveTime - gpu.steady - gpu.moveTime);
  return history.moveTimeSpent * EAGERNESS > gpu.unpaid ? 'gpu' : undefined;
}

export function choose(call: RuntimeCall, { avoided, batch }: Circumstances = {}): Decision {
  const history = historyOf(call.descriptor);
  const signature = signatureOf(call, isQueued(batch?.size));
  const earlier = history.decisions.get(signature);
  earlier?.reuse.learn();
  history.latest?.reuse.learn();
  history.decisions.delete(signature);

  const work = workOf(call, isQueued(batch?.size));
  const situation = history.situationOf(work);
  const moves = movesOf(call, batch?.written);
  const quotes = quotesFor(call, work, situation, avoided, moves);
  const facts = { work, situation, quotes };
  if (avoided?.length) return decisionFor(call, facts, least(quotes, costNow));

  const calls = 1 + (earlier?.reuse.followed ?? 0);
  const { quote: wanted, isTrial, isFresh, warm } = situation.contest.decide(quotes, calls);
  const quote = isTrial || !call.inputs.hasResidents ? wanted : weighMoves(call, wanted, quotes, moves, calls);
  for (const resident of residentsUsed(call)) resident.exchanged = 0;
  if (isFresh) situation.restart(quote.processor);
  const warming = warm ?? processorToSpareMoves(history, quote, quotes);
  if (warming) warmUp(warming, call);

  const isAhead = quotes.every(({ steady }) => steady >= quote.steady);
  const ground = quote !== wanted ? 'data' : isTrial && !isAhead ? 'trial' : 'speed';
  const stands = quote === wanted && situation.isMeasured(quote.processor) && isInPlace(call, quote.processor);
  const decision = decisionFor(call, facts, quote, ground, stands ? spanAfter(earlier, quote, isTrial) : 0);
  if (history.decisions.size === MOST_DECISIONS) history.decisions.clear();
  history.decisions.set(signature, (history.latest = decision));
  return decision;
}
