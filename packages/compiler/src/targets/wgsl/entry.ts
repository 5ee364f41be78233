/** The runtime's one entry to the WGSL target. It loads when a call first needs it. */
import type { Outline, WgslProgram, WgslRequest } from '../../../../format/src/contracts/wgsl.js';
import type { ConvertedDescriptor, InputKind } from '../../../../format/src/descriptor.js';
import { plannedFor } from '../planned.js';
import { compileWgsl } from './index.js';
import { limitLoops } from './limit-loops.js';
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
      const specialised = plan.specialise(proven, constants);
      const { mostIterations } = request;
      return compileWgsl(mostIterations ? limitLoops(specialised, mostIterations) : specialised, request, pause);
    },
  };
}
