/**
 * Runs a call on lists, records or rows as they are. Converting them can take many times as long as a light kernel's work,
 * so `auto` does this until the work is seen to be worth more than that.
 *
 * Descriptors import this through the index, which spares a first call a lazy import. A bundler loads whatever the index
 * imports if any chunk uses it, so nothing else may import this file.
 */
import type { JsBinder, JsLists, LikelyBody } from '../../../format/src/contracts/js.js';
import type { Launch } from '../../../format/src/formula.js';
import type { Tabled } from '../../../format/src/tree/nodes.js';
import { callOf, writesInput, type Request, type RuntimeCall } from '../call/call.js';
import { badField, isColumn, type Capture } from '../call/capture.js';
import { totalOperations } from '../call/counts.js';
import { isAsExpected } from '../call/expectations.js';
import { accessorOf } from '../call/getters.js';
import { itemCount } from '../call/launch.js';
import { Refusal } from '../call/refusal.js';
import { reportOf } from '../call/report.js';
import { isSmall, smallWork, timeBeyondAllowance } from '../choice/small.js';
import type { Supervisor } from '../engines/engine.js';
import { faultMaker, firstPartOf, fits } from '../engines/js/program.js';
import { runInParts } from '../engines/js/sweep.js';
import { KernelError } from '../errors.js';
import { paceOf, timeOfItems } from '../profile/pace.js';
import type { NumberArray, Report } from '../types.js';
import { loadPacking } from './execution.js';
import { keepOutputs } from './undo.js';

/** Converting a number that is only read, one that is written too, and any call. */
const CONVERTING_MS = { read: 1e-5, written: 4e-5, call: 0.02 };
/** Work of this many times the conversion gains by threads, and loses little while they start. */
const WORTH_CONVERTING = 3;
/** A body's first milliseconds say little of its speed. */
const COLD_MS = 10;
/** A call can be undone if its lists are new, or have at most this many numbers. Copying a light call's outputs doubles its time. */
const SHORT_LISTS = 1024;
/** Outputs larger than this, and than `each` for every item and number, are not copied: converting checks the lists sooner. */
const MOST_COPIED = { bytes: 2 ** 22, each: 16 };

const AS_THEY_ARE = 'Too little work to pay for converting its lists, so js uses them as they are.';

/** What stays the same from call to call, while the fields, the lengths of the lists and the range do. */
interface Terms {
  readonly launch: Launch;
  readonly lengths: readonly number[];
  readonly lists: JsLists;
  /** The call as formulas see it. */
  readonly sized: RuntimeCall;
  readonly operations: number;
  readonly firstPart: number;
  readonly numbers: number;
  readonly convertingMs: number;
  readonly isUsable: boolean;
}

const bodies = new WeakMap<LikelyBody, { binder: JsBinder; ms: number }>();
const knownTerms = new WeakMap<Capture, Terms>();
/** The lists that a call has gone through without meeting a wrong element. */
const sound = new WeakSet<object>();

function refuse(): never {
  throw new TypeError('an element is not a number');
}

/** A setting is read once, and its getter may read a record that the kernel writes. */
function mayReadRecords({ descriptor: { inputs, summary }, capture: { nested, roots } }: Request): boolean {
  if (!nested.some(({ input }) => summary.uses[input].written && isColumn(inputs[input]))) return false;
  return inputs.some(({ root, path = [] }) => {
    let holder = roots[root];
    return path.some((key) => accessorOf(holder, key) || void (holder = Object(holder)[key]));
  });
}

function meetsExpectations({ descriptor: { inputs, summary }, capture: { nested, roots } }: Request): boolean {
  return summary.expects!.every((expectation) => {
    const [input, , is] = expectation;
    if (is === 'apart' || (inputs[input] as Tabled).within?.length) return false;
    const records = isColumn(inputs[input]) ? nested.find((each) => each.input === input)!.items : [];
    return records.every((record) => isAsExpected(record, expectation, roots));
  });
}

function termsOf(request: Request, call: RuntimeCall, body: LikelyBody): Terms {
  const { descriptor, capture, launch } = request;
  const { inputs, summary } = descriptor;
  const known = knownTerms.get(capture);
  if (known?.launch === launch && capture.nested.every(({ items }, i) => items.length === known.lengths[i]))
    return known;

  const lists = { items: [] as unknown[][], refuse };
  const lengths: number[] = [];
  let [numbers, convertingMs, hasBody] = [0, CONVERTING_MS.call, true];
  for (const { input, items } of capture.nested) {
    const { read, written } = summary.uses[input];
    // Rows are taken to be as long as the one in the middle.
    const each = inputs[input].shape === 'rows' ? 1 + ((items[items.length >> 1] as unknown[])?.length ?? 0) : 1;
    const count = read || written ? items.length * each : 0;
    lengths.push((lists.items[input] = items).length);
    numbers += count;
    convertingMs += count * (written ? CONVERTING_MS.written : CONVERTING_MS.read);
    hasBody &&= inputs[input].shape !== 'array';
  }
  // Formulas get the lengths that the lists would have as flat arrays.
  const [values, kinds] = [call.values.slice(), call.kinds.slice()];
  inputs.forEach((input, i) => {
    const list = lists.items[input.shape === 'rowBounds' ? input.rows : i];
    if (!list) return;
    const length = input.shape === 'rows' ? 2 ** 31 - 1 : list.length * (input.shape === 'rowBounds' ? 2 : 1);
    values[i] = { length } as NumberArray;
    kinds[i] = body.kinds[i];
  });
  const sized = { ...call, values, kinds, inputs: { ...capture } };
  const isUsable = hasBody && fits(body, sized) && !mayReadRecords(request);
  const [operations, firstPart] = [totalOperations('js', sized), firstPartOf(sized)];
  const terms = { launch, lengths, lists, sized, operations, firstPart, numbers, convertingMs, isUsable };
  knownTerms.set(capture, terms);
  return terms;
}

