import type { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { printKernel } from '../../packages/compiler/src/ir/print.js';
import { visitAccesses } from '../../packages/compiler/src/ir/walk.js';
import { evaluateFormulas } from '../../packages/format/src/formula.js';
import * as kernels from './kernels.js';
import { planned, type Shape } from './planned.js';

const { Arrays, ...examples } = kernels;
const GRID = { size: [100, 60] };
const LINE = { size: [6000], localSize: [20], passes: 5 };
const shapeOf = (kernel: Kernel): Shape => ('grid' in kernel ? GRID : LINE);

function leftUnproven(kernel: Kernel, shape = shapeOf(kernel)): string[] {
  const { plan, values, launch } = planned(kernel, shape);
  const specialised = plan.specialise(plan.prove(values, launch));
  const left = printKernel(specialised)
    .split('\n')
    .filter((line) => /check|i64/.test(line));
  visitAccesses(specialised.body, ({ array, inBounds }) => inBounds || left.push(array.name));
  return left;
}

function footprintOf(kernel: Kernel, field: string, shape = shapeOf(kernel)) {
  const { descriptor, plan, values, launch } = planned(kernel, shape);
  return plan.footprints(values, launch)[descriptor.inputs.findIndex(({ name }) => name === field)];
}

describe('proofs', () => {
  test.each(Object.entries(examples))('%s needs no check, and runs the fast js body', (_, Example) => {
    const kernel = new Example();
    expect(leftUnproven(kernel)).toEqual([]);
    const { descriptor, values, launch } = planned(kernel, shapeOf(kernel));
    const { steps, holds } = descriptor.js.likely;
    expect(evaluateFormulas(steps, values, launch)[holds]).toBe(1);
  });

  test('an array that is one element short keeps its check, and only that', () => {
    const kernel = Object.assign(new kernels.Product(), { b: new Float32Array(9999) });
    expect(leftUnproven(kernel)).toEqual([expect.stringContaining('b.length'), 'b']);
  });

  test('an index that may wrap is not trusted', () => {
    const kernel = Object.assign(new kernels.Product(), { width: 2 ** 30, a: { length: 2 ** 31 - 1 } });
    expect(leftUnproven(kernel)).toContain('a');
  });
});

describe('footprints', () => {
  class Stores extends Arrays {
    stride = 1;
    run() {
      const i = this.getGlobalId();
      if (i >= this.n) return;
      this.out[this.stride * i] = this.a[i + 1];
      if (this.a[i] > 0) this.indexes[i] = 1;
      this.bytes[3 * i + 2] = this.bytes[3 * i] = this.bytes[3 * i + 1] = 0;
    }
  }

  test('follow the part of the range that runs', () => {
    const part = { size: [6000], start: [100], end: [250] };
    expect(footprintOf(new Stores(), 'a', part)).toEqual({ read: [100, 251], covered: false });
    expect(footprintOf(new Stores(), 'out', part)).toEqual({ written: [100, 250], covered: true });
    expect(footprintOf(new Stores(), 'bytes', part)).toEqual({ written: [300, 750], covered: true });
  });

  test('are not covered where stores skip elements, or depend on data', () => {
    expect(footprintOf(Object.assign(new Stores(), { stride: 2 }), 'out')?.covered).toBe(false);
    expect(footprintOf(new Stores(), 'indexes')?.covered).toBe(false);
    expect(footprintOf(Object.assign(new kernels.Product(), { width: 101 }), 'out')?.covered).toBe(false);
  });

  test('are covered by loops, by rows, and by branches that all store', () => {
    expect(footprintOf(new kernels.Pixels(), 'pixels')).toEqual({ written: [0, 24000], covered: true });
    expect(footprintOf(new kernels.EdgesReturnEarly(), 'out')).toEqual({ written: [0, 6000], covered: true });
  });

  test('are covered under a guard only where every item passes it', () => {
    expect(footprintOf(new kernels.ClampedStencil(), 'out')?.covered).toBe(true);
    expect(footprintOf(new kernels.ClampedStencil(), 'out', { size: [99, 61] })?.covered).toBe(false);
  });

  test('leave out a branch that no item takes', () => {
    const kernel = Object.assign(new kernels.UnusedBranch(), { bias: new Float32Array(6000) });
    expect(footprintOf(kernel, 'bias')).toEqual({ covered: false });
  });
});

describe('costs', () => {
  function costOf(kernel: Kernel) {
    const { descriptor, values, launch } = planned(kernel, shapeOf(kernel));
    const { steps, accesses, dataDependent } = descriptor.summary.cost;
    return { accesses: evaluateFormulas(steps, values, launch)[accesses], dataDependent };
  }

  test('follow the sizes that loops depend on', () => {
    expect(costOf(new kernels.Product())).toEqual({ accesses: 201, dataDependent: false });
    expect(costOf(new kernels.GuardedStencil())).toEqual({ accesses: 26, dataDependent: false });
  });

  test('are guesses, within the limit, where data ends a loop', () => {
    const { accesses, dataDependent } = costOf(Object.assign(new kernels.Escape(), { limit: 10 }));
    expect(dataDependent).toBe(true);
    expect(accesses).toBe(12);
  });
});
