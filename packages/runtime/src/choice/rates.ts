/** How fast this machine's processors are: usual figures at first, then those that `explain` measures, which Node keeps on disk. */
import { readCache, writeCache } from '../platform/cache.js';
import { environment, nodeModule, nodeProcess } from '../platform/node.js';
import { threadCount } from '../platform/threads.js';
import { JS_OPERATION_MS } from '../call/counts.js';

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
  /** For a simple operation, with the whole processor at work. */
  operation: number;
}

interface Entry {
  rates: Rates;
  /** Whether the probes have run. */
  isCalibrated: boolean;
  /** The adapter that a GPU's rates belong to. */
  device?: string;
}

export const threads = threadCount();

function usualRates(processor: Processor): Rates {
  switch (processor) {
    case 'js':
      return { setup: 0, compile: 0, call: 0.0008, copy: 0, memory: 1.2e-7, operation: JS_OPERATION_MS };
    case 'wasm': {
      const [memory, operation] = [5e-8 / Math.sqrt(threads), 7e-8 / threads];
      return { setup: 120 + 2 * threads, compile: 15, call: 0.005, copy: 1.7e-7, memory, operation };
    }
    case 'gpu':
      return { setup: 330, compile: 40, call: 0.12, copy: 2.2e-7, memory: 2e-9, operation: 5e-11 };
  }
}

function cacheKey(processor: Processor): string {
  const process = nodeProcess();
  const driver = processor === 'gpu' ? (environment('VK_DRIVER_FILES') ?? environment('VK_ICD_FILENAMES')) : '';
  return ['rates 2', processor, process?.arch, process?.version, threads, nodeModule('os')?.totalmem(), driver].join(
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

/** Drops rates that were measured on another adapter. */
export function noteDevice(device: string): void {
  const known = entryOf('gpu').device;
  if (known !== undefined && known !== device) entries.gpu = { rates: usualRates('gpu'), isCalibrated: false };
  entryOf('gpu').device = device;
}
