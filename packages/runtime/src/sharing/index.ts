/** Runs the calls whose items may share elements: with atomics, in order, or with a check. It loads when there first is one. */
import type { Treatment, Verdict } from '../../../format/src/contracts/sharing.js';
import type { RuntimeCall } from '../call/call.js';
import { idsInRange, itemCount } from '../call/launch.js';
import type { Options } from '../call/options.js';
import { asClause, reportOf } from '../call/report.js';
import type { Call, Engine } from '../engines/engine.js';
import { errorAt } from '../engines/faults.js';
import { runOn } from '../engines/index.js';
import { jsEngine } from '../engines/js/index.js';
import { KernelError } from '../errors.js';
import { bringToHost } from '../memory/transfer.js';
import { Backup } from '../residents/backup.js';
import { residentsWritten } from '../residents/of-call.js';
import type { Report } from '../types.js';
import type { Foreseen } from './foresee.js';
import { canStamp, fitsStamps, freeStamps, treatedDescriptor, withStamps, withStandIn } from './stamps.js';
import { describeConflict, verdictOf } from './verdict.js';

export { forgetStamps } from './stamps.js';

type Dispatch = (call: RuntimeCall, options: Options) => Report | Promise<Report>;
type Prepare = (call: Call) => Promise<void>;

/** After a clash, `auto` runs this many of a kernel object's calls in order before it tries again. */
const CALLS_IN_ORDER = 32;
const CURE =
  "Give each item its own element, or write to a second array. The back ends 'auto' and 'js' run such items in order.";
const UNCHECKABLE = 'its items may depend on each other, and this call cannot be checked';

const clashes = new WeakMap<object, { why: string; calls: number }>();
/** The races after which the call's arrays hold what they held before it. */
const undone = new WeakSet<Error>();

const isRace = (error: unknown): error is KernelError => error instanceof KernelError && error.code === 'race';

const inOrderBecause = (why: string): string => `The items depend on each other, so they run in order: ${why}.`;

function whyNotAtOnce({ launch }: RuntimeCall, verdict: Verdict | undefined): string {
  return verdict?.conflict ? describeConflict(verdict.conflict, launch) : UNCHECKABLE;
}

async function runInOrder(call: RuntimeCall, why: string): Promise<Report> {
  await runOn(jsEngine, { ...call, sharing: { inOrder: true, totals: [] } });
  return reportOf('js', inOrderBecause(why), call);
}

function raceError({ descriptor, launch }: RuntimeCall, verdict: Verdict | undefined): KernelError {
  if (!verdict?.conflict) return new KernelError('race', `${descriptor.name}: ${UNCHECKABLE}. ${CURE}`);
  const { array, index, item, site } = verdict.conflict.write;
  const message = `Race on ${array}[${index}]: ${describeConflict(verdict.conflict, launch)}, with nothing to order them. ${CURE}`;
  return errorAt(site, 'race', message, { array, index, item: idsInRange(item, launch.size) });
}

/** Gives nothing if the only copy of some of what the call writes is on the device. */
async function backupOf(engine: Engine, call: RuntimeCall): Promise<Backup | undefined> {
  const residents = residentsWritten(call);
  if (engine.name !== 'gpu') await bringToHost(residents, call.profile);
  if (residents.some(({ newest }) => newest === 'device')) return undefined;
  const backup = new Backup();
  await backup.take(call);
  return backup;
}

async function runChecked(engine: Engine, call: RuntimeCall, treatment: Treatment, mayRerun: boolean): Promise<void> {
  const backup = mayRerun ? await backupOf(engine, call) : undefined;
  const { launch, onProgress } = call;
  try {
    for (let pass = 0; pass < launch.passes;) {
      const part = withStamps(call, treatment, pass, engine.name === 'gpu');
      const before = pass * itemCount(launch);
      const progress = onProgress && ((done: number) => onProgress(before + done, launch.passes * itemCount(launch)));
      await runOn(engine, { ...part, onProgress: progress });
      pass += part.launch.passes;
    }
  } catch (error) {
    // A race can lead an item to another fault first, and only the items in order can tell.
    const mayBeRace = isRace(error) || (error instanceof KernelError && error.line !== undefined);
    if (mayBeRace && backup) {
      await backup.restore();
      undone.add(error);
    }
    throw error;
  }
}

