/** Runs one call on the back end that was named or chosen, and writes its report. */
import type { Launch } from '../../../format/src/formula.js';
import { checkCanContinue, type RuntimeCall } from '../call/call.js';
import type { Options } from '../call/options.js';
import { reasonForNamed, reportOf } from '../call/report.js';
import { isSmall, isTrivial, smallWork, timeBeyondAllowance, TOO_LITTLE_WORK } from '../choice/small.js';
import type { Supervisor } from '../engines/engine.js';
import { loadedEngine, loadEngine, markPrepared, runOn } from '../engines/index.js';
import { jsEngine } from '../engines/js/index.js';
import { isIndependent } from '../sharing/independent.js';
import { loadedSharing, loadSharing } from '../sharing/load.js';
import type { Backend, Report } from '../types.js';

type Placement = typeof import('./placement.js');

let placement: Placement | undefined;

export function loadedPlacement(): Placement | undefined {
  return placement;
}

export async function loadPlacement(): Promise<Placement> {
  return (placement ??= await import('./placement.js'));
}

async function runAfterLoading(backend: Backend, call: RuntimeCall, reason: string): Promise<Report> {
  const start = performance.now();
  await loadEngine(backend);
  call.profile.push({ type: 'setup', label: `load ${backend}`, start, end: performance.now() });
  checkCanContinue(call);
  return runNamed(backend, call, reason);
}

function runNamed(backend: Backend, call: RuntimeCall, reason: string): Report | Promise<Report> {
  const engine = loadedEngine(backend);
  if (!engine) return runAfterLoading(backend, call, reason);
  const running = runOn(engine, call);
  return running ? running.then(() => finishNamed(backend, call, reason)) : finishNamed(backend, call, reason);
}

function finishNamed(backend: Backend, call: RuntimeCall, reason: string): Report {
  if (backend !== 'js') markPrepared(backend, call.descriptor);
  return reportOf(backend, reason, call);
}

export function dispatch(call: RuntimeCall, options: Options): Report | Promise<Report> {
  // `debug` must be told which stores are totals.
  const hasTotals = options.backend === 'debug' && call.descriptor.summary.sharing?.hasTotals;
  if (!hasTotals && isIndependent(call)) return place(call, options);
  const sharing = loadedSharing();
  if (sharing) return sharing.dispatchShared(call, options, place);
  return loadSharing().then(({ dispatchShared }) => (checkCanContinue(call), dispatchShared(call, options, place)));
}

function place(call: RuntimeCall, options: Options): Report | Promise<Report> {
  if (options.backend !== 'auto') return runNamed(options.backend, call, reasonForNamed(options));
  if (!isSmall(call)) return runChosen(call);
  return isTrivial(call) ? runNamed('js', call, TOO_LITTLE_WORK) : runOnAllowance(call);
}

function runChosen(call: RuntimeCall, rest?: Launch): Report | Promise<Report> {
  return placement ? placement.runAuto(call, rest) : loadPlacement().then(({ runAuto }) => runAuto(call, rest));
}

/** Runs on `js` for as long as the allowance lasts, and leaves any rest to the choice. */
function runOnAllowance(call: RuntimeCall): Report | Promise<Report> {
  const start = performance.now();
  const supervisor: Supervisor = {
    afterPart(_items, _time, left) {
      if (!timeBeyondAllowance(call, performance.now() - start, left)) return false;
      // The items go on while the choice loads, or if it cannot.
      if (!placement && !supervisor.wantsTurns) loadPlacement().catch(() => {});
      supervisor.wantsTurns = true;
      return !!placement;
    },
  };
  const finish = (): Report | Promise<Report> => {
    smallWork.ms += performance.now() - start;
    return supervisor.rest ? runChosen(call, supervisor.rest) : reportOf('js', TOO_LITTLE_WORK, call);
  };
  return runOn(jsEngine, { ...call, supervisor })?.then(finish) ?? finish();
}
