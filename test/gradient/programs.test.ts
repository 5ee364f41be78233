import { describe, expect, it } from 'vitest';
import { backends } from '../support/backends.js';
import { mismatches, referenceOf } from './differences.js';
import { calls } from './programs/calls.js';
import { indexes } from './programs/indexes.js';
import { language } from './programs/language.js';

/** A software adapter takes seconds to compile doubles and nested loops, so it gets floats, and not these. */
const SLOW_ON_GPU = /data ends|break|long recurrence|time steps|elimination|recursion|barriers/;

describe.each(Object.entries({ language, indexes, calls }))('%s', (_, programs) => {
  it.each(Object.entries(programs))('%s', async (name, program) => {
    const reference = await referenceOf(program);
    for (const backend of backends.filter((each) => each !== 'debug' && !(each === 'gpu' && SLOW_ON_GPU.test(name)))) {
      const Type = backend === 'gpu' ? Float32Array : Float64Array;
      expect(await mismatches(program, reference, backend, Type), backend).toEqual([]);
    }
  });
});
