/**
 * Checks a kernel's expectations at the call. Descriptors import this through the index. A bundler loads whatever the index
 * imports if any chunk uses it, so nothing else may import this file.
 */
import type { ConvertedDescriptor, Unmet } from '../../../format/src/descriptor.js';
import { overlapsOf } from '../memory/overlaps.js';
import { hasRows, isColumn, sourceOf } from './capture.js';
import { isAsExpected, whyNotApart, whyUnexpected } from './expectations.js';

function areApart(sources: readonly unknown[]): boolean {
  const arrays = sources.flatMap((each, side) =>
    [each]
      .flat()
      .filter(ArrayBuffer.isView)
      .map((array) => ({ array, side })),
  );
  return overlapsOf(arrays, ({ array }) => array).every(({ members }) =>
    members.every(({ side }) => side === members[0].side),
  );
}

/** The expectations of records wait until they are packed. */
export function findUnmet({ inputs, summary }: ConvertedDescriptor, roots: readonly unknown[]): Unmet | undefined {
  for (const expectation of summary.expects ?? []) {
    const input = inputs[expectation[0]];
    if (isColumn(input) && expectation[2] !== 'apart') continue;
    const source = sourceOf(input, roots);
    if (expectation[2] === 'apart') {
      const other = inputs[Number(expectation[1])];
      if (!areApart([source, sourceOf(other, roots)])) return [whyNotApart(other, input), other.name];
    } else {
      const [name, values] = hasRows(input) ? [`${input.name}[]`, source] : [input.name, [source]];
      if (Array.isArray(values) && !values.every((value) => isAsExpected(value, expectation, roots)))
        return [whyUnexpected(name, expectation), name];
    }
  }
  return undefined;
}
