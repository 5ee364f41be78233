import { readFileSync } from 'node:fs';
import { Kernel } from 'runwide';
import { describe, expect, test, vi } from 'vitest';
import { lowerKernel } from '../../packages/compiler/src/targets/wgsl/entry.js';
import { RELEASE } from '../../packages/format/src/contracts/precompiled.js';
import { DESCRIPTOR_KEY } from '../../packages/format/src/descriptor.js';
import { expectToMatchJavaScript, hasGpu } from '../support/index.js';
import { counting, GPU, useWatchedDevice } from './device.js';
import { Gather } from './kernels.js';

vi.mock('../../packages/compiler/src/targets/wgsl/entry.js', { spy: true });

class Scale extends Kernel {
  gain = 0.5;
  from = Float32Array.of(1, 2, 3, 4);
  to = new Float32Array(4);
  run() {
    this.to[this.getGlobalId()] = this.gain * this.from[this.getGlobalId()];
  }
}

/** Gives the module that ran, and whether the compiler was needed for it. */
async function runOnNewDevice(create) {
  const { modules } = await useWatchedDevice();
  vi.mocked(lowerKernel).mockClear();
  await expectToMatchJavaScript(create, 4, { backends: ['gpu'] });
  return { modules, compiled: vi.mocked(lowerKernel).mock.calls.length > 0 };
}

/** The same kernel, as another release would have built it. */
function fromOtherRelease(Class) {
  const descriptor = Class[DESCRIPTOR_KEY]();
  const shader = JSON.stringify({ ...JSON.parse(descriptor.shader), release: '0.0.1', code: 'not WGSL' });
  const Other = class extends Class {};
  Other[DESCRIPTOR_KEY] = () => ({ ...descriptor, js: { ...descriptor.js }, shader });
  return Other;
}

test('shaders name the package’s version', () => {
  expect(RELEASE).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

describe.runIf(hasGpu)('a precompiled shader', () => {
  test.each([
    [Scale, []],
    [Gather, [counting(4), counting(4), new Int32Array(4)]],
  ])('spares the compiler, and is what that would emit: %o', async (Class, args) => {
    const Other = fromOtherRelease(Class);
    const ready = await runOnNewDevice(() => new Class(...structuredClone(args)));
    expect(ready.compiled).toBe(false);
    expect(await runOnNewDevice(() => new Other(...structuredClone(args)))).toEqual({ ...ready, compiled: true });
  });

  test('gives way for aliases, and for another kind of number', async () => {
    const aliased = (kernel = new Scale()) => Object.assign(kernel, { to: kernel.from });
    expect((await runOnNewDevice(aliased)).compiled).toBe(true);
    expect((await runOnNewDevice(() => Object.assign(new Scale(), { gain: 3 }))).compiled).toBe(true);
  });

  test('gives way for a call whose bounds it cannot prove', async () => {
    await expect(new Scale().execute(5, GPU)).rejects.toMatchObject({ code: 'out-of-bounds', index: 4 });
  });
});
