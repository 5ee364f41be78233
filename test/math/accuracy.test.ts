import { describe, expect, test } from 'vitest';
import { backends } from '../support/index.js';
import { ALL, allowedSteps } from './formulas.js';
import { worstError } from './measure.js';
import { operands } from './operands.js';
import { wholeResults } from './whole-results.js';

describe.each(['f32', 'f64'] as const)('%s', (precision) => {
  const given = operands(precision, 10_000);
  describe.each(backends.filter((backend) => backend !== 'debug'))('on %s', (backend) => {
    test.each(Object.keys(ALL))('%s', async (name) => {
      const worst = await worstError(ALL[name], backend, given);
      expect(worst.steps, JSON.stringify(worst)).toBeLessThanOrEqual(allowedSteps(name, precision));

      const whole = wholeResults(name, precision);
      if (whole) expect(await worstError(ALL[name], backend, whole)).toMatchObject({ steps: 0 });
    });
  });
});
