/** Runs a call on lists, records or rows. It loads when there first is one. */
import { callOf, type Request } from '../call/call.js';
import { checkStillAttached } from '../call/capture.js';
import { pack } from '../call/pack/index.js';
import { noteConversion } from '../call/pack/unconverted.js';
import type { Report } from '../types.js';
import { dispatch } from './dispatch.js';

export { runUnconverted } from '../call/pack/unconverted.js';

export async function runPacked(request: Request): Promise<Report> {
  const start = performance.now();
  const packed = await pack(request);
  const converting = performance.now() - start;
  const call = callOf(request, packed.inputs);
  call.profile.push(...packed.profile);
  const report = await dispatch(call, request.options);
  checkStillAttached(request.descriptor, request.capture);
  const unpacking = performance.now();
  packed.unpack(call.profile);
  return noteConversion(request, call, report, converting + performance.now() - unpacking);
}
