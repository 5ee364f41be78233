/** The engine's one door to the compiler, which loads when a call first needs it. */
import { Plan } from '../../../compiler/src/analysis/plan.js';
import type { Outline, WgslProgram, WgslRequest } from '../../../compiler/src/back/wgsl/contract.js';
import { compileWgsl } from '../../../compiler/src/back/wgsl/index.js';
import { outlineOf } from '../../../compiler/src/back/wgsl/outline.js';
import { lower } from '../../../compiler/src/lower/index.js';
import type { ConvertedDescriptor, InputKind } from '../../../compiler/src/tree/descriptor.js';
import type { KernelTree } from '../../../compiler/src/tree/nodes.js';

export interface Lowered {
  readonly outline: Outline;
  compile(proven: string, request: WgslRequest): Promise<WgslProgram>;
}

export function lowerKernel({ tree, inputs }: ConvertedDescriptor, kinds: readonly InputKind[]): Lowered {
  const kernel = lower({ ...(JSON.parse(tree) as KernelTree), inputs }, kinds);
  const plan = new Plan(kernel);
  return {
    outline: outlineOf(kernel, plan, inputs, kinds),
    compile(proven, request) {
      const scalars = new Map<number, number>();
      request.constants.forEach((value, input) => {
        const { shape } = inputs[input];
        if (value !== undefined && (shape === 'number' || shape === 'boolean')) scalars.set(input, value);
      });
      return compileWgsl(plan.specialise(proven, scalars), request);
    },
  };
}