/** It may overlap the kernel's calls, so it has stamps of its own. */
async function prepareChecked(call: RuntimeCall, treatment: Treatment, prepare: Prepare): Promise<void> {
  const owner = {};
  await prepare({ ...withStamps({ ...call, owner }, treatment, 0, false), owner: call.owner }).finally(() =>
    freeStamps(owner),
  );
}

/** The call as `dispatch` takes it, for a verdict without a conflict. */
function treated(
  call: RuntimeCall,
  { treatment, mayConflict, totals }: Verdict,
  mayRerun: boolean,
  { ordered }: Partial<Options> = {},
): RuntimeCall {
  const sharing = { inOrder: mayConflict, totals };
  if (!treatment) return { ...call, sharing };
  if (!treatment.isChecked) return { ...call, descriptor: treatedDescriptor(call.descriptor, treatment), sharing };
  const run = (engine: Engine, part: Call, owner: object): Promise<void> =>
    runChecked(engine, { ...part, owner } as RuntimeCall, treatment, mayRerun);
  return {
    ...call,
    sharing: {
      ...sharing,
      runChecked: (engine, part) =>
        ordered === false
          ? withStandIn(part.owner, (standIn) => run(engine, part, standIn))
          : run(engine, part, part.owner),
      prepareChecked: (part, prepare) => prepareChecked(part as RuntimeCall, treatment, prepare),
    },
  };
}

function canRunAtOnce(call: RuntimeCall, verdict: Verdict | undefined): verdict is Verdict & { conflict: undefined } {
  return !!verdict && !verdict.conflict && (!verdict.treatment?.isChecked || canStamp(call, verdict.treatment));
}

async function runOrRerun(call: RuntimeCall, verdict: Verdict, options: Options, dispatch: Dispatch): Promise<Report> {
  const clash = clashes.get(call.owner);
  if (clash && clash.calls-- > 0) return runInOrder(call, `an earlier call had a ${clash.why}`);
  try {
    return await dispatch(treated(call, verdict, true, options), options);
  } catch (error) {
    if (!undone.has(error as Error)) throw error;
    const why = asClause((error as Error).message).replace(/^Race/, 'race');
    const report = await runInOrder(call, `a first try had ${isRace(error) ? 'a' : 'a fault:'} ${why}`);
    if (isRace(error)) clashes.set(call.owner, { why, calls: CALLS_IN_ORDER });
    return report;
  }
}

export function dispatchShared(call: RuntimeCall, options: Options, dispatch: Dispatch): Report | Promise<Report> {
  const { backend } = options;
  const verdict = verdictOf(call);
  if (backend === 'debug')
    return dispatch({ ...call, sharing: { inOrder: true, totals: verdict?.totals ?? [] } }, options);
  if (!canRunAtOnce(call, verdict)) {
    if (backend !== 'auto' && backend !== 'js') throw raceError(call, verdict);
    return runInOrder(call, whyNotAtOnce(call, verdict));
  }
  const mayRerun = backend === 'auto' && verdict.treatment?.isChecked;
  return mayRerun
    ? runOrRerun(call, verdict, options, dispatch)
    : dispatch(treated(call, verdict, false, options), options);
}

/** The call as a batch takes it, if one can. Under `auto`, a call that could run again after a clash stays alone. */
export function forBatch(call: RuntimeCall, { backend }: Options): RuntimeCall | undefined {
  const verdict = verdictOf(call);
  if (!canRunAtOnce(call, verdict)) return undefined;
  const { treatment } = verdict;
  if (!treatment?.isChecked) return treated(call, verdict, false);
  const couldRerun = backend === 'auto' && residentsWritten(call).every(({ newest }) => newest !== 'device');
  if (couldRerun || !fitsStamps(call, treatment)) return undefined;
  const { sharing } = treated(call, verdict, false);
  return { ...call, sharing: { ...sharing!, inBatch: withStamps(call, treatment, 0, true) } };
}

/** For `explain` and `compile`: the call as `auto` would place it, and why its items must run in order, if they must. */
export function foresee(call: RuntimeCall): Foreseen {
  const verdict = verdictOf(call);
  if (canRunAtOnce(call, verdict)) return { call: treated(call, verdict, false) };
  return { call, inOrder: inOrderBecause(whyNotAtOnce(call, verdict)) };
}
