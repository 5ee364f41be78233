/**
 * Runs a call slice by slice on the CPU, while its cost is in doubt or a faster processor is being set up, and moves
 * the rest once another would finish it sooner. The slices are the real work, so no item runs twice.
 */
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { formatCount } from '../profile/format.js';
import { warmingProcessor, warmUp } from './availability.js';
import { canSlice, quotesFor } from './choose.js';
import { Decision } from './decision.js';
import { costNow, least, type Quote } from './policy.js';

/** The model can be wrong by this factor for a kernel that has never run, and by more if its loops depend on data. */
const DOUBT = { counted: 4, guessed: 16 };
/** A processor is timed for this share of a rival's set-up, and at least this long, so that its code is optimised. */
const TIMING = { share: 1 / 8, ms: 0.5 };
/** Slices on `js` grow from the first to the longest. On `wasm` each pays for waking threads, so there are few. */
const SLICE = { firstItems: 16, firstMs: 0.1, growth: 4, longestMs: 2, shareOnWasm: 1 / 16 };
const WAKING_MS = 5;

export class Slicer {
  readonly #total: number;
  readonly #isGuessed: boolean;
  readonly #timed: string[] = [];
  /** On the processor that is running now. */
  #items = 0;
  #spent = 0;
  #lastItems = 0;
  #lastPace = Infinity;

  private constructor(
    private readonly whole: RuntimeCall,
    public decision: Decision,
  ) {
    this.#total = itemCount(whole.launch);
    this.#isGuessed = whole.descriptor.summary.cost.dataDependent;
  }

  /** Gives one only if slices could change where the call runs, or fill a wait. */
  static for(call: RuntimeCall, decision: Decision): Slicer | undefined {
    const { quote, facts } = decision;
    const [js] = facts.quotes;
    if (!canSlice(call) || facts.quotes.length === 1 || js.processor !== 'js') return undefined;
    const slicer = new Slicer(call, decision);
    if (quote === js) return !js.isMeasured || warmingProcessor() ? slicer : undefined;
    if (js.moveTime > quote.moveTime) return undefined;
    const isClose = quote.unpaid > 0 && js.steady >= costNow(quote) && js.steady < DOUBT.counted * costNow(quote);
    if (isClose || facts.situation.isUncharted) {
      slicer.decision = new Decision(call, facts, js);
      return slicer;
    }
    return slicer.#isGuessed && quote.processor === 'wasm' && !quote.isMeasured && !js.isMeasured ? slicer : undefined;
  }

  /** How many items to run next, of those that are `left`. */
  nextSize(left: number): number {
    const { backend, quote, facts } = this.decision;
    const rivals = facts.quotes.filter(({ processor }) => processor !== 'js' && processor !== backend);
    if (backend === 'gpu' || rivals.length === 0) return left;
    const pace = this.#items > 0 ? this.#lastPace : quote.steady / this.#total;
    if (backend === 'wasm') {
      const isPlaced =
        pace * left * DOUBT.guessed < Math.min(...rivals.map(({ unpaid, moveTime }) => unpaid + moveTime));
      const grown = Math.max(this.#total * SLICE.shareOnWasm, 2 * this.#lastItems);
      return isPlaced || !this.#isGuessed ? left : Math.min(grown, this.#total / 4);
    }
    if (this.#items === 0) return facts.situation.isUncharted ? SLICE.firstItems : SLICE.firstMs / pace;
    // Where loops depend on data, a slice of light items says nothing of the next.
    const most = this.#isGuessed ? Math.max(this.#total / 16, SLICE.firstMs / pace) : left;
    return Math.min(SLICE.growth * this.#lastItems, SLICE.longestMs / pace, most);
  }

  /** Takes the time of a slice, and decides where the items that are `left` run. */
  record(items: number, time: number, left: number): void {
    const { backend, facts } = this.decision;
    [this.#lastItems, this.#items, this.#spent] = [items, this.#items + items, this.#spent + time];
    if (this.#items === this.#total) return this.decision.add(this.#spent);
    // A slice can be slow for want of optimised code, or by an interruption. Only two in a row point to its data.
    const pace = Math.min(Math.max(time, 1e-4) / items, this.#lastPace);
    this.#lastPace = Math.max(time, 1e-4) / items;
    // A first slice on `wasm` may be all the threads' waking.
    if (left > 0 && this.#items === items && time < WAKING_MS) return;
    const unpaid = facts.quotes.flatMap((quote) => (['js', backend].includes(quote.processor) ? [] : quote.unpaid));
    if (left > 0 && this.#spent < Math.max(TIMING.ms, TIMING.share * Math.min(...unpaid))) return;
    facts.situation.hint(backend, facts.work, (left > 0 ? pace : this.#spent / this.#items) * this.#total);
    if (left > 0) this.#reconsider(left / this.#total);
  }

  #reconsider(share: number): void {
    const {
      backend,
      facts: { situation, work },
    } = this.decision;
    const quotes = quotesFor(this.whole, work, situation);
    const present = quotes.find(({ processor }) => processor === backend)!;
    const toFinish = ({ steady, unpaid, moveTime }: Quote): number => share * steady + unpaid + moveTime;
    let next = least([present, ...quotes.filter(({ processor }) => processor !== 'js')], toFinish);
    // Threads start and code compiles in the background, so the items go on meanwhile. Opening a GPU holds this thread.
    if (next.processor === 'wasm' && next.unpaid > 0 && share * present.steady < next.unpaid / TIMING.share) {
      void warmUp('wasm', this.whole, situation);
      next = present;
    }
    this.decision = new Decision(this.whole, { work, situation, quotes }, next);
    if (next === present) return;
    situation.policy.moved(next.processor);
    this.#timed.push(`${formatCount(this.#items)} items on ${backend}`);
    [this.#items, this.#spent, this.#lastItems, this.#lastPace] = [0, 0, 0, Infinity];
  }

  /** For the report. */
  get note(): string | undefined {
    return this.#timed.length > 0 ? `it was placed after timing a first ${this.#timed.join(' and ')}` : undefined;
  }
}
