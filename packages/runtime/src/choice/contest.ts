/**
 * Decides which processor runs repeated calls of one kernel at one size, from their measured times.
 *
 * One processor holds the title. Another earns credit for the time that it might have saved, and gets a
 * trial of a few calls once that covers the trial's price. Each gets at most three trials, and the margin
 * for taking the title grows with every change, so the choice settles and stays.
 */
import type { Processor } from './rates.js';

/** One processor's terms for one call, in milliseconds. */
export interface Quote {
  readonly processor: Processor;
  /** With everything set up and all resident data in place, as expected and at best. */
  readonly steady: number;
  readonly bestCase: number;
  /** Set-up and compilation that are still to pay. */
  readonly unpaid: number;
  /** Moving resident data. */
  readonly toll: number;
}

export interface Verdict {
  readonly quote: Quote;
  readonly isTrial: boolean;
  /** A processor that has earned its set-up, which can then happen in the background. */
  readonly warm?: Processor;
}

/** A kernel that has been called often will be called again, so costs that are paid once count for this little. */
export const EAGERNESS = 8;
const TRIAL_CALLS = 3;
/** Long enough for the engine to optimise the code. */
const TRIAL_MS = 8;
const HOPELESS = 4;
/** By trials had: how far off their result may be, and the least credit for another. Threads start and tuners tune meanwhile. */
const RETRIALS = [undefined, { doubt: 3, credit: 40 }, { doubt: 1.3, credit: 100 }];
/** A title held this long has been measured well. */
const LONG_REIGN = { calls: 20, ms: 300 };
const FIRST_MARGIN = 1.05;
const MARGIN_GROWTH = 1.1;
const WIDEST_MARGIN = 1.8;

class Standing {
  trials = 0;
  credit = 0;
  /** Since it last began to run. */
  calls = 0;
  spent = 0;
}

export function costNow({ steady, unpaid, toll }: Quote): number {
  return steady + unpaid + toll;
}

export function least<T>(items: readonly T[], measure: (item: T) => number): T {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
}

export class Contest {
  readonly #standings = { js: new Standing(), wasm: new Standing(), gpu: new Standing() };
  #holder: Processor | undefined;
  #onTrial: Processor | undefined;
  #margin = FIRST_MARGIN;

  /** Counts calls that ran on a processor and took `time` in all. */
  ran(processor: Processor, calls: number, time: number): void {
    const standing = this.#standings[processor];
    standing.calls += calls;
    standing.spent += time;
  }

  /** `calls` is how many have run since the last verdict. */
  decide(quotes: readonly Quote[], calls = 1): Verdict {
    const find = (processor?: Processor): Quote | undefined => quotes.find((quote) => quote.processor === processor);
    const holder = find(this.#holder) ?? this.#crown(least(quotes, costNow));
    const tried = find(this.#onTrial);
    if (tried && !this.#isTrialOver(tried, holder)) return { quote: tried, isTrial: true };
    this.#onTrial = undefined;
    if (tried) {
      this.#standings[tried.processor].trials++;
      const wins = tried.steady * FIRST_MARGIN < holder.steady;
      return { quote: wins ? this.#crown(tried) : holder, isTrial: false };
    }
    return this.#challenge(holder, quotes, calls);
  }

  #crown(quote: Quote): Quote {
    this.#holder = quote.processor;
    return quote;
  }

  #isTrialOver(tried: Quote, holder: Quote): boolean {
    const { calls, spent } = this.#standings[tried.processor];
    if (calls >= 2 && spent >= TRIAL_MS / 2 && tried.steady > HOPELESS * holder.steady) return true;
    return calls >= TRIAL_CALLS && spent >= TRIAL_MS;
  }

  #challenge(holder: Quote, quotes: readonly Quote[], calls: number): Verdict {
    const reign = this.#standings[holder.processor];
    if (reign.calls >= LONG_REIGN.calls && reign.spent >= LONG_REIGN.ms) reign.trials = RETRIALS.length;
    else if (reign.calls >= TRIAL_CALLS) reign.trials ||= 1;
    // A first call is slow on every processor, so only a far better one may cut in on the evidence of it.
    const margin = reign.calls >= TRIAL_CALLS ? this.#margin : 2;
    const rivals = quotes.filter((quote) => quote !== holder).sort((a, b) => a.steady - b.steady);
    let warm: Processor | undefined;
    for (const rival of rivals) {
      const isAhead = (rival.steady + rival.unpaid) * margin < holder.steady;
      const hasEarned = reign.calls > 0 && this.#earn(rival, holder, calls);
      if (isAhead && rival.toll <= holder.toll + holder.steady) {
        this.#margin = Math.min(this.#margin * MARGIN_GROWTH, WIDEST_MARGIN);
        return this.#beginTrial(rival);
      }
      if (hasEarned && rival.unpaid > 0) warm ??= rival.processor;
      else if (hasEarned && reign.calls >= TRIAL_CALLS) return this.#beginTrial(rival);
    }
    return { quote: holder, isTrial: false, warm };
  }

  /** Gives whether the rival's credit now covers a trial. */
  #earn(rival: Quote, holder: Quote, calls: number): boolean {
    const standing = this.#standings[rival.processor];
    const retrial = RETRIALS[standing.trials];
    const hope = standing.trials === 0 ? rival.bestCase : rival.steady / (retrial?.doubt ?? 1 / this.#margin);
    standing.credit += calls * Math.max(0, holder.steady - hope);
    const loss = TRIAL_CALLS * Math.max(0, rival.steady - holder.steady);
    const price = (rival.unpaid + 2 * rival.toll) / EAGERNESS + loss * (1 + 3 * standing.trials);
    return hope < holder.steady && standing.credit > Math.max(price, retrial?.credit ?? 0);
  }

  #beginTrial(quote: Quote): Verdict {
    Object.assign(this.#standings[quote.processor], { credit: 0, calls: 0, spent: 0 });
    this.#onTrial = quote.processor;
    return { quote, isTrial: true };
  }
}
