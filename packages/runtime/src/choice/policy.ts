/**
 * Picks the processor for repeated calls of one kernel at one size. There are two ways to a change:
 *
 * - A rival that is expected to be faster gets its set-up as late as keeps the job near one that had begun there.
 * - A rival that only might be faster gets a trial when the budget for trials covers it, at most three times.
 *
 * Either then runs a few calls, and stays if it measures faster.
 */
import { TrialBudget } from '../profile/trial-budget.js';
import type { Processor } from './rates.js';

/** One processor's terms for one call, in milliseconds. */
export interface Quote {
  readonly processor: Processor;
  /** With everything set up and all resident data in place, as expected and at best. */
  readonly steady: number;
  readonly bestCase: number;
  readonly isMeasured: boolean;
  /** Set-up and compilation that are still to pay. */
  readonly unpaid: number;
  /** That would hold this thread, as opening a GPU does, and not run beside it. */
  readonly holdsCalls?: boolean;
  /** Moving resident data. */
  readonly moveTime: number;
}

export interface Verdict {
  readonly quote: Quote;
  readonly isTrial?: boolean;
  /** The trial starts with this call, so earlier times of its processor no longer count. */
  readonly isFresh?: boolean;
  /** A processor to set up in the background. */
  readonly warm?: Processor;
}

/**
 * When a set-up ends, the calls will have taken this many times as long as if they had waited for it at the start.
 * One in the background also slows them a little.
 */
export const LAG = { holding: 1.5, background: 1.35 };
/** Of a set-up that runs beside the calls, the share that they feel. */
const BACKGROUND_SHARE = 1 / 8;
/** A trial runs for `ms`, so that threads wake and code is optimised, unless it has lost `loss`. */
const TRIAL = { calls: 3, ms: 8, mostCalls: 500, loss: 2 };
/** Code that has run fewer calls may still be slow by then. While it is behind, its trial may last and lose this many times as much. */
const COLD = { calls: 10, patience: 5 };
/** The least price of each trial. Between them, engines and tuners improve the code. */
const LEAST_PRICES = [0, 1, 5];
/** A rival must seem this much faster to get a trial, and prove this much faster to stay. A first call is slow on every processor. */
const MARGIN = { afterFirstCalls: 2, toTry: 1.1, toStay: 1.05 };

export function costNow({ steady, unpaid, moveTime }: Quote): number {
  return steady + unpaid + moveTime;
}

export function least<T>(items: readonly T[], measure: (item: T) => number): T {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
}

function bySpeed(quotes: readonly Quote[]): Quote[] {
  return quotes.toSorted((a, b) => a.steady - b.steady);
}

export class Policy {
  #budget = new TrialBudget();
  readonly #trials = { js: 0, wasm: 0, gpu: 0 };
  readonly #callsOn = { js: 0, wasm: 0, gpu: 0 };
  /** The least time that each has had as the current one. */
  readonly #records = { js: Infinity, wasm: Infinity, gpu: Infinity };
  #current: Processor | undefined;
  #trial: { readonly processor: Processor; calls: number; time: number } | undefined;
  #calls = 0;
  /** The processors that were still to set up, and the calls since one of them was. Earlier calls have paid for that. */
  #unready = 0;
  #callsSinceSetUp = 0;

  /** Counts calls that ran on a processor and took `time` in all. */
  ran(processor: Processor, calls: number, time: number): void {
    this.#calls += calls;
    this.#callsSinceSetUp += calls;
    this.#callsOn[processor] += calls;
    if (processor === this.#trial?.processor) {
      this.#trial.calls += calls;
      this.#trial.time += time;
    } else {
      this.#budget.earn(time);
    }
  }

