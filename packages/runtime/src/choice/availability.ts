/** Which processors `auto` may use, and why not the others. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { RuntimeCall } from '../call/call.js';
import { asClause } from '../call/report.js';
import { forgetPrepared, isPrepared, loadEngine, loadGpuEngine, markPrepared } from '../engines/index.js';
import type { KernelError } from '../errors.js';
import type { DeviceFacts } from './hooks.js';
import { lastGpuFlaw, noteDevice, noteGpuFlaw, noteSetup, ratesOf, type Processor } from './rates.js';

/** A processor that has failed this often is not worth another start. */
const MOST_LOSSES = 3;
/** A GPU that was of no use in an earlier run seldom is now, so only this much more work pays for another look. */
const RELUCTANCE = 30;

/** What keeps one kernel off a processor, if its arrays take at least `bytes`. */
interface Ban {
  readonly processor: Processor;
  readonly bytes: number;
  readonly why: string;
}

const absences: Partial<Record<Processor, string>> = {};
const losses = { js: 0, wasm: 0, gpu: 0 };
let bans = new WeakMap<ConvertedDescriptor, Ban[]>();
let facts: DeviceFacts | undefined;
let version = 0;

/** Changes whenever a processor becomes ready or unusable, which ends all cached decisions. */
export function availabilityVersion(): number {
  return version;
}

function bytesOf({ values }: RuntimeCall): number {
  return values.reduce<number>((sum, value) => sum + (typeof value === 'number' ? 0 : value.byteLength), 0);
}

/** Why a processor cannot run this call at all, as a clause. */
export function whyUnable(processor: Processor, call: RuntimeCall): string | undefined {
  const applies = (ban: Ban): boolean => ban.processor === processor && bytesOf(call) >= ban.bytes;
  return absences[processor] ?? bans.get(call.descriptor)?.find(applies)?.why;
}

function flawOf({ software, trusted, name }: DeviceFacts): string | undefined {
  if (software) return `the only adapter is a software adapter (${name})`;
  return trusted ? undefined : `${name} failed the test of NaN and Infinity`;
}

/** Why `auto` does not use a processor for this call, as a clause. */
export function whyAvoided(processor: Processor, call: RuntimeCall): string | undefined {
  return (processor === 'gpu' && facts && flawOf(facts)) || whyUnable(processor, call);
}

/** Whether a call can go straight to a processor, without `open`. */
export function isReady(processor: Processor, descriptor: ConvertedDescriptor): boolean {
  return isPrepared(processor, descriptor) && (processor !== 'gpu' || facts !== undefined);
}

export function unpaidTime(processor: Processor, descriptor: ConvertedDescriptor): number {
  if (isPrepared(processor, descriptor)) return 0;
  const { setup, compile } = ratesOf(processor);
  if (isPrepared(processor)) return compile;
  return compile + setup * (processor === 'gpu' && lastGpuFlaw() ? RELUCTANCE : 1);
}

/** Whether the GPU is known to be one that `auto` uses. `undefined` until it has been opened. */
export function hasGoodGpu(): boolean | undefined {
  return absences.gpu === undefined && facts && !facts.software && facts.trusted;
}

/** `undefined` until the GPU has been opened. */
export function hasSoftwareAdapter(): boolean | undefined {
  return facts?.software;
}

export async function gpuFacts(): Promise<DeviceFacts> {
  if (facts) return facts;
  facts = await (await loadGpuEngine()).facts();
  if (!facts.software) noteDevice(facts.name);
  noteGpuFlaw(flawOf(facts));
  version++;
  return facts;
}

/** Loads a processor's engine, and opens the GPU. */
export async function load(processor: Processor, call: RuntimeCall): Promise<void> {
  const isFirst = !isPrepared(processor) && (processor !== 'gpu' || !facts);
  const start = performance.now();
  await (processor === 'gpu' ? gpuFacts() : loadEngine(processor));
  const label = processor === 'gpu' ? 'open the GPU' : `load ${processor}`;
  if (isFirst) call.profile.push({ type: 'setup', label, start, end: performance.now() });
}

export function markReady(processor: Processor, descriptor: ConvertedDescriptor): void {
  markPrepared(processor, descriptor);
  version++;
}

/**
 * Sets a processor up and compiles the call's kernel for it. Gives false if `auto` should avoid it after all.
 * In the background it shares the thread with running calls, so its duration means nothing.
 */
export async function open(processor: Processor, call: RuntimeCall, inBackground = false): Promise<boolean> {
  const isFirst = !isPrepared(processor) && (processor !== 'gpu' || !facts);
  const start = performance.now();
  await load(processor, call);
  if (whyAvoided(processor, call)) return false;
  await (await loadEngine(processor)).prepare(call);
  markReady(processor, call.descriptor);
  if (isFirst && !inBackground) noteSetup(processor, performance.now() - start - ratesOf(processor).compile);
  return true;
}

/** Takes an error for which `isEngineFailure` holds. */
export function reportFailure(processor: Processor, error: KernelError, call?: RuntimeCall): void {
  const why = asClause(error.message);
  version++;
  if (error.code === 'unavailable') {
    absences[processor] = why;
    // A failure to load Dawn has a cause, and says nothing of other programs on the machine.
    if (processor === 'gpu' && !facts && !error.cause) noteGpuFlaw(why);
  } else if (error.code === 'device-lost') {
    forgetPrepared(processor);
    if (processor === 'gpu') facts = undefined;
    // Every call on lost data reports the same loss.
    if (!error.array && ++losses[processor] >= MOST_LOSSES)
      absences[processor] = `${processor} has failed ${MOST_LOSSES} times`;
  } else if (call) {
    const ban = { processor, why, bytes: error.code === 'out-of-memory' ? bytesOf(call) : 0 };
    bans.set(call.descriptor, [...(bans.get(call.descriptor) ?? []), ban]);
  }
}

/** The application has supplied another device. */
export function forgetGpu(): void {
  facts = absences.gpu = undefined;
  losses.gpu = 0;
  bans = new WeakMap();
  noteGpuFlaw(undefined);
  forgetPrepared('gpu');
  version++;
}
