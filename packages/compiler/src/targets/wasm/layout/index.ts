/** The passes between a specialised kernel and the WebAssembly emitter. */
import type { LayoutRequest, SeparableArray } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { copyElement } from '../../../../../format/src/contracts/frame.js';
import { atomicReductionsOf } from '../../../analysis/atomic-reductions.js';
import { identityOf, isBitwise } from '../../../ir/atomics.js';
import { int } from '../../../ir/build.js';
import { needsUserGroups, replaceBuiltins } from '../../../ir/ids.js';
import type { Atomic, Block, IrArray, IrKernel } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, isFloat } from '../../../ir/types.js';
import { arraysOf, someExpr, someStmt } from '../../../ir/walk.js';
import type { Layout } from './layout.js';
import { Versioner } from './versions.js';
import { fixedLength } from './sizes.js';
import { unboundedLoops } from './unbounded-loops.js';

/** A gang's private arrays should stay in the second-level cache. */
const PRIVATE_BYTES = 2 ** 18;

/** Whether every item of every pass updates the same element, so that a register can stand in for it. */
function hasFixedCell({ index }: Atomic): boolean {
  return !someExpr(index, ({ kind }) => !['const', 'param', 'length', 'op'].includes(kind));
}

function reductionsFor(body: Block, { aliased, swapped }: LayoutRequest): Pick<Layout, 'accumulated' | 'separable'> {
  const accumulated: Atomic[] = [];
  const separable = new Map<number, SeparableArray>();
  for (const [{ input, element }, { merge, updates }] of atomicReductionsOf(body)) {
    if (aliased.includes(input!) || swapped.includes(input!)) continue;
    const inRegisters = isFloat(element) && isBitwise(merge) ? [] : updates.filter(hasFixedCell);
    accumulated.push(...new Set(inRegisters));
    const copy = copyElement(element, merge);
    if (inRegisters.length < updates.length || copy !== element)
      separable.set(input!, { merge, identity: identityOf(merge, copy) });
  }
  return { accumulated, separable };
}

/** `likelySize` is that of the call at hand. Only speed depends on it. */
export async function layOut(source: IrKernel, request: LayoutRequest, likelySize: Triple): Promise<Layout> {
  const kernel = { ...source, body: replaceBuiltins(source.body, { globalSize: request.size?.map(int) }) };
  const lengthOf = (array: IrArray): number => fixedLength(array, request.measures);
  const mostItemsFor = (body: Block): number =>
    PRIVATE_BYTES /
    arraysOf(body)
      .filter((array) => array.space === 'private')
      .reduce((sum, array) => sum + lengthOf(array) * ELEMENT_BYTES[array.element], 0);

  let laidOut: Omit<Layout, 'accumulated' | 'separable' | 'unbounded' | 'lengthOf'> = needsUserGroups(kernel.body)
    ? await (await import('./groups.js')).inGroups(kernel, request.localSize, mostItemsFor)
    : { ...(await new Versioner(kernel, request, mostItemsFor).layOut(likelySize)), gangShapes: new Map() };
  if (
    request.optimise &&
    !laidOut.localSize &&
    someStmt(kernel.body, (stmt) => stmt.kind === 'atomic' && !!stmt.result)
  )
    laidOut = { ...laidOut, versions: (await import('./queues.js')).withQueues(laidOut, request, likelySize) };
  const allCode = laidOut.versions.flatMap(({ body, queue }) => [...body, ...(queue?.drain ?? [])]);
  const unbounded = unboundedLoops(allCode, request.usesFuel);
  return { ...laidOut, ...reductionsFor(allCode, request), unbounded, lengthOf };
}
