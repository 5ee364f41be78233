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
  /** What a first call of this size may spend on compiling again, which cannot happen in the background. */
  readonly recompile?: number;
  /** Moving resident data. */
  readonly moveTime: number;
  /** A trial would run in slices, and so lose little if it went badly. */
  readonly isCheapToTry?: boolean;
}

export interface Verdict {
  readonly quote: Quote;
  readonly isTrial: boolean;
  /** The trial starts with this call, so earlier times of its processor no longer count. */
  readonly isFresh?: boolean;
  /** A processor that has earned its set-up, which can then happen in the background. */
  readonly warm?: Processor;
}

/** A kernel that has been called often will be called again, so costs that are paid once count for this little. */
export const EAGERNESS = 8;
const TRIAL_CALLS = 3;
/** A trial runs as many calls as the holder would in this time, so that the engine optimises its code. */
const TRIAL_MS = 8;
const MOST_TRIAL_CALLS = 500;
/** It ends early if it has lost this much, and a slow first call is not the cause. */
const MOST_TRIAL_LOSS_MS = 12;
const SLICED_LOSS_MS = 2;
const HOPELESS = 4;
/** The least credit for a second and a third trial. Threads start, and compilers and tuners improve the code, meanwhile. */
const RETRIAL_CREDIT = [0, 20, 100];
const MOST_TRIALS = RETRIAL_CREDIT.length;
/** A title held this long has been measured well. */
const WELL_MEASURED = { calls: 20, ms: 300 };
const FIRST_MARGIN = 1.05;
const MARGIN_GROWTH = 1.1;
const WIDEST_MARGIN = 1.8;

class Tally {
  trials = 0;
  credit = 0;
  /** Its last trial ended within a call, so its quote is still a guess. */
  hasConceded = false;
  /** Since it last began to run. */
  calls = 0;
  spent = 0;
}

export function costNow({ steady, unpaid, moveTime }: Quote): number {
  return steady + unpaid + moveTime;
}

function paidOnce({ unpaid, recompile = 0 }: Quote): number {
  return unpaid + recompile;
}

function isHopeless({ steady }: Quote, holder: Quote): boolean {
  return steady > HOPELESS * holder.steady && steady > MOST_TRIAL_LOSS_MS;
}

export function least<T>(items: readonly T[], measure: (item: T) => number): T {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
}

export class Contest {
  readonly #tallies = { js: new Tally(), wasm: new Tally(), gpu: new Tally() };
  #holder: Processor | undefined;
  #onTrial: Processor | undefined;
  #margin = FIRST_MARGIN;

  /** Counts calls that ran on a processor and took `time` in all. */
  ran(processor: Processor, calls: number, time: number): void {
    const tally = this.#tallies[processor];
    tally.hasConceded = false;
    tally.calls += calls;
    tally.spent += time;
  }

  /** Ends a processor's trial, if it has one: a part of a call has shown it to be too slow. */
  concede(processor: Processor): void {
    if (this.#onTrial !== processor) return;
    this.#onTrial = undefined;
    this.#tallies[processor].trials++;
    this.#tallies[processor].hasConceded = true;
  }

  /** `calls` is how many have run since the last verdict. */
  decide(quotes: readonly Quote[], calls = 1): Verdict {
    const find = (processor?: Processor): Quote | undefined => quotes.find((quote) => quote.processor === processor);
    const known = find(this.#holder);
    const hasRun = known && known.unpaid === 0 && this.#tallies[known.processor].calls > 0;
    const holder = hasRun ? known : this.#select(least(quotes, costNow));
    const tried = find(this.#onTrial);
    if (tried && !this.#isTrialOver(tried, holder)) return { quote: tried, isTrial: true };
    this.#onTrial = undefined;
    if (tried) {
      this.#tallies[tried.processor].trials++;
      const wins = tried.steady * FIRST_MARGIN < holder.steady;
      return { quote: wins ? this.#select(tried) : holder, isTrial: false };
    }
    return this.#challenge(holder, quotes, calls);
  }

  #select(quote: Quote): Quote {
    this.#holder = quote.processor;
    return quote;
  }

  #isTrialOver(tried: Quote, holder: Quote): boolean {
    const { calls, spent } = this.#tallies[tried.processor];
    const loss = spent - calls * holder.steady;
    if (calls >= 2 && isHopeless(tried, holder)) return true;
    if (calls < TRIAL_CALLS) return false;
    // Another kernel keeps taking the data back, so every further call would pay to move it.
    if (tried.moveTime > holder.steady) return true;
    const hasLost = loss > MOST_TRIAL_LOSS_MS && calls * (tried.steady - holder.steady) > MOST_TRIAL_LOSS_MS / 2;
    return hasLost || calls >= Math.min(TRIAL_MS / holder.steady, MOST_TRIAL_CALLS);
  }

  #challenge(holder: Quote, quotes: readonly Quote[], calls: number): Verdict {
    const current = this.#tallies[holder.processor];
    if (current.calls >= WELL_MEASURED.calls && current.spent >= WELL_MEASURED.ms) current.trials = MOST_TRIALS;
    else if (current.calls >= TRIAL_CALLS) current.trials ||= 1;
    // A first call is slow on every processor, so only a far better one may cut in on the evidence of it.
    const margin = current.calls >= TRIAL_CALLS ? this.#margin : 2;
    const rivals = quotes.filter((quote) => quote !== holder).sort((a, b) => a.steady - b.steady);
    let warm: Processor | undefined;
    for (const rival of rivals) {
      const { hasConceded, trials } = this.#tallies[rival.processor];
      if (hasConceded && trials >= MOST_TRIALS) continue;
      const isAhead = !hasConceded && (rival.steady + paidOnce(rival)) * margin < holder.steady;
      const hasEarned = current.calls > 0 && this.#earn(rival, holder, calls);
      if (isAhead && rival.moveTime <= holder.moveTime + holder.steady) {
        this.#margin = Math.min(this.#margin * MARGIN_GROWTH, WIDEST_MARGIN);
        return this.#beginTrial(rival);
      }
      if (hasEarned && rival.unpaid > 0) warm ??= rival.processor;
      else if (hasEarned && current.calls >= TRIAL_CALLS) return this.#beginTrial(rival);
    }
    return { quote: holder, isTrial: false, warm };
  }

  /** Gives whether the rival's credit now covers a trial. */
  #earn(rival: Quote, holder: Quote, calls: number): boolean {
    // Unlike the others, js has no threads to start and no compiler or tuner that could make up for so much.
    if (rival.processor === 'js' && !rival.isCheapToTry && isHopeless(rival, holder)) return false;
    const tally = this.#tallies[rival.processor];
    const { steady, bestCase } = rival;
    const hope = [bestCase, Math.min(bestCase, steady / 2), steady / 1.5][tally.trials] ?? steady * this.#margin;
    tally.credit += calls * Math.max(0, holder.steady - hope);
    const loss = Math.min(
      TRIAL_CALLS * Math.max(0, steady - holder.steady),
      rival.isCheapToTry ? SLICED_LOSS_MS : Infinity,
    );
    const price = (paidOnce(rival) + 2 * rival.moveTime) / EAGERNESS + loss * (1 + 3 * tally.trials);
    return hope < holder.steady && tally.credit > Math.max(price, RETRIAL_CREDIT[tally.trials] ?? 0);
  }

  #beginTrial(quote: Quote): Verdict {
    Object.assign(this.#tallies[quote.processor], { credit: 0, calls: 0, spent: 0 });
    this.#onTrial = quote.processor;
    return { quote, isTrial: true, isFresh: true };
  }
}
