/** Makes the error of a kernel's own `throw`, as its source would have. */
import type { Thrown, ThrownPart, ThrownText } from '../../../format/src/contracts/values.js';
import { itemsOf } from '../../../format/src/tree/steps.js';
import { thrownDetails } from '../engines/faults.js';
import type { KernelError } from '../errors.js';
import type { Capture } from './capture.js';

function textOf(text: ThrownText, { sources }: Capture): string {
  return typeof text === 'string' ? text : itemsOf(sources[text.input], text).join('');
}

function valueOf(part: ThrownPart, values: readonly number[], capture: Capture): unknown {
  if (typeof part === 'string' || 'input' in part) return textOf(part, capture);
  if ('texts' in part) {
    const text = part.tag === undefined ? Object.values(part.texts)[0] : part.texts[values[part.tag]];
    return textOf(text, capture).slice(values[part.from], values[part.from] + values[part.length]);
  }
  const value = values[part.value];
  if (part.as === 'boolean') return value !== 0;
  if (part.as === 'character') return String.fromCharCode(value);
  return part.as ? value[part.as[0] as 'toFixed'](part.as[1]) : value;
}

/** A later call may fail with the same fault, and so with the same error. */
const made = new WeakMap<object, unknown>();

/** Gives any other error as it is. */
export function ownError(fault: KernelError, capture: Capture): unknown {
  const { what, values = [] } = thrownDetails.get(fault) ?? {};
  if (what === undefined) return fault;
  if (made.has(fault)) return made.get(fault);
  const { maker, args } = JSON.parse(what) as Thrown;
  const given = args.map((parts) => {
    const pieces = parts.map((part) => valueOf(part, values, capture));
    return pieces.length === 1 ? pieces[0] : pieces.map(String).join('');
  });
  const make = maker && (capture.roots[maker.root] as (...args: unknown[]) => unknown);
  const error: unknown = !make ? given[0] : maker.isNew ? Reflect.construct(make, given) : make(...given);
  if (error instanceof Error) {
    const { file, line, item, stack = '' } = fault;
    for (const [key, value] of Object.entries({ file, line, item }))
      if (!(key in error)) Reflect.set(error, key, value);
    Reflect.set(error, 'stack', String(error) + stack.slice(stack.indexOf('\n')));
  }
  made.set(fault, error);
  return error;
}
