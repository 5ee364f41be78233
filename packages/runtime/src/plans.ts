/** A kernel, lowered and analysed for the kinds of a call's inputs. The compiling back ends share the work. */
import { Plan } from '../../compiler/src/analysis/plan.js';
import type { IrKernel } from '../../compiler/src/ir/nodes.js';
import { lower } from '../../compiler/src/lower/index.js';
import type { ConvertedDescriptor, InputKind } from '../../compiler/src/tree/descriptor.js';
import type { KernelTree } from '../../compiler/src/tree/nodes.js';

export interface Planned {
  readonly kernel: IrKernel;
  readonly plan: Plan;
}

const known = new WeakMap<ConvertedDescriptor, Map<string, Planned>>();

/** The same object for all calls of one kernel with the same kinds. */
export function plannedFor(descriptor: ConvertedDescriptor, kinds: readonly InputKind[]): Planned {
  const byKinds = known.get(descriptor) ?? new Map<string, Planned>();
  known.set(descriptor, byKinds);
  const key = kinds.join();
  if (!byKinds.has(key)) {
    const kernel = lower({ ...(JSON.parse(descriptor.tree) as KernelTree), inputs: descriptor.inputs }, kinds);
    byKinds.set(key, { kernel, plan: new Plan(kernel) });
  }
  return byKinds.get(key)!;
}
