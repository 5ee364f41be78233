/** A kernel, lowered and analysed for the kinds of a call's inputs. The compiling back ends share the work. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import { Plan } from '../analysis/plan.js';
import { sharingOf } from '../analysis/sharing/index.js';
import type { IrKernel } from '../ir/nodes.js';
import { lowerStored } from '../lower/stored.js';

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
    const { original = descriptor, treatment } = descriptor.treated ?? {};
    const lowered = lowerStored(original, kinds.slice(0, original.inputs.length));
    const kernel = sharingOf(lowered, original.inputs).kernel(treatment);
    byKinds.set(key, { kernel, plan: new Plan(kernel) });
  }
  return byKinds.get(key)!;
}
