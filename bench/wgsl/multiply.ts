import type { Vectors } from '../workloads/elementwise.js';
import type { Dispatch } from './trial.js';

/** `c = a * b`, a `vec4` a thread, for lengths that are multiples of 4,096. */
export function tunedMultiply({ a, b, c }: Vectors): Dispatch[] {
  const across = c.length / 4096;
  const code = `
    @group(0) @binding(0) var<storage, read> a: array<vec4f>;
    @group(0) @binding(1) var<storage, read> b: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> c: array<vec4f>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.y * ${across * 256} + id.x;
      c[i] = a[i] * b[i];
    }`;
  return [{ code, arrays: [a, b, c], groups: [across, 4] }];
}
