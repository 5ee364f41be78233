/**
 * Runs a call on lists, records or rows. Converting them can take many times as long as a light kernel's work, so `auto`
 * gives them to `js` as they are, until the work is seen to be worth more than that.
 */
import type { JsBinder, JsLists, LikelyBody } from '../../../format/src/contracts/js.js';
import type { InputUse } from '../../../format/src/descriptor.js';
import type { Input, Tabled } from '../../../format/src/tree/nodes.js';
import { callOf, type Request, type RuntimeCall } from '../call/call.js';
import { badField, isColumn, type Nested } from '../call/capture.js';
import { totalOperations } from '../call/counts.js';
import { isAsExpected } from '../call/expectations.js';
import { accessorOf } from '../call/getters.js';
import { itemCount } from '../call/launch.js';
import { Refusal } from '../call/refusal.js';
import { reportOf, timeOfItems } from '../call/report.js';
import { ALLOWANCE_MS, canSlice, isSmall, smallWork } from '../choice/small.js';
import type { Supervisor } from '../engines/engine.js';
import { faultMaker, firstPartOf, fits } from '../engines/js/program.js';
import { runInParts } from '../engines/js/sweep.js';
import { KernelError } from '../errors.js';
import { paceOf } from '../profile/pace.js';
import type { NumberArray, Report } from '../types.js';

/** Converting a number that is only read, one that is written too, and any call. */
const CONVERTING_MS = { read: 1e-5, written: 4e-5, call: 0.02 };
/** Work of this many times the conversion gains by threads, and loses little while they start. */
const WORTH_CONVERTING = 3;
/** A body's first milliseconds say little of its speed, and nor do a call's. */
const COLD_MS = 10;
const LEAST_TIMED_MS = 2;
/** Lists of up to this many numbers are checked before each call. All are checked as they are read. */
const MOST_CHECKED_AHEAD = 1024;

const AS_THEY_ARE = 'Too little work to pay for converting its lists, so js uses them as they are.';

const bodies = new WeakMap<LikelyBody, { binder: JsBinder; ms: number }>();
const checked = new WeakSet<object>();
let packing: typeof import('./packed.js') | undefined;

const loadPacking = async (): Promise<typeof import('./packed.js')> => (packing ??= await import('./packed.js'));

/** Whether each element that is read has its type, and none that is written is frozen. */
function isSound(input: Input, items: readonly unknown[], { read, written }: InputUse): boolean {
  const type = 'boolean' in input ? 'boolean' : 'number';
  const isOpen = (holder: unknown): boolean => !written || !Object.isFrozen(holder);
  const hasType = (value: unknown): boolean => !read || typeof value === type;
  const isSoundList = (list: unknown): boolean => isOpen(list) && (list as unknown[]).every(hasType);
  if (input.shape === 'rows') return items.every(isSoundList);
  const { within = [], key } = input as Tabled & { key?: string };
  if (key === undefined && within.length === 0) return isSoundList(items);
  const [last, ...path] = (key === undefined ? within : [...within, key]).toReversed() as string[];
  return items.every((item) => {
    const holder = path.reduceRight((outer, step) => Object(outer)[step] as unknown, item);
    return isOpen(holder) && hasType(Object(holder)[last]);
  });
}

/** A long list is checked once, and only for a call that updates data, which an error halfway would leave spoiled. */
function passesCheckAhead({ descriptor: { inputs, summary }, capture }: Request, numbers: number): boolean {
  const isShort = numbers <= MOST_CHECKED_AHEAD;
  if (!isShort && !summary.uses.some(({ read, written }) => read && written)) return true;
  const sourceOf = ({ input }: Nested): object => Object(capture.sources[input]) as object;
  const due = capture.nested.filter((each) => isShort || !checked.has(sourceOf(each)));
  const isUsed = ({ input }: Nested): boolean => summary.uses[input].read || summary.uses[input].written;
  if (!due.filter(isUsed).every(({ input, items }) => isSound(inputs[input], items, summary.uses[input]))) return false;
  for (const each of due) checked.add(sourceOf(each));
  return true;
}

/** Rows are taken to be as long as the one in the middle. */
function numbersIn(input: Input, { items }: Nested): number {
  return items.length * (input.shape === 'rows' ? 1 + ((items[items.length >> 1] as unknown[])?.length ?? 0) : 1);
}

/** The checks of converting that the body does not make itself. */
function isUsable({ descriptor: { inputs, summary }, capture: { nested, roots } }: Request): boolean {
  if (nested.some(({ input }) => inputs[input].shape === 'array')) return false;
  for (const expectation of summary.expects ?? []) {
    const [input, , is] = expectation;
    if (is === 'apart' || (inputs[input] as Tabled).within?.length) return false;
    const records = isColumn(inputs[input]) ? nested.find((each) => each.input === input)!.items : [];
    if (!records.every((record) => isAsExpected(record, expectation, roots))) return false;
  }
  if (!nested.some(({ input }) => summary.uses[input].written && isColumn(inputs[input]))) return true;
  // A setting is read once, and its getter may read a record.
  return inputs.every(({ root, path = [] }) => {
    let holder = roots[root];
    return path.every((key) => !accessorOf(holder, key) && ((holder = Object(holder)[key]), true));
  });
}

