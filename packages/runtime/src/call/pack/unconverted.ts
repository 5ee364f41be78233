/**
 * Converting lists can take many times as long as a light kernel's work, so `auto` may run the kernel's own source on
 * them. That has no bounds checks. So it serves only calls with the same range, lengths and scalars as one that has passed
 * them, in a kernel where nothing else decides an index.
 */
import { evaluateFormulas } from '../../../../format/src/formula.js';
import type { Tabled } from '../../../../format/src/tree/nodes.js';
import { runItems } from '../../engines/js/source.js';
import { formatTime } from '../../profile/format.js';
import { Samples } from '../../profile/samples.js';
import type { Report } from '../../types.js';
import type { Request, RuntimeCall } from '../call.js';
import { haveSameItems } from './spares.js';

/** The source is slow until the engine has optimised it, so it gets this many calls to prove itself. */
const TRIAL_CALLS = 4;

/** A call that has passed its checks. */
interface Precedent {
  /** The scalar inputs that decide an index. */
  readonly scalars: readonly number[];
  readonly measures: readonly number[];
  readonly rowLengths: readonly Int32Array[];
  readonly reason: string;
  /** With its conversion. */
  readonly time: number;
  readonly sourceTimes: Samples;
}

const precedents = new WeakMap<object, Precedent>();

function isEligible({ descriptor, capture, options }: Request): boolean {
  const { summary, inputs } = descriptor;
  const isPlain =
    !summary.needsGroups &&
    !summary.usesRandom &&
    !summary.logs &&
    !summary.mayGoDeeper &&
    descriptor.options.precision !== 'f32';
  const isFlat = ({ input, residents }: (typeof capture.nested)[number]): boolean => {
    const { shape, within = [] } = inputs[input] as Tabled & { shape: string };
    const isColumn = shape === 'list' && within.every((step) => typeof step === 'string');
    return !residents?.some(Boolean) && (isColumn || within.length === 0);
  };
  // Nothing could abort a loop in the source.
  const isWatched = options.onProgress ?? (summary.cost.dataDependent && options.signal);
  const isSimple = options.backend === 'auto' && !options.swap && !isWatched;
  return isPlain && isSimple && !capture.hasResidents && capture.nested.every(isFlat);
}

/** All that decides an index, apart from the lengths of rows. */
function measuresOf({ capture, launch }: Request, scalars: readonly number[]): number[] {
  const measures = [
    launch.passes,
    ...launch.size,
    ...launch.localSize,
    ...launch.start,
    ...launch.end,
    ...capture.lengths,
  ];
  for (const input of scalars) measures.push(capture.values[input] as number);
  for (const { items } of capture.nested) measures.push(items.length);
  return measures;
}

function rowsOf({ descriptor, capture }: Request): unknown[][][] {
  return capture.nested
    .filter(({ input }) => descriptor.inputs[input].shape === 'rows')
    .map(({ items }) => items as unknown[][]);
}

function haveLengths(rows: readonly unknown[][], lengths: Int32Array): boolean {
  for (let r = 0; r < rows.length; r++) if (rows[r].length !== lengths[r]) return false;
  return true;
}

function hasShapeOf(request: Request, { scalars, measures, rowLengths }: Precedent): boolean {
  return (
    haveSameItems(measuresOf(request, scalars), measures) &&
    rowsOf(request).every((rows, i) => haveLengths(rows, rowLengths[i]))
  );
}

/** For a call that has succeeded. If converting took long, adds that to its report, and remembers the call as a precedent. */
export function noteConversion(request: Request, call: RuntimeCall, report: Report, converting: number): Report {
  const work = report.profile.reduce((sum, { type, start, end }) => sum + (type === 'execute' ? end - start : 0), 0);
  if (request.options.backend !== 'auto' || converting < work / 2) return report;
  const clause = `converting its lists took a measured ${formatTime(converting)}, against ${formatTime(work)} of work`;
  const { checkInputs, steps, holds } = request.descriptor.js.likely;
  const known = precedents.get(request.descriptor);
  if (
    checkInputs &&
    isEligible(request) &&
    !(known && hasShapeOf(request, known)) &&
    evaluateFormulas(steps, call.values, call.launch)[holds] === 1
  ) {
    const inProofs = steps.flatMap((step) => (typeof step !== 'number' && step[0] === 'input' ? [step[1]] : []));
    const scalars = [...checkInputs, ...inProofs].filter((input) => typeof request.capture.values[input] === 'number');
    const measures = measuresOf(request, scalars);
    const rowLengths = rowsOf(request).map((rows) => new Int32Array(rows.map(({ length }) => length)));
    const reason = `Its own source runs on the lists as they are, because in an earlier call ${clause}.`;
    precedents.set(request.descriptor, {
      scalars,
      measures,
      rowLengths,
      reason,
      time: converting + work,
      sourceTimes: new Samples(),
    });
  }
  return { ...report, reason: `${report.reason.slice(0, -1)}; ${clause}.` };
}

/** Gives nothing unless it has run the call. The kernel's fields must still be as they were at the call. */
export function runUnconverted(request: Request): Report | undefined {
  const precedent = precedents.get(request.descriptor);
  if (!precedent || !isEligible(request)) return undefined;
  const { sourceTimes, time, reason } = precedent;
  if ((sourceTimes.total >= TRIAL_CALLS && sourceTimes.typical > time) || !hasShapeOf(request, precedent))
    return undefined;
  const start = performance.now();
  runItems(request.owner as { run(): void }, request.launch);
  const end = performance.now();
  sourceTimes.add(end - start);
  return { backend: 'js', reason, profile: [{ type: 'execute', label: request.descriptor.name, start, end }] };
}
