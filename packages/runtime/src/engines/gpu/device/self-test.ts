/** WGSL lets a device give any value where JavaScript gives NaN or Infinity, so each one is asked what it does. */
import { bytesOf } from '../../../memory/arrays.js';
import { readCache, writeCache } from '../../../platform/cache.js';
import { USAGE } from '../memory/buffers.js';
import { download } from '../memory/download.js';
import { perGpu, type Gpu } from './device.js';

const OPERANDS = [NaN, Infinity, -Infinity, 0, -0, 1, -2, 2 ** 100];

/** The operations that emitted code leaves to the hardware. */
const OPERATIONS: Record<string, (a: number, b: number) => number | boolean> = {
  'a + b': (a, b) => a + b,
  'a - b': (a, b) => a - b,
  'a * b': (a, b) => a * b,
  'a / b': (a, b) => a / b,
  'a == b': (a, b) => a === b,
  'a < b': (a, b) => a < b,
  'a <= b': (a, b) => a <= b,
  'a > b': (a, b) => a > b,
  'a >= b': (a, b) => a >= b,
  // A driver with fast math turns these round, or folds them through their constants.
  '!(a < b)': (a, b) => !(a < b),
  '!(a >= b)': (a, b) => !(a >= b),
  '!(a > 1.0)': (a) => !(a > 1),
  'select(3.0, 5.0, !(a <= b))': (a, b) => (!(a <= b) ? 5 : 3),
  'select(a, 7.0, b > 0.0)': (a, b) => (b > 0 ? 7 : a),
  'a * 4.0 + 1.0': (a) => a * 4 + 1,
  'abs(a) <= 0x1.fffffep127f': (a) => Number.isFinite(a),
  '1.0 / abs(a)': (a) => 1 / Math.abs(a),
  'floor(a)': (a) => Math.floor(a),
  'abs(a)': (a) => Math.abs(a),
};

const count = Object.keys(OPERATIONS).length;
const CODE = `@group(0) @binding(0) var<storage, read_write> rows: array<array<f32, ${count}>>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
  let a = rows[id.x][0];
  let b = rows[id.x][1];
  rows[id.x] = array(${Object.keys(OPERATIONS)
    .map((text) => `f32((${text}))`)
    .join(', ')});
}`;

/** Division is not exact, and subnormals may flush. */
function agrees(got: number, exact: number): boolean {
  const want = Math.fround(exact);
  return Number.isFinite(want) ? Math.abs(got - want) <= 1e-6 * Math.abs(want) + 1e-37 : Object.is(got, want);
}

async function runTest(gpu: Gpu): Promise<boolean> {
  const { device, queue, pool } = gpu;
  const pairs = OPERANDS.flatMap((a) => OPERANDS.map((b) => [a, b]));
  const rows = new Float32Array(pairs.length * count);
  pairs.forEach((pair, i) => rows.set(pair, i * count));
  const pooled = await pool.take(rows.byteLength, USAGE.storage);
  const { buffer } = pooled;
  const error = await gpu.watch(() => {
    const pipeline = device.createComputePipeline({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code: CODE }) },
    });
    const entries = [{ binding: 0, resource: { buffer } }];
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(pairs.length);
    pass.end();
    queue.writeBuffer(buffer, 0, rows);
    queue.submit([encoder.finish()]);
  });
  if (error) throw error;
  await download(gpu, [{ buffer, offset: 0, host: bytesOf(rows) }]);
  pool.give(pooled);
  return pairs.every(([a, b], i) =>
    Object.values(OPERATIONS).every((operation, j) => agrees(rows[i * count + j], Number(operation(a, b)))),
  );
}

/** The verdict is remembered by the device's name, which includes its driver. */
export const isTrusted = perGpu(async (gpu) => {
  const key = `self-test ${gpu.name} ${CODE}`;
  const known = readCache(key, (value) => typeof value === 'boolean');
  if (known !== undefined) return known;
  const passed = await runTest(gpu);
  writeCache(key, passed);
  return passed;
});
