/** From a scheduled kernel to IR that has a WGSL spelling, statement for statement. */
import { checkpoint } from '../../../ir/checkpoint.js';
import type { Block, IrKernel } from '../../../ir/nodes.js';
import { someStmt } from '../../../ir/walk.js';
import { linkLibrary } from '../../../library/link.js';
import { keepChoices } from '../quirks/choices.js';
import { shapeLoops } from '../quirks/finite-loops.js';
import { hideIdentities } from '../quirks/identities.js';
import { hideNegations } from '../quirks/negations.js';
import { keepRounding } from '../quirks/rounding.js';
import { resolveAddresses } from './addresses.js';
import { resolveComputed } from './computed.js';
import type { Context } from './context.js';
import { canFault } from './control.js';
import { legaliseExpressions } from './expressions.js';
import { rewriteWithFunctions } from './functions.js';
import { legaliseJumps } from './jumps.js';
import { recordLogs } from './logs.js';
import { limitNesting } from './nesting.js';
import { isFloatAtomic } from './retry.js';
import { splitVectors } from './vectors.js';

/** The passes after linking use only operations that WGSL has. Rare ones are loaded when they are needed. */
export async function legalise(kernel: IrKernel, context: Context): Promise<Block> {
  let body = checkpoint(kernel.body);
  if (!kernel.options.fastMath) body = checkpoint(keepChoices(hideIdentities(keepRounding(body))));
  body = checkpoint((await linkLibrary({ ...kernel, body: hideNegations(body) }, 'wgsl')).body);
  // From here on the code follows WGSL's rules rather than the IR's, and tests leave it to Dawn and naga.
  if (canFault(body)) body = (await import('./faults.js')).stickyFaults(body, context);
  body = recordLogs(body, context);
  if (someStmt(body, isFloatAtomic))
    body = await (await import('./float-atomics.js')).floatAtomics({ ...kernel, body }, context);
  body = await limitNesting(body);
  body = resolveAddresses(resolveComputed(body, context), context);
  body = splitVectors(body, context.request.componentStores);
  return rewriteWithFunctions(body, (block) => shapeLoops(legaliseJumps(legaliseExpressions(block))));
}
