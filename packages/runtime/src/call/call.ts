import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { Launch } from '../../../format/src/formula.js';
import type { Call } from '../engines/engine.js';
import { KernelError } from '../errors.js';
import type { ResidentArray } from '../memory/registry.js';
import type { NumberArray } from '../types.js';
import { capture, checkStillAttached, type Capture, type Inputs } from './capture.js';
import type { Compiled } from './descriptors.js';
import { itemCount, launchOf } from './launch.js';
import type { Options } from './options.js';
import type { RangeLike } from './range.js';
import { shapeOf } from './shape.js';

/** What `execute` or `explain` was asked, checked and captured at the call. */
export interface Request {
  readonly descriptor: ConvertedDescriptor;
  readonly owner: object;
  readonly capture: Capture;
  readonly launch: Launch;
  readonly localSizeGiven: boolean;
  readonly options: Options;
}

export interface RuntimeCall extends Call {
  readonly inputs: Inputs;
  readonly residents: readonly (ResidentArray | undefined)[];
}

export function requestOf(
  compiled: Compiled,
  owner: object,
  range: RangeLike,
  options: Options,
  last?: Request,
): Request {
  const { descriptor } = compiled;
  const shape = shapeOf(range);
  const launch = launchOf(descriptor.name, descriptor.summary, shape, options.passes, last?.launch);
  const captured = capture(compiled, owner, last?.capture);
  if (options.swap?.some((array) => !captured.values.includes(array))) {
    throw new KernelError('bad-option', `The option "swap" must name two arrays that ${descriptor.name} uses.`);
  }
  return { descriptor, owner, capture: captured, launch, localSizeGiven: !!shape.localSize, options };
}

export function isEmpty({ launch }: Request): boolean {
  return itemCount(launch) * launch.passes === 0;
}

/** Folds the high bits in, so that seeds such as `Date.now()` all count. */
function seedOf({ seed }: Options): number {
  if (seed === undefined) return (Math.random() * 2 ** 32) >>> 0;
  return (seed ^ Math.imul(Math.floor(seed / 2 ** 32), 0x9e3779b1)) >>> 0;
}

export function callOf(request: Request, inputs: Inputs = request.capture): RuntimeCall {
  const { descriptor, options } = request;
  return {
    descriptor,
    owner: request.owner,
    capture: request.capture,
    inputs,
    values: inputs.values,
    kinds: inputs.kinds,
    residents: inputs.residents,
    launch: request.launch,
    swap: options.swap,
    seed: descriptor.summary.usesRandom ? seedOf(options) : 0,
    signal: options.signal,
    onProgress: options.onProgress,
    profile: [],
    notes: [],
  };
}

/** Throws if the call was aborted, or has lost an array. An engine calls it after each wait, before it goes on. */
export function checkCanContinue({ signal, descriptor, capture }: Call): void {
  signal?.throwIfAborted();
  checkStillAttached(descriptor, capture);
}

type Arrays = Pick<Call, 'descriptor' | 'values' | 'swap'>;

function isSwapped({ values, swap }: Arrays, input: number): boolean {
  return swap !== undefined && swap.includes(values[input] as NumberArray);
}

export function readsInput(call: Arrays, input: number): boolean {
  return call.descriptor.summary.uses[input].read || isSwapped(call, input);
}

export function writesInput(call: Arrays, input: number): boolean {
  return call.descriptor.summary.uses[input].written || isSwapped(call, input);
}
