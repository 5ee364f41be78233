/**
 * Runs a call whose cost is in doubt slice by slice on the CPU, and moves the rest when the measured pace
 * shows that another processor would finish sooner. The slices are the real work, so no item runs twice.
 */
import type { RuntimeCall } from '../call/call.js';
import { itemCount, splitLaunch } from '../call/launch.js';
import { formatCount } from '../profile/format.js';
import { canSlice, decisionFor, quotesFor, type Decision } from './choose.js';
import { costNow, least, type Quote } from './contest.js';
import type { Processor } from './rates.js';

/** The model can be wrong by this factor for a kernel that has never run. */
const DOUBT = 4;
/** And by this, if its loops depend on data. */
const DOUBT_OF_A_GUESS = 16;
/** A processor is timed for this share of what the next one would cost, so that its code is optimised first. */
const TIMING_SHARE = 1 / 8;
const LEAST_TIMING_MS = 0.5;
/** A shorter slice would time little but its own overhead. */
const SHORTEST_SLICE_MS = 0.05;
const FIRST_SLICE = { items: 16, ms: 0.1 };
const MOST_GROWTH = 4;
/** A slice on `wasm` pays for waking threads and perhaps for copies, so there are few of them. */
const SMALLEST_WASM_SHARE = 1 / 16;
/** Where loops depend on data, a slice of light items says nothing of the next. */
const LARGEST_UNCHARTED_SHARE = { js: 1 / 16, wasm: 1 / 4 };

/** A call that takes the GPU little more than its round trip cannot take the threads long. */
const BRIEF_ON_GPU_MS = 0.5;

/** Slices of a short call would time only how long the threads take to wake, so they run it whole where that is safe. */
function isSafeOnWasm({ situation }: Decision): boolean {
  return situation.isMeasured('js') || (situation.timeOn('gpu') ?? Infinity) < BRIEF_ON_GPU_MS;
}

/** Slices cost next to nothing on `js`, so there they guard against a larger error. */
function doubtOf(processor: Processor): number {
  return processor === 'js' ? DOUBT_OF_A_GUESS : DOUBT;
}

function rivalsOf(processor: Processor, quotes: readonly Quote[]): Quote[] {
  return quotes.filter((quote) => quote.processor !== 'js' && quote.processor !== processor);
}

export class Slicer {
  readonly #total: number;
  readonly #isUncharted: boolean;
  readonly #timed: string[] = [];
  /** On the processor that is running now. */
  #items = 0;
  #spent = 0;
  #lastItems = 0;
  #pace = Infinity;
  #lastPace = Infinity;

  private constructor(
    private readonly whole: RuntimeCall,
    public decision: Decision,
  ) {
    this.#total = itemCount(whole.launch);
    this.#isUncharted = decision.situation.isUncharted;
  }

  /** Gives one only if slices could change where the call runs. */
  static for(call: RuntimeCall, decision: Decision): Slicer | undefined {
    const { situation, quotes, backend } = decision;
    if (!canSlice(call) || situation.isMeasured(backend)) return undefined;
    if (backend === 'wasm' && isSafeOnWasm(decision)) return undefined;
    const chosen = quotes.find(({ processor }) => processor === backend)!;
    const isClose = ({ processor, steady, unpaid, moveTime }: Quote): boolean => {
      const rivals = rivalsOf(processor, quotes);
      if (processor === 'gpu' || rivals.length === 0 || moveTime > chosen.moveTime) return false;
      if (situation.isUncharted) return true;
      if (processor !== backend && (situation.isMeasured(processor) || chosen.unpaid === 0)) return false;
      if (call.descriptor.summary.cost.dataDependent && processor === backend) return true;
      const rival = least(rivals, costNow);
      return (
        rival.unpaid > 0 && steady / DOUBT + unpaid < costNow(chosen) && costNow(rival) < doubtOf(processor) * steady
      );
    };
    const first = quotes.find(isClose);
    return first && new Slicer(call, first === chosen ? decision : decisionFor(call, decision, first));
  }

