/** From a scheduled kernel to IR that has a WGSL spelling, statement for statement. */
import type { Block, IrKernel } from '../../ir/nodes.js';
import { someStmt } from '../../ir/walk.js';
import { linkLibrary } from '../link-library.js';
import { resolveAddresses } from './addresses.js';
import { keepChoices } from './choices.js';
import type { Context } from './context.js';
import { canFault } from './control.js';
import { legaliseExpressions } from './expressions.js';
import { shapeLoops } from './finite-loops.js';
import { rewriteWithFunctions } from './functions.js';
import { hideIdentities } from './identities.js';
import { legaliseJumps } from './jumps.js';
import { recordLogs } from './logs.js';
import { hideNegations } from './negations.js';
import { limitNesting } from './nesting.js';
import { isFloatAtomic } from './retry.js';
import { keepRounding } from './rounding.js';
import { splitVectors } from './vectors.js';

/** The passes after linking use only operations that WGSL has. Rare ones are loaded when they are needed. */
export async function legalise(kernel: IrKernel, context: Context): Promise<Block> {
  let body = kernel.options.fastMath ? kernel.body : keepChoices(hideIdentities(keepRounding(kernel.body)));
  body = (await linkLibrary({ ...kernel, body: hideNegations(body) }, 'wgsl')).body;
  if (canFault(body)) body = (await import('./faults.js')).stickyFaults(body, context);
  body = recordLogs(body, context);
  if (someStmt(body, isFloatAtomic)) body = (await import('./float-atomics.js')).floatAtomics(body, context);
  body = await limitNesting(body);
  body = resolveAddresses(body, context);
  body = splitVectors(body, context.request.componentStores);
  return rewriteWithFunctions(body, (block) => shapeLoops(legaliseJumps(legaliseExpressions(block))));
}
