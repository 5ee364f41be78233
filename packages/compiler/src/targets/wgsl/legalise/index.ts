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
  const { options } = kernel;
  const passes: ((body: Block) => Block | Promise<Block>)[] = [
    ...(options.fastMath ? [] : [keepRounding, hideIdentities, keepChoices]),
    hideNegations,
    async (body) => (await linkLibrary({ ...kernel, body }, 'wgsl')).body,
    async (body) => (canFault(body) ? (await import('./faults.js')).stickyFaults(body, context) : body),
    (body) => recordLogs(body, context),
    async (body) =>
      someStmt(body, isFloatAtomic) ? (await import('./float-atomics.js')).floatAtomics(body, context) : body,
    limitNesting,
    (body) => resolveAddresses(body, context),
    (body) => splitVectors(body, context.request.componentStores),
    (body) => rewriteWithFunctions(body, (block) => shapeLoops(legaliseJumps(legaliseExpressions(block)))),
  ];
  let { body } = kernel;
  for (const pass of passes) body = checkpoint(await pass(body));
  return body;
}
