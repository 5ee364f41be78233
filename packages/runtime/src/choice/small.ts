/** The part of the choice that every program loads. It keeps a process's first work on `js`, and leaves the rest to `choose`. */
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { JS_OPERATION_MS, totalOperations } from '../call/counts.js';
import { itemCount } from '../call/launch.js';
import { isPrepared } from '../engines/index.js';
import { residentSupport } from '../residents/support.js';

/** No other back end can start and finish a call in this time. */
const TRIVIAL_MS = 0.003;
/** Loading the choice takes a tenth of this or more, so `js` works this long first. */
const ALLOWANCE_MS = 100;
/** Work that is only predicted must be this many times what is left of the allowance, to end it. */
const DOUBT = 3;
/** A call's first milliseconds say little of its speed, as its code may not be optimised yet. */
const COLD_MS = 30;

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
  return isAllowed(0, roughOf(call).time);
}

function isAllowed(spent: number, predicted: number): boolean {
  return smallWork.ms + spent + predicted / DOUBT < ALLOWANCE_MS;
}

/** For a call that has taken `ms` so far: the time that the items `left` would take, if that outlasts the allowance. Otherwise 0. */
export function timeBeyondAllowance(call: RuntimeCall, ms: number, left: number): number {
  const rest = (ms * left) / (itemCount(call.launch) - left);
  return ms < COLD_MS || isAllowed(ms, rest) || !canSlice(call) ? 0 : rest;
}