/** The call as formulas see it, with the lengths that its lists would have as flat arrays. */
function withLengths(call: RuntimeCall, body: LikelyBody, items: JsLists['items']): RuntimeCall {
  const { inputs } = call.descriptor;
  const [values, kinds] = [[...call.values], [...call.kinds]];
  inputs.forEach((input, i) => {
    const list = items[input.shape === 'rowBounds' ? input.rows : i];
    if (!list) return;
    const length = input.shape === 'rows' ? 2 ** 31 - 1 : list.length * (input.shape === 'rowBounds' ? 2 : 1);
    [values[i], kinds[i]] = [{ length } as NumberArray, body.kinds[i]];
  });
  return { ...call, values, kinds };
}

function refuse(): never {
  throw new TypeError('an element is not a number');
}

/** Converting names the element at fault. */
async function explain(request: Request, cause: unknown): Promise<never> {
  if (cause instanceof KernelError) throw cause;
  const named = await (await loadPacking()).pack(request).catch((error: unknown) => error);
  // A refusal would run the call again.
  if (named instanceof KernelError && !(named instanceof Refusal)) throw named;
  const { name, inputs } = request.descriptor;
  const lists = request.capture.nested.map(({ input }) => inputs[input].name).join('` or `');
  throw badField(name, lists, `could not be read or written: ${String(cause)}.`);
}

/** Gives nothing if the lists must be converted. */
function runInPlace(request: Request, body: LikelyBody): Report | Promise<Report> | undefined {
  const { descriptor, capture } = request;
  const { inputs, summary } = descriptor;
  const items: (readonly unknown[])[] = [];
  let [numbers, converting] = [0, CONVERTING_MS.call];
  for (const nested of capture.nested) {
    const { read, written } = summary.uses[nested.input];
    const count = read || written ? numbersIn(inputs[nested.input], nested) : 0;
    items[nested.input] = nested.items;
    numbers += count;
    converting += count * (written ? CONVERTING_MS.written : CONVERTING_MS.read);
  }
  const call = callOf(request);
  const sized = withLengths(call, body, items);
  if (!bodies.has(body)) bodies.set(body, { binder: body.load(globalThis, faultMaker(descriptor.js)), ms: 0 });
  const state = bodies.get(body)!;
  const [pace, operations] = [paceOf('js', descriptor), totalOperations('js', sized)];
  const isHeavy = (ms: number): boolean => ms > WORTH_CONVERTING * converting;
  const isUnwatched = summary.cost.dataDependent && !canSlice(call);
  if (isHeavy(pace.typical * operations) && (isUnwatched || !isSmall(sized))) {
    return runConverted(request).then((report) => {
      // This corrects a time that an interruption has spoiled.
      if (report.backend === 'js') pace.measure(timeOfItems(report), operations);
      return report;
    });
  }
  if (!fits(body, sized) || !isUsable(request) || !passesCheckAhead(request, numbers)) return undefined;

  const start = performance.now();
  const total = itemCount(call.launch);
  const lists = { items, refuse };
  const run = (part: RuntimeCall): Promise<void> | undefined =>
    runInParts(part, state.binder, firstPartOf(sized), { lists })?.catch((error: unknown) => explain(request, error));
  const supervisor: Supervisor = {
    afterPart(_items, _time, left) {
      const ms = performance.now() - start;
      const rest = (ms * left) / (total - left);
      const isTimed = ms > Math.max(COLD_MS - state.ms, LEAST_TIMED_MS);
      return isTimed && smallWork.ms + ms + rest / 3 > ALLOWANCE_MS && isHeavy(rest) && canSlice(call);
    },
  };
  const finish = (): Report | Promise<Report> => {
    const { rest } = supervisor;
    const [ms, done] = [performance.now() - start, total - (rest ? itemCount(rest) : 0)];
    pace.measure(ms, (operations * done) / total, state.ms > COLD_MS);
    smallWork.ms += ms;
    state.ms += ms;
    if (!rest) return reportOf('js', AS_THEY_ARE, call);
    const { seed, profile } = call;
    const notes = [`its first ${done} items ran on js, before its lists were converted`];
    return runConverted({ ...request, launch: rest }, { seed, profile, notes }).catch(async (error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      await run({ ...call, launch: rest });
      return reportOf('js', `Its lists cannot be converted: ${error.sentence}`, call);
    });
  };
  return run({ ...call, supervisor })?.then(finish) ?? finish();
}

async function runConverted(...args: Parameters<typeof import('./packed.js').runPacked>): Promise<Report> {
  return (packing ?? (await loadPacking())).runPacked(...args);
}

export function runOnLists(request: Request): Report | Promise<Report> {
  const { descriptor, capture, options } = request;
  const body = descriptor.js.inPlace;
  const isSimple = options.backend === 'auto' && !options.isWatched && !capture.hasResidents;
  return (body && isSimple && !descriptor.summary.mayGoDeeper && runInPlace(request, body)) || runConverted(request);
}
