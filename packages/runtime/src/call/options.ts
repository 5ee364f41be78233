import { describe } from '../describe.js';
import { KernelError } from '../errors.js';
import { elementOf, overlaps, storedView } from '../memory/arrays.js';
import { environment } from '../platform/node.js';
import { observer } from '../profile/observers.js';
import type { Backend, ExecuteOptions, NumberArray } from '../types.js';

const BACKENDS = ['auto', 'gpu', 'wasm', 'js', 'debug'];
const MAX_PASSES = 2 ** 31 - 1;

/** Valid options, with their defaults. */
export interface Options extends ExecuteOptions {
  readonly backend: Backend | 'auto';
  /** Whether `RUNWIDE_BACKEND` named it. */
  readonly fromEnvironment: boolean;
  readonly passes: number;
  readonly swap?: readonly [NumberArray, NumberArray];
  /** Whether the caller follows this call as it runs, which keeps it out of batches. */
  readonly isWatched: boolean;
}

function areLikeArrays(pair: unknown): boolean {
  if (!Array.isArray(pair) || pair.length !== 2) return false;
  const [a, b] = pair.map(storedView);
  return elementOf(a) !== undefined && elementOf(a) === elementOf(b) && a.length === b.length && !overlaps(a, b);
}

const RULES: Record<keyof ExecuteOptions, [expected: string, holds: (value: never) => boolean]> = {
  backend: [`one of ${BACKENDS.join(', ')}`, (value: string) => BACKENDS.includes(value)],
  passes: [
    `a whole number from 0 to ${MAX_PASSES}`,
    (value: number) => Number.isInteger(value) && value >= 0 && value <= MAX_PASSES,
  ],
  swap: ['two separate typed arrays of one type and length', areLikeArrays],
  seed: ['a safe integer', Number.isSafeInteger],
  ordered: ['a boolean', (value) => typeof value === 'boolean'],
  signal: ['an AbortSignal', (value: AbortSignal | null) => !!value?.throwIfAborted && !!value.addEventListener],
  onProgress: ['a function', (value) => typeof value === 'function'],
};

function describeOption(value: unknown): string {
  if (!Array.isArray(value)) return describe(value);
  const sized = (item: unknown): string => (elementOf(item) ? ` of ${(item as NumberArray).length}` : '');
  return `[${value
    .slice(0, 3)
    .map((item) => describe(item) + sized(item))
    .join(', ')}]`;
}

function checkOption(name: string, value: unknown, variable?: string): void {
  const rule = Object.hasOwn(RULES, name) ? RULES[name as keyof ExecuteOptions] : undefined;
  if (rule && (value === undefined || rule[1](value as never))) return;
  const problem = rule
    ? `must be ${rule[0]}, not ${describeOption(value)}`
    : `is unknown. The options are ${Object.keys(RULES).join(', ')}`;
  throw new KernelError('bad-option', `${variable ?? `The option "${name}"`} ${problem}.`);
}

/** Checks the options of one kernel's calls. Reading the environment takes as long as a small call, so it does that once. */
export class OptionReader {
  #preset: Options['backend'] | '' | undefined;
  /** The options of the last call that gave at most a back end. */
  #usual: Options | undefined;
  #usualBackend: unknown;

  /** Throws `bad-option`. */
  read(given: ExecuteOptions | undefined): Options {
    if (given !== undefined && (typeof given !== 'object' || given === null)) {
      throw new KernelError('bad-option', `The options must be an object, not ${describe(given)}.`);
    }
    for (const name in given) if (name !== 'backend') return this.#check(given);
    if (!this.#usual || given?.backend !== this.#usualBackend) {
      this.#usual = this.#check(given);
      this.#usualBackend = given?.backend;
    }
    return this.#usual;
  }

  #check(given: ExecuteOptions = {}): Options {
    for (const name in given) checkOption(name, given[name as keyof ExecuteOptions]);
    const preset = given.backend ? '' : (this.#preset ??= (environment('RUNWIDE_BACKEND') as Backend) ?? '');
    if (preset) checkOption('backend', preset, 'RUNWIDE_BACKEND');
    const backend = observer()?.backend ?? given.backend ?? (preset || 'auto');
    const { passes = 1, swap, seed, ordered, signal, onProgress } = given;
    const isWatched = !!signal || !!onProgress;
    return {
      backend,
      isWatched,
      fromEnvironment: !!preset,
      passes,
      swap: swap && [storedView(swap[0]), storedView(swap[1])],
      seed,
      ordered,
      signal,
      onProgress,
    };
  }
}

/** Throws `bad-option`. */
export function checkOptions(given?: ExecuteOptions): Options {
  return new OptionReader().read(given);
}
