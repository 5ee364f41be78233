/** Runs a call on lists, records or rows by converting them. It loads when there first is one. */
import { callOf, type Request } from '../call/call.js';
import { checkStillAttached } from '../call/capture.js';
import { pack } from '../call/pack/index.js';
import type { Call } from '../engines/engine.js';
import { formatTime } from '../profile/format.js';
import { timeOfItems } from '../profile/pace.js';
import type { Report } from '../types.js';
import { dispatch } from './dispatch.js';

export { pack };

function namingConversion(report: Report, converting: number): Report {
  const work = timeOfItems(report);
  if (converting < work / 2) return report;
  const clause = `converting its lists took a measured ${formatTime(converting)}, against ${formatTime(work)} of work`;
  return { ...report, reason: `${report.reason.slice(0, -1)}; ${clause}.` };
}

/** A call that has `begun` elsewhere keeps its seed, and its steps so far. */
export async function runPacked(request: Request, begun?: Pick<Call, 'seed' | 'profile' | 'notes'>): Promise<Report> {
  const start = performance.now();
  const packed = await pack(request);
  const converting = performance.now() - start;
  const call = Object.assign(callOf(request, packed.inputs), begun);
  call.profile.push(...packed.profile);
  const report = await dispatch(call, request.options);
  checkStillAttached(request.descriptor, request.capture);
  const unpacking = performance.now();
  packed.unpack(call.profile);
  return request.options.backend === 'auto'
    ? namingConversion(report, converting + performance.now() - unpacking)
    : report;
}