  #nextSize(left: number): number {
    const { backend, predicted, quotes } = this.decision;
    const rivals = rivalsOf(backend, quotes);
    if (backend === 'gpu' || rivals.length === 0) return left;
    const isGuessed = this.whole.descriptor.summary.cost.dataDependent;
    const expected = this.#items > 0 ? this.#pace * left : (predicted * left) / this.#total;
    const rival = least(rivals, costNow);
    const doubt = isGuessed ? DOUBT_OF_A_GUESS : this.#items > 0 ? 1 : doubtOf(backend);
    const isPlaced = expected * doubt < rival.unpaid + rival.moveTime;
    if (isPlaced && (!isGuessed || backend === 'wasm')) return left;
    const most = isGuessed ? this.#total * LARGEST_UNCHARTED_SHARE[backend] : left;
    if (backend === 'wasm') return Math.min(most, Math.max(this.#total * SMALLEST_WASM_SHARE, 2 * this.#lastItems));
    if (this.#items === 0) return this.#isUncharted ? FIRST_SLICE.items : (left * FIRST_SLICE.ms) / expected;
    const timed = Math.min(most, Math.max(FIRST_SLICE.ms, this.#spent / 3) / this.#pace);
    return Math.min(MOST_GROWTH * this.#lastItems, Math.max(timed, SHORTEST_SLICE_MS / this.#pace));
  }

  /** The next slice, and what is left after it. */
  split(rest: RuntimeCall): [slice: RuntimeCall, after?: RuntimeCall] {
    const size = this.#nextSize(itemCount(rest.launch));
    // Vector code wants a start that is a multiple of its width.
    const [front, after] = splitLaunch(rest.launch, size > 16 ? 16 * Math.round(size / 16) : size);
    return after
      ? [
          { ...rest, launch: front },
          { ...rest, launch: after },
        ]
      : [rest];
  }

  /** Takes the time of a slice, and decides where the items after it run. */
  record(slice: RuntimeCall, time: number, after: RuntimeCall | undefined): void {
    const { situation, work, backend } = this.decision;
    this.#lastItems = itemCount(slice.launch);
    this.#items += this.#lastItems;
    this.#spent += time;
    if (this.#items === this.#total) return this.decision.reuse.add(this.#spent);
    // A slice can be slow for want of optimised code, or by an interruption. Only two in a row point to its data.
    const pace = Math.max(time, 1e-4) / this.#lastItems;
    const { dataDependent } = this.whole.descriptor.summary.cost;
    this.#pace = Math.min(pace, dataDependent ? this.#lastPace : this.#pace);
    this.#lastPace = pace;
    if (!after) return situation.hint(backend, work, (this.#spent / this.#items) * this.#total);
    const rivals = rivalsOf(backend, this.decision.quotes);
    const timing = Math.max(LEAST_TIMING_MS, TIMING_SHARE * Math.min(...rivals.map(({ unpaid }) => unpaid)));
    if (this.#spent < timing) return;
    situation.hint(backend, work, this.#pace * this.#total);
    this.#reconsider(itemCount(after.launch) / this.#total);
  }

  #reconsider(share: number): void {
    const { situation, work, backend } = this.decision;
    const quotes = quotesFor(this.whole, work, situation);
    const toFinish = ({ steady, unpaid, moveTime }: Quote): number => share * steady + unpaid + moveTime;
    const present = quotes.find(({ processor }) => processor === backend)!;
    const next = least([present, ...rivalsOf(backend, quotes)], toFinish);
    this.decision = decisionFor(this.whole, { work, situation, quotes }, next);
    if (next === present) return;
    situation.contest.concede(backend);
    this.#timed.push(`${formatCount(this.#items)} items on ${backend}`);
    [this.#items, this.#spent, this.#lastItems, this.#pace, this.#lastPace] = [0, 0, 0, Infinity, Infinity];
  }

  /** For the report. */
  get note(): string | undefined {
    return this.#timed.length > 0 ? `it was placed after timing a first ${this.#timed.join(' and ')}` : undefined;
  }
}
