/** How fast this machine's processors are: usual figures at first, then measured ones, which Node keeps on disk. */
import { readCache, writeCache } from '../platform/cache.js';
import { environment, nodeModule, nodeProcess } from '../platform/node.js';
import { threadCount } from '../platform/threads.js';

export const PROCESSORS = ['js', 'wasm', 'gpu'] as const;
export type Processor = (typeof PROCESSORS)[number];

/** All in milliseconds. */
export interface Rates {
  /** Once in a process, and once for each kernel. */
  setup: number;
  compile: number;
  /** For a call that does nothing. */
  call: number;
  /** For a byte that is copied in or out, and for one that a kernel reads or writes in memory. */
  copy: number;
  memory: number;
  /** For a simple operation, and for a function such as `sin`, with the whole processor at work. */
  operation: number;
  function: number;
}

interface Entry {
  rates: Rates;
  /** Whether the probes have run. Set-up and compile times come from real calls. */
  isCalibrated: boolean;
  /** The adapter that a GPU's rates belong to. */
  device?: string;
  /** Why the GPU was of no use when it was last opened. */
  flaw?: { why: string; time: number };
}

/** Drivers get installed. */
const FLAW_LASTS_MS = 24 * 3_600_000;

export const threads = threadCount();

export function usualRates(processor: Processor): Rates {
  switch (processor) {
    case 'js':
      return { setup: 0, compile: 0, call: 0.0008, copy: 0, memory: 1.2e-7, operation: 5e-7, function: 1.8e-5 };
    case 'wasm': {
      const compute = { operation: 6e-8 / threads, function: 3e-6 / threads };
      return {
        setup: 60 + 3 * threads,
        compile: 15,
        call: 0.005,
        copy: 1.7e-7,
        memory: 5e-8 / Math.sqrt(threads),
        ...compute,
      };
    }
    case 'gpu':
      return { setup: 330, compile: 40, call: 0.12, copy: 2.2e-7, memory: 2e-9, operation: 5e-11, function: 3e-9 };
  }
}

function cacheKey(processor: Processor): string {
  const process = nodeProcess();
  const driver = processor === 'gpu' ? (environment('VK_DRIVER_FILES') ?? environment('VK_ICD_FILENAMES')) : '';
  return ['rates 1', processor, process?.arch, process?.version, threads, nodeModule('os')?.totalmem(), driver].join(
    ' ',
  );
}

function isEntry(value: unknown): value is Entry {
  const rates = (value as Partial<Entry> | null)?.rates;
  const isTime = (name: string): boolean => {
    const time = rates?.[name as keyof Rates];
    return typeof time === 'number' && time >= 0 && time < 60_000;
  };
  return Object.keys(usualRates('js')).every(isTime) && rates!.call > 0;
}

const entries: Partial<Record<Processor, Entry>> = {};

function entryOf(processor: Processor): Entry {
  return (entries[processor] ??= readCache(cacheKey(processor), isEntry) ?? {
    rates: usualRates(processor),
    isCalibrated: false,
  });
}

export function ratesOf(processor: Processor): Readonly<Rates> {
  return entryOf(processor).rates;
}

export function isCalibrated(processor: Processor): boolean {
  return entryOf(processor).isCalibrated;
}

export function setCalibrated(processor: Processor, measured: Partial<Rates>): void {
  const entry = entryOf(processor);
  Object.assign(entry.rates, measured);
  entry.isCalibrated = true;
  writeCache(cacheKey(processor), entry);
}

/** No call takes less than one that does nothing, so a real call corrects an overhead that was measured too high. */
export function noteCall(processor: Processor, time: number): void {
  const { rates } = entryOf(processor);
  if (time < rates.call) rates.call = Math.max(time, 0.9 * rates.call, 1e-4);
}

/** One start-up says little, so it moves the figure only part of the way. */
export function noteSetup(processor: Processor, time: number): void {
  const entry = entryOf(processor);
  const known = entry.rates.setup;
  if (Math.abs(time - known) < known / 5) return;
  entry.rates.setup = Math.sqrt(Math.max(known, 1) * Math.max(time, 1));
  writeCache(cacheKey(processor), entry);
}

/** Drops rates that were measured on another adapter. */
export function noteDevice(device: string): void {
  const known = entryOf('gpu').device;
  if (known !== undefined && known !== device) entries.gpu = { rates: usualRates('gpu'), isCalibrated: false };
  entryOf('gpu').device = device;
}

export function lastGpuFlaw(): string | undefined {
  const { flaw } = entryOf('gpu');
  return flaw && Math.abs(Date.now() - flaw.time) < FLAW_LASTS_MS ? String(flaw.why) : undefined;
}

/** `undefined` says that the GPU has turned out to be a good one. */
export function noteGpuFlaw(why: string | undefined): void {
  if (lastGpuFlaw() === why) return;
  const entry = entryOf('gpu');
  entry.flaw = why === undefined ? undefined : { why, time: Date.now() };
  writeCache(cacheKey('gpu'), entry);
}
