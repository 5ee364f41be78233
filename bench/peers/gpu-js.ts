import { GPU, type KernelVariable } from 'gpu.js';
import type { Trial } from '../harness/suite.js';
import type { Formula, Vectors } from '../workloads/elementwise.js';
import type { Matrices } from '../workloads/matrix-product.js';
import { installNavigator } from './navigator.js';

export type Mode = 'webgpu' | 'webasm';

interface Settings {
  readonly output: number[];
  readonly constants?: Record<string, number>;
  readonly loopMaxIterations?: number;
}

/** Times a gpu.js kernel, given as source text. A result in rows is joined only for the check. */
export async function gpuJsTrial(
  mode: Mode,
  source: string,
  settings: Settings,
  args: readonly KernelVariable[],
): Promise<Trial<Float32Array>> {
  if (mode === 'webgpu') await installNavigator();
  const gpu = new GPU({ mode });
  // Its Wasm mode uses threads only when it is asynchronous.
  const kernel = gpu.createKernel(source, { ...settings, asyncMode: true });
  let result: Float32Array | Float32Array[];
  return {
    run: async () => (result = (await kernel(...args)) as typeof result),
    result() {
      if (!Array.isArray(result)) return result;
      const joined = new Float32Array(result.length * result[0].length);
      result.forEach((row, y) => joined.set(row, y * row.length));
      return joined;
    },
    dispose: () => gpu.destroy(),
  };
}

const FORMULAS: Record<Formula, string> = {
  add: 'a[this.thread.x] + b[this.thread.x]',
  multiply: 'a[this.thread.x] * b[this.thread.x]',
  trigonometry: 'Math.cos(Math.sin(Math.cos(Math.sin(a[this.thread.x] * b[this.thread.x]))))',
};

export function elementwise(mode: Mode, formula: Formula, { a, b }: Vectors) {
  return gpuJsTrial(mode, `function (a, b) { return ${FORMULAS[formula]}; }`, { output: [a.length] }, [a, b]);
}

export function matrixProduct(mode: Mode, { a, b, n }: Matrices) {
  const source = `function (a, b) {
    let sum = 0;
    for (let k = 0; k < ${n}; k++) sum += a[this.thread.y * ${n} + k] * b[k * ${n} + this.thread.x];
    return sum;
  }`;
  return gpuJsTrial(mode, source, { output: [n, n], loopMaxIterations: n }, [a, b]);
}
