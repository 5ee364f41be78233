/** Which processors `auto` may use, why not the others, and setting them up. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { RuntimeCall } from '../call/call.js';
import { asClause } from '../call/report.js';
import { compilerFor } from '../compile/index.js';
import type { DeviceFacts, Waiter } from '../engines/engine.js';
import { isEngineFailure } from '../engines/failures.js';
import { forgetPrepared, isPrepared, loadedEngine, loadEngine, loadGpuEngine, markPrepared } from '../engines/index.js';
import { prepareOn } from '../engines/prepare.js';
import { KernelError } from '../errors.js';
import { isCompilerCold } from '../platform/cache.js';
import { whyGpuIsUnsafe, whyNoGpu } from '../platform/gpu-presence.js';
import type { Situation } from './history.js';
import { noteDevice, ratesOf, type Processor } from './rates.js';

/** A processor that has failed this often is not worth another start. */
const MOST_LOSSES = 3;
/** Compiling takes as long again for this many characters of a kernel's tree. */
const TREE_LENGTH_PER_COMPILE = 4000;
/** Without V8's code for it in the cache folder, the compiler takes this much longer to start. */
const COLD_COMPILER_MS = 130;

const absences: Partial<Record<Processor, string>> = {};
const losses = { js: 0, wasm: 0, gpu: 0 };
/** What keeps one kernel off a processor, if its arrays take at least `bytes`. */
let bans = new WeakMap<ConvertedDescriptor, { processor: Processor; bytes: number; why: string }[]>();
let facts: DeviceFacts | undefined;
let warming: Processor | undefined;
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
  const ban = bans.get(call.descriptor)?.find((each) => each.processor === processor && bytesOf(call) >= each.bytes);
  return absences[processor] ?? ban?.why ?? (processor === 'gpu' ? whyGpuIsUnsafe() : undefined);
}

/** What is known against the GPU for any call, as a clause. */
export function gpuFlaw(): string | undefined {
  if (!facts) return absences.gpu ?? whyGpuIsUnsafe() ?? (loadedEngine('gpu') ? undefined : whyNoGpu());
  if (facts.software) return `the only adapter is a software adapter (${facts.name})`;
  return (
    absences.gpu ??
    whyGpuIsUnsafe() ??
    (facts.trusted ? undefined : `${facts.name} failed the test of NaN and Infinity`)
  );
}

/** Why `auto` does not use a processor for this call, as a clause. */
export function whyAvoided(processor: Processor, call: RuntimeCall): string | undefined {
  return (processor === 'gpu' && gpuFlaw()) || whyUnable(processor, call);
}

/** Whether a call can go straight to a processor, without `open`. */
export function isReady(processor: Processor, descriptor: ConvertedDescriptor): boolean {
  return isPrepared(processor, descriptor) && (processor !== 'gpu' || facts !== undefined);
}

/** For a size that has no code there yet. Another size's code, if there is any, often serves. */
export function unpaidTime(processor: Processor, descriptor: ConvertedDescriptor): number {
  const { setup, compile: least } = ratesOf(processor);
  const compile = least * (1 + descriptor.tree.length / TREE_LENGTH_PER_COMPILE);
  if (isPrepared(processor)) return isPrepared(processor, descriptor) ? compile / 4 : compile;
  // On the way to a GPU, the compiler starts while the device opens.
  return compile + setup + (processor === 'wasm' && isCompilerCold() ? COLD_COMPILER_MS : 0);
}

/** `undefined` until the GPU has been opened. */
export function knownGpu(): DeviceFacts | undefined {
  return facts;
}

export async function gpuFacts(call?: RuntimeCall): Promise<DeviceFacts> {
  if (facts) return facts;
  facts = await (await loadGpuEngine()).facts(call);
  if (!facts.software) noteDevice(facts.name);
  version++;
  return facts;
}

/** Sets a processor up and compiles the call's kernel for it. Gives false if `auto` should avoid it after all. */
export async function open(
  processor: Processor,
  call: RuntimeCall,
  situation?: Situation,
  waiter?: Waiter,
): Promise<boolean> {
  const isFirst = processor === 'gpu' ? !facts : !loadedEngine(processor);
  if (isFirst && processor === 'wasm') {
    // The compiler is the longest wait. Loading the engine holds this thread, which a job that ends meanwhile is spared.
    const outline = compilerFor('wasm', call)
      .outline()
      .catch(() => {});
    if (waiter === 'nobody') await outline;
  }
  const start = performance.now();
  await (processor === 'gpu' ? gpuFacts(call) : loadEngine(processor));
  const label = processor === 'gpu' ? 'open the GPU' : `load ${processor}`;
  if (isFirst) call.profile.push({ type: 'setup', label, start, end: performance.now() });
  if (whyAvoided(processor, call)) return false;
  await prepareOn(processor, call, waiter);
  markPrepared(processor, call.descriptor);
  situation?.prepared.add(processor);
  version++;
  return true;
}

/** As `open`, where no caller waits for the result: whatever goes wrong only rules the processor out. */
export async function tryToOpen(
  processor: Processor,
  call: RuntimeCall,
  situation?: Situation,
  waiter?: Waiter,
): Promise<void> {
  try {
    if (!whyUnable(processor, call)) await open(processor, call, situation, waiter);
  } catch (cause) {
    // The call's arrays may have been transferred since it ended.
    if (call.values.some((value, i) => typeof value !== 'number' && value.length < call.capture.lengths[i])) return;
    reportFailure(processor, isEngineFailure(cause) ? cause : new KernelError('unsupported', String(cause)), call);
  }
}

export function warmingProcessor(): Processor | undefined {
  return warming;
}

/** Sets a processor up in the background, while calls go on running elsewhere. */
export async function warmUp(processor: Processor, call: RuntimeCall, situation: Situation): Promise<void> {
  if (warming) return;
  warming = processor;
  await tryToOpen(
    processor,
    { ...call, profile: [], notes: [], signal: undefined, onProgress: undefined },
    situation,
    'nobody',
  );
  warming = undefined;
}

/** Takes an error for which `isEngineFailure` holds. */
export function reportFailure(processor: Processor, error: KernelError, call?: RuntimeCall): void {
  const why = asClause(error.message);
  version++;
  if (error.code === 'unavailable') {
    absences[processor] = why;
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
  forgetPrepared('gpu');
  version++;
}
