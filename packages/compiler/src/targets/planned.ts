/** A kernel, lowered and analysed for the kinds of a call's inputs. The compiling back ends share the work. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { Plan } from '../analysis/plan.js';
import type { IrKernel } from '../ir/nodes.js';
import { lowerOnDemand } from '../lower/on-demand.js';

export interface Planned {
  readonly kernel: IrKernel;
  readonly plan: Plan;
}

const known = new WeakMap<ConvertedDescriptor, Map<string, Planned>>();

/** A total is both read and written. Kernels with no such array need not load the analysis of sharing. */
function mayHaveTotals({ summary, isLowered }: ConvertedDescriptor): boolean {
  return !isLowered && (summary.needsGroups || summary.uses.some(({ read, written }) => read && written));
}

/** The same object for all calls of one kernel with the same kinds. */
export async function plannedFor(descriptor: ConvertedDescriptor, kinds: readonly InputKind[]): Promise<Planned> {
  const { original = descriptor, treatment } = descriptor.treated ?? {};
  const sharing = treatment || mayHaveTotals(original) ? await import('../analysis/sharing/index.js') : undefined;
  const lowered = original.isLowered
    ? (await import('../ir/serialise.js')).deserialise(original.tree)
    : await lowerOnDemand(original, kinds.slice(0, original.inputs.length));
  const byKinds = getOrAdd(known, descriptor, () => new Map<string, Planned>());
  const key = kinds.join();
  return getOrAdd(byKinds, key, () => {
    const kernel = sharing?.sharingOf(lowered, original.inputs).kernel(treatment) ?? lowered;
    return { kernel, plan: new Plan(kernel) };
  });
}
