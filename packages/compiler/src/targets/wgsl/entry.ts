/** The runtime's one entry to the WGSL target. It loads when a call first needs it. */
import type { Outline, WgslProgram, WgslRequest } from '../../../../format/src/contracts/wgsl.js';
import type { ConvertedDescriptor, InputKind } from '../../../../format/src/descriptor.js';
import { limitLoops } from '../../loops/limit.js';
import { plannedFor } from '../planned.js';
import { compileWgsl } from './index.js';
import { outlineOf } from './outline.js';

export interface Lowered {
  readonly outline: Outline;
  compile(proven: string, request: WgslRequest, pause?: () => Promise<void>): Promise<WgslProgram>;
}

export async function lowerKernel(descriptor: ConvertedDescriptor, kinds: readonly InputKind[]): Promise<Lowered> {
  const { inputs } = descriptor;
  const { kernel, plan } = await plannedFor(descriptor, kinds);
  return {
    outline: outlineOf(kernel, plan, inputs, kinds),
    compile(proven, request, pause) {
      const constants = new Map(
        [...request.constants.entries()].filter((entry): entry is [number, number] => entry[1] !== undefined),
      );
      return compileWgsl(limitLoops(plan.specialise(proven, constants), request.mostIterations), request, pause);
    },
  };
}
