/** The passes on one item's code that the CPU shares with the GPU. */
import type { Triple } from '../../analysis/formula.js';
import type { Block, Expr } from '../../ir/nodes.js';
import { arraysOf, rewriteExprs, rewriteStmts, visitAccesses } from '../../ir/walk.js';
import { mapTriple } from '../gpu/contract.js';
import { Memory, type Context, type Outcome } from '../gpu/optimise/context.js';
import { hoist } from '../gpu/optimise/hoist.js';
import { promote } from '../gpu/optimise/promote.js';
import { rebaseLoops } from '../gpu/optimise/rebase.js';
import { scalarise } from '../gpu/optimise/scalarise.js';
import { hasLoops } from '../iterations.js';
import { simplifyBlock } from '../simplify.js';
import { unroll } from '../unroll.js';
import { MODEST_SIZE, type LayoutRequest } from './layout.js';

/** A gang already spreads a loop's overhead, so copies serve only to fix indexes and free private arrays. */
const UNROLL_LIMITS = { trips: 32, weight: 160 };

export function apply(body: Block, pass: (body: Block) => Outcome): Block {
  const outcome = pass(body);
  return typeof outcome === 'string' ? body : simplifyBlock(outcome.body);
}

/** `likelySize` only guides guesses. */
export function contextFor(
  body: Block,
  { aliased, measures, localSize, isModest }: LayoutRequest,
  likelySize: Triple,
): Context {
  const facts = measures.map((_, input) => ({
    memory: aliased.includes(input) ? -1 : input,
    vectors: false,
    wholeVectors: false,
    capacity: Infinity,
  }));
  return {
    device: { maxThreads: 1, maxGroupBytes: 0, subgroups: false },
    shape: { extent: mapTriple(() => MODEST_SIZE), size: likelySize, whole: isModest, alignedStart: false, localSize },
    axes: [0, 1, 2],
    memory: new Memory(body, facts),
    userGroups: false,
    eager: false,
    enabled: () => true,
  };
}

export function isAllProven(body: Block): boolean {
  let proven = true;
  visitAccesses(body, ({ inBounds }) => (proven &&= inBounds === true));
  return proven;
}

/** A failed check stops the whole gang, so an access that still stands behind its check is in bounds. */
export function trustChecks(body: Block): Block {
  const loads = rewriteExprs(body, (expr): Expr => (expr.kind === 'load' ? { ...expr, inBounds: true } : expr));
  return rewriteStmts(loads, (stmt) =>
    stmt.kind === 'store' || stmt.kind === 'atomic' ? { ...stmt, inBounds: true } : stmt,
  );
}

export function rebased(body: Block, context: Context): Block {
  const counted = hasLoops(body) ? rebaseLoops(body, context) : body;
  return counted === body ? body : simplifyBlock(counted);
}

/** Without `movesLoads`, every access stays behind its check. */
export function improveItem(item: Block, context: Context, movesLoads: boolean): Block {
  let body = item;
  if (hasLoops(body)) {
    if (movesLoads) body = apply(body, (each) => promote(each, context));
    body = unroll(rebased(body, context), UNROLL_LIMITS).body;
  }
  if (arraysOf(body).some(({ space }) => space === 'private')) body = apply(body, scalarise);
  return movesLoads && hasLoops(body) ? apply(body, (each) => hoist(each, context)) : body;
}