  /** Slices of a call have left the processor that it began on. One that is still cold goes on as a trial. */
  moved(to: Processor): void {
    const isCold = this.#calls > 0 && to !== this.#current && this.#callsOn[to] < COLD.calls;
    if (isCold) this.#trial = { processor: to, calls: 0, time: 0 };
    else [this.#current, this.#trial] = [to, undefined];
  }

  /** `moreCalls` count towards a set-up, beside those that it has been told of. */
  decide(quotes: readonly Quote[], moreCalls = 0): Verdict {
    const verdict = this.#pick(quotes);
    const { quote, isTrial } = verdict;
    return isTrial || quote.unpaid > 0 ? verdict : { quote, warm: this.toWarm(quote, quotes, moreCalls) };
  }

  /** The fastest rival that has earned its set-up. */
  toWarm(current: Quote, quotes: readonly Quote[], moreCalls: number): Processor | undefined {
    const unready = bySpeed(quotes).filter(({ unpaid }) => unpaid > 0);
    if (unready.length < this.#unready) this.#callsSinceSetUp = 0;
    this.#unready = unready.length;
    return unready.find((rival) => {
      // What a rival with a shorter set-up would save as well does not pay for this one.
      const sooner = unready.filter(({ unpaid }) => unpaid < rival.unpaid).map((each) => each.steady + each.moveTime);
      const here = Math.min(costNow(current), ...sooner);
      const there = rival.steady + Math.min(rival.moveTime, current.moveTime);
      const calls = this.#callsSinceSetUp + moreCalls;
      const [lag, meanwhile] = rival.holdsCalls ? [LAG.holding, 0] : [LAG.background, rival.unpaid / here];
      const isEarned = calls * here + rival.unpaid > lag * (rival.unpaid + (calls + meanwhile) * there);
      return isEarned || this.#budget.covers(this.#priceOfTrial({ ...rival, moveTime: 0 }, current));
    })?.processor;
  }

  #pick(quotes: readonly Quote[]): Verdict {
    const find = (processor?: Processor): Quote | undefined => quotes.find((quote) => quote.processor === processor);
    const current = find(this.#current);
    if (!current || current.unpaid > 0 || this.#calls === 0) return this.#keep(least(quotes, costNow));
    this.#records[current.processor] = Math.min(this.#records[current.processor], current.steady);
    const tried = find(this.#trial?.processor);
    if (!tried) return this.#challenge(current, quotes);
    const { calls, time } = this.#trial!;
    const wins = tried.steady * MARGIN.toStay < current.steady;
    const loss = Math.min(time, calls * tried.steady) - calls * current.steady;
    const patience = !wins && this.#callsOn[tried.processor] - calls < COLD.calls ? COLD.patience : 1;
    const due = Math.min(TRIAL.ms / current.steady, TRIAL.mostCalls) * patience;
    // Where another kernel keeps taking the data back, every further call would pay to move it.
    const goesOn =
      calls < TRIAL.calls || (calls < due && loss < TRIAL.loss * patience && tried.moveTime <= current.steady);
    if (goesOn) return { quote: tried, isTrial: true };
    // Its price was for the first calls only.
    this.#budget.spend(Math.max(0, loss) * (1 - TRIAL.calls / calls));
    // A loser that had been faster may only have met a busy machine. It gets its later trials again, as they are earned.
    if (wins && this.#records[current.processor] < tried.steady)
      [this.#trials[current.processor], this.#budget] = [1, new TrialBudget()];
    return this.#keep(wins ? tried : current);
  }

  #keep(quote: Quote): Verdict {
    [this.#current, this.#trial] = [quote.processor, undefined];
    return { quote };
  }

  #challenge(current: Quote, quotes: readonly Quote[]): Verdict {
    // New code's one call may have been a hundred times too slow, which would put the price of its return out of reach.
    if (current.processor !== 'js' && this.#callsOn[current.processor] === 1) return { quote: current };
    const margin = this.#calls < TRIAL.calls ? MARGIN.afterFirstCalls : MARGIN.toTry;
    for (const rival of bySpeed(quotes).filter((quote) => quote !== current && quote.unpaid === 0)) {
      const { processor, steady, isMeasured } = rival;
      if (steady * margin < current.steady && (isMeasured || this.#trials[processor] < LEAST_PRICES.length))
        return this.#beginTrial(rival);
      const price = this.#priceOfTrial(rival, current);
      if (this.#calls >= TRIAL.calls && this.#budget.covers(price)) {
        this.#budget.spend(price);
        return this.#beginTrial(rival);
      }
    }
    return { quote: current };
  }

  /** It is infinite for a rival that has no hope. */
  #priceOfTrial(rival: Quote, current: Quote): number {
    const { processor, steady, bestCase, unpaid, holdsCalls, moveTime } = rival;
    const trials = this.#trials[processor];
    const hope = [bestCase, Math.min(bestCase, steady / 2), steady / 1.5][trials] ?? Infinity;
    if (hope >= current.steady) return Infinity;
    const loss = TRIAL.calls * Math.max(0, steady - current.steady);
    return Math.max(LEAST_PRICES[trials], unpaid * (holdsCalls ? 1 : BACKGROUND_SHARE) + 2 * moveTime + loss);
  }

  #beginTrial(quote: Quote): Verdict {
    this.#trials[quote.processor]++;
    this.#trial = { processor: quote.processor, calls: 0, time: 0 };
    return { quote, isTrial: true, isFresh: true };
  }
}
