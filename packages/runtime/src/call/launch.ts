import type { Launch, Triple } from '../../../format/src/formula.js';
import { KernelError } from '../errors.js';
import type { Shape } from './shape.js';

const ORIGIN: Triple = [0, 0, 0];
const ONE_ITEM: Triple = [1, 1, 1];
const DEFAULT_GROUP_ITEMS = 64;

interface GroupUse {
  readonly needsGroups: boolean;
  readonly usesGroupIds: boolean;
}

function defaultLocalSize([width]: Triple): Triple {
  let local = DEFAULT_GROUP_ITEMS;
  while (width % local !== 0) local--;
  return [local, 1, 1];
}

const format = (size: readonly number[]): string => idsInRange(size).join(' × ');

function checkWholeGroups(kernel: string, { size, localSize }: Shape): void {
  const subject = `${kernel} uses barriers or local arrays, so its range`;
  if (!localSize) {
    const example = `Range.create(${size[0]}, ${defaultLocalSize(size)[0]})`;
    throw new KernelError('bad-range', `${subject} must give a local size, as in ${example}.`);
  }
  if (size.every((each, d) => each % localSize[d] === 0)) return;
  const padded = size.map((each, d) => Math.ceil(each / localSize[d]) * localSize[d]);
  throw new KernelError(
    'bad-range',
    `${subject} must be whole groups, and ${format(size)} does not divide by ${format(localSize)}. ` +
      `Use ${format(padded)}, and let the extra items skip their work.`,
  );
}

export function isSameTriple(a: Triple, b: Triple): boolean {
  return a[0] === b[0] && a[1] === b[1] && a[2] === b[2];
}

/** Throws `bad-range`. Gives `last` itself if it is the same. */
export function launchOf(kernel: string, use: GroupUse, shape: Shape, passes: number, last?: Launch): Launch {
  const { size } = shape;
  if (use.needsGroups) checkWholeGroups(kernel, shape);
  const localSize = shape.localSize ?? (use.usesGroupIds ? defaultLocalSize(size) : ONE_ITEM);
  if (last?.passes === passes && isSameTriple(last.size, size) && isSameTriple(last.localSize, localSize)) return last;
  return { size, localSize, start: ORIGIN, end: size, passes };
}

/** In one pass. */
export function itemCount({ start, end }: Pick<Launch, 'start' | 'end'>): number {
  return (end[0] - start[0]) * (end[1] - start[1]) * (end[2] - start[2]);
}

/** Ids or sizes, without the trailing dimensions that the range does not use. */
export function idsInRange(item: readonly number[], size = item): number[] {
  return item.slice(0, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1);
}
