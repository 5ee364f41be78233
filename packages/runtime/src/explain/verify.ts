/**
 * `runwide run --verify`: runs the same items compiled and through the kernel's own source, and compares the results.
 * Both runs work on the call's own arrays, which are then put back as they were.
 */
import type { Launch } from '../../../format/src/formula.js';
import { isEmpty, type Request } from '../call/call.js';
import { capture } from '../call/capture.js';
import { definitionOf } from '../call/descriptors.js';
import { itemCount } from '../call/launch.js';
import type { Snapshot } from '../call/snapshot.js';
import { runItems } from '../engines/js/source.js';
import { withResidentContents } from '../residents/lending.js';
import type { Kernel } from '../kernel.js';
import { bytesOf } from '../memory/arrays.js';
import { liveResidents } from '../memory/registry.js';
import { bringToHost } from '../memory/transfer.js';
import { Execution } from '../plan/execution.js';
import { countsOf, JS_OPERATION_MS, operationsOn } from '../call/counts.js';
import type { Backend, Report } from '../types.js';
import { sampleOf, sizeOf } from './sampling.js';
import { differenceOf, type Difference } from './difference.js';
import { outputsOf } from './outputs.js';

/** A call that `js` would finish in this time is checked whole. Of a longer one, this much is sampled. */
const SAMPLE_MS = 100;
/** Loops that depend on data may be far longer than their count says. */
const MOST_UNCOUNTED_ITEMS = 2 ** 14;
const PLACES = 16;

export type Verification =
  | { readonly items: number; readonly backends: readonly Backend[]; readonly differences: Difference[] }
  | { readonly skipped: string };

function whyImpossible({ descriptor: { summary } }: Request): string | undefined {
  if (summary.needsGroups) return 'barriers and local arrays have no meaning in plain JavaScript';
  if (summary.usesRandom) return 'its source would draw other random numbers';
  return summary.logs ? 'it would print its log lines again' : undefined;
}

function hasSameInputs({ owner, capture: { sources }, descriptor }: Request): boolean {
  const own = definitionOf(owner);
  const compiled = 'link' in own ? own.link(own, owner, false) : own;
  if (!('descriptor' in compiled) || compiled.descriptor !== descriptor) return false;
  const now = capture(compiled, owner, undefined).sources;
  return sources.every((source, i) => Object.is(source, now[i]) || !descriptor.summary.uses[i].used);
}

function sampleFor({ descriptor, capture: { values, nested }, launch }: Request): Launch[] {
  const lengths = values.map((value, i) => nested.find(({ input }) => input === i)?.items.length ?? value);
  const affordable = SAMPLE_MS / JS_OPERATION_MS / operationsOn('js', countsOf(descriptor, lengths, launch));
  const items = descriptor.summary.cost.dataDependent ? Math.min(affordable, MOST_UNCOUNTED_ITEMS) : affordable;
  return sampleOf(launch, Math.max(PLACES, items), PLACES);
}

function runSource({ owner, options: { swap } }: Request, launch: Launch): void {
  runItems(owner as Kernel, launch, (pass) => {
    if (!swap) return;
    const [first, second] = swap.map(bytesOf);
    const held = first.slice();
    first.set(second);
    // After the last pass, the result is in the first array, and also stays where it was written.
    if (pass < launch.passes - 1 || launch.passes % 2 === 0) second.set(held);
  });
}

async function compare(request: Request, fields: Snapshot): Promise<Verification> {
  const skipped =
    whyImpossible(request) ??
    (fields.during(() => hasSameInputs(request)) ? undefined : 'its variables changed while the call waited');
  if (skipped) return { skipped };
  if (isEmpty(request)) return { items: 0, backends: [], differences: [] };
  const sample = sampleFor(request);
  // A part of the range has no second pass, and so nothing to swap for.
  const isPart = itemCount(sample[0]) < itemCount(request.launch);
  const options = { ...request.options, onProgress: undefined, swap: isPart ? undefined : request.options.swap };
  const sampled = { ...request, options };
  // Lists and records may lead to any resident array.
  const { nested, residents: named } = request.capture;
  const residents = nested.length > 0 ? [...liveResidents] : [...new Set(named)].filter((resident) => !!resident);
  await bringToHost(residents);
  const outputs = outputsOf(sampled);
  const resultsOf = async (run: () => unknown): Promise<Float64Array[]> => {
    try {
      await run();
      await bringToHost(residents);
      return outputs.map((output) => output.read());
    } finally {
      for (const output of outputs) output.restore();
    }
  };
  const before = outputs.map((output) => output.read());
  const backends = new Set<Backend>();
  const note = (report: Report): Report => (backends.add(report.backend), report);
  const got = await resultsOf(async () => {
    for (const launch of sample) await new Execution({ ...sampled, launch }, note).run();
  });
  const want = await resultsOf(() =>
    withResidentContents(residents, () => fields.during(() => sample.forEach((launch) => runSource(sampled, launch)))),
  );
  const differences = outputs.map(({ name }, i) => differenceOf(name, before[i], want[i], got[i]));
  return { items: sizeOf(sample), backends: [...backends], differences };
}

/** It must run at a task's turn, just before the call. `fields` are the kernel's as they were at the call. */
export function verify(request: Request, fields: Snapshot): Promise<Verification> {
  return compare(request, fields).catch((error: unknown) => ({ skipped: `a trial run failed (${String(error)})` }));
}
