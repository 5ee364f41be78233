import tgpu, { d, std } from 'typegpu';
import type { Trial } from '../harness/suite.js';
import type { Formula, Vectors } from '../workloads/elementwise.js';
import type { Matrices } from '../workloads/matrix-product.js';
import { installNavigator } from './navigator.js';

async function createBuffers(length: number) {
  await installNavigator();
  const root = await tgpu.init();
  const schema = d.arrayOf(d.f32, length);
  return { root, a: root.createReadonly(schema), b: root.createReadonly(schema), c: root.createMutable(schema) };
}

type Buffers = Awaited<ReturnType<typeof createBuffers>>;

function roundTrip({ root, a, b, c }: Buffers, data: Vectors, dispatch: () => void): Trial<number[]> {
  let result: number[];
  return {
    async run() {
      a.write(data.a);
      b.write(data.b);
      dispatch();
      result = await c.read();
    },
    result: () => result,
    dispose: () => root.destroy(),
  };
}

export async function elementwise(formula: Formula, data: Vectors) {
  const buffers = await createBuffers(data.a.length);
  const { root, a, b, c } = buffers;
  const bodies = {
    add: (i: number) => {
      'use gpu';
      c.$[i] = a.$[i] + b.$[i];
    },
    multiply: (i: number) => {
      'use gpu';
      c.$[i] = a.$[i] * b.$[i];
    },
    trigonometry: (i: number) => {
      'use gpu';
      c.$[i] = std.cos(std.sin(std.cos(std.sin(a.$[i] * b.$[i]))));
    },
  };
  const pipeline = root.createGuardedComputePipeline(bodies[formula]);
  return roundTrip(buffers, data, () => pipeline.dispatchThreads(data.a.length));
}

export async function matrixProduct(data: Matrices) {
  const { n } = data;
  const buffers = await createBuffers(n * n);
  const { root, a, b, c } = buffers;
  const pipeline = root.createGuardedComputePipeline((x: number, y: number) => {
    'use gpu';
    let sum = d.f32(0);
    for (let k = d.u32(0); k < n; k++) sum += a.$[y * n + k] * b.$[k * n + x];
    c.$[y * n + x] = sum;
  });
  return roundTrip(buffers, data, () => pipeline.dispatchThreads(n, n));
}
