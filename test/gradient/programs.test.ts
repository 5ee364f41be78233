import { describe, expect, it } from 'vitest';
import { backends } from '../support/backends.js';
import { mismatches, referenceOf } from './differences.js';
import { calls } from './programs/calls.js';
import { indexes } from './programs/indexes.js';
import { language } from './programs/language.js';

describe.each(Object.entries({ language, indexes, calls }))('%s', (_, programs) => {
  it.each(Object.entries(programs))('%s', async (_, program) => {
    const reference = await referenceOf(program);
    for (const backend of backends.filter((each) => each !== 'debug')) {
      // A software adapter takes long to compile doubles.
      const Type = backend === 'gpu' ? Float32Array : Float64Array;
      expect(await mismatches(program, reference, backend, Type), backend).toEqual([]);
    }
  });
});
