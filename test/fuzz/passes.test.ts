import { afterEach, expect, test, vi } from 'vitest';
import { PASS_NAMES } from '../../packages/format/src/contracts/schedule.js';
import { scheduled } from '../passes/support.js';
import { hasGpu } from '../support/index.js';
import { check } from './check.js';
import { programFor } from './families.js';
import { load } from './load.js';

const SEEDS = 100;

afterEach(() => vi.unstubAllEnvs());

test("random loops trigger every pass, and the first to do so gives JavaScript's answer", async () => {
  vi.stubEnv('RUNWIDE_PASSES', 'eager');
  const waiting = new Set<string>(PASS_NAMES);
  for (const [seed, loaded] of load(Array.from({ length: SEEDS }, (_, i) => programFor(i, 'loops'))).entries()) {
    if (waiting.size === 0) break;
    const { fired } = await scheduled(loaded.compiled(), loaded.program.size as number[], {
      device: { software: true },
    });
    const isFirst = fired.filter((pass) => waiting.delete(pass)).length > 0;
    if (isFirst && hasGpu) expect(await check(loaded, ['gpu']), `seed ${seed}`).toBeUndefined();
  }
  expect([...waiting]).toEqual([]);
});
