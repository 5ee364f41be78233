/** The words of every fault, so that all back ends report one alike. */
import type { Fault, Site } from '../../../format/src/contracts/values.js';
import type { Triple } from '../../../format/src/formula.js';
import { idsInRange } from '../call/launch.js';
import { KernelError, type ErrorDetails, type KernelErrorCode } from '../errors.js';

export interface FaultReport {
  readonly fault: Fault;
  readonly site: Site;
  /** The item's global ids, and the size of the whole range. */
  readonly item: Triple;
  readonly size: Triple;
  /** Where they are known: an index and the array's length, or the values of a `throw`. */
  readonly values?: readonly number[];
  /** The array's length, if the values lack it. */
  readonly length?: number;
}

const USUAL_CURE = "For JavaScript's own arithmetic, set `static options = { precision: 'f64' }`; to wrap, use `| 0`.";

/** What a `throw` left, for the call to make the source's own error from. */
export const thrownDetails = new WeakMap<object, { what: string; values: readonly number[] }>();

export function faultError({ fault, site, item, size, values = [], length: known }: FaultReport): KernelError {
  const [index, length = known] = values as (number | undefined)[];
  const ids = idsInRange(item, size);
  const where = `at ${describeSite(site)}, in ${describeItem(ids)}`;
  switch (fault.code) {
    case 'out-of-bounds': {
      const extent = length === undefined ? '' : ` (length ${length})`;
      const message = `${index === undefined ? 'An index' : `Index ${index}`} is outside ${fault.array}${extent} ${where}.`;
      return errorAt(site, fault.code, message, { array: fault.array, index, item: ids });
    }
    case 'overflow': {
      const [what, cure = USUAL_CURE] = fault.what.split('. ');
      return errorAt(site, fault.code, `Overflow: ${what} ${where}. ${cure}`, { item: ids });
    }
    case 'race': {
      const element = `${fault.array}[${index ?? '…'}]`;
      const rival = fault.other
        ? `another item touches it at ${describeSite(fault.other)}, and one of them changes it`
        : 'its operand is NaN or out of range, so the order of the items matters';
      return errorAt(site, fault.code, `Race on ${element} ${where}: ${rival}.`, {
        array: fault.array,
        index,
        item: ids,
      });
    }
    case 'thrown': {
      const error = errorAt(site, fault.code, `The kernel threw ${where}.`, { item: ids });
      thrownDetails.set(error, { what: fault.what, values });
      return error;
    }
    case 'divergent-barrier': {
      const message =
        `Only some items of a group reach the barrier at ${describeSite(site)}, in the group of ${describeItem(ids)}. ` +
        'All must reach it, or none: put the condition around the work, and leave the barrier outside.';
      return errorAt(site, fault.code, message, { item: ids });
    }
  }
}

/** An error whose stack starts with the kernel's own calls, which inlining has kept off the real one. */
export function errorAt(site: Site, code: KernelErrorCode, message: string, details: ErrorDetails): KernelError {
  const error = new KernelError(code, message, { ...details, file: site.file, line: site.line });
  const lines = [`${error.name}: ${message}`];
  for (let frame: Site | undefined = site; frame; frame = frame.caller) {
    lines.push(`    at ${frame.function} (${frame.file}:${frame.line}:${frame.column + 1})`);
  }
  error.stack = lines.join('\n');
  return error;
}

export function describeItem(ids: readonly number[]): string {
  return ids.length === 1 ? `item ${ids[0]}` : `item (${ids.join(', ')})`;
}

export function describeSite(site: Site): string {
  return `${site.file}:${site.line}`;
}
