import '../support/two-threads.js';
import { afterEach, expect, test, vi } from 'vitest';
import { useWatchedDevice } from '../gpu/device.js';
import { scheduled } from '../passes/support.js';
import { backends, hasGpu } from '../support/index.js';
import { check } from './check.js';
import { programFor } from './families.js';
import { load } from './load.js';

const ACTIONS = [/^reduce .*reserved once/, /^reduce .*as integers/, /^bound/, /^scalarise/];

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['with', [0, 1, 2, 3]],
  ['without', [4, 7, 11, 10]],
])("random counters, sums and tables give JavaScript's answer %s subgroups", async (having, seeds) => {
  if (having === 'without' && hasGpu) await useWatchedDevice();
  const notes: string[] = [];
  for (const [i, loaded] of load(seeds.map((seed) => programFor(seed, 'state'))).entries()) {
    vi.stubEnv('RUNWIDE_PASSES', `eager,variant=${i % 3 === 2 ? i : 0}`);
    const result = await scheduled(loaded.compiled(), loaded.program.size as number[], { device: { software: true } });
    notes.push(...result.notes.flatMap(({ pass, fired, text }) => (fired ? `${pass} ${text}` : [])));
    const failure = await check(
      loaded,
      backends.filter((backend) => backend === 'gpu' || backend === 'wasm'),
    );
    expect(failure, `seed ${seeds[i]}`).toBeUndefined();
  }
  expect(ACTIONS.filter((action) => !notes.some((note) => action.test(note)))).toEqual([]);
});
