import type { IrKernel } from '../../packages/compiler/src/ir/nodes.js';
import { deserialise } from '../../packages/compiler/src/ir/serialise.js';
import { someStmt } from '../../packages/compiler/src/ir/walk.js';
import { Machine } from '../../packages/runtime/src/gradient/machine.js';

/** Notes the kernels that some work derives, and the bytes that it takes. */
export async function watching(work: () => Promise<unknown>) {
  const { task, take } = Machine.prototype;
  const kernels = new Map<string, IrKernel>();
  const arrays = new Set<ArrayBufferView>();
  Machine.prototype.task = function (...args) {
    if (!kernels.has(args[0].tree)) kernels.set(args[0].tree, deserialise(args[0].tree));
    return task.apply(this, args);
  };
  Machine.prototype.take = function (...args) {
    const held = take.apply(this, args);
    arrays.add(held.array);
    return held;
  };
  await work().finally(() => Object.assign(Machine.prototype, { task, take }));
  return {
    kernels: [...kernels.values()],
    bytes: [...arrays].reduce((total, { byteLength }) => total + byteLength, 0),
  };
}

export const hasAtomics = ({ body }: IrKernel) => someStmt(body, ({ kind }) => kind === 'atomic');
