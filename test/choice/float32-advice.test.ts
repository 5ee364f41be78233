// The times are made up, so that the advice does not depend on this machine. The results are real.
import { Kernel } from 'runwide';
import { expect, test, vi } from 'vitest';

const speedUp = vi.hoisted(() => ({ ofFloat32: 4 }));
vi.stubEnv('RUNWIDE_CACHE', 'off');
vi.stubEnv('RUNWIDE_THREADS', '2');
vi.mock('../../packages/runtime/src/explain/probes.js', () => ({ runProbes() {} }));
vi.mock('../../packages/runtime/src/explain/sampling.js', async (original) => ({
  ...(await original()),
  sampleTime: async (processor, { call }) =>
    (processor === 'wasm' ? 20 : 200) / (call.descriptor.options.precision === 'f32' ? speedUp.ofFloat32 : 1),
}));

class Wave extends Kernel {
  out = new Float32Array(256);

  constructor(readonly offset: number) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.offset + Math.sqrt(i / 7) - this.offset;
  }
}

class Newton extends Kernel {
  out = new Float32Array(64);

  run() {
    const square = this.getGlobalId() + 2.5;
    let root = square;
    while (Math.abs(root * root - square) > 1e-10) root = (root + square / root) / 2;
    this.out[this.getGlobalId()] = root;
  }
}

const adviceOn = async (kernel) => String(await kernel.explain(kernel.out.length));

test('float32 is advised with its gain and the change in the results', async () => {
  expect(await adviceOn(new Wave(0.5))).toMatch(
    /precision: 'f32' \}`: it ran 4 times as fast .* changed by at most \d\.\de-[78] /,
  );
});

test('it is not advised where it spoils the results, never ends, or gains nothing', async () => {
  expect(await adviceOn(new Wave(1234567.89))).not.toMatch(/f32|Float32/);
  expect(await adviceOn(new Newton())).not.toMatch(/f32|Float32/);
  speedUp.ofFloat32 = 1.1;
  expect(await adviceOn(new Wave(0.5))).not.toMatch(/f32|Float32/);
});
