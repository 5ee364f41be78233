/** Makes doubles cheap where few of their digits are seen. `docs/short-cuts.md` describes each short cut. */
import type { IrKernel } from '../ir/nodes.js';
import type { Target } from '../library/native.js';
import { computesDoubles } from './doubles.js';

export async function withShortCuts(kernel: IrKernel, target: Target): Promise<IrKernel> {
  if (!computesDoubles(kernel.body)) return kernel;
  const { takeShortCuts } = await import('./short-cuts.js');
  return { ...kernel, body: await takeShortCuts(kernel, target) };
}
