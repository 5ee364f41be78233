/**
 * Picks the processor for repeated calls of one kernel at one size. There are two ways to a change:
 *
 * - A rival that is expected to be faster gets its set-up once the calls so far would have saved half of that.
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
  /** Moving resident data. */
  readonly moveTime: number;
  /** The most that a trial can lose, if it would run in slices. */
  readonly mostLoss?: number;
}

export interface Verdict {
  readonly quote: Quote;
  readonly isTrial?: boolean;
  /** The trial starts with this call, so earlier times of its processor no longer count. */
  readonly isFresh?: boolean;
  /** A processor to set up in the background. */
  readonly warm?: Processor;
}

/** A kernel is expected to be called this many times as often again as it has been. */
export const FUTURE = 2;
/** A trial runs for this long, so that threads wake and code is optimised, unless it has lost that much. */
const TRIAL = { calls: 3, ms: 8, mostCalls: 500 };
/** The least price of each trial. Between them, engines and tuners improve the code. */
const LEAST_PRICES = [0, 1, 5];
/** A rival must be this much faster. The margin widens with every change, so that noise cannot keep changing it. */
const MARGIN = { first: 1.05, growth: 1.1, widest: 1.8 };

export function costNow({ steady, unpaid, moveTime }: Quote): number {
  return steady + unpaid + moveTime;
}

export function least<T>(items: readonly T[], measure: (item: T) => number): T {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
}

export class Policy {
  readonly #budget = new TrialBudget();
  readonly #trials = { js: 0, wasm: 0, gpu: 0 };
  /** What each rival would have saved so far. */
  readonly #savings = { js: 0, wasm: 0, gpu: 0 };
  #current: Processor | undefined;
  #trial: { readonly processor: Processor; calls: number; time: number } | undefined;
  #margin = MARGIN.first;
  /** Since the last verdict, and on the current processor in all. */
  #newCalls = 0;
  #calls = 0;

  /** Counts calls that ran on a processor and took `time` in all. */
  ran(processor: Processor, calls: number, time: number): void {
    this.#newCalls += calls;
    if (processor === this.#trial?.processor) {
      this.#trial.calls += calls;
      this.#trial.time += time;
    } else {
      this.#calls += calls;
      this.#budget.earn(time);
    }
  }

  /** Slices of a call have shown that another processor is faster than the one that it began on. */
  moved(to: Processor): void {
    [this.#current, this.#trial] = [to, undefined];
  }

  decide(quotes: readonly Quote[]): Verdict {
    const find = (processor?: Processor): Quote | undefined => quotes.find((quote) => quote.processor === processor);
    const calls = this.#newCalls;
    this.#newCalls = 0;
    const current = find(this.#current);
    if (!current || current.unpaid > 0 || this.#calls === 0) return this.#keep(least(quotes, costNow));
    const tried = find(this.#trial?.processor);
    if (!tried) return this.#challenge(current, quotes, calls);
    if (!this.#isTrialOver(tried, current)) return { quote: tried, isTrial: true };
    return this.#keep(tried.steady * MARGIN.first < current.steady ? tried : current);
  }

  #keep(quote: Quote): Verdict {
    this.moved(quote.processor);
    return { quote };
  }

  #isTrialOver(tried: Quote, current: Quote): boolean {
    const { calls, time } = this.#trial!;
    // Where another kernel keeps taking the data back, every further call would pay to move it.
    if (calls < TRIAL.calls || tried.moveTime > current.steady) return calls >= TRIAL.calls;
    const hasLost = Math.min(time, calls * tried.steady) - calls * current.steady > TRIAL.ms;
    return hasLost || calls >= Math.min(TRIAL.ms / current.steady, TRIAL.mostCalls);
  }

  #challenge(current: Quote, quotes: readonly Quote[], calls: number): Verdict {
    // A first call is slow on every processor, so it is evidence only for a far better one.
    const margin = this.#calls < TRIAL.calls ? 2 : this.#margin;
    let warm: Processor | undefined;
    for (const rival of quotes.filter((quote) => quote !== current).sort((a, b) => a.steady - b.steady)) {
      const { processor, steady, unpaid, moveTime, isMeasured } = rival;
      const price = this.#priceOfTrial(rival, current);
      if (unpaid > 0) {
        // What a rival with a shorter set-up would save as well does not pay for this one.
        const sooner = quotes
          .filter((quote) => quote.unpaid > 0 && quote.unpaid < unpaid)
          .map((quote) => quote.steady + quote.moveTime);
        const saving = Math.min(costNow(current), ...sooner) - steady - Math.min(moveTime, current.moveTime);
        this.#savings[processor] += calls * Math.max(0, saving);
        if (FUTURE * this.#savings[processor] > unpaid || this.#budget.covers(price)) warm ??= processor;
      } else if (steady * margin < current.steady && (isMeasured || this.#trials[processor] < LEAST_PRICES.length)) {
        this.#margin = Math.min(this.#margin * MARGIN.growth, MARGIN.widest);
        return this.#beginTrial(rival);
      } else if (this.#calls >= TRIAL.calls && this.#budget.covers(price)) {
        this.#budget.spend(price);
        return this.#beginTrial(rival);
      }
    }
    return { quote: current, warm };
  }

  /** It is infinite for a rival that has no hope. */
  #priceOfTrial({ processor, steady, bestCase, unpaid, moveTime, mostLoss = Infinity }: Quote, current: Quote): number {
    const trials = this.#trials[processor];
    const hope = [bestCase, Math.min(bestCase, steady / 2), steady / 1.5][trials] ?? Infinity;
    if (hope >= current.steady) return Infinity;
    const loss = Math.min(TRIAL.calls * Math.max(0, steady - current.steady), mostLoss);
    return Math.max(LEAST_PRICES[trials], unpaid + 2 * moveTime + loss);
  }

  #beginTrial(quote: Quote): Verdict {
    this.#trials[quote.processor]++;
    this.#trial = { processor: quote.processor, calls: 0, time: 0 };
    return { quote, isTrial: true, isFresh: true };
  }
}