function writtenBytes(call: RuntimeCall): number {
  let bytes = 0;
  call.values.forEach(
    (value, i) => (bytes += typeof value !== 'number' && writesInput(call, i) ? value.byteLength : 0),
  );
  return bytes;
}

/** The body only notices that an element is wrong. Converting says which, and why. */
async function explain(request: Request, cause: unknown): Promise<never> {
  if (cause instanceof KernelError) throw cause;
  const named = await (await loadPacking()).pack(request).catch((error: unknown) => error);
  // A refusal would run the call again.
  if (named instanceof KernelError && !(named instanceof Refusal)) throw named;
  const { name, inputs } = request.descriptor;
  const lists = request.capture.nested.map(({ input }) => inputs[input].name).join('` or `');
  throw badField(name, lists, `could not be read or written: ${String(cause)}.`);
}

/** It converts the lists for the rest of the items, if their work turns out heavy. */
function runBody(request: Request, call: RuntimeCall, body: LikelyBody, terms: Terms): Report | Promise<Report> {
  const { descriptor } = request;
  let state = bodies.get(body)!;
  if (!state) bodies.set(body, (state = { binder: body.load(globalThis, faultMaker(descriptor.js)), ms: 0 }));
  const start = performance.now();
  const total = itemCount(call.launch);
  const run = (part: RuntimeCall): Promise<void> | undefined =>
    runInParts(part, state.binder, terms.firstPart, terms)?.catch((error: unknown) => explain(request, error));
  const supervisor: Supervisor = {
    afterPart: (_items, _time, left) =>
      timeBeyondAllowance(call, performance.now() - start, left) > WORTH_CONVERTING * terms.convertingMs,
  };
  const convertRest = async (launch: Launch): Promise<Report> => {
    const { seed, profile } = call;
    const notes = [`its first ${total - itemCount(launch)} items ran on js, before its lists were converted`];
    try {
      return await (await loadPacking()).runPacked({ ...request, launch }, { seed, profile, notes });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await run({ ...call, launch });
      return reportOf('js', `Its lists cannot be converted: ${error.sentence}`, call);
    }
  };
  const finish = (): Report | Promise<Report> => {
    const { rest } = supervisor;
    const ms = performance.now() - start;
    const share = rest ? 1 - itemCount(rest) / total : 1;
    paceOf('js', descriptor).measure(ms, terms.operations * share, state.ms > COLD_MS);
    smallWork.ms += ms;
    state.ms += ms;
    return rest ? convertRest(rest) : reportOf('js', AS_THEY_ARE, call);
  };
  return run({ ...call, supervisor })?.then(finish) ?? finish();
}

async function runConverted(request: Request, { operations }: Terms): Promise<Report> {
  const report = await (await loadPacking()).runPacked(request);
  // This corrects a time that an interruption has spoiled.
  if (report.backend === 'js') paceOf('js', request.descriptor).measure(timeOfItems(report), operations);
  return report;
}

/** Gives nothing if the lists must be converted. */
export function runInPlace(request: Request): Report | Promise<Report> | undefined {
  const { descriptor, capture, options } = request;
  const { summary } = descriptor;
  const body = descriptor.js.inPlace;
  if (!body || options.backend !== 'auto' || options.isWatched || capture.hasResidents || summary.mayGoDeeper)
    return undefined;
  const call = callOf(request);
  const terms = termsOf(request, call, body);
  const isHeavy = paceOf('js', descriptor).typical * terms.operations > WORTH_CONVERTING * terms.convertingMs;
  if (isHeavy && !isSmall(terms.sized)) return runConverted(request, terms);
  if (!terms.isUsable || (summary.expects && !meetsExpectations(request))) return undefined;

  const sources = capture.nested.map(({ input }) => capture.sources[input] as object);
  if (terms.numbers > SHORT_LISTS && sources.every((list) => sound.has(list)))
    return runBody(request, call, body, terms);
  const isCheap = writtenBytes(call) <= MOST_COPIED.bytes + MOST_COPIED.each * (terms.numbers + itemCount(call.launch));
  const undo = isCheap ? keepOutputs(call) : undefined;
  const pass = (report: Report): Report => (sources.forEach((list) => sound.add(list)), report);
  const result = undo ? runBody(request, call, body, terms) : runConverted(request, terms);
  if (!(result instanceof Promise)) return pass(result);
  return result.then(pass, (error: KernelError) => {
    if (error.code === 'bad-field') undo?.();
    throw error;
  });
}
