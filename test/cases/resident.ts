import assert from 'node:assert/strict';
import { get, Kernel, put, release, type ExecuteOptions } from 'runwide';

class Affine extends Kernel {
  constructor(
    readonly data: Float32Array,
    readonly gain: number,
    readonly bias: number,
  ) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    this.data[i] = this.data[i] * this.gain + this.bias;
  }
}

export async function kernelsShareAResidentArray(options: ExecuteOptions) {
  const data = put(Float32Array.of(1, 2));
  await new Affine(data, 2, 0).execute(2, options);
  const report = await new Affine(data, 1, 0.5).execute(2, options);
  assert.deepEqual(
    report.profile.filter((step) => step.label === 'data'),
    [],
  );
  assert.deepEqual([...(await get(data))], [2.5, 4.5]);
  data[0] = 100;
  put(data);
  await new Affine(data, 1, 1).execute(2, options);
  assert.deepEqual([...(await get(data))], [101, 5.5]);
  release(data);
}

export async function residentDataFollowsTheBackend(options: ExecuteOptions) {
  const data = put(Float32Array.of(1, 2));
  await new Affine(data, 2, 0).execute(2, options);
  await new Affine(data, 1, 1).execute(2, { backend: 'js' });
  await new Affine(data, 10, 0).execute(2, options);
  assert.deepEqual([...(await get(data))], [30, 50]);
}
