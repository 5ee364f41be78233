/** The part of the choice that every program loads. It keeps a process's first work on `js`, and leaves the rest to `choose`. */
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { JS_OPERATION_MS, totalOperations } from '../call/counts.js';
import { isPrepared } from '../engines/index.js';
import { residentSupport } from '../residents/support.js';

/** No other back end can start and finish a call in this time. */
const TRIVIAL_MS = 0.003;
/** Half of the time that `wasm` takes to start. Until `js` has worked this long, even loading the choice would be a loss. */
export const ALLOWANCE_MS = 80;
/** A call goes straight to the choice only if it is predicted to take this many times what is left of the allowance. */
const DOUBT = 3;

export const TOO_LITTLE_WORK = 'Too little work: js finishes before the GPU or another thread could start.';

/** What the calls of all kernels have used of the allowance. */
export const smallWork = { ms: 0 };

/** Kept with a call's inputs, which stay one object for as long as the kernel's fields do not change. */
export interface Rough {
  readonly launch: Launch;
  /** On `js`. */
  readonly time: number;
  signature: number | undefined;
}

export function roughOf(call: RuntimeCall): Rough {
  const { launch, inputs } = call;
  if (inputs.rough?.launch === launch) return inputs.rough;
  return (inputs.rough = { launch, time: JS_OPERATION_MS * totalOperations('js', call), signature: undefined });
}

/** A pass must end before the next begins or its arrays swap, and log lines are ordered and capped by the call. */
export function canSlice({ launch, descriptor, sharing, swap }: RuntimeCall): boolean {
  return launch.passes === 1 && !swap && !sharing?.inOrder && !descriptor.summary.logs;
}

export function isTrivial(call: RuntimeCall): boolean {
  return !call.descriptor.summary.cost.dataDependent && roughOf(call).time <= TRIVIAL_MS;
}

/** Whether it starts on `js` without the choice. Unless it is trivial, it may yet outlast the allowance. */
export function isSmall(call: RuntimeCall): boolean {
  if (call.inputs.hasResidents && residentSupport!.touchesDeviceCopy(call)) return false;
  if (isTrivial(call)) return true;
  if (isPrepared('wasm') || isPrepared('gpu')) return false;
  if (call.descriptor.summary.cost.dataDependent && !canSlice(call)) return false;
  return smallWork.ms + roughOf(call).time / DOUBT < ALLOWANCE_MS;
}
