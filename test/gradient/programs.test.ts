import { describe, expect, it } from 'vitest';
import { gpuFacts } from '../../packages/runtime/src/choice/availability.js';
import { backends, hasGpu } from '../support/backends.js';
import { mismatches, referenceOf } from './differences.js';
import { calls } from './programs/calls.js';
import { indexes } from './programs/indexes.js';
import { language } from './programs/language.js';
import { losses } from './programs/losses.js';
import { published } from './programs/published.js';

/** A software adapter takes seconds to compile doubles and nested loops, so it gets floats, and not these. */
const SLOW_IN_SOFTWARE =
  /data ends|break|long recurrence|time steps|elimination|recursion|barriers|doubles|channels|cut-off|farthest|limit|oscillator/;
const isSoftware = hasGpu && (await gpuFacts()).software;

describe.each(Object.entries({ language, indexes, losses, calls, published }))('%s', (_, programs) => {
  it.each(Object.entries(programs))('%s', async (name, program) => {
    const reference = await referenceOf(program);
    const skipped = isSoftware && SLOW_IN_SOFTWARE.test(name) ? ['debug', 'gpu'] : ['debug'];
    for (const backend of backends.filter((each) => !skipped.includes(each))) {
      const Type = backend === 'gpu' ? Float32Array : Float64Array;
      expect(await mismatches(program, reference, backend, Type), backend).toEqual([]);
    }
  });
});
