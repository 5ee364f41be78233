import { afterEach, expect, test, vi } from 'vitest';
import { PASS_NAMES } from '../../packages/format/src/contracts/schedule.js';
import { useWatchedDevice } from '../gpu/device.js';
import { scheduled } from '../passes/support.js';
import { hasGpu } from '../support/index.js';
import { check } from './check.js';
import { programFor } from './families.js';
import { load } from './load.js';

const seeded = (count: number, family: 'loops' | 'tensors' | 'state' | 'rows') =>
  Array.from({ length: count }, (_, i) => programFor(i, family));
/** Stencils that skip their border are rare among the tensors. */
const STENCILS = [52, 58, 62].map((seed) => programFor(seed, 'tensors'));
const PROGRAMS = [
  ...seeded(4, 'rows'),
  ...seeded(30, 'tensors'),
  ...STENCILS,
  ...seeded(4, 'state'),
  ...seeded(100, 'loops'),
];

afterEach(() => vi.unstubAllEnvs());

test("random loops trigger every pass, and the first to do so gives JavaScript's answer", async () => {
  vi.stubEnv('RUNWIDE_PASSES', 'eager');
  const waiting = new Set<string>(PASS_NAMES);
  for (const [seed, loaded] of load(PROGRAMS).entries()) {
    if (waiting.size === 0) break;
    const { fired } = await scheduled(loaded.compiled(), loaded.program.size as number[], {
      device: { software: true },
    });
    const isFirst = fired.filter((pass) => waiting.delete(pass)).length > 0;
    if (isFirst && hasGpu) expect(await check(loaded, ['gpu']), `program ${seed}`).toBeUndefined();
  }
  expect([...waiting]).toEqual([]);
});

test.runIf(hasGpu)("random tensor programs give JavaScript's answer under the schedules of a real card", async () => {
  vi.stubEnv('RUNWIDE_PASSES', 'eager');
  await useWatchedDevice({ asHardware: true });
  for (const [seed, loaded] of load(seeded(6, 'tensors')).entries()) {
    expect(await check(loaded, ['gpu']), `seed ${seed}`).toBeUndefined();
  }
});
