/** A kernel, lowered and analysed for the kinds of a call's inputs. The compiling back ends share the work. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import { Plan } from '../analysis/plan.js';
import type { IrKernel } from '../ir/nodes.js';
import { lower } from '../lower/index.js';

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
    const { tree, inputs, options } = descriptor;
    const kernel = lower({ ...(JSON.parse(tree) as KernelTree), inputs, options }, kinds);
    byKinds.set(key, { kernel, plan: new Plan(kernel) });
  }
  return byKinds.get(key)!;
}
