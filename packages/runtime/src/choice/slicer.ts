/**
 * Watches a call on the CPU while its cost is in doubt or a faster processor is being set up, and moves the rest of it
 * once another would finish sooner. The parts that it times are the real work, so no item runs twice.
 */
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import type { Supervisor } from '../engines/engine.js';
import { availabilityVersion, warmingProcessor, warmUp } from './availability.js';
import { earlierCalls, quotesFor } from './choose.js';
import { Decision } from './decision.js';
import { costNow, least, type Quote } from './policy.js';
import type { Processor } from './rates.js';
import { canSlice } from './small.js';

/** A call waits for a set-up only if `js` would take this many times as long, since both times may be far off. */
const HOPELESS = 8;
/** A processor is timed for this share of a rival's set-up, and at least this long, so that its code is optimised. */
const TIMING = { share: 1 / 16, ms: 0.5 };
/** A slice on `wasm` pays for waking the threads, so there are few. */
const WASM_SLICE = { first: 1 / 16, largest: 1 / 4 };

export class Slicer implements Supervisor {
  rest: Launch | undefined;
  readonly #total: number;
  #version = availabilityVersion();
  /** On the processor that is running now. */
  #rivals: readonly Processor[] = [];
  #spent = 0;
  #nextLook = 0;
  #lastItems = 0;
  #lastPace = Infinity;

  private constructor(
    private readonly whole: RuntimeCall,
    public decision: Decision,
  ) {
    this.#total = itemCount(whole.launch);
    this.#begin(decision);
  }

  /** Gives one only if it could change where the call runs, or fill a wait. */
  static for(call: RuntimeCall, decision: Decision): Slicer | undefined {
    const { quote, facts } = decision;
    const [js] = facts.quotes;
    if (!canSlice(call) || facts.quotes.length === 1 || js.processor !== 'js') return undefined;
    if (quote === js) return new Slicer(call, decision);
    if (js.moveTime > quote.moveTime) return undefined;
    const isClose = !js.isMeasured && js.steady >= costNow(quote) && js.steady < HOPELESS * quote.unpaid;
    if (facts.situation.isUncharted || isClose) return new Slicer(call, new Decision(call, facts, js));
    const isGuessed = call.descriptor.summary.cost.dataDependent && !quote.isMeasured && !js.isMeasured;
    return isGuessed && quote.processor === 'wasm' ? new Slicer(call, decision) : undefined;
  }

  /** A set-up in the background needs many turns of the event loop. */
  get wantsTurns(): boolean {
    return !!warmingProcessor();
  }

  /** How many items to run next. `js` cuts its own parts. On `wasm`, only a guess at loops can hide the GPU's worth. */
  nextSize(): number {
    const mayMove = this.decision.backend === 'wasm' && this.#rivals.length > 0;
    if (!mayMove || !this.whole.descriptor.summary.cost.dataDependent) return Infinity;
    return Math.min(Math.max(this.#total * WASM_SLICE.first, 2 * this.#lastItems), this.#total * WASM_SLICE.largest);
  }

  /** Takes the time of some items, and decides where those that are `left` run. Gives whether that is off `js`. */
  afterPart(items: number, time: number, left: number): boolean {
    // A part can be slow for want of optimised code, or by an interruption. Only two in a row point to its data.
    const pace = Math.min(time / items, this.#lastPace);
    [this.#lastItems, this.#lastPace] = [items, time / items];
    this.#spent += time;
    const hasNews = this.#version !== availabilityVersion();
    if (this.#spent < this.#nextLook && !hasNews) return false;
    this.#version = availabilityVersion();
    this.#nextLook = 1.25 * this.#spent;
    this.#reconsider(pace, left / this.#total);
    return this.decision.backend !== 'js';
  }

  #begin(decision: Decision): void {
    const { quote: own, facts } = decision;
    // The policy has already weighed a rival that is ready against a measured time.
    const rivals = facts.quotes.filter(
      (quote) => quote !== own && quote.processor !== 'js' && (quote.unpaid > 0 || !own.isMeasured),
    );
    this.#rivals = rivals.map(({ processor }) => processor);
    [this.decision, this.#spent, this.#lastItems, this.#lastPace] = [decision, 0, 0, Infinity];
    this.#nextLook = Math.max(TIMING.ms, TIMING.share * Math.min(...rivals.map(({ unpaid }) => unpaid)));
  }

  #reconsider(pace: number, share: number): void {
    const { whole } = this;
    const { backend, facts } = this.decision;
    const { situation, work } = facts;
    situation.hint(backend, work, pace * this.#total);
    const quotes = quotesFor(whole, work, situation);
    const present = quotes.find(({ processor }) => processor === backend)!;
    const toFinish = (quote: Quote): number => costNow(quote) - (1 - share) * quote.steady;
    const best = least([present, ...quotes.filter(({ processor }) => this.#rivals.includes(processor))], toFinish);
    // Threads start and code compiles in the background, so the items go on meanwhile. Opening a GPU holds this thread.
    const next = best.processor === 'wasm' && toFinish(present) < HOPELESS * best.unpaid ? present : best;
    if (next === present) {
      const calls = earlierCalls(quotes) + 1 - share;
      const warm = best === present ? situation.policy.toWarm(present, quotes, calls) : best.processor;
      if (warm === 'wasm') void warmUp(warm, whole, situation);
      this.decision = new Decision(whole, { work, situation, quotes }, present);
    } else {
      situation.policy.moved(next.processor);
      this.#begin(new Decision(whole, { work, situation, quotes }, next));
    }
  }
}
