/** Runs one call on the back end that was named or chosen, and writes its report. */
import { choose, type Decision } from '../choice/choose.js';
import { isWarming } from '../choice/warm-up.js';
import { jsEngine } from '../js/index.js';
import type { Backend, Report } from '../types.js';
import { runPlaced } from './auto.js';
import type { RuntimeCall } from './call.js';
import { loadedEngine, loadEngine, markPrepared, runOn } from './engines.js';
import type { Options } from './options.js';
import { reasonForNamed, reportOf } from './report.js';

async function runAfterLoading(backend: Backend, call: RuntimeCall, reason: string): Promise<Report> {
  const start = performance.now();
  await loadEngine(backend);
  call.profile.push({ type: 'setup', label: `load ${backend}`, start, end: performance.now() });
  return runNamed(backend, call, reason);
}

function runNamed(backend: Backend, call: RuntimeCall, reason: string): Report | Promise<Report> {
  const engine = loadedEngine(backend);
  if (!engine) return runAfterLoading(backend, call, reason);
  const finish = (): Report => {
    markPrepared(backend, call.descriptor);
    return reportOf(backend, reason, call);
  };
  return runOn(engine, call)?.then(finish) ?? finish();
}

/** Small work on `js` goes without timing or a promise, which would cost more than the work. */
function runChosen(call: RuntimeCall, decision: Decision): Report | Promise<Report> {
  if (!decision.isFinal || isWarming()) return runPlaced(call, decision);
  const running = runOn(jsEngine, call);
  return running ? running.then(() => reportOf('js', decision.reason, call)) : reportOf('js', decision.reason, call);
}

export function dispatch(call: RuntimeCall, options: Options, decision?: Decision): Report | Promise<Report> {
  if (options.backend !== 'auto') return runNamed(options.backend, call, reasonForNamed(options));
  return runChosen(call, decision ?? choose(call));
}
