/**
 * Watches a call on `js` while its cost is in doubt or a faster processor is being set up, and moves the rest of it
 * once another would finish sooner. The parts that it times are the real work, so no item runs twice.
 */
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import type { Supervisor } from '../engines/engine.js';
import { warmingProcessor, warmUp } from './availability.js';
import { earlierCalls, quotesFor } from './choose.js';
import { Decision } from './decision.js';
import { costNow, least, type Quote } from './policy.js';
import type { Processor } from './rates.js';
import { canSlice } from './small.js';

/** `js` keeps running items while `wasm` starts, unless they would take this many times as long as that. */
const HOPELESS = 8;
/** A count may be this many times too high, where data skips a branch. */
const DOUBT = 32;
/** `js` is timed for this share of a rival's set-up and of its own time so far, and at least this long, so that its code is optimised. */
const TIMING = { share: 1 / 16, ms: 0.5 };

export class Slicer implements Supervisor {
  rest: Launch | undefined;
  readonly #rivals: readonly Processor[];
  #spent = 0;
  #nextLook: number;
  #lastPace = Infinity;

  private constructor(
    private readonly whole: RuntimeCall,
    public decision: Decision,
  ) {
    const [js, ...others] = decision.facts.quotes;
    // The policy has already weighed a rival that is ready against a measured time.
    const rivals = others.filter(({ unpaid }) => unpaid > 0 || !js.isMeasured);
    this.#rivals = rivals.map(({ processor }) => processor);
    this.#nextLook = Math.max(TIMING.ms, TIMING.share * Math.min(...rivals.map(({ unpaid }) => unpaid)));
  }

  /** Gives one only if it could change where the call runs, or fill a wait. */
  static for(call: RuntimeCall, decision: Decision): Slicer | undefined {
    const { quote, facts } = decision;
    const [js] = facts.quotes;
    if (!canSlice(call) || facts.quotes.length === 1 || js.moveTime > quote.moveTime) return undefined;
    if (quote === js) return new Slicer(call, decision);
    // A call waits for a set-up on a prediction alone only if that leaves no doubt, or its items are too long to time.
    const canTime = js.steady < quote.unpaid * Math.min(DOUBT, TIMING.share * itemCount(call.launch));
    const isInDoubt = canTime && !js.isMeasured && js.steady >= costNow(quote);
    return facts.situation.isUncharted || isInDoubt ? new Slicer(call, new Decision(call, facts, js)) : undefined;
  }

  /** A set-up in the background needs many turns of the event loop. */
  get wantsTurns(): boolean {
    return !!warmingProcessor();
  }

  afterPart(items: number, time: number, left: number): boolean {
    // A part can be slow for want of optimised code, or by an interruption. Only two in a row point to its data.
    const pace = Math.min(time / items, this.#lastPace);
    this.#lastPace = time / items;
    if ((this.#spent += time) < this.#nextLook) return false;
    this.#nextLook = (1 + TIMING.share) * this.#spent;
    const total = itemCount(this.whole.launch);
    this.decision = this.#reconsider(pace * total, left / total);
    return this.decision.backend !== 'js';
  }

  /** The whole call would take `time` on `js`, and `share` of it is left. */
  #reconsider(time: number, share: number): Decision {
    const { whole } = this;
    const { situation, work } = this.decision.facts;
    situation.hint('js', work, time);
    const quotes = quotesFor(whole, work, situation);
    const [js] = quotes;
    const toFinish = (quote: Quote): number => costNow(quote) - (1 - share) * quote.steady;
    const best = least([js, ...quotes.filter(({ processor }) => this.#rivals.includes(processor))], toFinish);
    // Threads start and code compiles in the background, so the items go on meanwhile. Opening a GPU holds this thread.
    const next = best.processor === 'wasm' && toFinish(js) < HOPELESS * best.unpaid ? js : best;
    const warm = best === js ? situation.policy.toWarm(js, quotes, earlierCalls(quotes) + 1 - share) : best.processor;
    if (next !== js) situation.policy.moved(next.processor);
    else if (warm === 'wasm') void warmUp(warm, whole, situation);
    return new Decision(whole, { work, situation, quotes }, next);
  }
}
