/** What a release built must open in every later one, and compute what it did then. */
import { describe, expect, test } from 'vitest';
import { DESCRIPTOR_KEY } from '../../packages/format/src/descriptor.js';
import { backends, expectClose } from '../support/index.js';
import * as library from './version-1/library.js';
import results from './version-1/results.json';

const { Refused, ...converted } = library;

describe.each([...backends, 'auto'])('version 1 on %s', (backend) => {
  test.each(Object.entries(converted))('%s', async (name, Class) => {
    expect(Class[DESCRIPTOR_KEY]().version).toBe(1);
    const kernel = new Class();
    const running = kernel.execute(Class.range, { backend, seed: 7 });
    if (!Array.isArray(results[name])) return expect(running).rejects.toMatchObject(results[name]);
    await running;
    expectClose(kernel.out, results[name], 0, 'out');
  });
});

test('a kernel that version 1 refused runs as plain JavaScript', async () => {
  const kernel = new Refused();
  await kernel.execute(Refused.range);
  expect(kernel.out).toEqual(results.Refused);
});
