/** Chooses the processor for a call under `auto`. */
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { isPrepared } from '../engines/index.js';
import type { ResidentArray } from '../memory/registry.js';
import { waitingCount } from '../queue/queue.js';
import { residentsUsed } from '../residents/of-call.js';
import { unpaidTime, warmUp, whyAvoided } from './availability.js';
import { Decision } from './decision.js';
import { historyOf, type Situation } from './history.js';
import { movesOf, weighMoves, type Moves } from './moves.js';
import { costNow, least, type Quote } from './policy.js';
import { PROCESSORS, type Processor } from './rates.js';
import { roughOf, smallWork } from './small.js';
import { isInHeap, workOf, type Work } from './work.js';

/** A kernel keeps this many decisions, for calls of different sizes. */
const MOST_DECISIONS = 64;
/** A decision lasts longer each time that it is confirmed. */
const SPAN_MS = { shortest: 0.4, growth: 1.25, longest: 12 };
/** With this many tasks around it, a call would share its round trip to the GPU. */
const LONG_QUEUE = 4;

export interface Circumstances {
  /** Processors that have failed this call. */
  readonly avoided?: readonly Processor[];
  /** For a call that would join a batch: how many calls that has, and the residents that they write. */
  readonly batch?: { readonly size: number; readonly written: ReadonlyMap<ResidentArray, unknown> };
}

/** Equal for calls with the same work on arrays of the same sizes and homes. Others seldom collide, at a cost in time only. */
function signatureOf(call: RuntimeCall, batchSize = 0): number {
  const { launch, values, residents, inputs } = call;
  const rough = roughOf(call);
  rough.signature ??= values.reduce<number>(
    (sum, value, i) =>
      typeof value === 'number' ? sum : sum + value.byteLength * (residents[i] ? 3 : isInHeap(value) ? 5 : 7),
    Math.round(1e6 * rough.time) + 11 * itemCount(launch) * launch.passes,
  );
  const isQueued = inputs.hasResidents && batchSize + waitingCount() >= LONG_QUEUE;
  return isQueued ? -rough.signature : rough.signature;
}

export function quotesFor(call: RuntimeCall, work: Work, situation: Situation, moves: Moves = movesOf(call)): Quote[] {
  const { descriptor } = call;
  // `compile()` and named calls prepare a kernel too, most likely for its only size.
  const isOnlySize = historyOf(descriptor).situations.size === 1;
  return PROCESSORS.filter((processor) => !whyAvoided(processor, call)).map((processor) => {
    const { steady, bestCase } = situation.estimate(processor, work);
    const { traffic, moveTime } = processor === 'gpu' ? moves.gpu : moves.cpu;
    const hasCode = isPrepared(processor, descriptor) && (isOnlySize || situation.prepared.has(processor));
    return {
      processor,
      steady: steady + traffic,
      bestCase: bestCase + traffic,
      isMeasured: situation.isMeasured(processor),
      unpaid: hasCode ? 0 : unpaidTime(processor, descriptor),
      holdsCalls: processor === 'gpu' && !isPrepared('gpu'),
      moveTime,
    };
  });
}

/** The work that ran before the choice had loaded, as calls like this one. It counts towards starting the threads. */
export function earlierCalls([js]: readonly Quote[]): number {
  return isPrepared('wasm') ? 0 : smallWork.ms / js.steady;
}

/** The decision that was made for an earlier call like this one, if it still holds. */
export function cachedDecision(call: RuntimeCall, batchSize?: number): Decision | undefined {
  const decision = historyOf(call.descriptor).decisions.get(signatureOf(call, batchSize));
  return decision?.covers(call) ? decision : undefined;
}

export function choose(call: RuntimeCall, { avoided = [], batch }: Circumstances = {}): Decision {
  const history = historyOf(call.descriptor);
  const signature = signatureOf(call, batch?.size);
  const earlier = history.decisions.get(signature);
  if (earlier?.isPending) return Object.assign(earlier, { isPending: false });
  earlier?.learn();
  history.latest?.learn();

  const work = workOf(call, signature < 0);
  const situation = history.situationOf(work);
  const moves = movesOf(call, batch?.written);
  const quotes = quotesFor(call, work, situation, moves).filter(({ processor }) => !avoided.includes(processor));
  const facts = { work, situation, quotes };
  if (avoided.length > 0) return new Decision(call, facts, least(quotes, costNow));

  const { quote: wanted, isTrial, isFresh, warm } = situation.policy.decide(quotes, earlierCalls(quotes));
  // The budget for trials has paid for the moves of one that is not expected to win.
  const isGamble = isTrial && quotes.some(({ steady, unpaid }) => steady < wanted.steady && unpaid === 0);
  const quote = isGamble ? wanted : weighMoves(call, wanted, quotes, moves, 1 + (earlier?.followed ?? 0));
  for (const resident of residentsUsed(call)) resident.exchanged = 0;
  if (isFresh) situation.restart(wanted.processor);
  if (warm) void warmUp(warm, call, situation);

  const isConfirmed = !isTrial && earlier?.backend === quote.processor;
  const span = Math.min(SPAN_MS.longest, Math.max(SPAN_MS.shortest, isConfirmed ? SPAN_MS.growth * earlier.span : 0));
  const lasts = quote === wanted && quote.isMeasured && quote.unpaid === 0;
  const ground = quote !== wanted ? 'data' : isGamble ? 'trial' : 'speed';
  if (history.decisions.size === MOST_DECISIONS) history.decisions.clear();
  history.decisions.set(signature, (history.latest = new Decision(call, facts, quote, ground, lasts ? span : 0)));
  return history.latest;
}
