import type { Kernel } from 'runwide';
import { sharingOf } from '../../packages/compiler/src/analysis/sharing/index.js';
import { lowerStored } from '../../packages/compiler/src/lower/stored.js';
import { callOf, requestOf } from '../../packages/runtime/src/call/call.js';
import { definitionOf, type Compiled } from '../../packages/runtime/src/call/descriptors.js';
import { checkOptions } from '../../packages/runtime/src/call/options.js';
import { pack } from '../../packages/runtime/src/call/pack/index.js';
import type { RangeLike } from '../../packages/runtime/src/call/range.js';
import { isIndependent } from '../../packages/runtime/src/sharing/independent.js';
import { verdictOf } from '../../packages/runtime/src/sharing/verdict.js';
import type { Fate } from './support.js';

/** What the analysis makes of a call, and whether the descriptor's formula says so without the compiler. */
export async function fateOf(
  kernel: Kernel,
  range: RangeLike,
  passes = 1,
): Promise<{ fate: Exclude<Fate, 'clash'>; isQuick: boolean }> {
  const request = requestOf(definitionOf(kernel) as Compiled, kernel, range, checkOptions({ passes }));
  const call = callOf(request, (await pack(request)).inputs);
  const { conflict, treatment } = verdictOf(call)!;
  const lowered = lowerStored(call.descriptor, call.kinds);
  const isRewritten = sharingOf(lowered, call.descriptor.inputs).kernel(treatment) !== lowered;
  const fate = conflict ? 'ordered' : treatment?.isChecked ? 'checked' : isRewritten ? 'atomic' : 'free';
  return { fate, isQuick: isIndependent(call) };
}
