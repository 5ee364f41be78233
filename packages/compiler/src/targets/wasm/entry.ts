/** The runtime's one entry to the WebAssembly target. */
import type { WasmKernel } from '../../../../format/src/contracts/wasm.js';
import type { ConvertedDescriptor, InputKind } from '../../../../format/src/descriptor.js';
import { getOrAdd } from '../../../../format/src/maps.js';
import { limitLoops } from '../../loops/limit.js';
import { withShortCuts } from '../../precision/index.js';
import { plannedFor, type Planned } from '../planned.js';
import { emitWasm } from './emit.js';
import { layOut } from './layout/index.js';
import { shapingInputs, sizingInputs } from './layout/sizes.js';

const kernels = new WeakMap<Planned, WasmKernel>();

function open({ kernel, plan }: Planned, { inputs }: ConvertedDescriptor): WasmKernel {
  return {
    outline: {
      sizing: sizingInputs(kernel),
      shaping: shapingInputs(kernel).filter((input) => !inputs[input]?.isChanging),
      conditions: plan.conditions,
      footprints: plan.footprintFormulas,
    },
    async compile(proven, constants, request, likelySize, memory, pause) {
      const specialised = await withShortCuts(
        limitLoops(plan.specialise(proven, constants), request.mostIterations),
        'wasm',
      );
      await pause?.();
      const layout = await layOut(specialised, request, likelySize);
      await pause?.();
      return emitWasm(layout, inputs.length, memory);
    },
  };
}

/** The same object for all calls of one kernel with the same kinds. */
export async function lowerKernel(descriptor: ConvertedDescriptor, kinds: readonly InputKind[]): Promise<WasmKernel> {
  const planned = await plannedFor(descriptor, kinds);
  return getOrAdd(kernels, planned, () => open(planned, descriptor));
}
