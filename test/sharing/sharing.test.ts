import { describe, expect, test } from 'vitest';
import { backends } from '../support/index.js';
import * as conflicts from './conflicts.js';
import { fateOf } from './fates.js';
import * as spellings from './spellings.js';
import { failureOf, sizeOf, type Example } from './support.js';
import * as totals from './totals.js';

const examples = Object.entries<Example>({ ...totals, ...conflicts, ...spellings });

describe.each(examples)('%s', (_, Example) => {
  test(`is ${Example.fate}`, async () => {
    const { fate, isQuick } = await fateOf(new Example(), sizeOf(Example), Example.passes);
    expect(fate).toBe(Example.fate === 'clash' ? 'checked' : Example.fate);
    if (isQuick) expect(['free', 'atomic']).toContain(fate);
  });

  test.each([...backends, 'auto' as const])('on %s', async (backend) => {
    expect(await failureOf(Example, backend)).toBeUndefined();
  });
});
