/** From a scheduled kernel to IR that has a WGSL spelling, statement for statement. */
import { declare, load } from '../../../ir/build.js';
import { checkpoint } from '../../../ir/checkpoint.js';
import type { Block, Stmt } from '../../../ir/nodes.js';
import { hasExpr, rewriteStmts, someStmt } from '../../../ir/walk.js';
import { linkLibrary } from '../../../library/link.js';
import type { Scheduled } from '../../../schedule/scheduled.js';
import { keepChoices } from '../quirks/choices.js';
import { shapeLoops } from '../quirks/finite-loops.js';
import { hideIdentities } from '../quirks/identities.js';
import { hideNegations } from '../quirks/negations.js';
import { keepRounding } from '../quirks/rounding.js';
import { resolveAddresses, scatteredStores } from './addresses.js';
import { resolveComputed } from './computed.js';
import { type Context, groupOr } from './context.js';
import { canFault } from './control.js';
import { legaliseExpressions } from './expressions.js';
import { rewriteWithFunctions } from './functions.js';
import { legaliseJumps } from './jumps.js';
import { recordLogs } from './logs.js';
import { limitNesting } from './nesting.js';
import { Places } from './places.js';
import { isFloatAtomic } from './retry.js';
import { splitVectors } from './vectors.js';

/** The stores of doubles that could mix their words with another item's. A GPU stores an aligned pair of words at once. */
function tornStores(body: Block, context: Context): Set<Stmt> {
  let places: Places | undefined;
  return scatteredStores(body, (array) => {
    if (array.element !== 'f64' || array.input === undefined || array.space !== 'global') return false;
    return (
      !!context.request.device.software || (places ??= new Places(body, context)).of(array).storage.element !== 'f64'
    );
  });
}

/** WGSL has no atomics in a binding that is only read, and none are needed there. */
function withPlainLoads(body: Block, { request }: Context): Block {
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'atomic' || stmt.op !== 'load' || stmt.array.space !== 'global') return stmt;
    const { array, index, inBounds, result } = stmt;
    if (array.input === undefined || request.writable[request.placements[array.input]!.binding]) return stmt;
    return result ? declare(result, load(array, index, inBounds)) : [];
  });
}

/** The passes after linking use only operations that WGSL has. Rare ones are loaded when they are needed. */
export async function legalise(stage: Scheduled, context: Context): Promise<Block> {
  const { kernel } = stage;
  let body = checkpoint(withPlainLoads(kernel.body, context));
  if (!kernel.options.fastMath) body = checkpoint(keepChoices(hideIdentities(keepRounding(body))));
  body = checkpoint((await linkLibrary({ ...kernel, body: hideNegations(body) }, 'wgsl')).body);
  // From here on the code follows WGSL's rules rather than the IR's, and tests leave it to Dawn and naga.
  if (canFault(body)) body = (await import('./faults.js')).stickyFaults(body, context);
  body = rewriteStmts(body, (stmt) => (stmt.kind === 'vote' ? declare(stmt.result, groupOr(stmt.value)) : stmt));
  body = recordLogs(body, context);
  const torn = tornStores(body, context);
  if (torn.size > 0 || someStmt(body, isFloatAtomic))
    body = await (await import('./float-atomics.js')).floatAtomics({ ...kernel, body }, torn, context);
  if (hasExpr(body, ({ kind, type }) => kind === 'call' && type === 'f64'))
    body = (await import('./interpret.js')).interpretDoubles(body, stage, context.request);
  body = await limitNesting(body);
  body = resolveAddresses(resolveComputed(body, context), context);
  body = splitVectors(body, context.request.componentStores);
  return rewriteWithFunctions(body, (block) => shapeLoops(legaliseJumps(legaliseExpressions(block))));
}
