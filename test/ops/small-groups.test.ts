// A device in compatibility mode allows only 128 items in a group.
import { argmax, scan, sort, sum, transpose } from 'runwide/ops';
import { expect, test } from 'vitest';
import { useWatchedDevice } from '../gpu/device.js';
import { hasGpu, randomFloats } from '../support/index.js';

test.runIf(hasGpu)('operations run there, with the results that they have elsewhere', async () => {
  const x = randomFloats(20_000, 1, -1, 1);
  const results = async (options) => [
    await sum(x, options),
    await argmax(x, options),
    await scan(Int32Array.of(1, 2, 3), options),
    await transpose({ data: x, rows: 100, columns: 200 }, options),
    await (async (keys) => (await sort(keys, options), keys))(x.slice(0, 3000)),
  ];
  const want = await results({ backend: 'js' });
  await useWatchedDevice({ asHardware: true, limits: { maxComputeInvocationsPerWorkgroup: 128 } });
  expect(await results({ backend: 'gpu' })).toEqual(want);
});
