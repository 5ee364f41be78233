/** What follows from a call's fields and range alone. A fit makes the same calls at each step, so it is kept. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { Launch } from '../../../format/src/formula.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { primalOf, type Primal } from '../../../compiler/src/gradient/entry.js';
import type { RuntimeCall } from '../call/call.js';
import { isIndependent } from '../sharing/independent.js';
import { verdictOf } from '../sharing/verdict.js';
import type { Operands } from './operands.js';
import { spansOf, type Spans } from './spans.js';

export interface Survey {
  readonly primal: Primal;
  readonly spans: readonly Spans[];
  readonly inOrder: boolean;
  readonly mayConflict: boolean;
}

/** A call's inputs stay one object for as long as the kernel's fields do not change. */
const latest = new WeakMap<RuntimeCall['inputs'], { readonly launch: Launch; readonly survey: Survey }>();

const checkedKernels = new WeakMap<ConvertedDescriptor, ConvertedDescriptor>();

/** Two items of an unchecked kernel may store one value to one element, unseen. Its adjoint must reach only one of them. */
function mayConflictIfChecked(call: RuntimeCall): boolean {
  const options = { ...call.descriptor.options, unchecked: false };
  const descriptor = getOrAdd(checkedKernels, call.descriptor, () => ({ ...call.descriptor, options }));
  return verdictOf({ ...call, descriptor, inputs: { ...call.inputs } })?.mayConflict ?? true;
}

function surveyAfresh(operands: Operands, isOperation: boolean): Survey {
  const { call } = operands;
  const { descriptor, kinds, values, launch } = call;
  const verdict = isIndependent(call) ? { mayConflict: false, totals: [] } : verdictOf(call);
  const memories = operands.memories.map(({ element, inputs, shifted }) => ({ element, inputs, shifted }));
  const primal = primalOf({ descriptor, kinds, values, launch, memories, atomics: verdict?.treatment?.atomics });
  const spans = spansOf(primal, operands);
  const isUnseen = !!descriptor.options.unchecked && !isOperation;
  const mayConflict = !!verdict?.mayConflict || (isUnseen && mayConflictIfChecked(call));
  return { primal, spans, inOrder: !verdict || !!verdict.conflict, mayConflict };
}

export function surveyOf(operands: Operands, hasLists: boolean, isOperation: boolean): Survey {
  const { inputs, launch, swap } = operands.call;
  if (hasLists || swap) return surveyAfresh(operands, isOperation);
  if (latest.get(inputs)?.launch !== launch)
    latest.set(inputs, { launch, survey: surveyAfresh(operands, isOperation) });
  return latest.get(inputs)!.survey;
}
