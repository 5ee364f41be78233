/** A hand-tuned histogram: `vec4` loads, and bins for each group in several copies. */
import { repeat, type Dispatch } from './trial.js';

const COPIES = 8;

/** 256 bins. The length is a multiple of 4. */
export function tunedHistogram(values: Int32Array, bins: Uint32Array): Dispatch[] {
  const groups = Math.min(1024, Math.ceil(values.length / 2 ** 14));
  const code = `
    @group(0) @binding(0) var<storage, read> values: array<vec4u>;
    @group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
    var<workgroup> own: array<atomic<u32>, ${256 * COPIES}>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
      for (var i = id.x; i < ${values.length / 4}u; i += ${groups * 256}u) {
        let four = values[i] * ${COPIES} + lane % ${COPIES};
        ${repeat(4, (j) => `atomicAdd(&own[four[${j}]], 1);`)}
      }
      workgroupBarrier();
      var total = 0u;
      ${repeat(COPIES, (copy) => `total += atomicLoad(&own[lane * ${COPIES} + ${copy}]);`)}
      atomicAdd(&bins[lane], total);
    }`;
  return [{ code, arrays: [values, bins], groups: [groups] }];
}
